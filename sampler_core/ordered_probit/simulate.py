"""Simulated ratings, for the demo, the tests and the benchmarks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from sampler_core.axes import Float
from sampler_core.ordered_probit.ratings import Ratings


class RatingStudy(NamedTuple):
    """Ratings from 0 up, and the mean that all the readers would give each case."""

    ratings: Ratings
    scores: Float[np.ndarray, "case"]


def simulate_ratings(
    qualities: Float[np.ndarray, "case"],
    leniencies: Float[np.ndarray, "reader"],
    noises: Float[np.ndarray, "reader"],
    cutpoints: Sequence[float],
    n_each: int,
    random: np.random.Generator,
) -> RatingStudy:
    """Have `n_each` different readers rate each case."""
    n_cases, n_readers = len(qualities), len(leniencies)
    # One reader from each of so many groups, which are turned by a random amount for each case.
    edges = np.arange(n_each + 1) * n_readers // n_each
    reader = random.integers(edges[:-1], edges[1:], (n_cases, n_each))
    reader = ((reader + random.integers(n_readers, size=(n_cases, 1))) % n_readers).ravel()
    case = np.arange(n_cases).repeat(n_each)
    latents = random.normal(qualities[case] + leniencies[reader], noises[reader])
    grid = np.linspace(qualities.min(), qualities.max(), 200)
    curve = sum(
        ndtr((grid[:, None] + leniencies - cutpoint) / noises).mean(axis=1)
        for cutpoint in cutpoints
    )
    ratings = Ratings.of(case, reader, np.searchsorted(cutpoints, latents))
    return RatingStudy(ratings, np.interp(qualities, grid, curve))
