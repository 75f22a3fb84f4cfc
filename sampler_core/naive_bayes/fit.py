"""Label a corpus: read it by its words and any embeddings, and keep the better reading."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sampler_core.axes import Float, Int
from sampler_core.mcmc.devices import DeviceChoice, find_device
from sampler_core.naive_bayes.blocks import BlockedCorpus, usual_block_size
from sampler_core.naive_bayes.chains import CHAINS, DocumentChains
from sampler_core.naive_bayes.choice import better_reading, words_may_win
from sampler_core.naive_bayes.classifier import Classifier, train_classifier
from sampler_core.naive_bayes.corpus import MAX_CELLS, Corpus, CorpusTooLargeError
from sampler_core.naive_bayes.embeddings import Placed, place_corpus
from sampler_core.naive_bayes.folds import LEAST_KNOWN, Folds, deal, stand_in_weights
from sampler_core.naive_bayes.hyperparameters import Hyperparameters
from sampler_core.naive_bayes.labels import NO_LABEL, GivenLabels
from sampler_core.naive_bayes.reading import Reading, read_by_both, read_by_mixture
from sampler_core.naive_bayes.teaching import Teaching

SWEEPS, DISCOVERY_SWEEPS, TEXTBOOK_SWEEPS = 5, 60, 200


@dataclass(frozen=True)
class DocumentLabels:
    """The probability of each class for each document, and how far to believe them."""

    probabilities: Float[np.ndarray, "document class"]  # a known label has 1
    hidden_guesses: Int[np.ndarray, "document"]  # its class while its label was hidden, or -1
    estimated_accuracy: float | None  # on the other documents; None if too few labels to hide
    word_prior: float  # the pseudo-count of the average word
    class_prior: float  # the pseudo-count of each class
    # While a label was hidden, the probability of the guess and of that label
    hidden_chances: Float[np.ndarray, "document 2"]
    p_wrong: Float[np.ndarray, "document"]  # the chance that its known label is wrong, or NaN
    suggested: Int[np.ndarray, "document"]  # its likeliest class if that is so, or -1
    # The next three are for a run's use, and may change.
    classifier: Classifier = field(repr=False)
    typicality: Float[np.ndarray, "document"] = field(repr=False)
    directions: Float[np.ndarray, "document axis"] = field(repr=False)


def fit_documents(
    corpus: Corpus,
    n_classes: int,
    *,
    known: ArrayLike | None = None,
    priors: Mapping[int, ArrayLike] | None = None,
    embeddings: ArrayLike | None = None,
    textbook: bool = False,
    word_prior: float | None = None,
    class_prior: float | None = None,
    sweeps: int | None = None,
    exact: bool = False,
    seed: int = 0,
    device: DeviceChoice = "auto",
    progress: Callable[[float], object] | None = None,
) -> DocumentLabels:
    """Return each document's class probabilities under Naive Bayes, pooled with a regression.

    `known` has each document's class, or -1. `priors` maps some documents to weights over the
    classes, which replace the classes' shares as their prior. Classes that neither mentions are
    discovered. `word_prior` and `class_prior` are chosen, unless given. `embeddings` has a row for
    each document, of zeros if it has none, and is weighed against the words.

    `textbook` uses raw counts, uniform priors (1 unless given) and the exact sweep, with no
    regression or calibration. `exact` alone only sweeps one document at a time, and not in blocks.
    `progress` is called with each further share of the work that is done.
    """
    labels = GivenLabels.of(corpus.n_documents, n_classes, known, priors or {})
    for name, value in ("word_prior", word_prior), ("class_prior", class_prior), ("sweeps", sweeps):
        if value is not None and not 0 < value < np.inf:
            raise ValueError(f"{name} is {value}; it must be positive")
    vectors = _read_embeddings(corpus, embeddings, textbook=textbook)
    discovering, is_used = not labels.seeded.all(), (corpus.frequencies > 1) | textbook
    # Repeats are not independent evidence, and a word in one document links it to no other.
    counted = corpus if textbook else corpus.once_each(is_used)
    if max(counted.n_documents, counted.n_words) * n_classes > MAX_CELLS:
        raise CorpusTooLargeError(f"documents or words, times classes, come to over {MAX_CELLS:,}")
    by_words = Hyperparameters(counted.n_words, 0, 1, 1)
    if not textbook:
        by_words = Hyperparameters.usual(counted, n_classes, discovering=discovering)
    given = {"word_total": word_prior and word_prior * counted.n_words, "class_prior": class_prior}
    fixed: dict[str, Any] = {name: value for name, value in given.items() if value}
    by_words = by_words._replace(**fixed, hedged=by_words.hedged and not fixed)

    nowhere = Placed.nowhere(corpus.n_documents)
    space, placed = (None, nowhere) if vectors is None else place_corpus(vectors, n_classes)
    processor = find_device(device)
    block_size = 1 if exact or textbook else usual_block_size(counted, n_classes, processor)
    usual_sweeps = TEXTBOOK_SWEEPS if textbook else DISCOVERY_SWEEPS if discovering else SWEEPS
    sweeps, folds = sweeps or usual_sweeps, [] if textbook else deal(labels.known, seed)
    n_chains = CHAINS * (1 + len(folds))
    shares = iter(np.full(n_chains, 1 / n_chains))  # any further chains are not counted
    chains = DocumentChains(
        BlockedCorpus(counted, block_size, placed.directions, processor),
        labels,
        sweeps,
        warmup=sweeps // 2 if textbook or discovering else 0,
        seed=seed,
        on_chain=lambda: progress and progress(next(shares, 0)),
    )

    def read(priors: Hyperparameters, placed: Placed) -> Reading:
        if textbook or labels.seeded.sum() < 2:
            return read_by_mixture(replace(chains), priors, raw=textbook)
        teaching = Teaching.of(corpus, placed.vectors, labels)
        return read_by_both(replace(chains), priors, teaching, folds)

    reading = read(by_words.with_embeddings(counted) if space else by_words, placed)
    if space and folds and words_may_win(reading, chains, by_words, folds):
        truth = labels.known[np.concatenate(folds)]
        reading = better_reading(reading, read(by_words, nowhere), truth)
    chosen, chances, is_known = reading.priors, reading.chances, labels.known != NO_LABEL
    if not chosen.concentration:
        placed, space = nowhere, None
    chances[is_known] = labels.known[is_known, None] == np.arange(n_classes)
    trusted = labels.doubting(reading.p_wrong)
    classifier = train_classifier(
        corpus, is_used, placed, trusted, chances, chosen, reading.finish, counted
    )
    guesses, hidden_chances, accuracy = _while_hidden(reading, labels, folds)
    return DocumentLabels(
        chances,
        guesses,
        accuracy,
        chosen.word_total / counted.n_words,
        chosen.class_prior,
        hidden_chances,
        reading.p_wrong,
        reading.suggested,
        classifier=replace(classifier, space=space),
        typicality=classifier.typicality(placed.projected),
        directions=placed.directions,
    )


def _while_hidden(
    reading: Reading, labels: GivenLabels, folds: Folds
) -> tuple[Int[np.ndarray, "document"], Float[np.ndarray, "document 2"], float | None]:
    """Return the `hidden_guesses`, the `hidden_chances` and the `estimated_accuracy`."""
    known = labels.known
    guesses, chances = np.full(len(known), NO_LABEL), np.full((len(known), 2), np.nan, np.float32)
    if sum(map(len, folds)) < LEAST_KNOWN:
        return guesses, chances, None
    hidden, predicted = np.concatenate(folds), reading.hidden_chances
    guesses[hidden] = predicted.argmax(axis=1)
    chances[hidden] = np.take_along_axis(predicted, np.c_[guesses[hidden], known[hidden]], 1)
    weights = stand_in_weights(known, hidden, reading.chances)
    return guesses, chances, float(weights @ (guesses == known)[hidden])


def _read_embeddings(
    corpus: Corpus, embeddings: ArrayLike | None, *, textbook: bool
) -> Float[np.ndarray, "document dimension"] | None:
    if embeddings is None:
        return None
    vectors = np.asarray(embeddings, np.float32)
    if textbook:
        raise ValueError("the textbook model takes no embeddings")
    if vectors.ndim != 2 or len(vectors) != corpus.n_documents or not np.isfinite(vectors).all():
        raise ValueError(f"embeddings must be {corpus.n_documents} rows of finite numbers")
    return vectors if vectors.any() else None
