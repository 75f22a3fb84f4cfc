"""Documents as sparse word counts."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import scipy  # it loads `sparse` on first use
from numpy.typing import ArrayLike

from sampler_core.axes import Bool, Int

# Counts are summed in 32-bit integers.
MAX_WORDS = 2**31 - 1
# The most documents times classes, and words times classes: each chain holds a table of both.
MAX_CELLS = 2**28


class CorpusTooLargeError(ValueError):
    """A corpus is past the sampler's limits."""


@dataclass(frozen=True)
class Corpus:
    """Document `documents[i]` has the word `words[i]` `counts[i]` times. Build it with `of`."""

    documents: Int[np.ndarray, "entry"]
    words: Int[np.ndarray, "entry"]
    counts: Int[np.ndarray, "entry"]
    n_documents: int
    n_words: int

    @classmethod
    def of(
        cls, documents: ArrayLike, words: ArrayLike, counts: ArrayLike, n_documents: int
    ) -> Self:
        """Take three columns of whole numbers from 0, in any order. Repeated pairs add up."""
        columns = np.array([documents, words, counts])
        if columns.ndim != 2 or np.any(columns < 0) or np.any(columns % 1):
            raise ValueError(
                "documents, words and counts must be whole numbers from 0, as many each"
            )
        if columns[0].max(initial=-1) >= n_documents:
            raise ValueError(
                f"documents must be numbered below n_documents, which is {n_documents}"
            )
        document, word, count = columns.astype(np.int64)
        shape = n_documents, int(word.max(initial=0)) + 1
        return cls._of_sparse(scipy.sparse.csr_array((count, (document, word)), shape))

    @classmethod
    def of_matrix(cls, counts: ArrayLike) -> Self:
        """Take a dense [document, word] matrix."""
        matrix = np.asarray(counts)
        if matrix.ndim != 2:
            raise ValueError("the counts must be a matrix, with a row for each document")
        documents, words = np.nonzero(matrix)
        corpus = cls.of(documents, words, matrix[documents, words], len(matrix))
        return replace(corpus, n_words=matrix.shape[1])

    @classmethod
    def _of_sparse(cls, matrix: Any) -> Self:  # noqa: ANN401
        documents, words, counts = np.array(scipy.sparse.find(matrix), np.int64)
        return cls(documents, words, counts, *matrix.shape)

    def matrix(self) -> Int[Any, "document word"]:
        """Return the counts as a SciPy sparse array."""
        shape = self.n_documents, self.n_words
        return scipy.sparse.csr_array((self.counts, (self.documents, self.words)), shape)

    def of_documents(self, documents: Int[np.ndarray, "_"]) -> Self:
        """Return some documents, numbered anew in the order given."""
        return self._of_sparse(self.matrix()[documents])

    def once_each(self, is_kept: Bool[np.ndarray, "word"]) -> Self:
        """Return some words, numbered among themselves, and counted once a document."""
        corpus = self._of_sparse(self.matrix()[:, is_kept] > 0)
        return replace(corpus, n_words=max(corpus.n_words, 1))

    @property
    def frequencies(self) -> Int[np.ndarray, "word"]:
        """How many documents have each word."""
        return np.bincount(self.words, minlength=self.n_words)

    @property
    def distinct_words(self) -> Int[np.ndarray, "document"]:
        """How many different words each document has."""
        return np.bincount(self.documents, minlength=self.n_documents)
