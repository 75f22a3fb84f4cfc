"""The Gibbs sweep for Plackett-Luce with ties (Caron and Doucet 2012; Stutz et al. 2023).

Given how long each item waited to be chosen, its strength λ is a Gamma variate. The equations
are those of docs/method.md.
"""

from functools import cache, partial
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from sampler_core.axes import Float, Int, PRNGKeyArray
from sampler_core.mcmc.chains import Kernel
from sampler_core.mcmc.positives import Positives
from sampler_core.mcmc.segments import stored, unfused
from sampler_core.mcmc.variates import GammaNoise, at_rate, try_gamma, uniforms
from sampler_core.plackett_luce.packing import Pack
from sampler_core.plackett_luce.rescaling import Block, Times, rescale_block


class State(NamedTuple):
    """Where the chains are."""

    strengths: Float[Positives, "item chain"]  # λ
    waits: Float[Positives, "event chain"]  # Z, or for a tie the sum of its repeats' M
    finishes: Float[Positives, "tie chain"]  # M
    shares: Float[Positives, "item chain"]  # of prior rate times strength, within its case
    estimates: Float[Array, "item chain"]  # of the shares' means


class Noise(NamedTuple):
    """The randomness of one sweep. Its parts lie end to end, flat, which a CPU draws fastest."""

    gammas: Float[Positives, "(event+case+case)*chain"]  # tries at rate 1
    for_strengths: GammaNoise
    exponentials: Float[Array, "(tie+member+case)*chain"]


class ShareDraws(NamedTuple):
    """What is kept of each state."""

    log_shares: Float[Any, "*draw item chain"]  # by equation 1
    estimates: Float[Any, "*draw item chain"]


def init(form: type[Positives], chains: int, key: PRNGKeyArray, pack: Pack) -> State:
    """Scatter the strengths as in equation 1, at shape 1. The first sweep sets times to match."""
    (scatter,) = uniforms(key, [(len(pack.item_case), chains)])
    strengths = form.of(-jnp.log(scatter))
    waits, finishes = (
        form.of(jnp.ones((len(axis), chains), "f")) for axis in (pack.event_case, pack.tie_event)
    )
    return State(strengths, waits, finishes, strengths, scatter)


def draw_noise(
    form: type[Positives], chains: int, key: PRNGKeyArray, pack: Pack, turn: Int[Array, ""]
) -> Noise:
    """Draw a sweep's randomness. The shapes in equations 5, 9, 12 and 13 are not of the state."""
    block_shapes = Block.of(pack, turn).shapes
    others = jnp.concatenate([pack.event_repeats, block_shapes, pack.case_shape])
    n_times = len(pack.tie_event) + len(pack.member_tie) + len(block_shapes)
    lengths = *[len(others)] * 3, *[len(pack.item_shape)] * 3, n_times
    *for_gammas, for_times = uniforms(key, [(n * chains,) for n in lengths])
    others, own = (
        unfused(jnp.tile(shapes[:, None], (1, chains))).ravel()
        for shapes in (others, pack.item_shape)
    )
    gammas = try_gamma(form, for_gammas[:3], others)
    return Noise(gammas, GammaNoise.of(for_gammas[3:], own), -jnp.log(for_times))


def step(noise: Noise, state: State, pack: Pack, turn: Int[Array, ""]) -> State:
    """Draw the times, rescale a block, then draw the strengths. Each step keeps equation 4."""
    n_cases, n_events = len(pack.case_shape), len(pack.event_case)
    chains = state.estimates.shape[1]
    gammas, exponentials = _in_chains((noise.gammas, noise.exponentials), chains)
    ends = accumulate([0, n_events, n_cases, n_cases])
    for_waits, for_block, for_total = (gammas[a:b] for a, b in pairwise(ends))
    gaps, for_arrivals, for_test = jnp.split(
        exponentials, [len(pack.tie_event), len(exponentials) - n_cases]
    )

    block = Block.of(pack, turn)
    outside, inside = block.split_choice_sets(state.strengths, pack)
    times = draw_times(for_waits, gaps, for_arrivals, state, outside + inside, pack)
    strengths, times, finishes = rescale_block(
        for_block, for_test, block, state.strengths, inside, times, pack
    )
    waits = times.waits.where(pack.event_is_pick, finishes.sum_by(pack.tie_event, n_events))
    rates = exposure(waits, times.arrivals, pack)
    tries = noise.for_strengths.against(jax.tree.map(jnp.ravel, strengths * rates)).tries(
        type(rates)
    )
    strengths = at_rate(_in_chains(tries, chains), rates, otherwise=strengths)
    means = rates.of(pack.item_shape[:, None]) / rates
    return draw_total(for_total, strengths, means, waits, finishes, pack)


def draw_times(
    gammas: Float[Positives, "event chain"],
    gaps: Float[Array, "tie chain"],
    exponentials: Float[Array, "member chain"],
    state: State,
    totals: Float[Positives, "event chain"],
    pack: Pack,
) -> Times:
    """Draw each pick's wait and each tie's deadline (equations 5 and 6). `totals` is W."""
    totals = totals.where(totals.nonzero, 1)  # padding has an empty choice set
    deadlines = (state.finishes + totals.of(gaps) / totals[pack.tie_event])[pack.member_tie]
    return Times(
        waits=at_rate(gammas, totals, otherwise=state.waits),
        arrivals=draw_arrivals(exponentials, deadlines, state.strengths[pack.member_item]),
    )


def draw_arrivals(
    exponentials: Float[Array, "member chain"],
    deadlines: Float[Positives, "member chain"],
    strengths: Float[Positives, "member chain"],
) -> Float[Positives, "member chain"]:
    """Draw Exp(strength) times, given that they fall before their deadlines (equation 7)."""
    x = (strengths * deadlines).numbers()
    laps, u = exponentials / x, jnp.exp(-exponentials)
    # Where the laps are so many that their remainder has few digits left, a series takes over.
    part = jnp.where(
        x < 0.03, u - x * u * (1 - u) * (1 / 2 - x * (1 - 2 * u) / 6), laps - jnp.floor(laps)
    )
    late = deadlines * deadlines.of(jnp.maximum(part, 1e-8))
    return (strengths.of(exponentials) / strengths).where((laps < 1) & (x >= 0.03), late)


def exposure(
    waits: Float[Positives, "event chain"], arrivals: Float[Positives, "member chain"], pack: Pack
) -> Float[Positives, "item chain"]:
    """Return each strength's rate in equation 12: its prior's, plus all the time that it waited."""
    if len(pack.link_event):
        waits += waits[pack.link_event].sum_by(pack.link_tail, len(waits))
    terms = (pack.alternative_item, waits[pack.alternative_event]), (pack.member_item, arrivals)
    return waits.of(pack.item_rate[:, None]) + waits.sum(terms, len(pack.item_rate))


def draw_total(
    gammas: Float[Positives, "case chain"],
    strengths: Float[Positives, "item chain"],
    means: Float[Positives, "item chain"],
    waits: Float[Positives, "event chain"],
    finishes: Float[Positives, "tie chain"],
    pack: Pack,
) -> State:
    """Draw each case's total strength afresh, as no ranking bears on it (equation 13).

    Also set each share beside its strength's mean given the times, by equation 15.
    """
    n, case, rates = len(gammas), pack.item_case, gammas.of(pack.item_rate[:, None])
    parts = (case, strengths * rates), (case + n, means * rates)
    totals, expected = gammas.sum(parts, 2 * n).halves()
    factors, totals, expected = stored((at_rate(gammas, totals, otherwise=1), totals, expected))
    shares, guesses = strengths * rates / totals[case], means * rates / expected[case]
    surprises = (shares.numbers() - guesses.numbers()) * (totals / expected)[case].numbers()
    return State(
        strengths=strengths * factors[case],
        waits=waits / factors[pack.event_case],
        finishes=finishes / factors[pack.tie_case],
        shares=shares,
        estimates=shares.numbers() - surprises,
    )


def _in_chains(flat: Any, chains: int) -> Any:  # noqa: ANN401
    return jax.tree.map(lambda part: part.reshape(-1, chains), flat)


def watch(state: State) -> ShareDraws:
    """Return the log of each item's share (equation 1), and the estimate of its mean."""
    return ShareDraws(state.shares.log(), state.estimates)


@cache
def gibbs(form: type[Positives], chains: int) -> Kernel:
    """Return the kernel that sweeps so many chains of equation 4 together."""
    return Kernel(
        partial(init, form, chains), partial(draw_noise, form, chains), step, watch, chains
    )
