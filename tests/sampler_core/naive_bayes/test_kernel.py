"""The exact sweep against enumeration, and the blocked sweep against the exact one."""

import math

import jax
import numpy as np
import pytest

from sampler_core import Corpus, fit_documents
from sampler_core.mcmc.variates import log_rising
from sampler_core.naive_bayes import kernel
from tests.sampler_core.naive_bayes.corpora import run_chain, topics
from tests.sampler_core.oracles import enumerate_labels


def matches_enumeration(seed, most):
    random = np.random.default_rng(seed)
    counts = random.integers(most + 1, size=(7, 6))
    counts[-1] = 0
    known, priors = [0, 1, -1, -1, -1, -1, -1], {2: [0.2, 0.3, 0.5], 3: [0.0, 0.9, 0.1]}
    word_prior, class_prior = random.uniform(0.4, 2, 2)
    options = {
        "known": known,
        "priors": priors,
        "word_prior": word_prior,
        "class_prior": class_prior,
    }
    runs = [
        fit_documents(Corpus.of_matrix(counts), 3, textbook=True, sweeps=500, seed=run, **options)
        for run in range(8)
    ]
    found = np.array([run.probabilities for run in runs])
    error = abs(
        found.mean(axis=0) - enumerate_labels(counts, [class_prior] * 3, word_prior, known, priors)
    )
    assert np.all(error <= 6 * found.std(axis=0, ddof=1) / np.sqrt(len(runs)) + 1e-4)
    assert error.max() < 0.02


@pytest.mark.parametrize("most", [1, 6])
@pytest.mark.parametrize("seed", range(3))
def test_the_exact_sweep_matches_enumeration(seed, most):
    matches_enumeration(seed, most)


def test_enumeration_catches_a_kernel_that_counts_documents_twice(monkeypatch):
    def step(noise, state, evidence, turn):
        doubled = state._replace(class_sizes=2 * state.class_sizes)
        swept = right.step(noise, doubled, evidence, turn)
        return swept._replace(class_sizes=swept.class_sizes - state.class_sizes)

    right = kernel.GIBBS[True]
    monkeypatch.setitem(kernel.GIBBS, True, right._replace(step=step))
    with pytest.raises(AssertionError):
        matches_enumeration(0, most=1)


def test_the_counts_stay_those_of_the_labels():
    corpus, _, known = topics(300, seed=0)
    state, drawn = run_chain(corpus, known, np.zeros((300, 0)))
    expected = np.zeros_like(state.word_counts)
    weights = np.where(known < 0, 1, 10)[corpus.documents]
    np.add.at(expected, (corpus.words, drawn[corpus.documents]), corpus.counts * weights)
    np.testing.assert_array_equal(state.word_counts, expected)
    np.testing.assert_array_equal(state.class_lengths, expected.sum(axis=0))
    np.testing.assert_array_equal(state.class_sizes, np.bincount(drawn))
    np.testing.assert_array_equal(drawn[known >= 0], known[known >= 0])


@pytest.mark.slow
def test_blocks_differ_from_the_exact_sweep_no_more_than_seeds_do():
    corpus, _, known = topics(3000, seed=1, known_a_class=3)
    exact, other, blocked = (
        fit_documents(corpus, 4, known=known, exact=exact, seed=seed, sweeps=20).probabilities
        for exact, seed in [(True, 0), (True, 1), (False, 2)]
    )
    assert 0 < abs(blocked - exact).mean() < 2 * abs(other - exact).mean()


@pytest.mark.parametrize("x", [1e-6, 0.3, 1, 17.5, 3e7])
def test_log_rising_factorial(x):
    n = np.array([0, 1, 2, 3, 4, 10, 100_000])
    expected = [math.fsum(math.log(x + i) for i in range(most)) for most in n]
    found = jax.jit(log_rising)(np.full(len(n), x, "f"), n.astype(np.int32))
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=2e-6)
