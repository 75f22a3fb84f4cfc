"""Embeddings beside the words, the stored classifier, and the review queue."""

import jax
import numpy as np
import pytest

from sampler_core import Corpus, fit_documents
from sampler_core.naive_bayes import kernel
from sampler_core.naive_bayes.classifier import Classifier
from sampler_core.naive_bayes.review import review_order
from tests.sampler_core.naive_bayes.corpora import topics


def around(classes, *, noise, seed=0):
    random = np.random.default_rng(seed)
    centres = random.normal(size=(classes.max() + 1, 24))
    return centres[classes] + noise * random.normal(size=(len(classes), 24))


def accuracy(chances, truth, known):
    return np.mean((chances.argmax(axis=1) == truth)[known < 0])


@pytest.fixture(scope="module")
def weak_words():
    corpus, truth, known = topics(680, seed=0, signal=0.1)
    vectors, first = around(truth, noise=1.1), corpus.of_documents(np.arange(600))
    fitted = fit_documents(first, 4, known=known[:600], embeddings=vectors[:600])
    return corpus, truth, known, vectors, fitted


def test_the_cosines_leave_a_document_out_of_its_own_class():
    random = np.random.default_rng(0)
    directions = random.normal(size=(9, 5))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    own = np.eye(4, dtype=int)[random.integers(3, size=9)] * random.integers(1, 16, size=(9, 1))
    expected = np.zeros((9, 4))
    for d, k in np.ndindex(9, 4):
        others = sum(own[other, k] * directions[other] for other in range(9) if other != d)
        expected[d, k] = directions[d] @ others / np.sqrt(others @ others + 1)
    found = jax.jit(kernel.cosines)(directions, own.T @ directions, own)
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_embeddings_help_where_words_are_weak(weak_words):
    corpus, truth, known, _, fitted = weak_words
    alone = fit_documents(corpus.of_documents(np.arange(600)), 4, known=known[:600])
    assert accuracy(alone.probabilities, truth[:600], known[:600]) < 0.7
    assert accuracy(fitted.probabilities, truth[:600], known[:600]) > 0.93


def test_embeddings_of_something_else_change_nothing():
    corpus, truth, known = topics(600, seed=0, signal=0.7)
    vectors = around(np.random.default_rng(1).integers(4, size=600), noise=0.3)
    alone, both = (
        fit_documents(corpus, 4, known=known, embeddings=given) for given in (None, vectors)
    )
    assert (
        accuracy(both.probabilities, truth, known)
        > accuracy(alone.probabilities, truth, known) - 0.01
    )


def test_the_stored_classifier_labels_further_documents_one_by_one(weak_words):
    corpus, truth, _, vectors, fitted = weak_words
    arrays = {name: np.asarray(value) for name, value in fitted.classifier.as_arrays().items()}
    stored, new = Classifier.from_arrays(arrays), np.arange(600, 680)
    chances, _ = stored.classify(corpus.of_documents(new), {}, vectors[new])
    right = chances.argmax(axis=1) == truth[new]
    assert right.mean() > 0.9
    assert chances.max(axis=1).mean() == pytest.approx(right.mean(), abs=0.07)
    alone, _ = stored.classify(corpus.of_documents(new[:1]), {}, vectors[new[:1]])
    np.testing.assert_allclose(alone[0], chances[0], atol=1e-4)


def test_a_document_of_no_class_is_atypical(weak_words):
    corpus, _, _, vectors, fitted = weak_words
    strangers = np.random.default_rng(5).normal(size=(20, 24)) * vectors.std()
    first = corpus.of_documents(np.arange(20))
    _, typicality = fitted.classifier.classify(first, {}, strangers)
    assert np.median(typicality) < np.median(fitted.typicality) / 2


def test_the_queue_spreads_over_the_doubtful_groups():
    groups = np.arange(1000) // 25
    vectors = around(groups, noise=0.1)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    top = np.select([groups == 0, groups < 10], [0.5, 0.6], 0.95)
    queue = review_order(Corpus.of([], [], [], 1000), vectors, np.c_[top, 1 - top])
    assert sorted(groups[queue[:10]]) == list(range(10))
    assert sorted(queue) == list(range(250))


@pytest.mark.parametrize("vectors", [np.ones((3, 2)), np.ones(4), np.full((4, 2), np.nan)])
def test_bad_embeddings(vectors):
    with pytest.raises(ValueError, match="4 rows of finite numbers"):
        fit_documents(Corpus.of_matrix(np.ones((4, 2))), 2, embeddings=vectors)
