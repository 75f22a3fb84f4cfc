"""How like a document is to those that someone has read."""

from typing import NamedTuple, Self

import numpy as np

from sampler_core.axes import Bool, Float, Int
from sampler_core.naive_bayes.corpus import Corpus


class Wording(NamedTuple):
    """In how many of a corpus's documents each word is. Warehouses hold these names."""

    frequencies: Int[np.ndarray, "word"]
    read_frequencies: Int[np.ndarray, "word"]  # among those that someone has read
    n_documents: int

    @classmethod
    def of(cls, corpus: Corpus, is_read: Bool[np.ndarray, "document"]) -> Self:
        """Count the documents of a corpus."""
        read = np.bincount(corpus.words[is_read[corpus.documents]], minlength=corpus.n_words)
        return cls(corpus.frequencies.astype(np.int32), read.astype(np.int32), corpus.n_documents)

    def familiarity(
        self, corpus: Corpus, is_read: Bool[np.ndarray, "document"] | None = None
    ) -> Float[np.ndarray, "document"]:
        """Return the share of each document's words that occur in another, read document.

        Give `is_read` for the corpus that was counted, and not for further documents. A word counts
        by its inverse document frequency. A document with no words has 0, and all have NaN if no
        word was read.
        """
        words = np.minimum(corpus.words, len(self.frequencies))
        frequencies = np.append(self.frequencies, 0)[words] + (is_read is None)
        weights = np.log((self.n_documents + 1) / frequencies)
        own = 0 if is_read is None else is_read[corpus.documents]
        is_familiar = np.append(self.read_frequencies, 0)[words] > own
        familiar = np.bincount(corpus.documents, weights * is_familiar, corpus.n_documents)
        total = np.bincount(corpus.documents, weights, corpus.n_documents)
        shares = familiar / np.where(total > 0, total, 1)
        return np.where(self.read_frequencies.any(), shares, np.nan)
