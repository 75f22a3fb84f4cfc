"""The interface of the original Naive Bayes program, over Plausibly's exact sweep.

As there, all randomness comes from NumPy's global generator, so `numpy.random.seed` repeats a run.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from sampler_core.axes import Float, Int
from sampler_core.mcmc.chains import run_chains
from sampler_core.mcmc.padding import pad, padded_length
from sampler_core.mcmc.variates import log_dirichlet
from sampler_core.naive_bayes.blocks import BlockedCorpus
from sampler_core.naive_bayes.corpus import Corpus
from sampler_core.naive_bayes.hyperparameters import Hyperparameters
from sampler_core.naive_bayes.labels import GivenLabels


class GibbsSampler:
    """Labels a dense [document, word] corpus under the textbook model.

    `hyp_pi` [category] and `hyp_thetas` [category, word] are the Dirichlet priors. `labels` and
    `thetas` are the last sample.
    """

    def __init__(self, hyp_pi: ArrayLike, hyp_thetas: ArrayLike, corpus: ArrayLike) -> None:
        self.hyp_pi, self.hyp_thetas = np.asarray(hyp_pi), np.asarray(hyp_thetas)
        self.corpus = np.asarray(corpus)
        shape = self.hyp_pi.size, *self.corpus.shape[1:]
        if self.corpus.ndim != 2 or self.hyp_thetas.shape != shape:
            raise ValueError("hyp_thetas must be [category, word], and corpus [document, word]")
        if not (np.all(self.hyp_pi > 0) and np.all(self.hyp_thetas > 0)):
            raise ValueError("every value of hyp_pi and hyp_thetas must be positive")
        self.labels: Int[np.ndarray, "document"] | None = None
        self.thetas: Float[np.ndarray, "category word"] | None = None

    def __str__(self) -> str:
        names = "hyp_pi", "hyp_thetas", "thetas", "labels"
        return "\n".join(f"{name}:\n{getattr(self, name)}" for name in names)

    def run(
        self, iterations: int = 10, burn_in: int = 0, lag: int = 0
    ) -> Iterator[tuple[int, Float[np.ndarray, "category word"], Int[np.ndarray, "document"]]]:
        """Yield (iteration from 1, log word distributions, labels), each new.

        `burn_in` sweeps come before the first, and `lag` are skipped before each.
        """
        if min(iterations, burn_in, lag) < 0:
            raise ValueError("iterations, burn_in and lag can't be negative")
        random, corpus = _generator(), Corpus.of_matrix(self.corpus)
        blocks = BlockedCorpus(corpus, 1, directions=np.zeros((corpus.n_documents, 0)))
        nothing = GivenLabels.of(corpus.n_documents, self.hyp_pi.size, None, {})
        evidence = blocks.evidence(nothing, Hyperparameters(1, 0, 1, 1), warmup=0)._replace(
            class_prior=pad(1.0 * self.hyp_pi.ravel(), self.hyp_pi.size),
            word_prior=pad(1.0 * self.hyp_thetas.T, padded_length(corpus.n_words, 16), 1),
            word_prior_total=self.hyp_thetas.sum(axis=1).astype(np.float32),
        )
        n = 1 + iterations * (lag + 1)  # the driver's first sweep only finishes the start
        _, draws = run_chains(blocks.kernel, evidence, random, sweeps=burn_in + n, keep=n)
        for iteration, sample in enumerate(draws[lag + 1 :: lag + 1, blocks.places[0]], 1):
            self.labels = sample.astype(np.int64)
            counts = self.hyp_thetas.astype(float)
            np.add.at(counts, (self.labels[corpus.documents], corpus.words), corpus.counts)
            self.thetas = log_dirichlet(random, counts)
            yield iteration, self.thetas, self.labels

    def estimate_labels(
        self, iterations: int = 10, burn_in: int = 0, lag: int = 0
    ) -> Int[np.ndarray, "document"]:
        """Return each document's most frequent label over a run."""
        votes = np.zeros((len(self.corpus), self.hyp_pi.size), int)
        for _, _, labels in self.run(iterations, burn_in, lag):
            votes[np.arange(len(votes)), labels] += 1
        return np.asarray(votes.argmax(axis=1))


def multinomial_sample(distribution: ArrayLike) -> int:
    """Draw an index, given log probabilities, which need not be normalised."""
    logs = np.asarray(distribution, float)
    if not np.isfinite(logs.max()):
        raise ValueError("the log probabilities must have a finite largest value")
    return int(np.argmax(logs + _generator().gumbel(size=logs.shape)))


def generate_corpus(
    categories: int,
    vocabulary: int,
    documents: int,
    hyp_pi: ArrayLike | None = None,
    hyp_thetas: ArrayLike | None = None,
) -> tuple[
    Float[np.ndarray, "category word"],
    Int[np.ndarray, "document word"],
    Int[np.ndarray, "document"],
]:
    """Return log word distributions, counts and true labels.

    A document has 100 times `vocabulary` words. The priors, [category] and [word], default to 1.
    """
    pi = np.ones(categories) if hyp_pi is None else np.asarray(hyp_pi, float)
    thetas = np.ones(vocabulary) if hyp_thetas is None else np.asarray(hyp_thetas, float)
    if pi.shape != (categories,) or thetas.shape != (vocabulary,):
        raise ValueError(f"hyp_pi needs {categories} values, and hyp_thetas {vocabulary}")
    random = _generator()
    log_thetas = log_dirichlet(random, np.tile(thetas, (categories, 1)))
    labels = random.choice(categories, documents, p=np.exp(log_dirichlet(random, pi)))
    return log_thetas, random.multinomial(100 * vocabulary, np.exp(log_thetas[labels])), labels


def _generator() -> np.random.Generator:
    return np.random.default_rng(np.random.randint(2**31, size=2))
