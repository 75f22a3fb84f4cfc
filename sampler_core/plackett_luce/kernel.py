"""The Gibbs sweep for Plackett-Luce with ties (Caron and Doucet 2012; Stutz et al. 2023).

Given how long each item waited to be chosen, its strength λ is a Gamma variate. The equations
are those of docs/method.md.
"""

from __future__ import annotations

from functools import partial
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, NamedTuple

import jax.numpy as jnp
from jax import Array

from sampler_core.mcmc.chains import Kernel
from sampler_core.mcmc.positives import Log, Plain, Positives
from sampler_core.mcmc.variates import at_rate, exponential, try_log_gamma, uniform
from sampler_core.plackett_luce.packing import Pack
from sampler_core.plackett_luce.rescaling import Block, Times, rescale_block

if TYPE_CHECKING:
    from jaxtyping import Float, Int, PRNGKeyArray


class State(NamedTuple):
    """Where a chain is."""

    strengths: Float[Positives, "item"]  # λ
    waits: Float[Positives, "event"]  # Z, or for a tie the sum of its repeats' M
    finishes: Float[Positives, "tie"]  # M
    shares: Float[Positives, "item"]  # prior rate times strength, as a share of its case's total


class Noise(NamedTuple):
    """The randomness of one sweep. The parts of an array lie end to end."""

    gammas: Float[Positives, "event+case+item+case"]  # tries at rate 1
    exponentials: Float[Array, "tie+case"]
    uniforms: Float[Array, "member"]


def start(form: type[Positives], key: PRNGKeyArray, pack: Pack) -> State:
    """Scatter the strengths as in equation 1, at shape 1. The first sweep sets times to match."""
    strengths = form.of(exponential(key, pack.item_case.shape))
    waits, finishes = (
        form.of(jnp.ones(len(axis), "f")) for axis in (pack.event_case, pack.tie_event)
    )
    return State(strengths, waits, finishes, strengths)


def draw_noise(form: type[Positives], key: PRNGKeyArray, pack: Pack, turn: Int[Array, ""]) -> Noise:
    """Draw a sweep's randomness. The shapes in equations 5, 9, 12 and 13 are not of the state."""
    block_shapes = Block.of(pack, turn).shapes
    shapes = jnp.concatenate([pack.event_repeats, block_shapes, pack.item_shape, pack.case_shape])
    lengths = len(shapes), len(shapes), len(pack.tie_event) + len(block_shapes)
    first, second, exponentials, uniforms = jnp.split(
        uniform(key, sum(lengths) + len(pack.member_tie)), [*accumulate(lengths)]
    )
    return Noise(form.exp(try_log_gamma(first, second, shapes)), -jnp.log(exponentials), uniforms)


def sweep(noise: Noise, state: State, pack: Pack, turn: Int[Array, ""]) -> State:
    """Draw the times, rescale a block, then draw the strengths. Each step keeps equation 4."""
    n_cases, n_items, n_events = len(pack.case_shape), len(state.strengths), len(state.waits)
    ends = accumulate([0, n_events, n_cases, n_items, n_cases])
    for_waits, for_block, for_strengths, for_total = (noise.gammas[a:b] for a, b in pairwise(ends))
    gaps, for_test = noise.exponentials[:-n_cases], noise.exponentials[-n_cases:]

    block = Block.of(pack, turn)
    outside, inside = block.split_choice_sets(state.strengths, pack)
    times = draw_times(for_waits, gaps, noise.uniforms, state, outside + inside, pack)
    strengths, times, finishes = rescale_block(
        for_block, for_test, block, state.strengths, inside, times, pack
    )
    waits = finishes.sum_by(pack.tie_event, n_events).where(pack.event_is_tie, times.waits)
    strengths = draw_strengths(for_strengths, strengths, waits, times.arrivals, pack)
    return draw_total(for_total, State(strengths, waits, finishes, state.shares), pack)


def draw_times(
    gammas: Float[Positives, "event"],
    gaps: Float[Array, "tie"],
    uniforms: Float[Array, "member"],
    state: State,
    totals: Float[Positives, "event"],
    pack: Pack,
) -> Times:
    """Draw each pick's wait and each tie's deadline (equations 5 and 6). `totals` is W."""
    totals = totals.where(totals.nonzero, 1)  # padding has an empty choice set
    deadlines = (state.finishes + totals.of(gaps) / totals[pack.tie_event])[pack.member_tie]
    return Times(
        waits=at_rate(gammas, totals, otherwise=state.waits),
        arrivals=draw_arrivals(uniforms, deadlines, state.strengths[pack.member_item]),
    )


def draw_arrivals(
    uniforms: Float[Array, "member"],
    deadlines: Float[Positives, "member"],
    strengths: Float[Positives, "member"],
) -> Float[Positives, "member"]:
    """Draw Exp(strength) times, given that they fall before their deadlines (equation 7)."""
    # Where strength times deadline is below 1e-9 the time is uniform, whatever the strength.
    strengths = strengths.at_least(strengths.of(jnp.float32(1e-9)) / deadlines)
    in_time = -jnp.expm1(-(strengths * deadlines).numbers())
    return strengths.of(-jnp.log1p(-uniforms * in_time)) / strengths


def draw_strengths(
    gammas: Float[Positives, "item"],
    strengths: Float[Positives, "item"],
    waits: Float[Positives, "event"],
    arrivals: Float[Positives, "member"],
    pack: Pack,
) -> Float[Positives, "item"]:
    """Draw each strength, at its prior rate plus all the time that it waited (equation 12)."""
    clocks = waits.of(pack.item_rate).followed_by(waits, arrivals)
    rates = clocks[pack.exposure_clock].sum_by(pack.exposure_item, len(strengths))
    return at_rate(gammas, rates, otherwise=strengths)


def draw_total(gammas: Float[Positives, "case"], state: State, pack: Pack) -> State:
    """Draw each case's total strength afresh, as no ranking bears on it (equation 13)."""
    weighted = state.strengths * gammas.of(pack.item_rate)
    totals = weighted.sum_by(pack.item_case, len(pack.case_shape))
    factors = at_rate(gammas, totals, otherwise=1)
    return State(
        strengths=state.strengths * factors[pack.item_case],
        waits=state.waits / factors[pack.event_case],
        finishes=state.finishes / factors[pack.tie_case],
        shares=weighted / totals[pack.item_case],
    )


def observe(state: State) -> Float[Array, "item"]:
    """Return the log of each item's share (equation 1)."""
    return state.shares.log()


GIBBS = {
    form: Kernel(
        partial(start, form), partial(draw_noise, form), sweep, observe, sweeps_per_call=50
    )
    for form in (Plain, Log)
}
