"""Means, quantiles and diagnostics of draws, as a part of a compiled program.

A sort or a Fourier transform would take a CPU longer than the sampling. So draws are ranked by a
histogram, and correlations that outlast a few lags are judged by batch means.
A lane is one chain of one quantity, and a quantity's lanes lie together.
"""

from collections.abc import Callable
from functools import partial
from math import gcd
from typing import Any, NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from sampler_core.axes import Bool, Float, Int
from sampler_core.mcmc.devices import by_device
from sampler_core.mcmc.diagnostics import ROUNDING, Halves
from sampler_core.mcmc.segments import count_by, take
from sampler_core.mcmc.variates import normal

_BINS, _LAGS, _BATCHES = 128, 10, 50
# A normal score is kept to one part in so many, which leaves room for scores up to 8 in 16 bits.
_SCORE_STEPS = 2**12
# Lags have run out if the last two correlations still add up to this.
_LINGERING = 0.01
# So many are enough to fill a CPU's vectors, and few enough to stay in its cache.
_QUANTITIES_AT_ONCE, _DRAWS_AT_ONCE = 32, 20


class DrawSummary(NamedTuple):
    """What the draws say of each quantity. The fields are arrays, on the device or on the host."""

    mean: Any
    variance: Any
    least: Any
    q05: Any
    q95: Any
    mcse: Any
    rhat: Any
    ess: Any


class Scale(NamedTuple):
    """Rising functions that say how a quantity relates to what its kernel watches."""

    value: Callable[[Array], Array]  # to the quantity itself
    even: Callable[[Array], Array]  # to a scale on which neither tail is long, for the histogram
    from_even: Callable[[Array], Array]  # from there to the quantity


def summarise(
    watched: Float[Array, "draw lane"],
    estimates: Float[Array, "draw lane"],
    chains: int,
    scale: Scale,
) -> DrawSummary:
    """Summarise each quantity. Its mean is that of its `estimates`, which may be less noisy."""
    n = watched.shape[1] // chains

    def of_part(first: Int[Array, ""], size: int) -> Float[Array, "field quantity"]:
        draws, means = (
            jax.lax.dynamic_slice_in_dim(lanes, first * chains, size * chains, axis=1)
            for lanes in (watched, estimates)
        )
        histogram = Histogram.of(scale.even(draws), chains)
        values, bulk, tails = (
            Halves.of(series, chains) for series in (scale.value(draws), *histogram.normal_scores())
        )
        error, bulk_error = _squared_errors(Halves.of(means, chains), bulk)
        summary = DrawSummary(
            mean=means.mean(axis=0).reshape(-1, chains).mean(axis=1),
            variance=values.within + values.between,
            least=scale.from_even(histogram.least),
            q05=scale.from_even(histogram.quantile(0.05)),
            q95=scale.from_even(histogram.quantile(0.95)),
            mcse=jnp.sqrt(error),
            rhat=jnp.maximum(bulk.rhat(), tails.rhat()),
            ess=_ess(bulk, bulk_error),
        )
        return jnp.stack(summary)

    def in_parts(size: int) -> Float[Array, "field quantity"]:
        parts: Array = jax.lax.map(lambda first: of_part(first, size), jnp.arange(0, n, size))
        return parts.swapaxes(0, 1).reshape(-1, n)

    return DrawSummary(
        *by_device(cpu=lambda: in_parts(gcd(n, _QUANTITIES_AT_ONCE)), gpu=lambda: in_parts(n))
    )


class Histogram(NamedTuple):
    """Each quantity's draws, in equal bins from its least to its largest."""

    # Numbered through all the quantities. A loop over blocks keeps XLA from working them out again,
    # one at a time, in each use.
    bins: Int[Array, "block draw lane"]
    below: Float[Array, "quantity edge"]  # how many draws lie below each edge
    least: Float[Array, "quantity"]
    width: Float[Array, "quantity"]

    @classmethod
    def of(cls, draws: Float[Array, "draw lane"], chains: int) -> Self:
        """Count the draws in each bin."""
        least = draws.min(axis=0).reshape(-1, chains).min(axis=1)
        width = (draws.max(axis=0).reshape(-1, chains).max(axis=1) - least) / _BINS
        first, origin, scale = (
            take(column, jnp.arange(draws.shape[1]) // chains)[None]
            for column in (_BINS * jnp.arange(len(least)), least, 1 / jnp.maximum(width, 1e-30))
        )
        bins = first + _nearest_bin((draws - origin) * scale - 0.5)
        bins = bins.reshape(gcd(len(bins), 2), -1, bins.shape[1])
        counts = jax.lax.map(lambda block: count_by(block, len(least) * _BINS), bins).sum(axis=0)
        counts = counts.reshape(-1, _BINS).astype(jnp.float32)
        before = np.triu(np.ones((_BINS, _BINS + 1), np.float32), 1)
        return cls(bins, jnp.matmul(counts, before, precision="highest"), least, width)

    def quantile(self, chance: float) -> Float[Array, "quantity"]:
        """Return a quantile, interpolated within its bin."""
        first, end = self.below[:, :-1], self.below[:, 1:]
        parts = (chance * end[:, -1:] - first) / jnp.maximum(end - first, 1e-9)
        return self.least + self.width * jnp.clip(parts, 0, 1).sum(axis=1)

    def normal_scores(self) -> list[Float[Array, "draw lane"]]:
        """Return the normal scores of the draws, and of their distances from the median."""
        n, bins = self.bins.size // len(self.below), jnp.arange(_BINS)[None]
        median = (self.below[:, 1:] < n / 2).sum(axis=1, keepdims=True)
        own = self.below[:, 1:] + self.below[:, :-1]  # twice the mean rank of a bin's draws
        rows = _BINS * jnp.arange(len(own))[:, None]
        mirror = 2 * median - bins
        other = take(own.ravel(), rows + jnp.clip(mirror, 0, _BINS - 1))
        other = jnp.where(mirror < 0, 0, jnp.where(mirror >= _BINS, 2 * n, other))
        folded = jnp.where(bins == median, jnp.diff(self.below), jnp.abs(own - other))
        scores = normal((jnp.stack([own, folded]) / 2 + 1 / 8) / (n + 1 / 4)).reshape(2, -1)
        # Both fit in one word, so that one lookup finds them.
        high, low = jnp.round(scores * _SCORE_STEPS).astype(jnp.int32)
        words = high << 16 | low & 0xFFFF
        found = jax.lax.map(partial(take, words), self.bins).reshape(-1, self.bins.shape[2])
        return [(half >> 16) / np.float32(_SCORE_STEPS) for half in (found, found << 16)]


def _nearest_bin(places: Float[Array, "*n"]) -> Int[Array, "*n"]:
    """Round by adding 2^23, which leaves a float no fraction. XLA's cast takes ten times longer."""
    return (jnp.clip(places, 0, _BINS - 1) + 2.0**23).view(jnp.int32) & (_BINS - 1)


def _ess(scores: Halves, squared_error: Float[Array, "quantity"]) -> Float[Array, "quantity"]:
    """Return the effective sample size of normal scores. Every draw of a constant counts."""
    variance, time, lingers = _few_lags(scores)
    time = jnp.maximum(time, lingers * scores.n_draws * squared_error / variance)
    ess: Array = scores.ess(jnp.where(variance > ROUNDING, time, 1))
    return ess


def _squared_errors(*series: Halves) -> Float[Array, "series quantity"]:
    """Return the variance of each mean, from the autocorrelation of the means of batches."""
    _, n, lanes = series[0].centred.shape
    size = max(n // _BATCHES, 1)
    batches = [own.centred[:, : n - n % size].reshape(2, -1, size, lanes) for own in series]
    between = jnp.concatenate([own.between for own in series])
    means = jnp.concatenate([own.mean(axis=2) for own in batches], axis=2)
    variance, time, lingers = _few_lags(Halves(means, between))
    # Where even these lags run out, whole halves are the batches.
    long_run = jnp.maximum(variance * jnp.maximum(time, 0.5) * size, lingers * n * between)
    return long_run.reshape(len(series), -1) / series[0].n_draws


def _few_lags(
    halves: Halves,
) -> tuple[Float[Array, "quantity"], Float[Array, "quantity"], Bool[Array, "quantity"]]:
    """Return the variance, the autocorrelation time over a few lags, and whether those ran out."""
    _, n, lanes = halves.centred.shape
    lags = min(_LAGS, n) // 2 * 2

    # Zeros lie between the halves, and after them.
    rows = jnp.pad(halves.centred, [(0, 0), (0, lags), (0, 0)]).reshape(-1, lanes)
    padded = jnp.pad(rows, [(0, _DRAWS_AT_ONCE + lags), (0, 0)])

    def add(sums: Float[Array, "lag lane"], first: Int[Array, ""]) -> tuple[Array, None]:
        near = jax.lax.dynamic_slice_in_dim(padded, first, _DRAWS_AT_ONCE + lags)
        products = (near[at : at + lags] * near[at, None] for at in range(_DRAWS_AT_ONCE))
        return sum(products, sums), None

    sums, _ = jax.lax.scan(add, jnp.zeros((lags, lanes)), jnp.arange(0, len(rows), _DRAWS_AT_ONCE))
    autocovariance = sums.reshape(lags, len(halves.between), -1).mean(axis=2) / (2 * n)
    time, last = halves.autocorrelation_time(autocovariance)
    return autocovariance[0] + halves.between, time, last > _LINGERING
