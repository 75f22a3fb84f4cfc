"""The move that rescales all the slots after a cut together. docs/method.md has the derivation.

Without it, labels that the readers agree to put low, or that they tie, could only creep, at a pace
that falls as the agreement grows.
"""

from typing import NamedTuple

import jax.numpy as jnp
from jax import Array

from sampler_core.plackett_luce.packing import Races
from sampler_core.positives import Plain, Positives, take
from sampler_core.variates import at_rate


class Times(NamedTuple):
    """The latent times."""

    picks: Positives  # [heat]: how long its field waited for its picks; unused for a tie
    arrivals: Positives  # [member]


class Cut(NamedTuple):
    """Each case's cut in one sweep."""

    firsts: Array  # [case]: the first slot after it
    shapes: Array  # [case]: the Gamma shape of the factor

    @classmethod
    def of(cls, races: Races, turn: Array) -> "Cut":
        """Return the cuts whose turn it is."""
        rows = races.case_start + turn % races.case_cuts
        return cls(take(races.cut_slot, rows), take(races.cut_shape, rows))

    def precedes(self, slots: Array, cases: Array) -> Array:
        """Return which of these slots come after their case's cut."""
        return slots >= take(self.firsts, cases)

    def split_fields(self, strengths: Positives, races: Races) -> tuple[Positives, Positives]:
        """Return the strength of each heat's field before the cut, and after it."""
        groups = 2 * races.entry_heat + self.precedes(races.entry_slot, races.entry_case)
        parts = strengths[races.entry_slot].sum_by(groups, 2 * len(races.heat_case))
        return parts[0::2], parts[1::2]


def move_cut(
    gammas: Positives,
    allowances: Array,
    cut: Cut,
    strengths: Positives,
    fields: Positives,
    times: Times,
    races: Races,
) -> tuple[Positives, Times, Positives]:
    """Multiply the strengths after the cut by a factor, and divide the times among them by it.

    `fields` are the heats' strengths after the cut. Also return when each tie finished: [copy].
    """
    n_cases, n_copies = len(cut.firsts), len(races.copy_heat)
    slot_moves = cut.precedes(jnp.arange(len(strengths)), races.slot_case)
    heat_moves = cut.precedes(races.heat_top, races.heat_case)
    member_moves = cut.precedes(races.member_top, races.member_case)
    member_stays = cut.precedes(races.member_slot, races.member_case) & ~member_moves

    # The factor is Gamma, at the rate of all the waiting whose times stay as they are.
    waiting = (
        ((strengths * gammas.of(races.slot_rate)).where(slot_moves, 0), races.slot_case),
        ((fields * times.picks).where(~heat_moves & ~races.heat_is_tie, 0), races.heat_case),
        ((strengths[races.member_slot] * times.arrivals).where(member_stays, 0), races.member_case),
    )
    priors, picks, members = (terms.sum_by(cases, n_cases) for terms, cases in waiting)
    lasts = times.arrivals.max_by(2 * races.member_copy + member_moves, 2 * n_copies)
    staying, moving = lasts[0::2], lasts[1::2]
    for_staying, for_moving = (fields[races.copy_heat] * last for last in (staying, moving))

    def rate(stays_last: Array) -> Positives:
        ties = for_staying.where(stays_last, 0).sum_by(races.copy_case, n_cases)
        return priors + picks + members + ties

    was_last = staying.held > moving.held
    factors = at_rate(gammas, rate(was_last), otherwise=1)

    # That is exact unless the factor changes who finishes a tie. Then Metropolis-Hastings decides.
    copy_factors = factors[races.copy_case]
    is_last = (staying * copy_factors).held > moving.held
    gains = for_moving.numbers() - (for_staying + for_staying * copy_factors).numbers()
    gains = jnp.where(is_last == was_last, 0.0, jnp.where(is_last, gains, -gains))
    log_chances = Plain(gains).sum_by(races.copy_case, n_cases).numbers()
    log_chances += cut.shapes * (rate(is_last) / rate(was_last)).log()
    factors = factors.where(log_chances > -allowances, 1)

    return (
        strengths * factors[races.slot_case].where(slot_moves, 1),
        Times(
            times.picks / factors[races.heat_case].where(heat_moves, 1),
            times.arrivals / factors[races.member_case].where(member_moves, 1),
        ),
        staying.at_least(moving / factors[races.copy_case]),
    )
