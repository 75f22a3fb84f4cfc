"""The labels that nobody listed share one slot, but each is a rival of its own for the top."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

_SPLITS = 4096
_LABELS_AT_ONCE = 128


def draw_log_splits(
    random: np.random.Generator, n_labels: int, shape: float, seed: int, n: int
) -> NDArray[np.float32]:
    """Split a slot among its labels by Dirichlet(shape), n times: [3 largest parts, n]."""
    return _log_splits(n_labels, shape, seed).take(random.integers(_SPLITS, size=n), axis=1)


@lru_cache(maxsize=256)
def _log_splits(n_labels: int, shape: float, seed: int) -> NDArray[np.float32]:
    splits = np.full((3, _SPLITS), -np.inf, np.float32)
    if n_labels:
        largest, total = _largest_and_total(n_labels, shape, seed)
        splits[:n_labels] = np.log(largest.T[::-1]) - np.log(total)
    return splits


@lru_cache(maxsize=256)
def _largest_and_total(
    n_labels: int, shape: float, seed: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Draw Gamma(shape) for each label. Return the three largest of each split, and its sum.

    Cases differ by a few listed labels, so each count builds on the cached one with its lowest
    binary digit cleared, and a large catalogue is drawn about once.
    """
    if n_labels == 0:
        return np.empty((_SPLITS, 0)), np.zeros(_SPLITS)
    done = n_labels & (n_labels - 1)
    largest, total = _largest_and_total(done, shape, seed)
    random = np.random.default_rng([seed, n_labels])
    for first in range(done, n_labels, _LABELS_AT_ONCE):
        more = random.gamma(shape, size=(_SPLITS, min(n_labels - first, _LABELS_AT_ONCE)))
        more = np.maximum(more, np.finfo(float).tiny)
        largest, total = (
            np.sort(np.hstack([largest, more]))[:, -3:].copy(),
            total + more.sum(axis=1),
        )
    return largest, total
