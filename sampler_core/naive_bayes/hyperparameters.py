"""The priors. The textbook's uniform ones collapse real text into one class; these don't."""

from typing import NamedTuple, Self

import numpy as np

from sampler_core.axes import Float
from sampler_core.naive_bayes.corpus import Corpus


class Hyperparameters(NamedTuple):
    """The few numbers that the priors are made from."""

    word_total: float  # the words' pseudo-counts, together
    word_power: float  # each word's part goes as its document frequency to this power
    class_prior: float  # the pseudo-count of each class
    known_weight: int  # how many times a document with a known label counts
    concentration: float = 0  # of the embeddings around their class's direction; 0 uses none
    word_weight: float = 1
    hedged: bool = False  # whether every other chain expects classes of very different sizes

    def of_chains(self) -> list[Self]:
        """Return the hyperparameters that the chains take in turn."""
        if not self.hedged:
            return [self]
        # Or else a small class would fill up with some part of a large one.
        uneven = self._replace(word_total=3 * self.word_total, class_prior=0.03 * self.class_prior)
        return [self, uneven]

    def word_priors(self, corpus: Corpus) -> Float[np.ndarray, "word"]:
        """Return each word's pseudo-count."""
        parts = np.maximum(corpus.frequencies, 1) ** float(self.word_power)
        return np.asarray(self.word_total * parts / parts.sum())

    @classmethod
    def usual(cls, corpus: Corpus, n_classes: int, *, discovering: bool) -> Self:
        """Return the hyperparameters for words alone."""
        length = _average_length(corpus)
        return cls(
            # A class starts from 60 average documents, or in a small corpus twice its share.
            word_total=length * min(60, 2 * corpus.n_documents / n_classes),
            # In long documents the many rare words add up to noise, so they are smoothed more. So
            # they are in discovery, where no known label holds a class to its subject.
            word_power=float(np.clip((12 / length) ** 0.5, 0.5, 0.75 if discovering else 1)),
            # Strong, or the larger classes swallow the smaller.
            class_prior=10 * corpus.n_documents / n_classes,
            known_weight=10,
            hedged=not discovering,
        )

    def with_embeddings(self, corpus: Corpus) -> Self:
        """Return the hyperparameters for words and embeddings together."""
        # A long document's many words would drown its one embedding.
        word_weight = float(np.clip(10 / _average_length(corpus), 0.3, 0.8))
        return self._replace(
            concentration=25, word_weight=word_weight, known_weight=15, hedged=False
        )


def _average_length(corpus: Corpus) -> float:
    return max(len(corpus.words) / corpus.n_documents, 1)
