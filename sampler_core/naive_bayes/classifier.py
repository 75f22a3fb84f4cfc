"""What the chains learned, fixed so that it can label further documents one by one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import scipy
from numpy.typing import ArrayLike

from sampler_core.axes import Bool, Float, Int
from sampler_core.naive_bayes.calibration import Curve, calibrate, fit_curve
from sampler_core.naive_bayes.corpus import Corpus
from sampler_core.naive_bayes.embeddings import Space, unit
from sampler_core.naive_bayes.hyperparameters import Hyperparameters
from sampler_core.naive_bayes.labels import NO_LABEL, GivenLabels

_MOST_HELD_OUT = 2000
_POWERS = np.geomspace(0.02, 2, 21)


@dataclass(frozen=True)
class Classifier:
    """The counts of equation 19, with each document in its likeliest class."""

    cells: Int[np.ndarray, "cell"]  # word * classes + class
    word_counts: Float[np.ndarray, "cell"]
    word_prior: Float[np.ndarray, "word"]  # 0 for a word that is ignored
    shares: Float[np.ndarray, "class"]
    counts_repeats: bool
    resultants: Float[np.ndarray, "class axis"]
    concentration: float
    word_weight: float
    # Its log odds are multiplied by `power`, and then calibrated by the curve.
    power: float = 1
    curve: Curve | None = None
    space: Space | None = None

    def as_arrays(self) -> dict[str, Any]:
        """Return what `from_arrays` takes. Warehouses hold these, so no name may change."""
        arrays = dict(vars(self))
        for part in filter(None, [arrays.pop("curve"), arrays.pop("space")]):
            arrays |= part._asdict()
        return arrays

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any]) -> Self:
        """Put a classifier together again."""
        values = {name: array if array.ndim else array.item() for name, array in arrays.items()}
        for name, kind in ("curve", Curve), ("space", Space):
            if kind._fields[0] in values:
                values[name] = kind(*map(values.pop, kind._fields))
        return cls(**values)

    def classify(
        self,
        corpus: Corpus,
        priors: Mapping[int, ArrayLike],
        embeddings: Float[np.ndarray, "document dimension"] | None,
    ) -> tuple[Float[np.ndarray, "document class"], Float[np.ndarray, "document"]]:
        """Return further documents' probabilities and typicality. Number words as the fit did."""
        n, (n_classes, n_axes) = corpus.n_documents, self.resultants.shape
        labels = GivenLabels.of(n, n_classes, None, priors)
        projected = directions = np.zeros((n, n_axes), np.float32)
        if self.space and embeddings is not None and embeddings.any():
            projected, directions = self.space.project(embeddings)
        shares = np.tile(self.shares / self.shares.sum(), (n, 1))
        shares[labels.linked] = labels.own_priors
        logs, has_evidence = self._log_likelihoods(corpus, directions)
        chances = _softmax(self.power * logs, shares)
        if self.curve:
            chances[has_evidence] = calibrate(chances[has_evidence], self.curve)
        return chances, self.typicality(projected)

    def typicality(
        self, projected: Float[np.ndarray, "document axis"]
    ) -> Float[np.ndarray, "document"]:
        """Return the cosine between each embedding and the nearest class. NaN if there is none."""
        cosines = (projected @ unit(self.resultants).T).max(axis=1)
        return np.where(projected.any(axis=1), cosines, np.nan)

    def _log_likelihoods(
        self, corpus: Corpus, directions: Float[np.ndarray, "document axis"]
    ) -> tuple[Float[np.ndarray, "document class"], Bool[np.ndarray, "document"]]:
        n_words, n_classes = len(self.word_prior), len(self.shares)
        counts = corpus.matrix() if self.counts_repeats else corpus.matrix().sign()
        counts.resize(corpus.n_documents, n_words)
        lengths, (words, classes) = counts @ (self.word_prior > 0), np.divmod(self.cells, n_classes)
        # A word adds only to the classes that have it. The rest is the same for all of them.
        gains = np.log1p(self.word_counts / self.word_prior[words])
        logs = counts @ scipy.sparse.csr_array((gains, (words, classes)), (n_words, n_classes))
        totals = np.bincount(classes, self.word_counts, n_classes) + self.word_prior.sum()
        logs = logs.toarray() - lengths[:, None] * np.log(np.maximum(totals, 1e-300))

        is_embedded = directions.any(axis=1) & bool(self.concentration)
        logs[is_embedded] *= self.word_weight
        logs += self.concentration * directions @ unit(self.resultants).T
        return logs, (lengths > 0) | is_embedded


def train_classifier(
    corpus: Corpus,
    is_used: Bool[np.ndarray, "word"],
    directions: Float[np.ndarray, "document axis"],
    labels: GivenLabels,
    chances: Float[np.ndarray, "document class"],
    chosen: Hyperparameters,
) -> Classifier:
    """Return a classifier that is as sure, of documents that it has not seen, as the chains are.

    `corpus` has only the words that are used, numbered among themselves.
    """
    n_classes, best, word_prior = chances.shape[1], chances.argmax(axis=1), np.zeros(len(is_used))
    word_prior[is_used] = chosen.word_priors(corpus)[: is_used.sum()]
    corpus = replace(corpus, words=np.flatnonzero(is_used)[corpus.words], n_words=len(is_used))

    def counted(weights: Int[np.ndarray, "document"]) -> Classifier:
        members = scipy.sparse.csr_array((weights, (range(len(best)), best)), chances.shape)
        words, classes, counts = scipy.sparse.find(corpus.matrix().T @ members)
        return Classifier(
            cells=words.astype(np.int64) * n_classes + classes,
            word_counts=counts.astype(float),
            word_prior=word_prior,
            shares=np.bincount(best, weights > 0, n_classes) + chosen.class_prior,
            counts_repeats=bool(corpus.counts.max(initial=1) > 1),
            resultants=members.T.astype(np.float32) @ directions,
            concentration=chosen.concentration,
            word_weight=chosen.word_weight,
        )

    unread = np.setdiff1d(np.flatnonzero(labels.known == NO_LABEL), labels.linked)
    held = np.random.default_rng(0).permutation(unread)[: min(len(unread) // 8, _MOST_HELD_OUT)]
    classifier = counted(weights := labels.weights(chosen.known_weight))
    weights[held] = 0
    without = counted(weights)
    logs, has_evidence = without._log_likelihoods(corpus.of_documents(held), directions[held])
    if len(held) < 10 or not has_evidence.any():
        return classifier
    logs, wanted = logs[has_evidence], chances[held[has_evidence]]
    tried = (_softmax(power * logs, without.shares) for power in _POWERS)
    power = _POWERS[np.argmax([(wanted * np.log(found + 1e-12)).sum() for found in tried])]
    found = _softmax(power * logs, without.shares)
    right = wanted[np.arange(len(found)), found.argmax(axis=1)]
    curve = fit_curve(found.max(axis=1), right, np.ones(len(right)))
    return replace(classifier, power=float(power), curve=curve)


def _softmax(
    logs: Float[np.ndarray, "document class"], priors: Float[np.ndarray, "*_ class"]
) -> Float[np.ndarray, "document class"]:
    logs = np.where(priors > 0, logs, -np.inf)
    odds = priors * np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -70))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True), np.float32)
