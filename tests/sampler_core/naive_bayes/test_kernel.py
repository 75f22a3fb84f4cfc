"""The exact sweep against enumeration, and the blocked sweep against the exact one."""

import math
from functools import partial

import jax
import numpy as np
import pytest

from sampler_core import Corpus, fit_documents
from sampler_core.mcmc.chains import run_chains
from sampler_core.mcmc.variates import log_rising
from sampler_core.naive_bayes import kernel
from sampler_core.naive_bayes.blocks import BlockedCorpus
from sampler_core.naive_bayes.hyperparameters import Hyperparameters
from sampler_core.naive_bayes.labels import GivenLabels
from tests.sampler_core.naive_bayes.corpora import topics
from tests.sampler_core.oracles import enumerate_labels


@pytest.fixture
def long_calls(monkeypatch):
    """Sweeps of a tiny corpus take far less time than the calls that make them."""
    for once, gibbs in kernel.GIBBS.items():
        monkeypatch.setitem(kernel.GIBBS, once, gibbs._replace(sweeps_per_call=500))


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


@pytest.mark.usefixtures("long_calls")
@pytest.mark.parametrize("most", [1, 6])
@pytest.mark.parametrize("seed", range(3))
def test_the_exact_sweep_matches_enumeration(seed, most):
    matches_enumeration(seed, most)


@pytest.mark.usefixtures("long_calls")
def test_enumeration_catches_a_kernel_that_counts_documents_twice(monkeypatch):
    def step(noise, state, evidence, turn):
        doubled = state._replace(class_sizes=2 * state.class_sizes)
        swept = right.step(noise, doubled, evidence, turn)
        return swept._replace(class_sizes=swept.class_sizes - state.class_sizes)

    right = kernel.GIBBS[True]
    monkeypatch.setitem(kernel.GIBBS, True, right._replace(step=step))
    with pytest.raises(AssertionError):
        matches_enumeration(0, most=1)


def test_the_counts_and_the_resultants_stay_those_of_the_labels():
    corpus, _, known = topics(300, seed=0)
    directions = np.random.default_rng(0).normal(0, 0.2, (300, 24)).astype("f")
    blocks, priors = BlockedCorpus(corpus, 32, directions), Hyperparameters(80, 0, 1, 10, 5, 0.8)
    evidence = blocks.evidence(GivenLabels.of(300, 4, known, {}), priors, warmup=0)
    state, _ = run_chains(blocks.kernel, evidence, np.random.default_rng(0), sweeps=10)

    drawn = np.asarray(state.labels)[blocks.places]
    members = np.eye(4)[drawn] * np.where(known < 0, 1, 10)[:, None]
    np.testing.assert_allclose(state.resultants, members.T @ directions, atol=1e-3)
    expected = np.zeros_like(state.word_counts)
    weights = np.where(known < 0, 1, 10)[corpus.documents]
    np.add.at(expected, (corpus.words, drawn[corpus.documents]), corpus.counts * weights)
    np.testing.assert_array_equal(state.word_counts, expected)
    np.testing.assert_array_equal(state.class_lengths, expected.sum(axis=0))
    np.testing.assert_array_equal(state.class_sizes, np.bincount(drawn))
    np.testing.assert_array_equal(drawn[known >= 0], known[known >= 0])


@pytest.mark.drill
def test_blocks_differ_from_the_exact_sweep_no_more_than_seeds_do(monkeypatch):
    corpus, _, known = topics(3000, seed=1, known_a_class=3)
    fit = partial(fit_documents, corpus, 4, known=known, sweeps=20)
    exact, other = (fit(exact=True, seed=seed).probabilities for seed in (0, 1))
    blocked = fit(seed=2).probabilities
    monkeypatch.setattr("sampler_core.naive_bayes.blocks.is_accelerator", lambda _: True)
    in_few_blocks = fit(seed=2).probabilities
    assert not np.array_equal(blocked, in_few_blocks)
    for found in blocked, in_few_blocks:
        assert 0 < abs(found - exact).mean() < 2 * abs(other - exact).mean()


@pytest.mark.parametrize("x", [1e-6, 0.3, 1, 17.5, 3e7])
def test_log_rising_factorial(x):
    n = np.array([0, 1, 2, 3, 4, 10, 100_000])
    expected = [math.fsum(math.log(x + i) for i in range(most)) for most in n]
    found = jax.jit(log_rising)(np.full(len(n), x, "f"), n.astype(np.int32))
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=2e-6)
