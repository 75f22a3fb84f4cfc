"""Draws of what all the cases of a question share, and what they say of its readers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr

from sampler_core.axes import Bool, Float, Int
from sampler_core.mcmc.diagnostics import Diagnostics
from sampler_core.ordered_probit.proxy import Proxy
from sampler_core.ordered_probit.ratings import Covariates, Scale

# Longer chains keep more draws. They come in batches: with four chains, the halves of each.
DRAWS, BATCHES = (64, 512), 8
# The pool's ratings are tabulated at so many places, from at most so many of its readers.
_PLACES, _SAMPLED_READERS = 512, 128


class Curves(NamedTuple):
    """The pool's ratings of a case, at even steps along the latent axis.

    The first is its mean rating as a share of the scale. Unless the scale is continuous, the others
    are its shares of ratings above each cutpoint.
    """

    first: float
    step: float
    values: Float[np.ndarray, "draw place curve"]


@dataclass(frozen=True, eq=False)
class SharedDraws:
    """The parameters of equation 61. The last two readers are `STRANGER` and `ANONYMOUS`."""

    scale: Scale
    cutpoints: Float[np.ndarray, "cutpoint draw"]
    means: Float[np.ndarray, "draw"]
    spreads: Float[np.ndarray, "draw"]  # of the cases about what their covariates lead to
    effects: Float[np.ndarray, "covariate draw"]  # of each segment, and last of the proxy
    leniencies: Float[np.ndarray, "reader draw"]
    noises: Float[np.ndarray, "reader draw"]
    pool: Float[np.ndarray, "reader"]  # each one's share of it
    is_heard: Bool[np.ndarray, "reader"]  # or else they were set aside
    proxy: Proxy

    def expected(self, covariates: Covariates, n_cases: int) -> Float[np.ndarray, "case draw"]:
        """Return where each case is expected on the latent axis, before its trusted ratings."""
        case, covariate, value = covariates
        shifts = [np.bincount(case, value * draw[covariate], n_cases) for draw in self.effects.T]
        return np.asarray(self.means + np.transpose(shifts))

    @cached_property
    def curves(self) -> Curves:
        """The curves of equation 62."""
        members, weights = np.flatnonzero(self.pool), self.pool[self.pool > 0]
        if len(members) > _SAMPLED_READERS:
            members = members[np.argsort(self.leniencies[members].mean(axis=1))]
            turns = (np.arange(_SAMPLED_READERS) + 0.5) / _SAMPLED_READERS
            members = members[np.searchsorted(self.pool[members].cumsum(), turns)]
            weights = np.full(_SAMPLED_READERS, 1 / _SAMPLED_READERS)
        leniencies, noises = self.leniencies[members], self.noises[members]
        leniencies = leniencies - weights @ leniencies
        reach = np.quantile(abs(leniencies) + 5 * noises, 0.99)
        leads = np.linspace(-reach, reach, _PLACES)
        places = np.linspace(self.cutpoints.min() - reach, self.cutpoints.max() + reach, _PLACES)
        values = []
        for cutpoints, shifts, sds in zip(self.cutpoints.T, leniencies.T, noises.T, strict=True):
            chances = ndtr((leads[:, None] + shifts) / sds) @ weights
            above = np.interp(places[:, None] - cutpoints, leads, chances)
            mean = above @ np.diff(self.scale.shares)[:, None]
            values.append(mean if self.scale.is_continuous else np.hstack([mean, above]))
        return Curves(places[0], places[1] - places[0], np.array(values, np.float32))


class Habits(NamedTuple):
    """How each reader rates, on the question's own scale. NaN where that is unknown."""

    leniency: Float[np.ndarray, "reader"]  # their mean rating of all cases, less the pool's
    se: Float[np.ndarray, "reader"]  # of that
    noise: Float[np.ndarray, "reader"]  # the standard deviation of their ratings of one case


def habits_of(shared: SharedDraws, expected: Float[np.ndarray, "case draw"]) -> Habits:
    """Return the habits of equation 63, over cases like those that are `expected` so."""
    leniencies = leniencies_of(shared, expected, np.arange(len(shared.pool)))
    nodes, spread = np.linspace(-3, 3, 25), np.hypot(expected.std(axis=0), shared.spreads).mean()
    weights = np.exp(-(nodes**2) / 2) / np.exp(-(nodes**2) / 2).sum()
    qualities = expected.mean() + spread * nodes + shared.leniencies.mean(axis=1, keepdims=True)
    first, second = np.zeros((2, *qualities.shape))
    points = shared.scale.points - shared.scale.points[0]
    for cutpoints, below, above in zip(shared.cutpoints, points[:-1], points[1:], strict=True):
        chances = ndtr((qualities - cutpoints.mean()) / shared.noises.mean(axis=1, keepdims=True))
        first, second = first + (above - below) * chances, second + (above**2 - below**2) * chances
    noise = np.sqrt(np.maximum(second - first**2, 0) @ weights)
    return Habits(leniencies.mean(axis=1), leniencies.std(axis=1), noise)


def leniencies_of(
    shared: SharedDraws, expected: Float[np.ndarray, "case draw"], readers: Int[np.ndarray, "n"]
) -> Float[np.ndarray, "n draw"]:
    """Return some readers' mean ratings of all cases, less the mean of those in the pool."""
    leads = expected.mean(axis=0) + shared.leniencies[readers]
    spreads = np.hypot(np.hypot(expected.std(axis=0), shared.spreads), shared.noises[readers])
    steps = zip(np.diff(shared.scale.points), shared.cutpoints, strict=True)
    means = sum(step * ndtr((leads - cutpoints) / spreads) for step, cutpoints in steps)
    return np.asarray(means - np.average(means, axis=0, weights=shared.pool[readers]))


def between_batches(draws: Float[Any, "n draw"]) -> Float[Any, "n"]:
    """Return the variance of the batches' means."""
    return draws.reshape(len(draws), BATCHES, -1).mean(axis=2).var(axis=1, ddof=1)


def judge_batches(drift: Float[np.ndarray, "n"]) -> Diagnostics:
    """Return the diagnostics of quantities with this part of their variance between batches."""
    return Diagnostics(np.sqrt(1 + drift), BATCHES / np.maximum(drift, 1e-9))
