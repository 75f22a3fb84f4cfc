"""The Gibbs sweep for Plackett-Luce with ties (Caron and Doucet 2012; Stutz et al. 2023).

Given how long each slot waited in the heats, its strength λ is a Gamma variate. Every strength,
rate and time is held as a logarithm. docs/method.md has the derivation.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from sampler_core.chains import Kernel
from sampler_core.logspace import LOG_ZERO, log_sum_by, max_by, take
from sampler_core.plackett_luce.packing import Races
from sampler_core.variates import at_rate, log_exponential, try_log_gamma, uniform


class State(NamedTuple):
    """Where a chain is."""

    strengths: Array  # [slot]
    waits: Array  # [heat]: how long its field waited, over all the times it was seen
    finishes: Array  # [copy]: when the last of a tie arrived
    shares: Array  # [slot]: prior rate times strength, as a share of its case's total


class Noise(NamedTuple):
    """The randomness of one sweep. The first four are tries at Gamma variates of rate 1."""

    waits: Array  # [heat]
    cuts: Array  # [case]
    strengths: Array  # [slot]
    totals: Array  # [case]
    gaps: Array  # [copy]: Exp(1)
    arrivals: Array  # [member]: uniform, and not a logarithm


def start(key: Array, races: Races) -> State:
    """Scatter the strengths, and give the times values to match."""
    strengths = log_exponential(key, len(races.slot_case))
    fields = field_strengths(strengths, races)
    waits = jnp.log(races.heat_times) - fields
    return State(strengths, waits, -take(fields, races.copy_heat), strengths)


def draw_noise(key: Array, races: Races, turn: Array) -> Noise:
    """Draw the randomness of one sweep, none of which depends on the state."""
    waits, cuts, strengths, totals, gaps, arrivals = jax.random.split(key, 6)
    return Noise(
        waits=try_log_gamma(waits, races.heat_times),
        cuts=try_log_gamma(cuts, take(races.cut_shape, cut_rows(races, turn))),
        strengths=try_log_gamma(strengths, races.slot_shape),
        totals=try_log_gamma(totals, races.case_shape),
        gaps=log_exponential(gaps, len(races.copy_heat)),
        arrivals=uniform(arrivals, len(races.member_copy)),
    )


def sweep(noise: Noise, state: State, races: Races, turn: Array) -> State:
    """Draw times given strengths, move the slots after a cut, then draw strengths given times."""
    state, arrivals = draw_times(noise, state, races)
    state, rates = move_cut(noise, state, arrivals, races, turn)
    strengths = at_rate(noise.strengths, rates, otherwise=state.strengths)
    return move_total(noise, state._replace(strengths=strengths), races)


def field_strengths(strengths: Array, races: Races) -> Array:
    """Sum the strengths in each heat's field: [heat]."""
    sums = log_sum_by(races.entry_heat, take(strengths, races.entry_slot), len(races.heat_case))
    return jnp.where(sums > LOG_ZERO, sums, 0.0)  # padding has an empty field


def draw_times(noise: Noise, state: State, races: Races) -> tuple[State, Array]:
    """Draw every heat's wait, and when each tied slot arrived: [member]."""
    fields = field_strengths(state.strengths, races)
    picks = at_rate(noise.waits, fields, otherwise=state.waits)

    # A tie's deadline is the first arrival from its field. Its members came before that.
    gaps = noise.gaps - take(fields, races.copy_heat)
    deadlines = take(state.finishes, races.member_copy), take(gaps, races.member_copy)
    arrivals = arrive_before(noise.arrivals, *deadlines, take(state.strengths, races.member_slot))
    finishes = max_by(races.member_copy, arrivals, len(races.copy_heat))
    ties = log_sum_by(races.copy_heat, finishes, len(races.heat_case))

    waits = jnp.where(races.heat_is_tie, ties, picks)
    return state._replace(waits=waits, finishes=finishes), arrivals


def arrive_before(uniforms: Array, finishes: Array, gaps: Array, strengths: Array) -> Array:
    """Draw Exp(strength) times, given that they fall before their deadlines: finish plus gap."""
    # Where strength times deadline is below e^-20 the time is uniform, whatever the strength.
    strengths = jnp.maximum(strengths, -20 - jnp.maximum(finishes, gaps))
    in_time = -jnp.expm1(-jnp.exp(strengths + finishes) - jnp.exp(strengths + gaps))
    return jnp.log(-jnp.log1p(-uniforms * in_time)) - strengths


def cut_rows(races: Races, turn: Array) -> Array:
    """Return where in `cut_slot` and `cut_shape` this turn's cuts are: [case]."""
    return races.case_start + turn % races.case_cuts


def move_cut(
    noise: Noise, state: State, arrivals: Array, races: Races, turn: Array
) -> tuple[State, Array]:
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

    clocks = jnp.concatenate([races.slot_log_rate, state.waits, arrivals])
    groups = 2 * races.exposure_slot + exposure_moves
    exposures = log_sum_by(groups, take(clocks, races.exposure_clock), 2 * n_slots)
    staying, moving = exposures[0::2], exposures[1::2]

    terms = jnp.where(slot_moves, state.strengths + staying, LOG_ZERO)
    factors = at_rate(noise.cuts, log_sum_by(races.slot_case, terms, len(case_cut)), otherwise=0.0)
    slot_factors = jnp.where(slot_moves, take(factors, races.slot_case), 0.0)
    heat_factors = jnp.where(heat_moves, take(factors, races.heat_case), 0.0)
    rates = jnp.logaddexp(staying, moving - slot_factors)
    return rescale(state, slot_factors, heat_factors, races), rates


def move_total(noise: Noise, state: State, races: Races) -> State:
    """Draw each case's total of prior rate times strength afresh: no ranking bears on it."""
    weighted = state.strengths + races.slot_log_rate
    totals = log_sum_by(races.slot_case, weighted, len(races.case_shape))
    state = state._replace(shares=weighted - take(totals, races.slot_case))
    factors = at_rate(noise.totals, totals, otherwise=0.0)
    return rescale(state, take(factors, races.slot_case), take(factors, races.heat_case), races)


def rescale(state: State, slot_factors: Array, heat_factors: Array, races: Races) -> State:
    """Multiply strengths by their factors, and divide times by theirs."""
    return state._replace(
        strengths=state.strengths + slot_factors,
        waits=state.waits - heat_factors,
        finishes=state.finishes - take(heat_factors, races.copy_heat),
    )


GIBBS = Kernel(start, draw_noise, sweep, observe=lambda state: state.shares)
