"""The first half of a sweep: Metropolis steps on the ratings' own likelihood, then latent values.

Given the latent values a cutpoint could barely move, and nor could a reader of a rare tag.
"""

from functools import partial
from math import log
from typing import NamedTuple, Self

import jax
import jax.numpy as jnp
from jax import Array

from sampler_core.axes import Bool, Float, Int
from sampler_core.mcmc.segments import stored, sum_within, take
from sampler_core.mcmc.variates import normal
from sampler_core.ordered_probit.model import (
    CASE_SCALE,
    LEAST_MASS,
    MEAN_SD,
    READER_FREEDOM,
    Design,
    State,
    Tails,
    log_prior_of_pool,
)

# The steps find their sizes during so many sweeps, and keep them afterwards.
TUNING = 50
_ACCEPTED = 0.44  # the best share for one unknown


class Bands(NamedTuple):
    """The interval that each rating puts its reader's error in, in that reader's noises."""

    low: Float[Array, "row"]
    high: Float[Array, "row"]
    tails: Tails

    @classmethod
    def of(cls, qualities: Float[Array, "row"], state: State, design: Design) -> Self:
        """Work out equation 54 for each rating."""
        means = qualities + take(state.leniencies, design.reader)
        roots = take(jnp.sqrt(state.pool_precision * state.precisions), design.reader)
        low, high = ((take(state.cutpoints, design.level + end) - means) * roots for end in (0, 1))
        return cls(low, high, Tails.of(low, high))


def move_cutpoints(
    uniforms: Float[Array, "2 cutpoint"],
    state: State,
    design: Design,
    parity: Int[Array, ""],
    qualities: Float[Array, "row"],
    bands: Bands,
) -> tuple[State, Bands]:
    """Try equation 55 for every other cutpoint in one sweep, and for the rest in the next.

    No rating lies between two that move together. Where it is no cutpoint's turn, as on a scale of
    two, the pool's precision moves instead.
    """
    old, moves = state.cutpoints, take(design.cutpoint_turns, parity)
    places = jnp.arange(len(old))
    shifts = moves * state.cutpoint_steps * normal(uniforms[0])
    new, pool = old + shifts * (places > 0), state.pool_precision * jnp.exp(shifts[0])
    is_ordered = (jnp.roll(old, 1) < new) & (new < jnp.roll(old, -1))
    new = jnp.where(is_ordered, new, old)
    gains = (old - new) * (old + new - 2 * design.midpoints) / 2
    gains /= jnp.maximum(design.cutpoint_sds, 1e-6) ** 2
    gains += log_prior_of_pool(pool) - log_prior_of_pool(state.pool_precision)
    moved = Bands.of(qualities, state._replace(cutpoints=new, pool_precision=pool), design)
    owners = jnp.where(moves[0], 0, design.level + (design.level + parity) % 2)
    accepted, bands = _accept(uniforms[1], gains, owners, bands, moved)
    steps = _tuned(state.cutpoint_steps, accepted & (is_ordered | (places == 0)), state)
    return state._replace(
        cutpoints=jnp.where(accepted, new, old),
        pool_precision=jnp.where(accepted[0], pool, state.pool_precision),
        cutpoint_steps=jnp.where(moves, steps, state.cutpoint_steps),
    ), bands


def move_readers(
    uniforms: Float[Array, "2 reader"],
    state: State,
    design: Design,
    parity: Int[Array, ""],
    qualities: Float[Array, "row"],
    bands: Bands,
) -> tuple[State, Bands]:
    """Try equation 55 for each reader: their leniency in one sweep, and their noise in the next."""
    steps = jnp.where(parity == 0, state.leniency_steps, state.precision_steps)
    moves = steps * normal(uniforms[0])
    shifts, growths = (parity == 0) * moves, (parity == 1) * moves
    leniencies, precisions = state.leniencies + shifts, state.precisions * jnp.exp(growths)
    gains = (state.leniencies**2 - leniencies**2) / (2 * state.leniency_spread**2)
    gains += READER_FREEDOM / 2 * (growths + state.precisions - precisions)
    moved = Bands.of(
        qualities, state._replace(leniencies=leniencies, precisions=precisions), design
    )
    accepted, bands = _accept(uniforms[1], gains, design.reader, bands, moved)
    steps = _tuned(steps, accepted, state)
    leniencies = jnp.where(accepted, leniencies, state.leniencies)
    precisions = jnp.where(accepted, precisions, state.precisions)
    leniencies, precisions = stored((leniencies, precisions))
    return state._replace(
        leniencies=leniencies,
        precisions=precisions,
        leniency_steps=jnp.where(parity == 0, steps, state.leniency_steps),
        precision_steps=jnp.where(parity == 1, steps, state.precision_steps),
    ), bands


def move_population(
    uniforms: Float[Array, "2"],
    state: State,
    design: Design,
    parity: Int[Array, ""],
    is_extreme: Bool[Array, "case"],
    bands: Bands,
) -> tuple[State, Bands]:
    """Try equation 55 for the cases' mean in one sweep, and for their spread in the next.

    The cases whose ratings are all at one end of the scale go along, and the others stay put. If
    all stayed, the many that lack a rare tag would hold both numbers still.
    """
    moves = jnp.arange(2) == parity
    shift, growth = moves * state.population_steps * normal(uniforms[0])
    pivot = jnp.sum(design.cutpoint_weights * state.cutpoints) - jnp.sum(
        design.pool * state.leniencies
    )
    shift += jnp.expm1(growth) * (state.mean - pivot)
    stays = (design.case_rows > 0) & ~is_extreme
    new = state._replace(
        mean=state.mean + shift,
        case_spread=state.case_spread * jnp.exp(growth),
        deviations=jnp.where(stays, state.deviations - shift, state.deviations * jnp.exp(growth)),
    )
    before, after = (
        jnp.append(
            stays * own.deviations / own.case_spread,
            jnp.stack([own.mean / MEAN_SD, own.case_spread / CASE_SCALE]),
        )
        for own in (state, new)
    )
    moved = Bands.of(take(design.qualities(new), design.case), new, design)
    gain = jnp.sum(before**2 - after**2) / 2 + (2 - stays.sum()) * growth
    accepted = jnp.log(uniforms[1]) < gain + jnp.log(moved.tails.mass / bands.tails.mass).sum()
    steps = jnp.where(
        moves, _tuned(state.population_steps, accepted[None], state), state.population_steps
    )
    state, bands = jax.tree.map(partial(jnp.where, accepted), (new, moved), (state, bands))
    return state._replace(population_steps=steps), bands


def draw_errors(uniforms: Float[Array, "row"], bands: Bands) -> Float[Array, "row"]:
    """Draw each reader's error, in their noises, from the truncated normal of equation 56."""
    low, high, tails = bands
    # At 0 or 1 the quantile is infinite, and the error would go to the far end of its interval.
    mirrored = jax.scipy.special.ndtri((tails.low + uniforms * tails.mass).clip(2e-38, 1 - 6e-8))
    return jnp.clip(jnp.where(low + high > 0, -mirrored, mirrored), low, high)


def _accept(
    uniforms: Float[Array, "owner"],
    prior_gains: Float[Array, "owner"],
    owners: Int[Array, "row"],
    old: Bands,
    new: Bands,
) -> tuple[Bool[Array, "owner"], Bands]:
    old, new = stored((old, new))
    ratios = new.tails.mass / old.tails.mass
    gains = sum_within(-log(LEAST_MASS), owners, jnp.log(ratios), len(uniforms))
    accepted = jnp.log(uniforms) < prior_gains + gains
    is_new = take(accepted, owners)
    return accepted, jax.tree.map(lambda a, b: jnp.where(is_new, a, b), new, old)


def _tuned(steps: Float[Array, "*n"], accepted: Bool[Array, "*#n"], state: State) -> Array:
    rate = jnp.maximum(1 - state.age / TUNING, 0)
    return steps * jnp.exp(rate * (accepted - _ACCEPTED))
