"""Convergence diagnostics, as defined by Vehtari et al. (2021)."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from math import prod
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from jaxtyping import Bool, Float, Int

MAX_RHAT = 1.01
MIN_ESS = 400
MIN_DRAWS = 4
_FEW_LAGS = 15
# So many draws, and the arrays made from them, stay in a CPU core's cache.
_DRAWS_AT_ONCE = 2**16
# The last bits of a float64, which are zero if it came from a float32.
_SPARE_BITS = 2**29 - 1


@dataclass(frozen=True)
class Diagnostics:
    """Rank-normalised split R-hat and bulk effective sample size, one of each for a quantity."""

    rhat: Float[np.ndarray, "*quantity"]
    ess: Float[np.ndarray, "*quantity"]

    @property
    def converged(self) -> Bool[np.ndarray, "*quantity"]:
        """Whether R-hat is at most 1.01 and the effective sample size at least 400."""
        return (self.rhat <= MAX_RHAT) & (self.ess >= MIN_ESS)


def diagnose(draws: Float[ArrayLike, "*quantity chain draw"]) -> Diagnostics:
    """Judge chains. A constant has R-hat 1 and every draw counts."""
    bulk, tails = _normal_scores(_split(np.asarray(draws)))
    rhat, shape = np.maximum(_rhat(bulk), _rhat(tails)), np.shape(draws)[:-2]
    return Diagnostics(rhat.reshape(shape), _ess(bulk).reshape(shape))


def mcse(draws: Float[ArrayLike, "*quantity chain draw"]) -> Float[np.ndarray, "*quantity"]:
    """Return the Monte Carlo standard error of the mean of chains."""
    draws = np.asarray(draws)
    sd = draws.std(axis=(-2, -1), ddof=1)
    return np.asarray(sd / np.sqrt(_ess(_split(draws))).reshape(sd.shape))


def _split(draws: Float[np.ndarray, "... chain _"]) -> Float[np.ndarray, "quantity half draw"]:
    """Split every chain in two, so that a drift shows as disagreement."""
    if draws.ndim < 2 or draws.shape[-1] < MIN_DRAWS:
        raise ValueError(f"draws must be [..., chain, draw], with at least {MIN_DRAWS} draws")
    chains, n = draws.shape[-2:]
    if n % 2:
        draws = np.delete(draws, n // 2, axis=-1)
    return draws.reshape(-1, 2 * chains, n // 2)


def _normal_scores(
    halves: Float[np.ndarray, "quantity half draw"],
) -> Float[np.ndarray, "2 quantity half draw"]:
    """Return those of the draws, and those of their distances from the median."""
    bulk, tails = scores = np.empty((2, *halves.shape), np.float32)
    rows = max(_DRAWS_AT_ONCE // prod(halves.shape[1:]), 1)
    for first in range(0, len(halves), rows):
        some = slice(first, first + rows)
        pooled = halves[some].reshape(len(halves[some]), -1)
        medians = _write_normal_scores(pooled, bulk[some])
        _write_normal_scores(np.abs(pooled - medians[:, None]), tails[some])
    return scores


def _write_normal_scores(
    values: Float[np.ndarray, "quantity _"], scores: Float[np.ndarray, "quantity half draw"]
) -> Float[np.ndarray, "quantity"]:
    """Set `scores` to the normal quantile of each value's rank in its row. Return the medians."""
    rows, n = values.shape
    ordered, origins = _sort(values)
    quantiles, scores = _rank_quantiles(n), scores.reshape(-1)
    scores[origins] = np.tile(quantiles[::2], rows)

    # Equal values share the mean of their ranks.
    repeats = np.zeros(ordered.shape, bool)
    repeats[:, 1:] = ordered[:, 1:] == ordered[:, :-1]
    places = np.flatnonzero(repeats)
    first = places[np.diff(places, prepend=-2) > 1] - 1
    last = places[np.diff(places, append=ordered.size + 1) > 1]
    shared = quantiles[first % n + last % n]
    scores[origins.take(first)] = shared
    scores[origins.take(places)] = np.repeat(shared, last - first)
    return np.asarray(ordered[:, n // 2 - 1 : n // 2 + 1].astype(values.dtype).mean(axis=1))


def _sort(
    values: Float[np.ndarray, "row n"],
) -> tuple[Float[np.ndarray, "row n"], Int[np.ndarray, "row*n"]]:
    """Sort each row. Also return where each value came from, as a place in the whole array."""
    places = np.arange(values.size).reshape(values.shape)
    if values.dtype != np.float32 or values.size > _SPARE_BITS or not np.isfinite(values).all():
        origins = np.argsort(values) + places[:, :1]
        return values.take(origins), origins.ravel()
    # A plain sort is three times as fast, and as a float64 each value has bits to carry its place.
    ordered = values.astype(np.float64, order="C")
    bits = ordered.view(np.int64)
    bits |= places
    ordered.sort()
    origins = bits & _SPARE_BITS
    bits ^= origins
    return ordered, origins.ravel()


@lru_cache(maxsize=8)
def _rank_quantiles(n: int) -> Float[np.ndarray, "rank"]:
    """Return Blom's normal quantiles for the ranks 1, 1.5, 2, ..., n."""
    chances = (np.arange(2, 2 * n + 1) / 2 - 3 / 8) / (n + 1 / 4)
    return np.array([NormalDist().inv_cdf(chance) for chance in chances.tolist()], np.float32)


def _rhat(halves: Float[np.ndarray, "quantity half draw"]) -> Float[np.ndarray, "quantity"]:
    n = halves.shape[-1]
    means = halves.mean(axis=-1)
    centred = halves - means[..., None]
    within = np.vecdot(centred, centred).mean(axis=-1, dtype=np.float64) / (n - 1)
    between = means.var(axis=-1, ddof=1, dtype=np.float64)
    with np.errstate(divide="ignore", invalid="ignore"):
        rhat = np.sqrt((n - 1) / n + between / within)
    return np.where((within == 0) & (between == 0), 1.0, rhat)


def _ess(halves: Float[np.ndarray, "quantity half draw"]) -> Float[np.ndarray, "quantity"]:
    """Return the effective sample size. Most chains need so few lags that an FFT would be waste."""
    _, m, n = halves.shape
    means = halves.mean(axis=-1, keepdims=True)
    centred = halves - means
    between = means.var(axis=1, ddof=1, dtype=np.float64)
    lags = range(min(n, _FEW_LAGS))
    products = [np.vecdot(centred[..., : n - lag], centred[..., lag:]).sum(axis=1) for lag in lags]
    time, unfinished = _autocorrelation_time(np.transpose(products) / (m * n), between, n)

    padded = 1 << (2 * n - 1).bit_length()
    spectrum = np.fft.rfft(centred[unfinished], padded)
    power = (spectrum.real**2 + spectrum.imag**2).mean(axis=1, dtype=np.float64)
    autocovariance = np.fft.irfft(power, padded)[:, :n] / n
    time[unfinished], _ = _autocorrelation_time(autocovariance, between[unfinished], n)
    return np.asarray(m * n / np.maximum(time, 1 / np.log10(m * n)))


def _autocorrelation_time(
    autocovariance: Float[np.ndarray, "quantity lag"],
    between: Float[np.ndarray, "quantity 1"],
    n: int,
) -> tuple[Float[np.ndarray, "quantity"], Bool[np.ndarray, "quantity"]]:
    """Sum Geyer's initial monotone sequence. Also say for which quantities the lags ran out."""
    within = autocovariance[:, :1] * n / (n - 1)
    total = autocovariance[:, :1] + between
    correlation = 1 - (within - autocovariance) / np.where(total == 0, 1, total)
    correlation[:, 0] = 1

    n_pairs = max((correlation.shape[1] - 1) // 2, 1)
    even, odd = correlation[:, 0 : 2 * n_pairs : 2], correlation[:, 1 : 2 * n_pairs : 2]
    pairs = even + odd
    counted = np.logical_and.accumulate(pairs > 0, axis=1)
    unfinished = counted[:, -1].copy()
    counted[:, -1] = False
    rows, stop = np.arange(len(pairs)), counted.sum(axis=1)
    next_even = np.where(pairs[rows, stop] >= 0, even[rows, stop], np.maximum(even[rows, stop], 0))
    time = 2 * np.sum(np.minimum.accumulate(pairs, axis=1), axis=1, where=counted) - 1 + next_even
    return np.where(total[:, 0] == 0, 1.0, time), unfinished
