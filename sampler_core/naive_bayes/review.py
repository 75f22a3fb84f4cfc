"""The review queue: which documents' labels would teach most."""

import numpy as np

from sampler_core.axes import Float, Int
from sampler_core.naive_bayes.corpus import Corpus
from sampler_core.naive_bayes.embeddings import nearest, unit

MOST_OFFERED, _MOST_CANDIDATES = 1000, 10_000
_NEIGHBOURHOOD, _WORD_AXES = 20, 256
# The shares of doubt that a label leaves to its document's neighbours, and to theirs
_LEFT, _LEFT_BEYOND = 0.2, 0.7
# A document that is surer than this is not offered.
_SURE = 0.9


def review_order(
    corpus: Corpus,
    directions: Float[np.ndarray, "document axis"],
    chances: Float[np.ndarray, "document class"],
) -> Int[np.ndarray, "_"]:
    """Return doubtful documents, best first. Without directions, words say what is near.

    The most doubtful are alike, or odd, and teach little. So each choice is the document with most
    doubt in its neighbourhood, and most of that doubt is then taken as settled.
    """
    sample = np.sort(np.random.default_rng(0).permutation(len(chances))[:_MOST_CANDIDATES])
    features = directions[sample] if directions.any() else _hashed(corpus.of_documents(sample))
    doubts = 1 - chances[sample].max(axis=1).astype(np.float64)
    is_offered = doubts > 1 - _SURE
    near = nearest(features, features, int(np.clip(len(sample) // 50, 1, _NEIGHBOURHOOD)))
    likeness = np.stack([(features * features[column]).sum(axis=1) for column in near.T], axis=1)
    likeness = np.clip(likeness, 1e-3, 1)
    chosen = []
    for _ in range(min(MOST_OFFERED, is_offered.sum())):
        best = np.where(is_offered, (doubts[near] * likeness).sum(axis=1), -1).argmax()
        chosen.append(best)
        is_offered[best] = False
        doubts[near[best]] *= _LEFT
        doubts[np.unique(near[near[best]])] *= _LEFT_BEYOND
    return np.asarray(sample[np.array(chosen, int)])


def _hashed(corpus: Corpus) -> Float[np.ndarray, "document axis"]:
    """Return directions whose cosines are about those of the documents' TF-IDF vectors."""
    frequencies, random = corpus.frequencies, np.random.default_rng(0)
    weights = np.log((corpus.n_documents + 1) / np.maximum(frequencies, 1)) * (frequencies > 1)
    features = np.zeros(corpus.n_documents * _WORD_AXES, np.float32)
    for _ in range(4):  # each word gets so many random axes, and a sign on each
        axes, signs = random.integers([[_WORD_AXES], [2]], size=(2, corpus.n_words))
        cells = corpus.documents * _WORD_AXES + axes[corpus.words]
        np.add.at(features, cells, (weights * (2 * signs - 1)).astype(np.float32)[corpus.words])
    return unit(features.reshape(-1, _WORD_AXES))
