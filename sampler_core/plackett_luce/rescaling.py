"""Block rescaling: the strengths of a case's last items, multiplied by one factor.

Without it, labels that the readers agree to put low, or that they tie, could only creep, at a pace
that falls as the agreement grows. The equations are those of docs/method.md.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import jax.numpy as jnp
from jax import Array

from sampler_core.mcmc.positives import Plain, Positives, take
from sampler_core.mcmc.variates import at_rate
from sampler_core.plackett_luce.packing import Pack

if TYPE_CHECKING:
    from jaxtyping import Bool, Float, Int


class Times(NamedTuple):
    """The latent times."""

    waits: Float[Positives, "event"]  # Z; unused for a tie
    arrivals: Float[Positives, "member"]  # T


class Block(NamedTuple):
    """Each case's block in one sweep: its items from `firsts` on."""

    firsts: Int[Array, "case"]
    shapes: Float[Array, "case"]  # s

    @classmethod
    def of(cls, pack: Pack, turn: Int[Array, ""]) -> Block:
        """Return the blocks whose turn it is."""
        rows = pack.case_start + turn % pack.case_n_blocks
        return cls(take(pack.block_item, rows), take(pack.block_shape, rows))

    def holds(self, items: Int[Array, "n"], cases: Int[Array, "n"]) -> Bool[Array, "n"]:
        """Return which of these items are in their case's block."""
        return items >= take(self.firsts, cases)

    def split_choice_sets(
        self, strengths: Float[Positives, "item"], pack: Pack
    ) -> tuple[Float[Positives, "event"], Float[Positives, "event"]]:
        """Return the strength of each choice set outside the block, and inside it."""
        is_inside = self.holds(pack.alternative_item, pack.alternative_case)
        groups = 2 * pack.alternative_event + is_inside
        parts = strengths[pack.alternative_item].sum_by(groups, 2 * len(pack.event_case))
        return parts[0::2], parts[1::2]


def rescale_block(
    gammas: Float[Positives, "case"],
    exponentials: Float[Array, "case"],
    block: Block,
    strengths: Float[Positives, "item"],
    inside: Float[Positives, "event"],
    times: Times,
    pack: Pack,
) -> tuple[Float[Positives, "item"], Times, Float[Positives, "tie"]]:
    """Multiply the block's strengths by c, and divide the times within it by c (equation 8).

    `inside` is each choice set's strength inside the block. Also return when each tie finished.
    """
    n_cases, n_ties = len(block.firsts), len(pack.tie_event)
    item_moves = block.holds(jnp.arange(len(strengths)), pack.item_case)
    event_moves = block.holds(pack.event_top, pack.event_case)
    member_moves = block.holds(pack.member_top, pack.member_case)
    member_stays = block.holds(pack.member_item, pack.member_case) & ~member_moves

    # Equation 10: the rate is all the block's waiting whose times stay as they are.
    waiting = (
        ((strengths * gammas.of(pack.item_rate)).where(item_moves, 0), pack.item_case),
        ((inside * times.waits).where(~event_moves & ~pack.event_is_tie, 0), pack.event_case),
        ((strengths[pack.member_item] * times.arrivals).where(member_stays, 0), pack.member_case),
    )
    priors, picks, members = (terms.sum_by(cases, n_cases) for terms, cases in waiting)
    lasts = times.arrivals.max_by(2 * pack.member_tie + member_moves, 2 * n_ties)
    staying, moving = lasts[0::2], lasts[1::2]
    for_staying, for_moving = (inside[pack.tie_event] * last for last in (staying, moving))

    def rate(stays_last: Bool[Array, "tie"]) -> Float[Positives, "case"]:
        ties = for_staying.where(stays_last, 0).sum_by(pack.tie_case, n_cases)
        return priors + picks + members + ties

    was_last = staying.held > moving.held
    factors = at_rate(gammas, rate(was_last), otherwise=1)

    # Equation 11: the proposal is exact unless it changes who finishes a tie.
    tie_factors = factors[pack.tie_case]
    is_last = (staying * tie_factors).held > moving.held
    gains = for_moving.numbers() - (for_staying + for_staying * tie_factors).numbers()
    gains = jnp.where(is_last == was_last, 0.0, jnp.where(is_last, gains, -gains))
    log_chances = Plain(gains).sum_by(pack.tie_case, n_cases).numbers()
    log_chances += block.shapes * (rate(is_last) / rate(was_last)).log()
    factors = factors.where(log_chances > -exponentials, 1)

    return (
        strengths * factors[pack.item_case].where(item_moves, 1),
        Times(
            times.waits / factors[pack.event_case].where(event_moves, 1),
            times.arrivals / factors[pack.member_case].where(member_moves, 1),
        ),
        staying.at_least(moving / factors[pack.tie_case]),
    )
