"""Wrong known labels, against simulations in which Bayes' rule gives the exact answer."""

import numpy as np
import pytest
from scipy.special import softmax

from sampler_core import fit_documents
from sampler_core.naive_bayes.noise import confident_joint, fit_noise
from tests.sampler_core.naive_bayes.corpora import topics


def draw(chances, random):
    return (chances.cumsum(axis=1) < random.random((len(chances), 1))).sum(axis=1)


def noisy_labels(slips, *, n=6000, distance=4.0):
    """Normal classes, labelled through `slips`, with each label's exact chance of being wrong."""
    random = np.random.default_rng(0)
    truth = random.integers(len(slips), size=n)
    points = distance * np.eye(len(slips))[truth] + random.normal(size=(n, len(slips)))
    by_text, known = softmax(distance * points, axis=1), draw(slips[truth], random)
    joint = by_text * slips.T[known]
    exact = 1 - joint[np.arange(n), known] / joint.sum(axis=1)
    return distance * points, known, truth, exact


def chances_wrong(logits, known):
    return 1 - fit_noise(logits, known).true_classes(logits, known)[np.arange(len(known)), known]


@pytest.mark.parametrize("rate", [0.0, 0.03, 0.2])
def test_the_chance_of_an_error_follows_the_noise_of_the_corpus(rate):
    logits, known, truth, exact = noisy_labels((1 - rate) * np.eye(4) + rate / 4)
    found = chances_wrong(logits, known)
    assert np.abs(found - exact).mean() < 0.01
    assert found.mean() == pytest.approx(np.mean(known != truth), abs=0.005)


def test_one_pair_of_classes_that_is_mixed_up():
    slips = np.eye(4)
    slips[0, :2] = 0.7, 0.3
    logits, known, _, exact = noisy_labels(slips)
    np.testing.assert_allclose(fit_noise(logits, known).slips, slips, atol=0.04)
    assert np.abs(chances_wrong(logits, known) - exact).mean() < 0.01


def test_the_confident_joint_agrees_with_a_plain_loop():
    random = np.random.default_rng(0)
    chances = random.dirichlet(np.ones(3), 200)
    known, expected = draw(chances, random), np.zeros((3, 3))
    bars = [chances[known == k, k].mean() for k in range(3)]
    for row, label in zip(chances, known, strict=True):
        if sure := [k for k in range(3) if row[k] >= bars[k]]:
            expected[max(sure, key=row.__getitem__), label] += 1
    expected *= np.bincount(known) / expected.sum(axis=0)
    np.testing.assert_allclose(confident_joint(chances, known), expected)


def test_a_fit_finds_changed_labels_and_leaves_clean_ones_alone():
    corpus, truth, known = topics(600, seed=0, signal=0.6, known_a_class=100)
    clean = fit_documents(corpus, 4, known=known)
    assert np.array_equal(np.isnan(clean.p_wrong), known < 0)
    assert np.sum(clean.p_wrong > 0.5) <= 4

    changed = np.random.default_rng(0).permutation(400)[:40]
    known[changed] = (truth[changed] + 1 + changed % 3) % 4
    fitted = fit_documents(corpus, 4, known=known)
    assert len(np.intersect1d(np.argsort(-fitted.p_wrong[:400])[:40], changed)) >= 36
    assert np.nansum(fitted.p_wrong) == pytest.approx(40, abs=8)
    assert np.mean(fitted.suggested[changed] == truth[changed]) >= 0.9
    assert np.array_equal(fitted.probabilities[:400].argmax(axis=1), known[:400])
