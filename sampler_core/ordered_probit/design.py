"""From one question's ratings to the arrays of a sweep, and a rough fit to start from."""

from statistics import NormalDist
from typing import Any

import numpy as np

from sampler_core.axes import Float, Int
from sampler_core.mcmc.padding import pad, padded_length
from sampler_core.ordered_probit.model import (
    CUTPOINT_SD,
    FAR,
    POOL_FREEDOM,
    READER_FREEDOM,
    USUAL_NOISE,
    Design,
    Facet,
    State,
)
from sampler_core.ordered_probit.ratings import REACH, Covariates, Ratings, Scale

# A case's score borrows from at most so many kinds of segment, such as systems and months.
MOST_FACETS = 4


def design_of(
    ratings: Ratings, pool: Float[np.ndarray, "reader"], covariates: Covariates, scale: Scale
) -> Design:
    """Pad ratings in which every reader has a number, and every case has a row."""
    # A CPU adds up rows several times as fast if neighbours seldom belong to the same sum.
    ratings = ratings.take(np.random.default_rng(0).permutation(len(ratings.case)))
    levels, n_levels = scale.levels(ratings.value), len(scale.points)
    case_rows, reader_rows = (np.bincount(ids).astype(float) for ids in ratings[:2])
    n_rows, n_cases = padded_length(len(levels), 1024, 4), padded_length(len(case_rows), 512, 2)
    n_covariates = covariates.covariate.max(initial=-1) + 1
    n_readers, n_effects = padded_length(len(reader_rows), 32), padded_length(n_covariates, 32)

    facets = []
    for entries in sort_into_facets(covariates):
        case, covariate, value = (column[entries] for column in covariates)
        own, values = np.full(n_cases, n_effects - 1, np.int32), np.zeros(n_cases, np.float32)
        own[case], values[case] = covariate, value
        is_own = np.isin(range(n_effects), covariate)
        covers_all = np.sum(value == 1) == len(case_rows)
        facets.append(Facet._make([own, values, is_own, covers_all]))

    # The padding rows have the first level to themselves, and nothing bounds them.
    def of_cutpoints(values: Float[np.ndarray, "cutpoint"], far: float) -> Any:  # noqa: ANN401
        return pad(np.r_[-far, far, -far, values], padded_length(n_levels + 2, 32), far)

    is_extreme = np.bincount(ratings.case, levels) % (case_rows * (n_levels - 1)) == 0
    counts = np.bincount(levels, minlength=n_levels)
    cutpoints, latents = _rough_latents(counts, scale)
    mean, deviations, leniencies, noise = _rough_effects(ratings, latents[levels])
    cutpoint_steps = of_cutpoints(3 / np.sqrt(9 + counts[1:]), 0)
    cutpoint_steps[0] = 6 / np.sqrt(9 + len(levels) - counts.max())
    scalar: Any = np.float32
    start = State(
        mean=scalar(mean),
        effects=pad(np.zeros(0), n_effects),
        deviations=pad(deviations, n_cases),
        leniencies=pad(leniencies, n_readers),
        precisions=pad(np.zeros(0), n_readers, 1),
        pool_precision=scalar(noise**-2),
        cutpoints=of_cutpoints(cutpoints, FAR),
        case_spread=scalar(np.hypot(deviations.std(), noise / 2)),
        leniency_spread=scalar(np.hypot(leniencies.std(), 0.1)),
        facet_spreads=(scalar(0.3),) * len(facets),
        cutpoint_steps=cutpoint_steps,
        leniency_steps=pad(2.4 * noise / np.sqrt(reader_rows), n_readers),
        precision_steps=pad(2.4 * np.sqrt(2 / (reader_rows + 10)), n_readers),
        population_steps=pad(np.full(2, 2 / np.sqrt(4 + np.sum(~is_extreme))), 2),
        age=scalar(0).astype(np.int32),
        origin=scalar(0),
        unit=scalar(1),
        pool_leniency=scalar(0),
    )
    beside = np.sqrt((counts[1:] + 1) * (counts[:-1] + 1))
    sds = np.minimum(REACH * np.diff(scale.shares), CUTPOINT_SD) * (not scale.is_continuous)
    cutpoint_sds = of_cutpoints(sds, 0)
    turns = (np.arange(len(cutpoint_sds)) % 2 == [[0], [1]]) & (cutpoint_sds > 0)
    turns[:, 0] = ~turns.any(axis=1)
    n_heard, own_rows = np.count_nonzero(reader_rows), pad(reader_rows, n_readers)
    # In the order of a sweep: equation 57 for each reader and twice for the pool, then equation 59.
    freedoms = np.r_[
        READER_FREEDOM + own_rows,
        (POOL_FREEDOM + len(levels), READER_FREEDOM * n_heard),
        (n_heard, *(facet.is_own.sum() for facet in facets), np.count_nonzero(case_rows)),
    ]
    return Design(
        case=pad(ratings.case, n_rows, n_cases - 1),
        reader=pad(ratings.reader, n_rows, n_readers - 1),
        level=pad(levels + 2, n_rows),
        case_rows=pad(case_rows, n_cases),
        is_extreme=pad(is_extreme, n_cases) if is_extreme.mean() > 0.8 else None,
        reader_rows=own_rows,
        facets=tuple(facets),
        midpoints=of_cutpoints(scale.midpoints, FAR),
        cutpoint_sds=cutpoint_sds,
        cutpoint_turns=turns,
        pool=pad(pool, n_readers),
        cutpoint_weights=of_cutpoints(beside / beside.sum(), 0),
        freedoms=freedoms.astype(np.float32),
        start=start,
    )


def sort_into_facets(covariates: Covariates) -> list[Int[np.ndarray, "_"]]:
    """Return the entries of each facet. A covariate joins the first in which its cases are free.

    One that only a single case has could teach that case nothing, and joins none.
    """
    order = np.argsort(covariates.covariate, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(covariates.covariate[order])) + 1)
    is_taken = np.zeros((MOST_FACETS, covariates.case.max(initial=0) + 1), bool)
    facets: list[list[np.ndarray]] = [[] for _ in is_taken]
    for entries in sorted((group for group in groups if len(group) > 1), key=len, reverse=True):
        cases = covariates.case[entries]
        for free in np.flatnonzero(~is_taken[:, cases].any(axis=1))[:1]:
            is_taken[free, cases] = True
            facets[free].append(entries)
    return [np.concatenate(facet) for facet in facets if facet]


def _rough_latents(
    counts: Int[np.ndarray, "level"], scale: Scale
) -> tuple[Float[np.ndarray, "cutpoint"], Float[np.ndarray, "level"]]:
    """Return the cutpoints under which the latent values are normal, and one for each level."""
    if scale.is_continuous:
        return scale.midpoints, REACH * (2 * scale.shares - 1)
    chances, quantile = (counts + 0.5) / (counts + 0.5).sum(), np.vectorize(NormalDist().inv_cdf)
    cutpoints, middles = quantile(chances.cumsum()[:-1]), quantile(chances.cumsum() - chances / 2)
    stretch = scale.midpoints.std() / cutpoints.std() if len(cutpoints) > 1 else 1.5
    centre = cutpoints.mean()
    return stretch * (cutpoints - centre), stretch * (middles - centre)


def _rough_effects(
    ratings: Ratings, latents: Float[np.ndarray, "row"]
) -> tuple[float, Float[np.ndarray, "case"], Float[np.ndarray, "reader"], float]:
    """Return the mean, the cases' deviations, the readers' leniencies and the noise."""
    (case, reader), rest = ratings[:2], latents - latents.mean()
    leniencies = np.zeros(reader.max() + 1)
    for _ in range(5):
        deviations = np.bincount(case, rest - leniencies[reader]) / (np.bincount(case) + 0.5)
        leniencies = np.bincount(reader, rest - deviations[case]) / (np.bincount(reader) + 3)
    noise = np.hypot((rest - deviations[case] - leniencies[reader]).std(), USUAL_NOISE / 2)
    return latents.mean(), deviations, leniencies, noise
