"""The original's interface, and each of its faults."""

import numpy as np
import pytest

from sampler_core import mcse
from sampler_core.compat import GibbsSampler, generate_corpus, multinomial_sample
from tests.sampler_core.oracles import enumerate_labels

# Every corpus here has under 16 documents and a repeated word, so that they share programs.
SEPARABLE = np.array([[9, 7, 0, 0], [0, 0, 8, 9]] * 7)


@pytest.fixture(autouse=True)
def _seeded():
    np.random.seed(0)


def assert_matches_enumeration(hyp_pi, hyp_thetas, corpus):
    labels = np.array([labels for *_, labels in GibbsSampler(hyp_pi, hyp_thetas, corpus).run(6000)])
    first = (labels == 0).T[:, None].astype(float)
    expected = enumerate_labels(corpus, np.array(hyp_pi), np.array(hyp_thetas))[:, 0]
    assert np.all(abs(first.mean(axis=(1, 2)) - expected) < 4 * mcse(first))


def test_a_separable_corpus_is_separated_with_no_globals():
    labels = GibbsSampler(np.ones(2), np.ones((2, 4)), SEPARABLE).estimate_labels(20, 10)
    assert labels.tolist() in ([0, 1] * 7, [1, 0] * 7)


def test_the_word_factor_uses_the_documents_counts():
    corpus = [[2, 0, 1], [0, 3, 0], [1, 1, 0], [0, 0, 2]]
    assert_matches_enumeration([1, 1], [[3, 0.5, 1], [0.5, 2, 1]], corpus)


def test_the_class_prior_counts_documents_and_has_no_stray_one():
    # With one word the text says nothing, so lengths must not matter: each is class 0 at 1 in 4.
    assert_matches_enumeration([0.5, 1.5], [[1], [1]], [[50], [1], [0]])


def test_the_estimate_is_the_most_frequent_label_and_not_the_mean():
    sampler = GibbsSampler([5, 0.01, 4], np.ones((3, 1)), [[2]])
    estimate = sampler.estimate_labels(2000)
    assert (estimate.tolist(), estimate.dtype.kind) == ([0], "i")


def test_each_sample_is_its_own_array():
    sampler = GibbsSampler(np.ones(2), np.ones((2, 1)), [[2]] * 8)
    numbers, thetas, labels = zip(*sampler.run(12, burn_in=3, lag=2), strict=True)
    assert numbers == tuple(range(1, 13))
    assert len({sample.tobytes() for sample in labels}) > 1
    assert not np.shares_memory(labels[0], labels[1])
    assert not np.shares_memory(thetas[0], thetas[1])
    assert sampler.labels is labels[-1]
    assert "labels" in str(sampler)


def test_log_thetas_never_underflow():
    sampler = GibbsSampler(np.ones(3), np.full((3, 4), 1e-4), SEPARABLE)
    for _, thetas, _ in sampler.run(5):
        assert np.isfinite(thetas).all()
        np.testing.assert_allclose(np.exp(thetas).sum(axis=1), 1)


def test_numpys_seed_repeats_a_run():
    def run():
        np.random.seed(1)
        return [thetas for _, thetas, _ in GibbsSampler([1, 1], np.ones((2, 4)), SEPARABLE).run()]

    np.testing.assert_array_equal(run(), run())


def test_generate_corpus():
    thetas, corpus, labels = generate_corpus(3, 40, 500, np.array([5e3, 3e3, 2e3]), [0.001] * 40)
    assert (thetas.shape, corpus.shape) == ((3, 40), (500, 40))
    assert np.isfinite(thetas).all()
    assert set(corpus.sum(axis=1)) == {4000}
    np.testing.assert_allclose(corpus / 4000, np.exp(thetas)[labels], atol=0.04)
    np.testing.assert_allclose(np.bincount(labels) / 500, [0.5, 0.3, 0.2], atol=0.08)
    with pytest.raises(ValueError, match="hyp_pi"):
        generate_corpus(3, 4, 5, [1, 1])


def test_multinomial_sample():
    logs = np.array([np.log(0.2), -np.inf, np.log(0.8)]) - 1000
    draws = [multinomial_sample(logs) for _ in range(4000)]
    np.testing.assert_allclose(np.bincount(draws) / 4000, [0.2, 0, 0.8], atol=0.025)
