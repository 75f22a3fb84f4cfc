"""The pool of the two opinions, the classes' shares, and caution with few known labels."""

import numpy as np
import pytest
from scipy.special import softmax

from sampler_core import fit_documents
from sampler_core.naive_bayes.pooling import Pool
from sampler_core.naive_bayes.shares import shift_of_shares
from tests.sampler_core.naive_bayes.corpora import topics


@pytest.mark.parametrize("weights", [(0.9, 0.3), (0.2, 1.5)])
def test_hidden_labels_recover_the_weights_that_they_were_drawn_with(weights):
    random = np.random.default_rng(0)
    first, second = random.normal(size=(2, 20_000, 4))
    truth = (weights[0] * first + weights[1] * second + random.gumbel(size=first.shape)).argmax(1)
    usual = Pool(np.arange(4), 0.5, 0.75, np.zeros(4))
    pool = usual.fitted(softmax(first, axis=1), second, truth, np.bincount(truth).astype(float))
    assert (pool.mixture_weight, pool.regression_weight) == pytest.approx(weights, abs=0.04)


def normal_classes(shares):
    """Classes, and their exact log odds if the shares were even."""
    random = np.random.default_rng(0)
    truth = random.choice(4, 20_000, p=shares)
    return truth, 2 * (2 * np.eye(4)[truth] + random.normal(size=(len(truth), 4)))


def test_finding_uneven_shares_gains_most_of_what_knowing_them_would():
    truth, logits = normal_classes(shares := [0.75, 0.18, 0.05, 0.02])
    plain, found, best = (
        np.mean((logits + shift).argmax(axis=1) == truth)
        for shift in (0, shift_of_shares(logits, np.full(4, 5)), np.log(shares))
    )
    assert found - plain > (best - plain) / 2 > 0.03


def test_a_leaning_toward_one_of_even_classes_is_undone():
    _, logits = normal_classes([0.25] * 4)
    leaning = np.array([0.6, -0.2, -0.2, -0.2])
    assert np.ptp(leaning + shift_of_shares(logits + leaning, np.full(4, 5))) < np.ptp(leaning) / 2


@pytest.mark.parametrize("known_a_class", [1, 2])
def test_a_few_labels_of_texts_that_say_nothing_give_no_certainty(known_a_class):
    corpus, _, known = topics(600, seed=0, signal=0, known_a_class=known_a_class)
    fitted = fit_documents(corpus, 4, known=known)
    assert fitted.estimated_accuracy is None
    assert fitted.probabilities[known < 0].max(axis=1).mean() < 0.45
