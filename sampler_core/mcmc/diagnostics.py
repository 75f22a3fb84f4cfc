"""R-hat and the effective sample size, as defined by Vehtari et al. (2021).

`Halves` has the formulas, for NumPy and for JAX. `diagnose` gives them exact ranks and every lag,
and `summaries` gives them cheaper ones on the device.
"""

from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from sampler_core.axes import Bool, Float, Int

MAX_RHAT = 1.01
MIN_ESS = 400
MIN_DRAWS = 4
# Normal scores that vary less than this are a constant.
ROUNDING = 1e-10
# So many draws, and the arrays made from them, stay in a CPU core's cache.
_DRAWS_AT_ONCE = 2**16


@dataclass(frozen=True)
class Diagnostics:
    """Rank-normalised split R-hat and bulk effective sample size, one of each for a quantity."""

    rhat: Float[np.ndarray, "*quantity"]
    ess: Float[np.ndarray, "*quantity"]

    @property
    def converged(self) -> Bool[np.ndarray, "*quantity"]:
        """Whether R-hat is at most 1.01 and the effective sample size at least 400."""
        return (self.rhat <= MAX_RHAT) & (self.ess >= MIN_ESS)

    def worst(self, counts: Int[np.ndarray, "group"]) -> Self:
        """Return the worst of each group, where the groups have so many quantities in turn."""
        starts = np.cumsum(counts) - counts
        return type(self)(
            np.maximum.reduceat(self.rhat, starts), np.minimum.reduceat(self.ess, starts)
        )


class Halves(NamedTuple):
    """Every chain split in two, so that a drift shows as disagreement.

    A lane is one chain of one quantity, and a quantity's lanes lie together.
    """

    centred: Float[Any, "2 draw lane"]
    between: Float[Any, "quantity"]  # the variance of the halves' means

    @classmethod
    def of(cls, draws: Float[Any, "draw lane"], chains: int) -> Self:
        """Split the chains. Of an odd number of draws, the first is left out."""
        halves = draws[len(draws) % 2 :].reshape(2, -1, draws.shape[1])
        means = halves.mean(axis=1)
        gaps = means.reshape(2, -1, chains)
        gaps = gaps - gaps.mean(axis=(0, 2), keepdims=True)
        return cls(halves - means[:, None], (gaps * gaps).sum(axis=(0, 2)) / (2 * chains - 1))

    @property
    def n_draws(self) -> int:
        """The draws of a quantity, over all its chains."""
        return int(self.centred.size) // len(self.between)

    @property
    def within(self) -> Float[Any, "quantity"]:
        """The variance of the draws about their own half's mean."""
        squares = (self.centred * self.centred).mean(axis=(0, 1))
        return squares.reshape(len(self.between), -1).mean(axis=1)

    def rhat(self) -> Float[Any, "quantity"]:
        """Return the potential scale reduction of normal scores. A constant has 1."""
        xp, n, within = self.between.__array_namespace__(), self.centred.shape[1], self.within
        rhat = xp.sqrt((n - 1) / n * (1 + self.between / xp.maximum(within, ROUNDING)))
        return xp.where(within + self.between < ROUNDING, 1, rhat)

    def ess(self, time: Float[Any, "quantity"]) -> Float[Any, "quantity"]:
        """Return the effective sample size at an autocorrelation time."""
        return self.n_draws / time.clip(min=1 / np.log10(self.n_draws))

    def autocorrelation_time(
        self, autocovariance: Float[Any, "lag quantity"]
    ) -> tuple[Float[Any, "quantity"], Float[Any, "quantity"]]:
        """Sum Geyer's initial monotone sequence, over an even number of lags. A constant has 1.

        Also return the sequence's last term, which is positive if the lags ran out.
        """
        xp, n = self.between.__array_namespace__(), self.centred.shape[1]
        lags, variance = np.arange(len(autocovariance))[:, None], autocovariance[0] + self.between
        lost = (autocovariance[:1] * n / (n - 1) - autocovariance) * (lags > 0)
        correlation = 1 - lost / xp.where(variance > 0, variance, 1)[None]
        even, pairs = correlation[0::2], correlation[0::2] + correlation[1::2]
        monotone = xp.minimum.accumulate(pairs, axis=0)
        is_counted = (monotone > 0) & (lags[0::2] < lags[-2:-1])
        is_next = lags[0::2] == 2 * is_counted.sum(axis=0, keepdims=True)
        terms = 2 * monotone * is_counted + even * (is_next & ((pairs >= 0) | (even > 0)))
        return xp.where(variance > 0, terms.sum(axis=0) - 1, 1), monotone[-1]


def diagnose(draws: Float[ArrayLike, "*quantity chain draw"]) -> Diagnostics:
    """Judge chains. A constant has R-hat 1 and every draw counts."""
    chains, shape, found = _even_chains(draws), np.shape(draws)[:-2], []
    for part in np.array_split(chains, min(chains.size // _DRAWS_AT_ONCE + 1, len(chains))):
        distances = abs(part - np.median(part, axis=(1, 2), keepdims=True))
        bulk, tails = _halves(_normal_scores(part)), _halves(_normal_scores(distances))
        found.append([np.maximum(bulk.rhat(), tails.rhat()), _ess(bulk)])
    return Diagnostics(*(column.reshape(shape) for column in np.hstack(found)))


def mcse(draws: Float[ArrayLike, "*quantity chain draw"]) -> Float[np.ndarray, "*quantity"]:
    """Return the Monte Carlo standard error of the mean of chains."""
    ess = _ess(_halves(_even_chains(draws).astype(float)))
    sd = np.asarray(draws).std(axis=(-2, -1), ddof=1)
    return np.asarray(sd / np.sqrt(ess).reshape(sd.shape))


def _even_chains(draws: ArrayLike) -> Float[np.ndarray, "quantity chain draw"]:
    """Check the draws. Of an odd number, leave out the middle one, as ArviZ does."""
    draws = np.asarray(draws)
    if draws.ndim < 2 or (n := draws.shape[-1]) < MIN_DRAWS:
        raise ValueError(f"draws must be [..., chain, draw], with at least {MIN_DRAWS} draws")
    draws = np.delete(draws, n // 2, axis=-1) if n % 2 else draws
    return draws.reshape(-1, *draws.shape[-2:])


def _halves(draws: Float[np.ndarray, "quantity chain draw"]) -> Halves:
    return Halves.of(draws.reshape(-1, draws.shape[2]).T, draws.shape[1])


def _normal_scores(
    draws: Float[np.ndarray, "quantity chain draw"],
) -> Float[np.ndarray, "quantity chain draw"]:
    """Return Blom's normal quantile of each draw's rank. Equal draws share their mean rank."""
    # SciPy's `rankdata` and `ndtri` would take longer to import than a leaderboard takes to sample.
    n, rows = draws[0].size, draws.reshape(len(draws), -1)
    ordered, is_new = np.sort(rows), np.ones(rows.shape, bool)
    is_new[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    counts = np.diff(firsts := np.flatnonzero(is_new), append=rows.size)
    scores = np.empty(rows.shape, np.float32)
    in_order = np.repeat(_rank_quantiles(n)[2 * (firsts % n) + counts - 1], counts)
    np.put_along_axis(scores, np.argsort(rows), in_order.reshape(rows.shape), axis=1)
    return scores.reshape(draws.shape)


@lru_cache(maxsize=8)
def _rank_quantiles(n: int) -> Float[np.ndarray, "rank"]:
    """Return Blom's normal quantiles for the ranks 1, 1.5, 2, ..., n."""
    chances = (np.arange(2, 2 * n + 1) / 2 - 3 / 8) / (n + 1 / 4)
    return np.array([*map(NormalDist().inv_cdf, chances.tolist())], np.float32)


def _ess(halves: Halves) -> Float[np.ndarray, "quantity"]:
    """Return the effective sample size, from every lag."""
    n = halves.centred.shape[1]
    power = (abs(np.fft.rfft(halves.centred, 2 * n, axis=1)) ** 2).mean(axis=0)
    power = power.reshape(len(power), len(halves.between), -1).mean(axis=2)
    autocovariance = np.fft.irfft(power, axis=0)[: 2 * max((n - 1) // 2, 1)] / n
    return np.asarray(halves.ess(halves.autocorrelation_time(autocovariance)[0]))
