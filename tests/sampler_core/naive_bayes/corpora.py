import jax
import numpy as np

from sampler_core import Corpus
from sampler_core.mcmc.chains import run_chains
from sampler_core.naive_bayes.blocks import BlockedCorpus
from sampler_core.naive_bayes.hyperparameters import Hyperparameters
from sampler_core.naive_bayes.labels import GivenLabels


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
    """That of someone who knows each class's own words, and picks the class with the most."""
    votes = np.zeros((corpus.n_documents, corpus.n_words))
    np.add.at(votes, (corpus.documents, corpus.words // 10), corpus.counts)
    return np.mean(votes[:, : truth.max() + 1].argmax(axis=1) == truth)


def run_chain(corpus, known, directions):
    """A chain's state after ten sweeps of four classes, and its documents' labels."""
    blocks = BlockedCorpus(corpus, 32, directions)
    priors = Hyperparameters(corpus.n_words, 0, 1, 10, 5 * bool(directions.size), 0.8)
    evidence = blocks.evidence(GivenLabels.of(len(known), 4, known, {}), priors, warmup=0)
    state, _ = run_chains(blocks.kernel, evidence, np.random.default_rng(0), sweeps=10)
    return jax.device_get(state), np.asarray(state.labels)[blocks.places]
