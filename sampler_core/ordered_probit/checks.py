"""Do the ratings' probabilities come true? Hide a rating of each case, and predict it."""

import jax
import numpy as np
from scipy.special import ndtr

from sampler_core.axes import Float
from sampler_core.checks import Check, compare
from sampler_core.ordered_probit.parameters import SharedDraws
from sampler_core.ordered_probit.ratings import Ratings
from sampler_core.ordered_probit.scores import INTERVAL, find_nodes, packs

MOST_CASES = 400


def check_ratings(
    shared: SharedDraws,
    ratings: Ratings,
    expected: Float[np.ndarray, "case draw"],
    device: jax.Device,
    random: np.random.Generator,
) -> list[Check]:
    """Check the error of a hidden rating's mean, and its 90% interval."""
    cases = np.sort(random.permutation(np.flatnonzero(np.bincount(ratings.case) > 1))[:MOST_CASES])
    if not len(cases):
        return []
    ratings = ratings.of_cases(cases)
    ratings = ratings.take(random.permutation(len(ratings.case)))
    rows = np.unique(ratings.case, return_index=True)[1]
    hidden, kept = ratings.take(rows), ratings.take(np.delete(np.arange(len(ratings.case)), rows))
    found = [
        np.asarray(find_nodes(pack()))[:, :, :n]
        for n, pack in packs(shared, kept, expected[cases], device)
    ]
    levels = shared.scale.levels(hidden.value)
    qualities, weights = np.concatenate(found, axis=2)
    chances = _predict(shared, hidden, levels, qualities, weights, random)

    def check(name: str, scores: Float[np.ndarray, "case level"]) -> Check:
        claimed, squares = ((chances * scores**n).sum(axis=1) for n in (1, 2))
        return compare(name, claimed, scores[np.arange(len(levels)), levels], squares - claimed**2)

    points, up_to = shared.scale.points, chances.cumsum(axis=1)
    is_inside = (up_to > INTERVAL[0]) & (up_to - chances < INTERVAL[1])
    errors = abs(points - (chances @ points)[:, None])
    return [check("rating_error", errors), check("rating_interval", 1.0 * is_inside)]


def _predict(
    shared: SharedDraws,
    hidden: Ratings,
    levels: np.ndarray,
    qualities: Float[np.ndarray, "draw case node"],
    weights: Float[np.ndarray, "draw case node"],
    random: np.random.Generator,
) -> Float[np.ndarray, "case level"]:
    """Return the chance of each level, by equation 64."""
    means = qualities + shared.leniencies[hidden.reader].T[..., None]
    noises = shared.noises[hidden.reader].T[..., None]
    ends = np.pad(shared.cutpoints, [(1, 1), (0, 0)], constant_values=(-np.inf, np.inf))
    low, high = (ndtr((ends[levels + end].T[..., None] - means) / noises) for end in (0, 1))
    # The draws were made with the hidden rating in sight. Dividing by its chance takes it out.
    weights = weights / np.maximum((weights * (high - low)).sum(axis=2, keepdims=True), 1e-6)
    latents = means + noises * random.standard_normal(means.shape)
    drawn = np.array([*map(np.searchsorted, shared.cutpoints.T, latents)])
    cells = drawn + (len(ends) - 1) * np.arange(len(levels))[:, None]
    chances = np.bincount(cells.ravel(), weights.ravel(), len(levels) * (len(ends) - 1))
    chances = chances.reshape(len(levels), -1)
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))
