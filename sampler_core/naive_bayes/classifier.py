"""What a fit learned, fixed so that it can label further documents one by one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import scipy
from numpy.typing import ArrayLike

from sampler_core.axes import Bool, Float, Int
from sampler_core.logistic.features import Features
from sampler_core.naive_bayes.calibration import Curve, calibrate, fit_curve
from sampler_core.naive_bayes.corpus import Corpus
from sampler_core.naive_bayes.embeddings import Placed, Space, unit
from sampler_core.naive_bayes.hyperparameters import Hyperparameters
from sampler_core.naive_bayes.labels import GivenLabels
from sampler_core.naive_bayes.pooling import Pool

_MOST_HELD_OUT = 2000
_POWERS = np.geomspace(0.02, 2, 21)
_PARTS: dict[str, Any] = {"features": Features, "pool": Pool, "curve": Curve, "space": Space}


class Finish(NamedTuple):
    """What follows the mixture: any regression that it is pooled with, and any calibration."""

    features: Features | None = None
    coefficients: Float[np.ndarray, "feature taught"] | None = None
    pool: Pool | None = None
    curve: Curve | None = None

    def regression(self, corpus: Corpus, placed: Placed) -> Float[np.ndarray, "document taught"]:
        """Return the regression's log odds."""
        if not self.features or self.coefficients is None:
            return np.zeros((corpus.n_documents, 0), np.float32)
        design = self.features.design(corpus, placed.vectors)
        return design.times(self.coefficients.astype(np.float32))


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
    finish: Finish
    power: float = 1  # of the mixture's likelihoods
    space: Space | None = None

    def as_arrays(self) -> dict[str, Any]:
        """Return what `from_arrays` takes. Warehouses hold these, so no name may change."""
        arrays = dict(vars(self))
        arrays |= arrays.pop("finish")._asdict()
        for part in filter(None, [arrays.pop(name) for name in _PARTS]):
            arrays |= part._asdict()
        return {name: array for name, array in arrays.items() if array is not None}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any]) -> Self:
        """Put a classifier together again."""
        values = {name: array if array.ndim else array.item() for name, array in arrays.items()}

        def take(kind: Any) -> Any:  # noqa: ANN401
            return kind(**{name: values.pop(name) for name in kind._fields if name in values})

        for name, kind in _PARTS.items():
            if kind._fields[0] in values:
                values[name] = take(kind)
        return cls(finish=take(Finish), **values)

    def classify(
        self,
        corpus: Corpus,
        priors: Mapping[int, ArrayLike],
        embeddings: Float[np.ndarray, "document dimension"] | None,
    ) -> tuple[Float[np.ndarray, "document class"], Float[np.ndarray, "document"]]:
        """Return further documents' probabilities and typicality. Number words as the fit did."""
        n, (n_classes, n_axes) = corpus.n_documents, self.resultants.shape
        labels, placed = GivenLabels.of(n, n_classes, None, priors), Placed.nowhere(n, n_axes)
        if self.space and embeddings is not None and embeddings.any():
            placed = self.space.place(embeddings)
        logs, has_evidence = self._log_likelihoods(corpus, placed.directions)
        chances = self._chances(logs, self.finish.regression(corpus, placed), labels)
        if self.finish.curve:
            chances = calibrate(chances, self.finish.curve)
        chances[~has_evidence] = self._priors(labels)[~has_evidence]
        return chances, self.typicality(placed.projected)

    def typicality(
        self, projected: Float[np.ndarray, "document axis"]
    ) -> Float[np.ndarray, "document"]:
        """Return the cosine between each embedding and the nearest class. NaN if there is none."""
        cosines = (projected @ unit(self.resultants).T).max(axis=1)
        return np.where(projected.any(axis=1), cosines, np.nan)

    def _priors(self, labels: GivenLabels) -> Float[np.ndarray, "document class"]:
        priors = np.tile(self.shares / self.shares.sum(), (len(labels.known), 1))
        priors[labels.linked] = labels.own_priors
        return priors

    def _chances(
        self,
        logs: Float[np.ndarray, "document class"],
        regression: Float[np.ndarray, "document taught"],
        labels: GivenLabels,
    ) -> Float[np.ndarray, "document class"]:
        mixture, pool = _softmax(self.power * logs, self._priors(labels)), self.finish.pool
        if not pool:
            return mixture
        return pool.chances(mixture, regression, labels.linked, labels.own_priors)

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
    placed: Placed,
    labels: GivenLabels,
    chances: Float[np.ndarray, "document class"],
    chosen: Hyperparameters,
    finish: Finish,
    counted_words: Corpus,
) -> Classifier:
    """Return a classifier that is as sure, of documents that it has not seen, as the fit is.

    `counted_words` is what the mixture read: the words that are used, numbered among themselves.
    """
    n_classes, best, word_prior = chances.shape[1], chances.argmax(axis=1), np.zeros(len(is_used))
    word_prior[is_used] = chosen.word_priors(counted_words)[: is_used.sum()]
    words_used = np.flatnonzero(is_used)[counted_words.words]
    matrix = replace(counted_words, words=words_used, n_words=len(is_used)).matrix()

    def counted(weights: Int[np.ndarray, "document"]) -> Classifier:
        members = scipy.sparse.csr_array((weights, (range(len(best)), best)), chances.shape)
        words, classes, counts = scipy.sparse.find(matrix.T @ members)
        return Classifier(
            cells=words.astype(np.int64) * n_classes + classes,
            word_counts=counts.astype(float),
            word_prior=word_prior,
            shares=np.bincount(best, weights > 0, n_classes) + chosen.class_prior,
            counts_repeats=bool(counted_words.counts.max(initial=1) > 1),
            resultants=members.T.astype(np.float32) @ placed.directions,
            concentration=chosen.concentration,
            word_weight=chosen.word_weight,
            finish=finish,
        )

    classifier = counted(weights := labels.weights(chosen.known_weight))
    n_held = min(len(labels.unread) // 8, _MOST_HELD_OUT)
    held = np.random.default_rng(0).permutation(labels.unread)[:n_held]
    if n_held < 10:
        return classifier
    weights[held] = 0
    without, others = counted(weights), corpus.of_documents(held)
    logs, has_evidence = without._log_likelihoods(others, placed.directions[held])
    if not has_evidence.any():
        return classifier
    regression = finish.regression(others, Placed(*(rows[held] for rows in placed)))[has_evidence]
    logs, wanted = logs[has_evidence], chances[held[has_evidence]]
    unlabelled = GivenLabels.of(len(logs), n_classes, None, {})

    def found_with(power: float) -> Float[np.ndarray, "held class"]:
        return replace(without, power=power)._chances(logs, regression, unlabelled)

    power = max(_POWERS.tolist(), key=lambda p: np.sum(wanted * np.log(found_with(p) + 1e-12)))
    found = found_with(power)
    right = wanted[np.arange(len(found)), found.argmax(axis=1)]
    curve = fit_curve(found.max(axis=1), right, np.ones(len(right)))
    return replace(classifier, power=power, finish=finish._replace(curve=curve))


def _softmax(
    logs: Float[np.ndarray, "document class"], priors: Float[np.ndarray, "*_ class"]
) -> Float[np.ndarray, "document class"]:
    logs = np.where(priors > 0, logs, -np.inf)
    odds = priors * np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -70))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True), np.float32)
