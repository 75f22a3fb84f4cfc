import numpy as np
import pytest

from sampler_core import Corpus, CorpusTooLargeError, fit_documents
from sampler_core.mcmc.devices import as_for_a_gpu
from sampler_core.naive_bayes import blocks, folds
from sampler_core.naive_bayes.calibration import Curve, calibrate, fit_curve
from sampler_core.naive_bayes.words import telling_words
from tests.sampler_core.naive_bayes.corpora import best_accuracy, topics


def test_probabilities_and_the_estimate_are_honest():
    corpus, truth, known = topics(2000, seed=0, signal=0.22, known_a_class=100)
    done = []
    fitted = fit_documents(corpus, 4, known=known, progress=done.append)
    chances, right = (
        fitted.probabilities[known < 0],
        (fitted.probabilities.argmax(1) == truth)[known < 0],
    )
    assert right.mean() > best_accuracy(corpus, truth) - 0.1
    assert fitted.estimated_accuracy == pytest.approx(right.mean(), abs=0.06)
    assert chances.max(axis=1).mean() == pytest.approx(right.mean(), abs=0.06)
    np.testing.assert_allclose(chances.sum(axis=1), 1, rtol=1e-5)
    np.testing.assert_array_equal(fitted.probabilities[known >= 0], np.eye(4)[known[known >= 0]])
    assert np.array_equal(fitted.hidden_guesses >= 0, known >= 0)
    assert sum(done) == pytest.approx(1)


def test_hidden_labels_do_not_leak():
    corpus, _, known = topics(2000, seed=0, signal=0, known_a_class=100)
    assert fit_documents(corpus, 4, known=known).estimated_accuracy == pytest.approx(0.25, abs=0.08)


def test_uncertain_priors_alone_teach_the_classes():
    corpus, truth, _ = topics(600, seed=2)
    priors = {document: 0.15 + 0.4 * np.eye(4)[truth[document]] for document in range(80)}
    fitted = fit_documents(corpus, 4, priors=priors)
    assert (
        np.mean(fitted.probabilities.argmax(axis=1) == truth) > best_accuracy(corpus, truth) - 0.1
    )
    assert fitted.estimated_accuracy is None


@pytest.mark.parametrize("n_known", [0, 2])
@pytest.mark.slow
def test_classes_are_discovered_and_aligned_between_chains(n_known):
    corpus, truth, known = topics(600, seed=3, signal=0.6)
    chances = fit_documents(corpus, 4, known=np.where(known < n_known, known, -1)).probabilities
    found = np.array([chances[truth == k].mean(axis=0) for k in range(4)])
    assert sorted(found.argmax(axis=1)) == [0, 1, 2, 3]
    assert found.argmax(axis=1)[:n_known].tolist() == list(range(n_known))
    assert found.max(axis=1).min() > 0.85


def test_an_empty_document_gets_its_prior():
    corpus, _, known = topics(600, seed=4)
    corpus = Corpus.of(corpus.documents, corpus.words, corpus.counts, 602)
    prior = [0.7, 0.2, 0.1, 0]
    chances = fit_documents(corpus, 4, known=[*known, -1, -1], priors={601: prior}).probabilities
    np.testing.assert_allclose(chances[600], 0.25, atol=0.01)
    np.testing.assert_allclose(chances[601], prior, atol=1e-6)


@pytest.mark.parametrize("textbook", [False, True])
@pytest.mark.slow
def test_a_document_of_100_000_words(textbook):
    counts = np.zeros((4, 2000), int)
    counts[0, :1000], counts[1, 1000:], counts[2, 1000:], counts[3, :3] = 1, 1, 100, 1
    fitted = fit_documents(Corpus.of_matrix(counts), 2, known=[0, 1, -1, -1], textbook=textbook)
    assert np.isfinite(fitted.probabilities).all()
    assert fitted.probabilities.argmax(axis=1).tolist() == [0, 1, 1, 0]


def test_one_class_and_no_words():
    fitted = fit_documents(Corpus.of([], [], [], 30), 1, known=[0] * 25 + [-1] * 5)
    assert fitted.probabilities.tolist() == [[1]] * 30


def test_a_class_with_one_known_document():
    corpus, truth, known = topics(600, seed=5, signal=0.6)
    known[7:][known[7:] == 3] = -1
    fitted = fit_documents(corpus, 4, known=known)
    assert np.mean(fitted.probabilities.argmax(axis=1)[truth == 3] == 3) > 0.8
    assert fitted.hidden_guesses[3] in (0, 1, 2)


def test_the_seed_fixes_every_digit():
    corpus, _, known = topics(600, seed=6, known_a_class=2)
    first, same, other = (
        fit_documents(corpus, 4, known=known, seed=s).probabilities for s in (0, 0, 1)
    )
    assert np.array_equal(first, same)
    assert not np.array_equal(first, other)


def test_given_priors_are_kept():
    corpus, _, known = topics(600, seed=6)
    fitted = fit_documents(corpus, 4, known=known, word_prior=0.5, class_prior=7)
    assert (fitted.word_prior, fitted.class_prior) == (0.5, 7)


def test_hidden_labels_are_weighted_by_share_and_lone_ones_by_count():
    known, chances = np.array([0, 0, 1, 1, 2, -1]), np.tile([0.3, 0.1, 0.6], (6, 1))
    weights = folds.stand_in_weights(known, np.arange(5), chances)
    np.testing.assert_allclose(weights, [0.3, 0.3, 0.1, 0.1, 0.2])


def test_the_calibration_curve_is_recovered():
    random = np.random.default_rng(0)
    logits = random.uniform(-2, 8, 20_000)
    right = random.random(len(logits)) < 1 / (1 + np.exp(1 - 0.7 * logits))
    curve = fit_curve(1 / (1 + np.exp(-logits)), right, np.ones(len(logits)))
    assert curve == pytest.approx((-1, 0.7), abs=0.06)


def test_calibration_sets_the_top_and_keeps_the_order():
    chances = np.array(
        [[0.99, 0.009, 0.001, 0], [1e-30, 1, 1e-20, 1e-30], [0.5, 0.3, 0.1, 0.1]], "f"
    )
    curve = Curve(0.0, 0.2)
    calibrated = calibrate(chances, curve)
    np.testing.assert_allclose(calibrated.max(axis=1), curve(chances.max(axis=1)), atol=1e-3)
    assert np.array_equal(np.argsort(calibrated, stable=True), np.argsort(chances, stable=True))
    assert calibrated[0, 3] == 0


def test_telling_words():
    corpus = Corpus.of_matrix([[1, 5, 1, 0], [1, 1, 0, 0], [1, 0, 0, 1], [1, 0, 0, 1]])
    classes, words, weights = telling_words(corpus, np.array([0, 0, 1, 1]), most=2)
    assert (classes.tolist(), words.tolist()) == ([0, 0, 1, 1], [1, 2, 3, 0])
    np.testing.assert_allclose(weights, [np.log(6), np.log(3) / 2, np.log(6), np.log(1.2)])


@pytest.mark.parametrize(
    "options",
    [
        {"known": [0]},
        {"known": [0, 2]},
        {"priors": {2: [1, 1]}},
        {"priors": {0: [0, 0]}},
        {"sweeps": 0},
    ],
)
def test_bad_input(options):
    with pytest.raises(ValueError, match=r"known|prior|sweeps"):
        fit_documents(Corpus.of_matrix([[1], [1]]), 2, **options)


def test_a_corpus_past_the_limit():
    with pytest.raises(CorpusTooLargeError):
        fit_documents(Corpus.of([], [], [], 100_000), 10_000)


@pytest.mark.parametrize("embedded", [False, True])
@pytest.mark.slow
def test_the_way_of_a_gpu_gives_the_same_labels(embedded, monkeypatch):
    monkeypatch.setattr(blocks, "is_accelerator", lambda _: True)  # so that both have its blocks
    corpus, truth, known = topics(600, seed=1, length=14, known_a_class=2)
    vectors = np.eye(8)[truth] + np.random.default_rng(0).normal(0, 0.5, (600, 8))
    options = {"known": known, "embeddings": vectors if embedded else None}
    usual = fit_documents(corpus, 4, **options).probabilities
    with as_for_a_gpu():
        other = fit_documents(corpus, 4, **options).probabilities
    assert np.abs(usual - other).mean() < 0.005
