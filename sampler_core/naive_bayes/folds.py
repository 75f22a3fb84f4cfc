"""Hiding known labels, a fold at a time, to get predictions that can be judged honestly."""

import numpy as np

from sampler_core.axes import Bool, Float, Int
from sampler_core.naive_bayes.labels import NO_LABEL

FOLDS = 5
# Fewer known labels than this are too noisy a judge.
LEAST_KNOWN = 20
# This many are plenty for choosing among hyperparameters.
PLENTY = 300

Folds = list[Int[np.ndarray, "_"]]


def deal(known: Int[np.ndarray, "document"], seed: int, least: int = LEAST_KNOWN) -> Folds:
    """Deal the documents with a known label into folds, class by class. Empty if too few."""
    documents = np.random.default_rng(seed).permutation(np.flatnonzero(known != NO_LABEL))
    sizes = np.bincount(known[documents])
    # A class's only document can't be got right while hidden, so those must not be most.
    if len(documents) < least or np.sum(sizes == 1) > len(documents) / 2:
        return []
    documents = documents[np.argsort(known[documents], kind="stable")]
    return [documents[fold::FOLDS] for fold in range(min(FOLDS, len(documents)))]


def can_judge(known: Int[np.ndarray, "document"]) -> bool:
    """Return whether hidden labels can show an accuracy, which takes two classes of two or more.

    If only one class can be got right, giving that to every document looks flawless.
    """
    return bool(np.sum(np.bincount(known[known != NO_LABEL]) > 1) > 1)


def enough_to_choose(folds: Folds) -> Folds:
    """Return the first folds, until they hold plenty of labels."""
    return folds[: int(np.searchsorted(np.cumsum([len(fold) for fold in folds]), PLENTY)) + 1]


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
    weights = np.where(sizes > 1, (shares[truth] + 1e-9) / sizes, 0)
    return np.where(sizes > 1, weights / weights.sum() * np.mean(sizes > 1), 1 / len(truth))


def lead(
    right: Bool[np.ndarray, "hidden"],
    rival: Bool[np.ndarray, "hidden"],
    weights: Float[np.ndarray, "hidden"],
) -> float:
    """Return by how many standard errors one set of guesses beats another."""
    gains = (right.astype(int) - rival) * weights
    return float(gains.sum() / max(np.sqrt(np.sum(gains**2)), 1e-300))
