"""Documents as sparse word counts."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sampler_core.axes import Int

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
        n_words = int(word.max(initial=0)) + 1
        pairs, pair = np.unique((document * n_words + word)[count > 0], return_inverse=True)
        totals = np.bincount(pair, count[count > 0], len(pairs)).astype(np.int64)
        return cls(pairs // n_words, pairs % n_words, totals, n_documents, n_words)

    @classmethod
    def of_matrix(cls, counts: ArrayLike) -> Self:
        """Take a dense [document, word] matrix."""
        matrix = np.asarray(counts)
        if matrix.ndim != 2:
            raise ValueError("the counts must be a matrix, with a row for each document")
        documents, words = np.nonzero(matrix)
        found = cls.of(documents, words, matrix[documents, words], len(matrix))
        return cls(found.documents, found.words, found.counts, *matrix.shape)

    def of_documents(self, some: Int[np.ndarray, "_"]) -> Self:
        """Return those documents, numbered anew in that order."""
        numbers = np.full(self.n_documents, -1)
        numbers[some] = np.arange(len(some))
        kept = np.flatnonzero(numbers[self.documents] >= 0)
        kept = kept[np.argsort(numbers[self.documents[kept]], kind="stable")]
        columns = numbers[self.documents[kept]], self.words[kept], self.counts[kept]
        return type(self)(*columns, len(some), self.n_words)

    @property
    def distinct_words(self) -> Int[np.ndarray, "document"]:
        """How many different words each document has."""
        return np.bincount(self.documents, minlength=self.n_documents)
