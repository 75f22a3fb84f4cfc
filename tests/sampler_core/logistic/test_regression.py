"""The regression and its features, against Newton's method and plain loops."""

import math

import numpy as np
import pytest
import scipy

from sampler_core import Corpus
from sampler_core.logistic.features import Features
from sampler_core.logistic.regression import Design, fit_coefficients


def by_newton(rows, targets, weights):
    """The penalised optimum, from the whole Hessian in double precision."""
    n_features, n_classes = rows.shape[1], targets.shape[1]
    point = np.zeros(n_features * n_classes)
    for _ in range(30):
        gradient, hessian = point.copy(), np.eye(len(point))
        for row, target, weight in zip(rows, targets, weights, strict=True):
            chances = scipy.special.softmax(row @ point.reshape(n_features, n_classes))
            gradient += weight * np.kron(row, chances - target)
            spread = np.diag(chances) - np.outer(chances, chances)
            hessian += weight * np.kron(np.outer(row, row), spread)
        point -= np.linalg.solve(hessian, gradient)
    return point.reshape(n_features, n_classes)


@pytest.mark.parametrize("soft", [False, True])
def test_the_coefficients_are_the_penalised_optimum(soft):
    random = np.random.default_rng(0)
    rows = (random.normal(size=(40, 7)) * (random.random((40, 7)) < 0.6)).astype(np.float32)
    targets = random.dirichlet(np.ones(3), 40) if soft else np.eye(3)[rows[:, :3].argmax(axis=1)]
    weights = random.uniform(0.1, 3, 40)
    design = Design(scipy.sparse.csr_array(rows[:, :4]), rows[:, 4:])
    expected = by_newton(rows, targets, weights)
    for tolerance, error in (1e-5, 1e-3), (0.01, 0.15):
        found = fit_coefficients(design, targets.astype(np.float32), weights, tolerance)
        np.testing.assert_allclose(found, expected, atol=error)


def test_a_row_is_tf_idf_over_the_words_that_a_teacher_has():
    counts = np.array([[2, 1, 0, 0], [0, 3, 1, 0], [1, 1, 0, 4], [0, 0, 0, 0]])
    corpus, no_vectors = Corpus.of_matrix(counts), np.zeros((4, 0), np.float32)
    design = Features.of(corpus, no_vectors, np.array([0, 1]), 2).design(corpus, no_vectors)
    for row, found in zip(counts, design.sparse.toarray(), strict=True):
        values = [
            (1 + math.log(n)) * (1 + math.log(5 / (1 + sum(column > 0)))) if n else 0
            for n, column in zip(row, counts.T, strict=True)
        ]
        length = math.hypot(*values) or 1
        assert found.tolist() == pytest.approx([value / length for value in values[:3]])
    assert design.dense.tolist() == [[1]] * 4
