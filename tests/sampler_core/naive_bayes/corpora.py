import numpy as np

from sampler_core import Corpus


def topics(n, *, seed, n_classes=4, length=8, signal=0.35, known_a_class=10):
    """A corpus in which each class has ten words of its own, its truth, and its known labels."""
    random = np.random.default_rng(seed)
    truth = np.arange(n) % n_classes
    own = 10 * truth[:, None] + random.integers(10, size=(n, length))
    words = np.where(
        random.random(own.shape) < signal, own, random.integers(10 * n_classes + 40, size=own.shape)
    )
    corpus = Corpus.of(np.repeat(np.arange(n), length), words.ravel(), np.ones(words.size), n)
    return corpus, truth, np.where(np.arange(n) < known_a_class * n_classes, truth, -1)


def best_accuracy(corpus, truth):
    """The accuracy of someone who knows each class's own words, and picks by their count."""
    votes = np.zeros((corpus.n_documents, corpus.n_words))
    np.add.at(votes, (corpus.documents, corpus.words // 10), corpus.counts)
    return np.mean(votes[:, : truth.max() + 1].argmax(axis=1) == truth)
