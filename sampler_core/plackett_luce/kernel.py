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
from sampler_core.plackett_luce.packing import Races
from sampler_core.positives import Log, Plain, Positives, take
from sampler_core.variates import at_rate, try_log_gamma, uniform


class State(NamedTuple):
    """Where a chain is."""

    strengths: Positives  # [slot]
    waits: Positives  # [heat]: how long its field waited, over all the times it was seen
    finishes: Positives  # [copy]: when the last of a tie arrived
    shares: Positives  # [slot]: prior rate times strength, as a share of its case's total


class Noise(NamedTuple):
    """The randomness of one sweep."""

    gammas: Positives  # tries at rate 1, end to end: [heat], [case], [slot], [case]
    gaps: Positives  # [copy]: Exp(1)
    arrivals: Array  # [member]: uniform


def start(form: type[Positives], key: Array, races: Races) -> State:
    """Scatter the strengths. The first sweep gives the times values to match."""
    strengths = form.of(-jnp.log(uniform(key, len(races.slot_case))))
    waits, finishes = (
        form.of(jnp.ones(len(axis), "f")) for axis in (races.heat_case, races.copy_heat)
    )
    return State(strengths, waits, finishes, strengths)


def draw_noise(form: type[Positives], key: Array, races: Races, turn: Array) -> Noise:
    """Draw the randomness of one sweep, none of which depends on the state."""
    cut_shapes = take(races.cut_shape, cut_rows(races, turn))
    shapes = jnp.concatenate([races.heat_times, cut_shapes, races.slot_shape, races.case_shape])
    lengths = len(shapes), len(shapes), len(races.copy_heat), len(races.member_copy)
    first, second, gaps, arrivals = jnp.split(
        uniform(key, sum(lengths)), [*accumulate(lengths[:-1])]
    )
    return Noise(form.exp(try_log_gamma(first, second, shapes)), form.of(-jnp.log(gaps)), arrivals)


def sweep(noise: Noise, state: State, races: Races, turn: Array) -> State:
    """Draw times given strengths, move the slots after a cut, then draw strengths given times."""
    n_cases = len(races.case_shape)
    ends = accumulate([0, len(state.waits), n_cases, len(state.strengths), n_cases])
    for_waits, for_cuts, for_strengths, for_totals = (noise.gammas[a:b] for a, b in pairwise(ends))

    state, arrivals = draw_times(for_waits, noise, state, races)
    state, rates = move_cut(for_cuts, state, arrivals, races, turn)
    strengths = at_rate(for_strengths, rates, otherwise=state.strengths)
    return move_total(for_totals, state._replace(strengths=strengths), races)


def draw_times(
    gammas: Positives, noise: Noise, state: State, races: Races
) -> tuple[State, Positives]:
    """Draw every heat's wait, and when each tied slot arrived: [member]."""
    fields = state.strengths[races.entry_slot].sum_by(races.entry_heat, len(state.waits))
    fields = fields.where(fields.nonzero, 1)  # padding has an empty field
    picks = at_rate(gammas, fields, otherwise=state.waits)

    # A tie's deadline is the first arrival from its field. Its members came before that.
    deadlines = (state.finishes + noise.gaps / fields[races.copy_heat])[races.member_copy]
    arrivals = arrive_before(noise.arrivals, deadlines, state.strengths[races.member_slot])
    finishes = arrivals.max_by(races.member_copy, len(state.finishes))
    ties = finishes.sum_by(races.copy_heat, len(state.waits))

    waits = ties.where(races.heat_is_tie, picks)
    return state._replace(waits=waits, finishes=finishes), arrivals


def arrive_before(uniforms: Array, deadlines: Positives, strengths: Positives) -> Positives:
    """Draw Exp(strength) times, given that they fall before their deadlines."""
    # Where strength times deadline is below 1e-9 the time is uniform, whatever the strength.
    strengths = strengths.at_least(strengths.of(jnp.float32(1e-9)) / deadlines)
    in_time = -jnp.expm1(-(strengths * deadlines).numbers())
    return strengths.of(-jnp.log1p(-uniforms * in_time)) / strengths


def cut_rows(races: Races, turn: Array) -> Array:
    """Return where in `cut_slot` and `cut_shape` this turn's cuts are: [case]."""
    return races.case_start + turn % races.case_cuts


def move_cut(
    gammas: Positives, state: State, arrivals: Positives, races: Races, turn: Array
) -> tuple[State, Positives]:
    """Rescale the slots after this turn's cut. Also return each slot's Gamma rate.

    The times of heats among those slots alone move the opposite way, so only the other exposures
    bear on the factor, which makes it a Gamma variate. Without this, labels that the readers
    agree to put low could only creep, at a pace that falls as the agreement grows.
    """
    n_slots = len(races.slot_case)
    case_cut = take(races.cut_slot, cut_rows(races, turn))
    slot_cut = take(case_cut, races.slot_case)
    slot_moves = jnp.arange(n_slots) >= slot_cut
    heat_moves = races.heat_top >= take(case_cut, races.heat_case)
    exposure_moves = races.exposure_top >= take(slot_cut, races.exposure_slot)

    clocks = gammas.of(races.slot_rate).followed_by(state.waits, arrivals)
    groups = 2 * races.exposure_slot + exposure_moves
    exposures = clocks[races.exposure_clock].sum_by(groups, 2 * n_slots)
    staying, moving = exposures[0::2], exposures[1::2]

    rates = (state.strengths * staying).where(slot_moves, 0).sum_by(races.slot_case, len(case_cut))
    factors = at_rate(gammas, rates, otherwise=1)
    slot_factors = factors[races.slot_case].where(slot_moves, 1)
    heat_factors = factors[races.heat_case].where(heat_moves, 1)
    return rescale(state, slot_factors, heat_factors, races), staying + moving / slot_factors


def move_total(gammas: Positives, state: State, races: Races) -> State:
    """Draw each case's total of prior rate times strength afresh: no ranking bears on it."""
    weighted = state.strengths * gammas.of(races.slot_rate)
    totals = weighted.sum_by(races.slot_case, len(races.case_shape))
    state = state._replace(shares=weighted / totals[races.slot_case])
    factors = at_rate(gammas, totals, otherwise=1)
    return rescale(state, factors[races.slot_case], factors[races.heat_case], races)


def rescale(state: State, slot_factors: Positives, heat_factors: Positives, races: Races) -> State:
    """Multiply strengths by their factors, and divide times by theirs."""
    return state._replace(
        strengths=state.strengths * slot_factors,
        waits=state.waits / heat_factors,
        finishes=state.finishes / heat_factors[races.copy_heat],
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
