"""The Gibbs sweep of the ordered probit, after Albert and Chib (1993).

Once `thresholds` has drawn the latent values, the model is a normal one with crossed effects.
"""

from collections.abc import Iterator
from itertools import accumulate
from math import prod
from typing import NamedTuple, Self

import jax.numpy as jnp
from jax import Array

from sampler_core.axes import Bool, Float, Int, PRNGKeyArray
from sampler_core.mcmc.positives import Plain
from sampler_core.mcmc.segments import sum_columns, take, totals, unfused
from sampler_core.mcmc.variates import normal, try_gamma, uniforms
from sampler_core.ordered_probit.model import (
    CASE_SCALE,
    EFFECT_SCALE,
    LENIENCY_SCALE,
    MEAN_SD,
    POOL_FREEDOM,
    READER_FREEDOM,
    USUAL_NOISE,
    Design,
    State,
    log_prior_of_pool,
)
from sampler_core.ordered_probit.thresholds import (
    Bands,
    draw_errors,
    move_cutpoints,
    move_population,
    move_readers,
)

Scalar = Float[Array, ""]
# Uniforms and Gamma variates, each end to end, so that a GPU draws each kind in one kernel.
FlatNoise = tuple[Float[Array, "uniform"], Float[Array, "gamma"]]


class Noise(NamedTuple):
    """The random numbers of a sweep. The Gamma variates have the mean 1, or are 0 for a failure."""

    rows: Float[Array, "row"]
    cases: Float[Array, "case"]
    covariates: Float[Array, "covariate"]
    readers: Float[Array, "3 reader"]
    cutpoints: Float[Array, "2 cutpoint"]
    scalars: Float[Array, "scalar"]
    reader_gammas: Float[Array, "reader"]
    gammas: Float[Array, "scalar"]

    @staticmethod
    def shapes(design: Design) -> list[tuple[int, ...]]:
        """Return the shapes of the parts that are uniform."""
        start, n_scalars = design.start, 12 + 3 * len(design.facets)
        shapes = design.case.shape, start.deviations.shape, start.effects.shape
        return [*shapes, (3, len(start.leniencies)), (2, len(start.cutpoints)), (n_scalars,)]

    @classmethod
    def of(cls, flat: FlatNoise, design: Design) -> Self:
        """Cut the numbers into their parts."""
        shapes = cls.shapes(design)
        parts = jnp.split(flat[0], [*accumulate(map(prod, shapes[:-1]))])
        return cls(*map(jnp.reshape, parts, shapes), *jnp.split(flat[1], [len(design.reader_rows)]))


class Scalars(NamedTuple):
    """A sweep's single variates, which its steps take in turn."""

    uniforms: Iterator[Scalar]
    gammas: Iterator[Scalar]

    def normal(self) -> Scalar:
        """Take a standard normal variate."""
        return normal(next(self.uniforms))

    def accept(self, log_ratio: Scalar) -> Bool[Array, ""]:
        """Make a Metropolis test."""
        return jnp.log(next(self.uniforms)) < log_ratio


class Evidence(NamedTuple):
    """Normal observations of each of some effects: their summed precisions, and weighted sum."""

    precision: Float[Array, "n"]
    total: Float[Array, "n"]


class Errors(NamedTuple):
    """Sums of the latent values' errors, each weighted by its reader's relative precision."""

    weight: Float[Array, "case"]
    total: Float[Array, "case"]
    squares: Scalar
    n_rows: Scalar
    variance: Scalar  # the mean over the ratings, as a multiple of the pool's


class Effects(NamedTuple):
    """Effects that share a normal prior."""

    values: Float[Array, "n"]
    spread: Scalar
    n_own: Scalar
    total: Scalar


def init(key: PRNGKeyArray, design: Design) -> State:
    """Scatter the chains about a rough fit of equation 52."""
    start = design.start
    shifts, growths, noises = uniforms(key, [start.leniencies.shape] * 2 + [start.mean.shape])
    return start._replace(
        leniencies=start.leniencies + start.leniency_steps * normal(shifts),
        precisions=start.precisions * jnp.exp(start.precision_steps * normal(growths)),
        case_spread=start.case_spread * (0.7 + 0.6 * noises),
    )


def draw_noise(key: PRNGKeyArray, design: Design, _: Array) -> FlatNoise:
    """Draw what equations 55 to 60 need."""
    n_uniforms, shapes = sum(map(prod, Noise.shapes(design))), design.freedoms / 2
    drawn, *for_gammas = uniforms(key, [(n_uniforms,), *[shapes.shape] * 3])
    return drawn, try_gamma(Plain, for_gammas, shapes).numbers() / shapes


def sweep(flat: FlatNoise, state: State, design: Design, turn: Int[Array, ""]) -> State:
    """Take the steps of equations 55 to 60."""
    noise, parity = Noise.of(flat, design), turn & 1
    scalars = Scalars(iter(noise.scalars), iter(noise.gammas))
    qualities = take(design.qualities(state), design.case)
    bands = Bands.of(qualities, state, design)
    state, bands = move_cutpoints(noise.cutpoints, state, design, parity, qualities, bands)
    state, bands = move_readers(noise.readers[:2], state, design, parity, qualities, bands)
    if design.is_extreme is not None:
        state, bands = move_population(
            noise.scalars[-2:], state, design, parity, design.is_extreme, bands
        )
    state, errors = draw_readers(noise, scalars, state, design, draw_errors(noise.rows, bands))
    state, of_cases = trade_spread_for_noise(scalars, state, errors)
    state, of_cases = draw_means(noise.covariates, scalars, state, design, of_cases)
    deviations = draw_effects(
        noise.cases, scalars, of_cases, design.case_rows > 0, state.case_spread, CASE_SCALE
    )
    state = state._replace(
        deviations=deviations.values, case_spread=deviations.spread, age=state.age + 1
    )
    return measure_axis(state, design)


def measure_axis(state: State, design: Design) -> State:
    """Find the origin and the unit of equation 61."""
    origin = jnp.sum(design.cutpoint_weights * state.cutpoints)
    variance = jnp.sum(design.cutpoint_weights * (state.cutpoints - origin) ** 2)
    noise, pool_leniency = totals(design.pool / state.precisions, design.pool * state.leniencies)
    variance += noise / state.pool_precision
    return state._replace(origin=origin, unit=jnp.sqrt(variance), pool_leniency=pool_leniency)


def draw_readers(
    noise: Noise, scalars: Scalars, state: State, design: Design, units: Float[Array, "row"]
) -> tuple[State, Errors]:
    """Draw the readers' noises and leniencies, by equations 57 to 59.

    `units` are the errors of the latent values, each in its reader's noises.
    """
    rows, is_reader = design.reader_rows, design.reader_rows > 0
    noises, units = is_reader * (state.pool_precision * state.precisions) ** -0.5, unfused(units)
    sums, squares = sum_columns(design.reader, [units, units**2], len(rows))
    sums, squares = noises * sums, noises**2 * squares
    state = draw_precisions(noise.reader_gammas, scalars, state, design, squares)

    weights, spread = state.pool_precision * state.precisions, state.leniency_spread
    seen = Evidence(weights * rows, weights * (sums + rows * state.leniencies))
    new = draw_effects(noise.readers[2], scalars, seen, is_reader, spread, LENIENCY_SCALE)
    moves = state.leniencies - new.values  # the latent values stay put, so the errors move
    slopes, offsets, weights = (
        take(state.precisions * factor, design.reader) for factor in (noises, moves, 1)
    )
    of_cases = sum_columns(design.case, [weights, slopes * units + offsets], len(design.case_rows))
    weight, total = ((design.case_rows > 0) * column for column in of_cases)
    squares += moves * (2 * sums + rows * moves)
    square, n_rows, variance = totals(state.precisions * squares, rows, rows / state.precisions)
    errors = Errors(weight, total, square, n_rows, variance / n_rows)
    shift = trade_with_mean(scalars, state.mean, new)
    state = state._replace(
        mean=state.mean + shift, leniencies=new.values - shift, leniency_spread=new.spread
    )
    return state, errors


def draw_precisions(
    gammas: Float[Array, "reader"],
    scalars: Scalars,
    state: State,
    design: Design,
    squares: Float[Array, "reader"],
) -> State:
    """Draw each reader's precision and the pool's, by equation 57."""
    rows, is_reader = design.reader_rows, design.reader_rows > 0
    drawn = gammas * (READER_FREEDOM + rows) / (READER_FREEDOM + state.pool_precision * squares)
    precisions = jnp.where(drawn > 0, drawn, state.precisions)
    square, n_rows, total, n_readers = totals(
        precisions * squares, rows, is_reader * precisions, is_reader
    )
    rate = POOL_FREEDOM * USUAL_NOISE**2 + square
    drawn = next(scalars.gammas) * (POOL_FREEDOM + n_rows) / rate
    pool = jnp.where(drawn > 0, drawn, state.pool_precision)

    # The pool's precision again, this time with each reader's own held still.
    factor = next(scalars.gammas) * n_readers / total
    gain = log_prior_of_pool(pool / factor) - log_prior_of_pool(pool)
    factor = jnp.where(scalars.accept(gain) & (factor > 0), factor, 1)
    return state._replace(precisions=precisions * factor, pool_precision=pool / factor)


def trade_spread_for_noise(
    scalars: Scalars, state: State, errors: Errors
) -> tuple[State, Evidence]:
    """Try equation 60, and return what the latent values say of each case's deviation.

    Where most cases have one rating, only the sum of the two variances is known.
    """
    weight, unit = errors.weight, errors.variance
    mean_errors = errors.total / jnp.maximum(weight, 1e-20)
    means = mean_errors + state.deviations

    def misfits(spread: Scalar, pool: Scalar) -> Float[Array, "case"]:
        inflation = 1 + spread**2 * pool * weight
        return pool * weight * means**2 / inflation + jnp.log(inflation)

    def log_prior(spread: Scalar, pool: Scalar) -> Scalar:
        return log_prior_of_pool(pool) + jnp.log(pool) / 2 - (spread / CASE_SCALE) ** 2 / 2

    old = state.case_spread, state.pool_precision
    noise = jnp.sqrt(unit / state.pool_precision)
    angle = scalars.normal() * jnp.exp(-5 * next(scalars.uniforms))
    spread = state.case_spread * jnp.cos(angle) - noise * jnp.sin(angle)
    noise = state.case_spread * jnp.sin(angle) + noise * jnp.cos(angle)
    new = abs(spread), unit / noise**2
    between, gain = totals(errors.total * mean_errors, misfits(*old) - misfits(*new))
    within = errors.squares - between
    gain += errors.n_rows * jnp.log(new[1] / old[1]) - within * (new[1] - old[1])
    accepted = scalars.accept(gain / 2 + log_prior(*new) - log_prior(*old))
    spread, pool = (jnp.where(accepted, *pair) for pair in zip(new, old, strict=True))
    seen = Evidence(pool * weight, pool * weight * means)
    return state._replace(case_spread=spread, pool_precision=pool), seen


def draw_means(
    variates: Float[Array, "covariate"],
    scalars: Scalars,
    state: State,
    design: Design,
    of_cases: Evidence,
) -> tuple[State, Evidence]:
    """Draw the mean and each facet by equation 58, with the cases' deviations integrated out."""
    (precision, total), effects, spreads = of_cases, state.effects, []
    kept = 1 / (1 + state.case_spread**2 * precision)
    weight, pull = totals(kept * precision, kept * total)
    weight += MEAN_SD**-2
    shift = (pull - state.mean / MEAN_SD**2) / weight
    shift += scalars.normal() * weight**-0.5
    mean, total = state.mean + shift, total - precision * shift
    for facet, old_spread in zip(design.facets, state.facet_spreads, strict=True):
        total += precision * facet.value * take(effects, facet.covariate)
        terms = kept * precision * facet.value**2, kept * total * facet.value
        seen = Evidence(*sum_columns(facet.covariate, terms, len(effects)))
        own = draw_effects(variates, scalars, seen, facet.is_own, old_spread, EFFECT_SCALE)
        total -= precision * facet.value * take(own.values, facet.covariate)
        shift = facet.covers_all * trade_with_mean(scalars, mean, own)
        mean, effects = mean + shift, jnp.where(facet.is_own, own.values - shift, effects)
        spreads.append(own.spread)
    state = state._replace(mean=mean, effects=effects, facet_spreads=tuple(spreads))
    return state, Evidence(precision, total)


def draw_effects(
    variates: Float[Array, "n"],
    scalars: Scalars,
    seen: Evidence,
    is_own: Bool[Array, "n"],
    spread: Scalar,
    scale: float,
) -> Effects:
    """Draw effects by equation 58, and their spread in both the ways of equation 59."""
    weight = 1 + spread**2 * seen.precision
    units = is_own * (spread * seen.total / weight + normal(variates) * weight**-0.5)
    weight, pull, n_own, total, square = totals(
        seen.precision * units**2, seen.total * units, is_own, units, units**2
    )
    weight += scale**-2
    signed = pull / weight + scalars.normal() * weight**-0.5
    old = jnp.maximum(abs(signed), 1e-6)
    new = abs(signed) * jnp.sqrt(square / (n_own * next(scalars.gammas)))
    accepted = scalars.accept(jnp.log(new / old) + (old**2 - new**2) / (2 * scale**2))
    return Effects(signed * units, jnp.where(accepted, new, old), n_own, signed * total)


def trade_with_mean(scalars: Scalars, mean: Scalar, effects: Effects) -> Scalar:
    """Draw what the mean takes over from every effect. Only the priors of equation 53 can tell."""
    weight = effects.n_own / effects.spread**2 + MEAN_SD**-2
    centre = (effects.total / effects.spread**2 - mean / MEAN_SD**2) / weight
    return centre + scalars.normal() * weight**-0.5
