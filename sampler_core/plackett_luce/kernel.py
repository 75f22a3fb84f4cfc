"""The Gibbs sweep for Plackett-Luce with ties (Caron and Doucet 2012; Stutz et al. 2023).

Given how long each slot waited in the heats, its strength λ is a Gamma variate. docs/method.md
has the derivation.
"""

from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

import jax.numpy as jnp
from jax import Array

from sampler_core.chains import Kernel
from sampler_core.plackett_luce.cuts import Cut, Times, move_cut
from sampler_core.plackett_luce.packing import Races
from sampler_core.positives import Log, Plain, Positives
from sampler_core.variates import at_rate, exponential, try_log_gamma, uniform


class State(NamedTuple):
    """Where a chain is."""

    strengths: Positives  # [slot]
    waits: Positives  # [heat]: how long its field waited, over all the times it was seen
    finishes: Positives  # [copy]: when the last of a tie arrived
    shares: Positives  # [slot]: prior rate times strength, as a share of its case's total


class Noise(NamedTuple):
    """The randomness of one sweep."""

    gammas: Positives  # tries at rate 1, end to end: [heat], [case], [slot], [case]
    exponentials: Array  # Exp(1), end to end: [copy], [case]
    arrivals: Array  # [member]: uniform


def start(form: type[Positives], key: Array, races: Races) -> State:
    """Scatter the strengths. The first sweep gives the times values to match."""
    strengths = form.of(exponential(key, races.slot_case.shape))
    waits, finishes = (
        form.of(jnp.ones(len(axis), "f")) for axis in (races.heat_case, races.copy_heat)
    )
    return State(strengths, waits, finishes, strengths)


def draw_noise(form: type[Positives], key: Array, races: Races, turn: Array) -> Noise:
    """Draw the randomness of one sweep, none of which depends on the state."""
    cut_shapes = Cut.of(races, turn).shapes
    shapes = jnp.concatenate([races.heat_times, cut_shapes, races.slot_shape, races.case_shape])
    lengths = len(shapes), len(shapes), len(races.copy_heat) + len(cut_shapes)
    first, second, exponentials, arrivals = jnp.split(
        uniform(key, sum(lengths) + len(races.member_copy)), [*accumulate(lengths)]
    )
    return Noise(form.exp(try_log_gamma(first, second, shapes)), -jnp.log(exponentials), arrivals)


def sweep(noise: Noise, state: State, races: Races, turn: Array) -> State:
    """Draw times given strengths, move the slots after a cut, then draw strengths given times."""
    n_cases, n_slots, n_heats = len(races.case_shape), len(state.strengths), len(state.waits)
    ends = accumulate([0, n_heats, n_cases, n_slots, n_cases])
    for_waits, for_cuts, for_strengths, for_totals = (noise.gammas[a:b] for a, b in pairwise(ends))
    gaps, allowances = noise.exponentials[:-n_cases], noise.exponentials[-n_cases:]

    cut = Cut.of(races, turn)
    before, after = cut.split_fields(state.strengths, races)
    times = draw_times(for_waits, gaps, noise.arrivals, state, before + after, races)
    strengths, times, finishes = move_cut(
        for_cuts, allowances, cut, state.strengths, after, times, races
    )

    waits = finishes.sum_by(races.copy_heat, n_heats).where(races.heat_is_tie, times.picks)
    clocks = waits.of(races.slot_rate).followed_by(waits, times.arrivals)
    rates = clocks[races.exposure_clock].sum_by(races.exposure_slot, n_slots)
    strengths = at_rate(for_strengths, rates, otherwise=strengths)
    return move_total(for_totals, State(strengths, waits, finishes, state.shares), races)


def draw_times(
    gammas: Positives, gaps: Array, uniforms: Array, state: State, fields: Positives, races: Races
) -> Times:
    """Draw how long each pick took, and when each tied slot arrived."""
    fields = fields.where(fields.nonzero, 1)  # padding has an empty field
    # A tie's deadline is the first arrival from its field. Its members came before that.
    deadlines = (state.finishes + fields.of(gaps) / fields[races.copy_heat])[races.member_copy]
    return Times(
        picks=at_rate(gammas, fields, otherwise=state.waits),
        arrivals=arrive_before(uniforms, deadlines, state.strengths[races.member_slot]),
    )


def arrive_before(uniforms: Array, deadlines: Positives, strengths: Positives) -> Positives:
    """Draw Exp(strength) times, given that they fall before their deadlines."""
    # Where strength times deadline is below 1e-9 the time is uniform, whatever the strength.
    strengths = strengths.at_least(strengths.of(jnp.float32(1e-9)) / deadlines)
    in_time = -jnp.expm1(-(strengths * deadlines).numbers())
    return strengths.of(-jnp.log1p(-uniforms * in_time)) / strengths


def move_total(gammas: Positives, state: State, races: Races) -> State:
    """Draw each case's total of prior rate times strength afresh: no ranking bears on it."""
    weighted = state.strengths * gammas.of(races.slot_rate)
    totals = weighted.sum_by(races.slot_case, len(races.case_shape))
    factors = at_rate(gammas, totals, otherwise=1)
    return State(
        strengths=state.strengths * factors[races.slot_case],
        waits=state.waits / factors[races.heat_case],
        finishes=state.finishes / factors[races.copy_case],
        shares=weighted / totals[races.slot_case],
    )


def observe(state: State) -> Array:
    """Return the log of each slot's share."""
    return state.shares.log()


GIBBS = {
    form: Kernel(
        partial(start, form), partial(draw_noise, form), sweep, observe, sweeps_per_call=50
    )
    for form in (Plain, Log)
}
