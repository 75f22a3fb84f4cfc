"""Block rescaling: the strengths of a case's last items, multiplied by one factor.

Without it, labels that the readers agree to put low, or that they tie, could only creep, at a pace
that falls as the agreement grows. The equations are those of docs/method.md.
"""

from typing import NamedTuple, Self

import jax.numpy as jnp
from jax import Array

from sampler_core.axes import Bool, Float, Int
from sampler_core.mcmc.positives import Positives
from sampler_core.mcmc.segments import stored, sum_parts, take
from sampler_core.mcmc.variates import at_rate
from sampler_core.plackett_luce.packing import Pack


class Times(NamedTuple):
    """The latent times."""

    waits: Float[Positives, "event chain"]  # Z; unused for a tie
    arrivals: Float[Positives, "member chain"]  # T


class Block(NamedTuple):
    """Each case's block in one sweep: its items from `firsts` on."""

    firsts: Int[Array, "case"]
    shapes: Float[Array, "case"]  # s

    @classmethod
    def of(cls, pack: Pack, turn: Int[Array, ""]) -> Self:
        """Return the blocks whose turn it is."""
        rows = pack.case_item + turn % pack.case_turns
        return cls(take(pack.block_item, rows), take(pack.block_shape, rows))

    def holds(self, items: Int[Array, "n"], cases: Int[Array, "n"]) -> Bool[Array, "n"]:
        """Return which of these items are in their case's block."""
        return items >= take(self.firsts, cases)

    def split_choice_sets(
        self, strengths: Float[Positives, "item chain"], pack: Pack
    ) -> tuple[Float[Positives, "event chain"], Float[Positives, "event chain"]]:
        """Return the strength of each choice set outside the block, and inside it."""
        n, item = len(pack.event_case), pack.alternative_item
        is_inside = self.holds(item, take(pack.item_case, item))
        parts = strengths[item].sum_by(pack.alternative_event + n * is_inside, 2 * n).halves()
        if len(pack.link_event):
            outside, inside = (
                sums + sums[pack.link_tail].sum_by(pack.link_event, n) for sums in parts
            )
            return outside, inside
        return parts


def rescale_block(
    gammas: Float[Positives, "case chain"],
    exponentials: Float[Array, "case chain"],
    block: Block,
    strengths: Float[Positives, "item chain"],
    inside: Float[Positives, "event chain"],
    times: Times,
    pack: Pack,
) -> tuple[Float[Positives, "item chain"], Times, Float[Positives, "tie chain"]]:
    """Multiply the block's strengths by c, and divide the times within it by c (equation 8).

    `inside` is each choice set's strength inside the block. Also return when each tie finished.
    """
    n_cases, n_ties = len(block.firsts), len(pack.tie_event)
    item_moves = block.holds(jnp.arange(len(strengths)), pack.item_case)
    event_moves = block.holds(pack.event_item, pack.event_case)
    member_moves = take(item_moves, pack.member_top)
    member_stays = take(item_moves, pack.member_item) & ~member_moves
    lasts = times.arrivals.max_by(pack.member_tie + n_ties * member_moves, 2 * n_ties)
    staying, moving = lasts.halves()
    for_staying, for_moving = (inside[pack.tie_event] * last for last in (staying, moving))
    was_last = staying.held > moving.held

    # Equation 10: the rate is all the block's waiting whose times stay as they are.
    waiting = (
        (pack.item_case, (strengths * gammas.of(pack.item_rate[:, None])).where(item_moves, 0)),
        (pack.event_case, (inside * times.waits).where(~event_moves & pack.event_is_pick, 0)),
        (pack.member_case, (strengths[pack.member_item] * times.arrivals).where(member_stays, 0)),
        (pack.tie_case + n_cases, for_staying.where(was_last, 0)),
    )
    certain, ties = gammas.sum(waiting, 2 * n_cases).halves()
    rates = certain + ties
    factors, certain_share = at_rate(gammas, rates, otherwise=1), (certain / rates).numbers()
    rates, factors, certain_share = stored((rates, factors, certain_share))

    # Equation 11: the proposal is exact unless it changes who finishes a tie.
    tie_factors = factors[pack.tie_case]
    is_last = (staying * tie_factors).held > moving.held
    gains = for_moving.numbers() - (for_staying + for_staying * tie_factors).numbers()
    gains = jnp.where(is_last == was_last, 0.0, jnp.where(is_last, gains, -gains))
    parts = (for_staying / rates[pack.tie_case]).where(is_last, 0).numbers()
    sums = sum_parts([(pack.tie_case, gains), (pack.tie_case + n_cases, parts)], 2 * n_cases)
    ratios = certain_share + sums[n_cases:]
    log_chances = sums[:n_cases] + block.shapes[:, None] * jnp.log(ratios)
    factors = factors.where(log_chances > -exponentials, 1)

    return (
        strengths * factors[pack.item_case].where(item_moves, 1),
        Times(
            times.waits / factors[pack.event_case].where(event_moves, 1),
            times.arrivals / factors[pack.member_case].where(member_moves, 1),
        ),
        staying.at_least(moving / factors[pack.tie_case]),
    )
