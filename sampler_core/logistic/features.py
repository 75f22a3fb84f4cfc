"""A document as a row of features: its TF-IDF vector, its embedding and a constant."""

from typing import NamedTuple, Self

import numpy as np
import scipy

from sampler_core.axes import Float, Int
from sampler_core.logistic.regression import Design
from sampler_core.naive_bayes.corpus import Corpus

# The most words times classes that get a coefficient. The rarest words go first.
_MOST_CELLS = 2**23
# Beside an embedding, the words' vector has this length with up to so many teachers a class. More
# teachers can teach more of the words, so it grows as their number to this power.
_WORDS_BESIDE_EMBEDDING, _FEW, _GROWTH = 0.6, 5, 0.1


class Features(NamedTuple):
    """How any document becomes a row. Warehouses hold these names."""

    rarities: Float[np.ndarray, "word"]  # inverse document frequencies
    columns: Int[np.ndarray, "column"]  # the words that have a coefficient
    origin: Float[np.ndarray, "dimension"]  # the mean embedding of the documents that teach
    words_length: float = _WORDS_BESIDE_EMBEDDING

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        vectors: Float[np.ndarray, "document dimension"],
        teachers: Int[np.ndarray, "_"],
        n_classes: int,
    ) -> Self:
        """Keep the words that any of the `teachers` has."""
        frequencies, taught = corpus.frequencies, corpus.of_documents(teachers).frequencies
        by_use = np.argsort(-frequencies * (taught > 0), kind="stable")[: _MOST_CELLS // n_classes]
        columns = np.sort(by_use[taught[by_use] > 0])
        rarities = 1 + np.log((corpus.n_documents + 1) / (frequencies + 1))
        origin = vectors[teachers].sum(axis=0) / max(vectors[teachers].any(axis=1).sum(), 1)
        length = _WORDS_BESIDE_EMBEDDING * max(len(teachers) / (_FEW * n_classes), 1) ** _GROWTH
        return cls(rarities.astype(np.float32), columns, origin.astype(np.float32), length)

    def design(self, corpus: Corpus, vectors: Float[np.ndarray, "document dimension"]) -> Design:
        """Return the rows. A row of zeros is no embedding, and an unknown word is a rare one."""
        n, n_words, has_vector = corpus.n_documents, len(self.rarities), vectors.any(axis=1)
        words = np.minimum(corpus.words, n_words)
        values = np.append(self.rarities, self.rarities.max())[words] * (1 + np.log(corpus.counts))
        lengths = np.sqrt(np.bincount(corpus.documents, values**2, n))
        scales = np.where(has_vector, self.words_length, 1) / np.maximum(lengths, 1)
        values = (values * scales[corpus.documents]).astype(np.float32)
        sparse = scipy.sparse.csr_array((values, (corpus.documents, words)), (n, n_words + 1))
        dense = np.c_[(vectors - self.origin) * np.c_[has_vector], np.ones(n, np.float32)]
        return Design(sparse[:, self.columns], dense)
