"""Teaching the regression from the documents that someone has read."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sampler_core.axes import Float, Int
from sampler_core.logistic.features import Features
from sampler_core.logistic.regression import Design, fit_coefficients, softmax
from sampler_core.mcmc.threads import every_core
from sampler_core.naive_bayes.corpus import Corpus
from sampler_core.naive_bayes.folds import FOLDS, Folds
from sampler_core.naive_bayes.labels import NO_LABEL, GivenLabels

# The prior variance of a coefficient, by words alone and with embeddings, up to so few a class
_VARIANCES, _FEW = (15, 5), 5


@dataclass(frozen=True)
class Teaching:
    """A corpus's features, and the targets of its known and linked documents, which teach."""

    corpus: Corpus
    vectors: Float[np.ndarray, "document dimension"]
    features: Features
    design: Design
    taught: Int[np.ndarray, "taught"]  # the classes that are not to be discovered
    teachers: Int[np.ndarray, "teacher"]
    targets: Float[np.ndarray, "teacher taught"]

    @classmethod
    def of(
        cls, corpus: Corpus, vectors: Float[np.ndarray, "document dimension"], labels: GivenLabels
    ) -> Self:
        """Take a known label, or else a document's own prior, as its target."""
        taught, known = np.flatnonzero(labels.seeded), np.flatnonzero(labels.known != NO_LABEL)
        teachers = np.concatenate([known, labels.linked])
        targets = np.vstack([labels.known[known, None] == taught, labels.own_priors[:, taught]])
        return cls._taught_by(corpus, vectors, taught, teachers, targets)

    @classmethod
    def _taught_by(
        cls,
        corpus: Corpus,
        vectors: Float[np.ndarray, "document dimension"],
        taught: Int[np.ndarray, "taught"],
        teachers: Int[np.ndarray, "teacher"],
        targets: Float[np.ndarray, "teacher taught"],
    ) -> Self:
        features = Features.of(corpus, vectors, teachers, len(taught))
        design = features.design(corpus, vectors)
        return cls(corpus, vectors, features, design, taught, teachers, targets)

    def topped_up(
        self, unread: Int[np.ndarray, "unread"], logits: Float[np.ndarray, "unread taught"]
    ) -> Self:
        """Lend each class that has unusually few teachers its surest unread documents.

        A regression knows too little of such a class's wording, and gives its documents to the
        better taught. The mixture, which has read them all, does not.
        """
        sizes, best = self.sizes, logits.argmax(axis=1)
        wanted = (min(np.median(sizes), _FEW) - sizes).astype(int)
        order = np.lexsort((-softmax(logits).max(axis=1), best))
        place = np.arange(len(order)) - np.searchsorted(best[order], best[order])
        lent = order[place < wanted[best[order]]]
        if not len(lent):
            return self
        teachers = np.r_[self.teachers, unread[lent]]
        targets = np.vstack([self.targets, best[lent, None] == np.arange(len(sizes))])
        return self._taught_by(self.corpus, self.vectors, self.taught, teachers, targets)

    @property
    def sizes(self) -> Float[np.ndarray, "taught"]:
        """How many documents teach each class."""
        return np.asarray(self.targets.sum(axis=0, dtype=np.float64))

    def fit(self, trust: Float[np.ndarray, "document"]) -> Float[np.ndarray, "feature taught"]:
        """Return the coefficients. A document counts by its `trust`, and at 0 it is hidden."""
        kept = np.flatnonzero(trust[self.teachers])
        teachers, targets = self.teachers[kept], self.targets[kept]
        # Each class weighs the same, whatever its size and whatever is hidden.
        weights = targets @ (1 / np.maximum(targets.sum(axis=0), 1))
        weights *= len(self.teachers) / max(weights.sum(), 1e-9) * trust[teachers]
        # Many labels include wrong ones, which a narrower prior keeps from being learned by heart.
        narrowing = min(_FEW * len(self.taught) / len(self.teachers), 1) ** (1 / 3)
        weights *= _VARIANCES[bool(self.features.origin.size)] * narrowing
        return fit_coefficients(self.design.rows(teachers), targets, weights)

    def predict_hidden(
        self, folds: Folds, linked: Int[np.ndarray, "linked"]
    ) -> Float[np.ndarray, "document taught"]:
        """Return log odds of the folds' and the linked documents, each by a fit that lacks it."""
        n_documents, folds = len(self.design.dense), folds or [linked[:0]] * FOLDS
        groups = [np.r_[fold, linked[at :: len(folds)]] for at, fold in enumerate(folds)]
        logits = np.zeros((n_documents, len(self.taught)), np.float32)

        def predict(group: Int[np.ndarray, "_"]) -> None:
            trust = np.ones(n_documents)
            trust[group] = 0
            logits[group] = self.design.rows(group).times(self.fit(trust))

        with every_core() as threads:
            list(threads.map(predict, filter(len, groups)))
        return logits
