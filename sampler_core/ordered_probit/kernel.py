"""The Gibbs sweep of the ordered probit, after Albert and Chib (1993).

Once `thresholds` has drawn the latent values, the model is a normal one with crossed effects.
"""

from collections.abc import Iterator
from typing import NamedTuple

import jax.numpy as jnp
from jax import Array

from sampler_core.axes import Bool, Float, PRNGKeyArray
from sampler_core.mcmc.positives import Plain
from sampler_core.mcmc.segments import sum_by, take, unfused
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


def init(key: PRNGKeyArray, design: Design) -> State:
    """Scatter the chains about a rough fit of equation 52."""
    start = design.start
    shifts, growths, noises = uniforms(key, [start.leniencies.shape] * 2 + [start.mean.shape])
    return start._replace(
        leniencies=start.leniencies + start.reader_steps[0] * normal(shifts),
        precisions=start.precisions * jnp.exp(start.reader_steps[1] * normal(growths)),
        case_spread=start.case_spread * (0.7 + 0.6 * noises),
    )


def draw_noise(key: PRNGKeyArray, design: Design, _: Array) -> Noise:
    """Draw what equations 55 to 60 need."""
    start, is_reader = design.start, design.reader_rows > 0
    n_readers, n_facets = len(is_reader), len(design.facets)
    groups = is_reader, *(facet.is_own for facet in design.facets), design.case_rows > 0
    freedoms = [POOL_FREEDOM + design.case_rows.sum(), READER_FREEDOM * is_reader.sum()]
    freedoms += [is_own.sum() for is_own in groups]
    shapes = jnp.append(READER_FREEDOM + design.reader_rows, jnp.stack(freedoms)) / 2
    sizes = [design.case.shape, start.deviations.shape, start.effects.shape]
    sizes += [(3, n_readers), (2, *start.cutpoints.shape), (12 + 3 * n_facets,)]
    *drawn, first, second, third = uniforms(key, [*sizes, *[shapes.shape] * 3])
    gammas = try_gamma(Plain, (first, second, third), shapes).numbers() / shapes
    return Noise._make([*drawn, gammas[:n_readers], gammas[n_readers:]])


def sweep(noise: Noise, state: State, design: Design, _: Array) -> State:
    """Take the steps of equations 55 to 60."""
    scalars = Scalars(iter(noise.scalars), iter(noise.gammas))
    qualities = take(design.qualities(state), design.case)
    bands = Bands.of(qualities, state, design)
    state, bands = move_cutpoints(noise.cutpoints, state, design, qualities, bands)
    state, bands = move_readers(noise.readers[:2], state, design, qualities, bands)
    if design.is_extreme is not None:
        state, bands = move_population(noise.scalars[-2:], state, design, design.is_extreme, bands)
    state, errors = draw_readers(noise, scalars, state, design, draw_errors(noise.rows, bands))
    state, of_cases = trade_spread_for_noise(scalars, state, design, errors)
    state, of_cases = draw_means(noise.covariates, scalars, state, design, of_cases)
    deviations, spread = draw_effects(
        noise.cases, scalars, of_cases, design.case_rows > 0, state.case_spread, CASE_SCALE
    )
    state = state._replace(deviations=deviations, case_spread=spread, age=state.age + 1)
    return measure_axis(state, design)


def measure_axis(state: State, design: Design) -> State:
    """Find the origin and the unit of equation 61."""
    origin = jnp.sum(design.cutpoint_weights * state.cutpoints)
    variance = jnp.sum(design.cutpoint_weights * (state.cutpoints - origin) ** 2)
    variance += jnp.sum(design.pool / state.precisions) / state.pool_precision
    pool_leniency = jnp.sum(design.pool * state.leniencies)
    return state._replace(origin=origin, unit=jnp.sqrt(variance), pool_leniency=pool_leniency)


def draw_readers(
    noise: Noise, scalars: Scalars, state: State, design: Design, units: Float[Array, "row"]
) -> tuple[State, Errors]:
    """Draw the readers' noises and leniencies, by equations 57 to 59.

    `units` are the errors of the latent values, each in its reader's noises.
    """
    rows, is_reader = design.reader_rows, design.reader_rows > 0
    noises, units = is_reader * (state.pool_precision * state.precisions) ** -0.5, unfused(units)
    sums, squares = (noises**n * sum_by(design.reader, units**n, len(rows)) for n in (1, 2))
    state = draw_precisions(noise.reader_gammas, scalars, state, design, squares)

    weights, spread = state.pool_precision * state.precisions, state.leniency_spread
    seen = Evidence(weights * rows, weights * (sums + rows * state.leniencies))
    new, spread = draw_effects(noise.readers[2], scalars, seen, is_reader, spread, LENIENCY_SCALE)
    moves = state.leniencies - new  # the latent values stay where they are, so the errors move
    slopes, offsets, weights = (
        take(state.precisions * factor, design.reader) for factor in (noises, moves, 1)
    )
    weight, total = (
        (design.case_rows > 0) * sum_by(design.case, terms, len(design.case_rows))
        for terms in (weights, slopes * units + offsets)
    )
    squares += moves * (2 * sums + rows * moves)
    errors = Errors(weight, total, jnp.sum(state.precisions * squares))
    shift = trade_with_mean(scalars, state.mean, new, is_reader, spread)
    state = state._replace(mean=state.mean + shift, leniencies=new - shift, leniency_spread=spread)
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
    rate = POOL_FREEDOM * USUAL_NOISE**2 + jnp.sum(precisions * squares)
    drawn = next(scalars.gammas) * (POOL_FREEDOM + rows.sum()) / rate
    pool = jnp.where(drawn > 0, drawn, state.pool_precision)

    # The pool's precision again, this time with each reader's own held still.
    factor = next(scalars.gammas) * is_reader.sum() / jnp.sum(is_reader * precisions)
    gain = log_prior_of_pool(pool / factor) - log_prior_of_pool(pool)
    factor = jnp.where(scalars.accept(gain) & (factor > 0), factor, 1)
    return state._replace(precisions=precisions * factor, pool_precision=pool / factor)


def trade_spread_for_noise(
    scalars: Scalars, state: State, design: Design, errors: Errors
) -> tuple[State, Evidence]:
    """Try equation 60, and return what the latent values say of each case's deviation.

    Where most cases have one rating, only the sum of the two variances is known.
    """
    weight, n_rows = errors.weight, design.case_rows.sum()
    means = errors.total / jnp.maximum(weight, 1e-20)
    within, means = errors.squares - jnp.sum(errors.total * means), means + state.deviations

    def misfits(spread: Scalar, pool: Scalar) -> Float[Array, "case"]:
        inflation = 1 + spread**2 * pool * weight
        return pool * weight * means**2 / inflation + jnp.log(inflation)

    def log_prior(spread: Scalar, pool: Scalar) -> Scalar:
        return log_prior_of_pool(pool) + jnp.log(pool) / 2 - (spread / CASE_SCALE) ** 2 / 2

    old = state.case_spread, state.pool_precision
    unit = jnp.sum(design.reader_rows / state.precisions) / n_rows
    noise = jnp.sqrt(unit / state.pool_precision)
    angle = scalars.normal() * jnp.exp(-5 * next(scalars.uniforms))
    spread = state.case_spread * jnp.cos(angle) - noise * jnp.sin(angle)
    noise = state.case_spread * jnp.sin(angle) + noise * jnp.cos(angle)
    new = abs(spread), unit / noise**2
    gain = n_rows * jnp.log(new[1] / old[1]) - within * (new[1] - old[1])
    gain += jnp.sum(misfits(*old) - misfits(*new))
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
    weight = jnp.sum(kept * precision) + MEAN_SD**-2
    shift = (jnp.sum(kept * total) - state.mean / MEAN_SD**2) / weight
    shift += scalars.normal() * weight**-0.5
    mean, total = state.mean + shift, total - precision * shift
    for facet, old_spread in zip(design.facets, state.facet_spreads, strict=True):
        total += precision * facet.value * take(effects, facet.covariate)
        terms = kept * precision * facet.value**2, kept * total * facet.value
        seen = Evidence(*(sum_by(facet.covariate, term, len(effects)) for term in terms))
        own, spread = draw_effects(variates, scalars, seen, facet.is_own, old_spread, EFFECT_SCALE)
        total -= precision * facet.value * take(own, facet.covariate)
        shift = facet.covers_all * trade_with_mean(scalars, mean, own, facet.is_own, spread)
        mean, effects = mean + shift, jnp.where(facet.is_own, own - shift, effects)
        spreads.append(spread)
    state = state._replace(mean=mean, effects=effects, facet_spreads=tuple(spreads))
    return state, Evidence(precision, total)


def draw_effects(
    variates: Float[Array, "n"],
    scalars: Scalars,
    seen: Evidence,
    is_own: Bool[Array, "n"],
    spread: Scalar,
    scale: float,
) -> tuple[Float[Array, "n"], Scalar]:
    """Draw effects by equation 58, and their spread in both the ways of equation 59."""
    weight = 1 + spread**2 * seen.precision
    units = is_own * (spread * seen.total / weight + normal(variates) * weight**-0.5)
    weight = jnp.sum(seen.precision * units**2) + scale**-2
    signed = jnp.sum(seen.total * units) / weight + scalars.normal() * weight**-0.5
    effects, old = signed * units, jnp.maximum(abs(signed), 1e-6)
    new = jnp.sqrt(jnp.sum(effects**2) / (is_own.sum() * next(scalars.gammas)))
    accepted = scalars.accept(jnp.log(new / old) + (old**2 - new**2) / (2 * scale**2))
    return effects, jnp.where(accepted, new, old)


def trade_with_mean(
    scalars: Scalars,
    mean: Scalar,
    effects: Float[Array, "n"],
    is_own: Bool[Array, "n"],
    spread: Scalar,
) -> Scalar:
    """Draw what the mean takes over from every effect. Only the priors of equation 53 can tell."""
    weight = is_own.sum() / spread**2 + MEAN_SD**-2
    centre = (jnp.sum(is_own * effects) / spread**2 - mean / MEAN_SD**2) / weight
    return centre + scalars.normal() * weight**-0.5
