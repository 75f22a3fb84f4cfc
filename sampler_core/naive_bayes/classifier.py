"""What the chains learned, fixed so that it can label further documents one by one."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from sampler_core.axes import Bool, Float, Int
from sampler_core.naive_bayes.calibration import Curve, calibrate, fit_curve
from sampler_core.naive_bayes.corpus import Corpus
from sampler_core.naive_bayes.embeddings import Space, unit
from sampler_core.naive_bayes.hyperparameters import Hyperparameters
from sampler_core.naive_bayes.model import Labels

_MOST_HELD_OUT = 2000
_POWERS = np.geomspace(0.02, 2, 21)
_CELLS_AT_ONCE = 2**22


@dataclass(frozen=True)
class Classifier:
    """The counts of equation 19, with each document in its likeliest class."""

    cells: Int[np.ndarray, "cell"]  # word * classes + class, rising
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
        plain = {its.name: getattr(self, its.name) for its in fields(self)[:-2]}
        return plain | {
            name: its
            for part in (self.curve, self.space)
            if part
            for name, its in part._asdict().items()
        }

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any]) -> Self:
        """Put one together again."""
        values = {name: its.item() if its.ndim == 0 else its for name, its in arrays.items()}
        for name, kind in ("curve", Curve), ("space", Space):
            if kind._fields[0] in values:
                values[name] = kind(*map(values.pop, kind._fields))
        return cls(**values)

    def classify(
        self, corpus: Corpus, labels: Labels, directions: Float[np.ndarray, "document axis"]
    ) -> Float[np.ndarray, "document class"]:
        """Return the chances of documents whose words are numbered as the classifier's are."""
        priors = np.tile(self.shares / self.shares.sum(), (corpus.n_documents, 1))
        priors[labels.linked] = labels.own_priors
        logs, has_evidence = self._log_likelihoods(corpus, directions)
        chances = _softmax(self.power * logs, priors)
        if self.curve:
            chances[has_evidence] = calibrate(chances[has_evidence], self.curve)
        return chances

    def typicality(
        self, projected: Float[np.ndarray, "document axis"]
    ) -> Float[np.ndarray, "document"]:
        """Return the cosine between each embedding and the nearest class. NaN if there is none."""
        cosines = (projected @ unit(self.resultants).T).max(axis=1)
        return np.where(projected.any(axis=1), cosines, np.nan)

    def _log_likelihoods(
        self, corpus: Corpus, directions: Float[np.ndarray, "document axis"]
    ) -> tuple[Float[np.ndarray, "document class"], Bool[np.ndarray, "document"]]:
        n_classes, priors = len(self.shares), np.append(self.word_prior, 0)
        is_used = priors[np.minimum(corpus.words, len(self.word_prior))] > 0
        documents, words = corpus.documents[is_used], corpus.words[is_used]
        counts = corpus.counts[is_used] if self.counts_repeats else np.ones(len(words))
        lengths = np.bincount(documents, counts, corpus.n_documents)
        totals = np.bincount(self.cells % n_classes, self.word_counts, n_classes) + priors.sum()
        logs = -lengths[:, None] * np.log(np.maximum(totals, 1e-300))

        # A word adds only to the classes that have it. The rest is the same for all of them.
        gains = np.log1p(self.word_counts / priors[self.cells // n_classes])
        starts = np.searchsorted(self.cells, np.arange(len(priors) + 1) * n_classes)
        for first in range(0, len(words), size := max(_CELLS_AT_ONCE // n_classes, 1)):
            n_cells = np.diff(starts)[words[first : first + size]]
            entries = first + np.repeat(np.arange(len(n_cells)), n_cells)
            places = np.arange(len(entries)) - np.repeat(np.cumsum(n_cells) - n_cells, n_cells)
            places += starts[words[entries]]
            cells = documents[entries] * n_classes + self.cells[places] % n_classes
            np.add.at(logs.reshape(-1), cells, counts[entries] * gains[places])

        is_embedded = directions.any(axis=1) & bool(self.concentration)
        logs[is_embedded] *= self.word_weight
        logs += self.concentration * directions @ unit(self.resultants).T
        return logs, (lengths > 0) | is_embedded


def train_classifier(
    corpus: Corpus,
    used: Bool[np.ndarray, "word"],
    directions: Float[np.ndarray, "document axis"],
    labels: Labels,
    chances: Float[np.ndarray, "document class"],
    chosen: Hyperparameters,
) -> Classifier:
    """Return a classifier that is as sure, of documents that it has not seen, as the chains are.

    `corpus` has only the `used` words, numbered among themselves.
    """
    n_classes, best = chances.shape[1], chances.argmax(axis=1)
    priors, numbers = chosen.priors(corpus, n_classes), np.flatnonzero(used)
    whole = replace(corpus, words=numbers[corpus.words], n_words=len(used))
    word_prior = np.zeros(len(used))
    word_prior[numbers] = priors.words[: len(numbers), 0]

    def counted(weights: Float[np.ndarray, "document"]) -> Classifier:
        cells, places = np.unique(
            whole.words * n_classes + best[whole.documents], return_inverse=True
        )
        resultants = np.zeros((n_classes, directions.shape[1]), np.float32)
        np.add.at(resultants, best, directions * weights[:, None].astype(np.float32))
        return Classifier(
            cells,
            np.bincount(places, weights[whole.documents] * whole.counts, len(cells)),
            word_prior,
            np.bincount(best, weights > 0, n_classes) + priors.classes,
            bool(corpus.counts.max(initial=1) > 1),
            resultants,
            *(chosen.concentration, chosen.word_weight),
        )

    weights, unread = labels.weights(priors.known_weight), np.flatnonzero(~labels.is_read)
    held = np.random.default_rng(0).permutation(unread)[: min(len(unread) // 8, _MOST_HELD_OUT)]
    classifier = counted(weights)
    if len(held) < 10:
        return classifier
    weights[held] = 0
    trial = counted(weights)
    logs, has_evidence = trial._log_likelihoods(whole.of_documents(held), directions[held])
    logs, wanted = logs[has_evidence], chances[held[has_evidence]]
    if not len(logs):
        return classifier
    tried = (_softmax(power * logs, trial.shares) for power in _POWERS)
    power = _POWERS[np.argmax([(wanted * np.log(its + 1e-12)).sum() for its in tried])]
    found = _softmax(power * logs, trial.shares)
    right = wanted[np.arange(len(found)), found.argmax(axis=1)]
    curve = fit_curve(found.max(axis=1), right, np.ones(len(right)))
    return replace(classifier, power=float(power), curve=curve)


def _softmax(
    logs: Float[np.ndarray, "document class"], priors: Float[np.ndarray, "*_ class"]
) -> Float[np.ndarray, "document class"]:
    logs = np.where(priors > 0, logs, -np.inf)
    odds = priors * np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -70))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True), np.float32)
