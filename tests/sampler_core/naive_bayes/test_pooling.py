"""The pool of the two opinions."""

import numpy as np
import pytest
from scipy.special import softmax

from sampler_core.naive_bayes.pooling import Pool


@pytest.mark.parametrize("weights", [(0.9, 0.3), (0.2, 1.5)])
def test_hidden_labels_recover_the_weights_that_they_were_drawn_with(weights):
    random = np.random.default_rng(0)
    first, second = random.normal(size=(2, 20_000, 4))
    truth = (weights[0] * first + weights[1] * second + random.gumbel(size=first.shape)).argmax(1)
    usual = Pool(np.arange(4), 0.5, 0.75, np.zeros(4))
    pool = usual.fitted(softmax(first, axis=1), second, truth, np.bincount(truth).astype(float))
    assert (pool.mixture_weight, pool.regression_weight) == pytest.approx(weights, abs=0.04)
