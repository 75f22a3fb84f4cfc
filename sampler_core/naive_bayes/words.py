"""The words that tell a class from the others."""

import numpy as np

from sampler_core.axes import Float, Int
from sampler_core.naive_bayes.corpus import Corpus


def telling_words(
    corpus: Corpus, labels: Int[np.ndarray, "document"], most: int
) -> tuple[Int[np.ndarray, "row"], Int[np.ndarray, "row"], Float[np.ndarray, "row"]]:
    """Return (class, word, weight) columns: each class's `most` weightiest words, in order.

    The weight is p log(p / q), where p is the share of the class's documents that have the word,
    and q that of the other documents, with half a document added so that it is never 0.
    sql/exports/label_words.sql recovers the counts from the weight, so the two must agree.
    """
    pairs, inside = np.unique(
        labels[corpus.documents] * corpus.n_words + corpus.words, return_counts=True
    )
    classes, words = np.divmod(pairs, corpus.n_words)
    sizes = np.bincount(labels)[classes]
    p = inside / sizes
    q = (corpus.frequencies[words] - inside + 0.5) / (corpus.n_documents - sizes + 1)
    weights = p * np.log(p / q)

    order = np.lexsort((words, -weights, classes))
    place = np.arange(len(order)) - np.searchsorted(classes, classes)
    kept = order[(place < most) & (weights[order] > 0)]
    return classes[kept], words[kept], weights[kept]
