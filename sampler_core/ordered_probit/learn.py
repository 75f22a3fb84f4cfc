"""Sampling all that the cases of one question share."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from sampler_core.axes import Bool, Float, Int
from sampler_core.checks import Check
from sampler_core.mcmc.chains import Kernel, side_by_side
from sampler_core.mcmc.convergence import Lengths, sample_and_describe
from sampler_core.mcmc.diagnostics import Diagnostics
from sampler_core.ordered_probit.checks import check_ratings
from sampler_core.ordered_probit.design import design_of
from sampler_core.ordered_probit.kernel import draw_noise, init, sweep
from sampler_core.ordered_probit.model import READER_FREEDOM, State
from sampler_core.ordered_probit.parameters import (
    BATCHES,
    DRAWS,
    Habits,
    SharedDraws,
    between_batches,
    habits_of,
    judge_batches,
    leniencies_of,
)
from sampler_core.ordered_probit.proxy import Proxy, fit_proxy
from sampler_core.ordered_probit.ratings import ANONYMOUS, Covariates, Ratings, Scale
from sampler_core.ordered_probit.scores import score_cases
from sampler_core.ordered_probit.screening import compare_plainly, screen_readers
from sampler_core.ordered_probit.thresholds import TUNING

# One draw in so many is kept, and more than the fewest only up to so many over all the readers.
_THINNING, _MOST_KEPT = 10, 2**21
_PROBED = 100
# For the habits' sake, chains double up to twice until the leniencies of the most prolific readers
# have this part of the usual effective sample size.
_FOR_HABITS, _PROLIFIC = 0.1, 12


class Parameters(NamedTuple):
    """The shared parameters on the standard axis, with logarithms for those that are positive."""

    cutpoints: Any
    scalars: Any  # the mean, the cases' spread, and a stranger's noise
    effects: Any
    leniencies: Any
    noises: Any


class Condensed(NamedTuple):
    """What is kept of the draws of one call."""

    thinned: Float[Any, "draw parameter chain"]
    means: Float[Any, "1 parameter chain"]


class LearnedQuestion(NamedTuple):
    """The draws that scores are worked out under, and what was found on the way."""

    shared: SharedDraws
    flags: list[str | None]  # of each named reader
    habits: Habits  # likewise
    checks: list[Check]
    held_out: Float[np.ndarray, "case"]  # the proxy of each case that taught it, and else NaN


def watch(state: State) -> Float[Array, "parameter"]:
    """Return the `Parameters` of equation 61 end to end, so that a GPU stores them at once."""
    unit, variances = state.unit, 1 / (state.pool_precision * state.precisions)
    usual = READER_FREEDOM / (READER_FREEDOM - 2) / state.pool_precision
    spreads = jnp.stack([state.case_spread, jnp.sqrt(usual + state.leniency_spread**2)])
    mean = state.mean + state.pool_leniency - state.origin
    # In these units a rare tag's mean says how rare it is, and so is nearly normal.
    of_cases = jnp.hypot(unit, state.case_spread)
    parameters = Parameters(
        (state.cutpoints[3:] - state.origin) / unit,
        jnp.append(mean / of_cases, jnp.log(spreads / unit)),
        state.effects / of_cases,
        (state.leniencies - state.pool_leniency) / unit,
        jnp.log(variances / unit**2) / 2,
    )
    return jnp.concatenate(parameters)


def _condense(draws: Float[Array, "sweep parameter chain"]) -> Condensed:
    return Condensed(draws[_THINNING - 1 :: _THINNING], draws.mean(axis=0, keepdims=True))


KERNEL = Kernel(init, draw_noise, sweep, watch, condense=_condense)


def learn_question(
    ratings: Ratings,
    segments: Covariates,
    scale: Scale,
    *,
    n_readers: int,
    n_segments: int,
    lengths: Lengths,
    device: jax.Device,
    seed: int,
) -> LearnedQuestion:
    """Set aside the readers who say nothing, sample the parameters of the rest, and check them."""
    random = np.random.default_rng(seed)
    ratings = ratings.take(random.permutation(len(ratings.case)))
    ratings = ratings.take(np.unique(ratings.readings(), return_index=True)[1])
    flags = screen_readers(ratings, scale, n_readers)
    if not ratings.is_trusted.all():  # then only the trusted can outvote the trusted
        trusted = ratings.take(ratings.is_trusted)
        among_trusted = screen_readers(trusted, scale, n_readers)
        for reader in np.unique(trusted.reader[trusted.reader >= 0]):
            flags[reader] = among_trusted[reader]
    is_heard = np.array([*(flag is None for flag in flags), True, True])
    heard = is_heard[ratings.reader] & ratings.is_trusted
    plain_habits = compare_plainly(ratings, heard, n_readers)

    cases = np.unique(ratings.case[heard])
    proxy, predictions = fit_proxy(ratings, heard, len(is_heard))
    covariates = segments.of_cases(cases)
    if not ratings.is_trusted.all():
        covariates = covariates.and_last(n_segments, np.nan_to_num(predictions[cases]))
    own = ratings.take(heard).of_cases(cases)
    shared, expected = _sample(
        own, covariates, n_segments + 1, scale, is_heard, proxy, lengths, device, random
    )
    habits = np.array(habits_of(shared, expected))[:, :n_readers]
    habits = np.where(shared.pool[:n_readers] > 0, habits, plain_habits)
    checks = check_ratings(shared, own, expected, device, random)
    return LearnedQuestion(shared, flags, Habits(*habits), checks, predictions)


def _sample(
    ratings: Ratings,
    covariates: Covariates,
    n_covariates: int,
    scale: Scale,
    is_heard: Bool[np.ndarray, "reader"],
    proxy: Proxy,
    lengths: Lengths,
    device: jax.Device,
    random: np.random.Generator,
) -> tuple[SharedDraws, Float[np.ndarray, "case draw"]]:
    """Sample until the scores have converged. Also return where the cases were expected."""
    # Each named reader has one place in the pool, and the anonymous their share of the ratings.
    counts = np.bincount(ratings.reader % len(is_heard), minlength=len(is_heard))
    pool = (counts > 0) / max(int(np.count_nonzero(counts[:ANONYMOUS])), 1)
    pool *= 1 - counts[ANONYMOUS] / counts.sum()
    pool[ANONYMOUS] = counts[ANONYMOUS] / counts.sum()

    readers, reader_places = _by_count(counts)
    used, places = _by_count(np.bincount(covariates.covariate, minlength=n_covariates))
    design = design_of(
        ratings._replace(reader=reader_places[ratings.reader]),
        pool[readers],
        covariates._replace(covariate=places[covariates.covariate]),
        scale,
    )
    sizes = len(scale.points) - 1, 3, len(used), len(readers), len(readers)  # as in `Parameters`
    n_cases = ratings.case.max() + 1
    # Some cases stand for all: random ones, and those whose ratings are the most unusual.
    oddness = np.bincount(ratings.case, (ratings.value - ratings.value.mean()) ** 2)
    probed = np.union1d(random.permutation(n_cases)[:_PROBED], oddness.argsort()[-_PROBED:])

    def describe(copies: list[Condensed]) -> tuple[SharedDraws, Diagnostics]:
        thinned, means = (_joined(own, design.start, sizes) for own in zip(*copies, strict=True))
        n_kept = min(len(thinned.scalars) * lengths.chains, _MOST_KEPT // len(pool))
        n_draws = max(n for n in DRAWS if n <= max(n_kept, DRAWS[0]))
        cutpoints, scalars, own_effects, *of_readers = (
            _thin(*kind, n_draws) for kind in zip(thinned, means, strict=True)
        )
        of_cases = np.hypot(1, spreads := np.exp(scalars[1]))
        effects, leniencies = np.zeros((n_covariates, n_draws)), np.zeros((len(pool), n_draws))
        noises = np.tile(scalars[2], (len(pool), 1))
        effects[used], (leniencies[readers], noises[readers]) = own_effects, of_readers
        shared = SharedDraws(
            *(
                scale,
                np.sort(cutpoints, axis=0),
                scalars[0] * of_cases,
                spreads,
                effects * of_cases,
            ),
            *(leniencies, np.exp(noises), pool, is_heard, proxy),
        )
        expected = shared.expected(covariates.of_cases(probed), len(probed))
        drifts = score_cases(shared, ratings.of_cases(probed), expected, device).drift
        drift = 2 * drifts.max()  # those that were not probed may be worse
        if len(means.scalars) * KERNEL.sweeps_per_call < 4 * lengths.draws:
            leniencies = leniencies_of(shared, expected, readers[:_PROLIFIC])
            variances = leniencies.var(axis=1) + (shared.scale.span / 100) ** 2 + 1e-12
            drift = max(drift, _FOR_HABITS * np.max(between_batches(leniencies) / variances))
        return shared, judge_batches(np.array([drift]))

    # A CPU gives each core a chain, and an accelerator takes all at once.
    kernel = side_by_side(KERNEL, 1 if device.platform == "cpu" else lengths.chains)
    least = -(-BATCHES // lengths.chains) * KERNEL.sweeps_per_call
    # Quadrature leaves a score so little noise that half of the draws are often enough.
    draws = max(lengths.draws // 2, least)
    lengths = Lengths(lengths.chains, lengths.warmup + TUNING, draws, 2 * lengths.max_multiple)
    n_held = 2 * sum(sizes) // _THINNING + 1
    on_device = jax.device_put(design, device)
    shared, _ = sample_and_describe(kernel, on_device, random, lengths, describe, n_held)
    return shared, shared.expected(covariates, n_cases)


def _joined(
    copies: Sequence[Float[np.ndarray, "draw parameter _"]], like: State, sizes: Sequence[int]
) -> Parameters:
    """Put the copies' chains side by side, part the kinds of parameter, and drop the padding."""
    ends = np.cumsum([len(like.cutpoints[3:]), 3, len(like.effects), len(like.leniencies)])
    kinds = np.split(np.concatenate(copies, axis=2), ends, axis=1)
    return Parameters._make(kind[:, :n] for kind, n in zip(kinds, sizes, strict=True))


def _by_count(counts: Int[np.ndarray, "n"]) -> tuple[Int[np.ndarray, "_"], Int[np.ndarray, "n"]]:
    """Return those with any count, the largest first, and each one's place in that order."""
    order = np.argsort(-counts, kind="stable")
    return order[: np.count_nonzero(counts)], np.argsort(order)


def _thin(
    draws: Float[np.ndarray, "_ n chain"], means: Float[np.ndarray, "_ n chain"], n: int
) -> Float[np.ndarray, "n draw"]:
    """Return evenly spaced draws, chain after chain. Each batch has the mean of all its sweeps."""
    draws, means = (
        np.concatenate(a.transpose(2, 1, 0), axis=1, dtype=float) for a in (draws, means)
    )
    shape = len(draws), BATCHES, n // BATCHES
    draws = draws[:, np.arange(n) * draws.shape[1] // n].reshape(shape)
    centres = np.transpose([batch.mean(axis=1) for batch in np.array_split(means, BATCHES, axis=1)])
    gaps = (draws - draws.mean(axis=2, keepdims=True)) / np.sqrt(1 - BATCHES / n)
    return np.asarray(centres[..., None] + gaps).reshape(len(draws), n)
