"""Hiding known labels, a fold at a time, to get predictions that can be judged honestly."""

import numpy as np

from sampler_core.axes import Float, Int
from sampler_core.naive_bayes.labels import NO_LABEL

FOLDS = 5
# Fewer known labels than this are too noisy a judge of accuracy.
LEAST_KNOWN = 20

Folds = list[Int[np.ndarray, "_"]]


def deal(known: Int[np.ndarray, "document"], seed: int) -> Folds:
    """Deal the documents with a known label into folds, class by class. Empty if too few."""
    documents = np.random.default_rng(seed).permutation(np.flatnonzero(known != NO_LABEL))
    sizes = np.bincount(known[documents])
    # A class's only document can't be got right while hidden, so those must not be most. And if
    # only one class can be got right, giving that to every document looks flawless.
    if np.sum(sizes == 1) > len(documents) / 2 or np.sum(sizes > 1) < 2:
        return []
    documents = documents[np.argsort(known[documents], kind="stable")]
    # With more folds than a class has labels, a hidden label's class would be left with fewer
    # than its rivals, and the model would look worse than it is.
    n_folds = int(min(sizes.max(), FOLDS))
    return [documents[fold::n_folds] for fold in range(n_folds)]


def stand_in_weights(
    known: Int[np.ndarray, "document"],
    hidden: Int[np.ndarray, "hidden"],
    chances: Float[np.ndarray, "document class"],
) -> Float[np.ndarray, "hidden"]:
    """Weigh hidden labels so that they stand in for the other documents. The weights sum to 1.

    A class counts by its predicted share, however many of its documents are known. The lone
    documents of a class count 1/n each: they stand for the classes that no label names (the
    Good-Turing estimate).
    """
    truth, shares = known[hidden], chances[known == NO_LABEL].sum(axis=0, dtype=np.float64)
    sizes = np.bincount(truth)[truth]
    weights = np.where(sizes > 1, shares[truth] / sizes + 1e-9, 0)
    return np.where(sizes > 1, weights / weights.sum() * np.mean(sizes > 1), 1 / len(truth))
