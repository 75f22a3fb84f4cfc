"""The labels that nobody listed share one item, but each is a rival of its own for the top."""

from functools import lru_cache

import numpy as np

from sampler_core.axes import Bool, Float, Int
from sampler_core.mcmc.padding import pad, padded_length

_SPLITS = 4096
_LABELS_AT_ONCE = 128
# A table has so many rows of splits for each number of unlisted labels. A draw reads one row.
SPLIT_ROWS = 1024


def split_table(
    n_labels: Int[np.ndarray, "_"], shape: float, seed: int, chains: int
) -> Float[np.ndarray, "split 3 chain"]:
    """Return the rows of splits for each of some numbers of labels, padded for the device."""
    rows = [
        np.resize(log_splits(n, shape, seed).T, (SPLIT_ROWS, chains, 3)) for n in n_labels.tolist()
    ]
    table: np.ndarray = pad(np.vstack(rows).mT, SPLIT_ROWS * padded_length(len(rows), 32))
    return table


@lru_cache(maxsize=256)
def log_splits(n_labels: int, shape: float, seed: int) -> Float[np.ndarray, "3 split"]:
    """Split an item among its labels many times (equation 14). Return the three largest parts."""
    splits = np.full((3, _SPLITS), -np.inf, np.float32)
    if n_labels:
        largest, total = _largest_and_total(n_labels, shape, seed)
        splits[:n_labels] = np.log(largest.T[::-1]) - np.log(total)
    return splits


@lru_cache(maxsize=256)
def _largest_and_total(
    n_labels: int, shape: float, seed: int
) -> tuple[Float[np.ndarray, "split _"], Float[np.ndarray, "split"]]:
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
        largest = np.sort(np.hstack([largest, more]))[:, -3:].copy()
        total = total + more.sum(axis=1)
    return largest, total


def spread_unlisted(
    listed: Float[np.ndarray, "case label"],
    is_unlisted: Bool[np.ndarray, "case label"],
    totals: Float[np.ndarray, "case"],
    n_unlisted: Int[np.ndarray, "case"],
) -> Float[np.ndarray, "case label"]:
    """Give each unlisted label its equal share of their total: the mean of equation 14."""
    return np.where(is_unlisted, (totals / np.maximum(n_unlisted, 1))[:, None], listed)
