"""How like a document is to those that someone has read."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from sampler_core.naive_bayes.corpus import Corpus

if TYPE_CHECKING:
    from jaxtyping import Bool, Float


def familiarity(
    corpus: Corpus, is_read: Bool[np.ndarray, "document"]
) -> Float[np.ndarray, "document"]:
    """Return the share of each document's words that occur in another, read document.

    A word counts by its inverse document frequency. A document with no words has 0.
    """
    frequencies = np.bincount(corpus.words)[corpus.words]
    weights = np.log((corpus.n_documents + 1) / frequencies)
    own = is_read[corpus.documents]
    is_familiar = np.bincount(corpus.words, own)[corpus.words] > own
    familiar, total = (
        np.bincount(corpus.documents, part, corpus.n_documents)
        for part in (weights * is_familiar, weights)
    )
    return np.asarray(familiar / np.where(total > 0, total, 1))
