"""Label a corpus: choose the priors on hidden labels, average short chains, and calibrate."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sampler_core.axes import Float, Int
from sampler_core.mcmc.devices import DeviceChoice, find_device
from sampler_core.naive_bayes.blocks import BlockedCorpus
from sampler_core.naive_bayes.chains import DocumentChains
from sampler_core.naive_bayes.classifier import Classifier, train_classifier
from sampler_core.naive_bayes.corpus import MAX_CELLS, Corpus, CorpusTooLargeError
from sampler_core.naive_bayes.embeddings import Space
from sampler_core.naive_bayes.folds import can_judge, deal
from sampler_core.naive_bayes.hyperparameters import Hyperparameters
from sampler_core.naive_bayes.labels import NO_LABEL, GivenLabels
from sampler_core.naive_bayes.tuning import count_chains, tune, unless_words_win

SWEEPS, DISCOVERY_SWEEPS, TEXTBOOK_SWEEPS = 5, 60, 200
# A block is at most this many documents, and at most this share of them.
BLOCK_SIZE, BLOCK_SHARE = 32, 1 / 256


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
    """Return each document's class probabilities under Naive Bayes.

    `known` has each document's class, or -1. `priors` maps some documents to weights over the
    classes, which replace the classes' shares as their prior. Classes that neither mentions are
    discovered. `word_prior` and `class_prior` are chosen, unless given. `embeddings` has a row for
    each document, of zeros if it has none, and is weighed against the words.

    `textbook` uses raw counts, uniform priors (1 unless given) and the exact sweep, with no tuning
    or calibration. `exact` alone only sweeps one document at a time, and not in blocks.
    `progress` is called with each further share of the work that is done.
    """
    labels = GivenLabels.of(corpus.n_documents, n_classes, known, priors or {})
    for name, value in ("word_prior", word_prior), ("class_prior", class_prior), ("sweeps", sweeps):
        if value is not None and not 0 < value < np.inf:
            raise ValueError(f"{name} is {value}; it must be positive")
    vectors = _read_embeddings(corpus, embeddings, textbook=textbook)
    discovering, is_used = not labels.seeded.all(), (corpus.frequencies > 1) | textbook
    if textbook:
        usual, folds = Hyperparameters(corpus.n_words, 0, 1, 1), []
    else:
        # Repeats are not independent evidence, and a word in one document links it to no other.
        corpus = corpus.once_each(is_used)
        usual = Hyperparameters.usual(corpus, n_classes, discovering=discovering)
        folds = deal(labels.known, seed) if can_judge(labels.known) else []
    if max(corpus.n_documents, corpus.n_words) * n_classes > MAX_CELLS:
        raise CorpusTooLargeError(f"documents or words, times classes, come to over {MAX_CELLS:,}")
    given = {"word_total": word_prior and word_prior * corpus.n_words, "class_prior": class_prior}
    fixed: dict[str, Any] = {name: value for name, value in given.items() if value}

    def as_given(options: list[Hyperparameters]) -> list[Hyperparameters]:
        """Keep the priors that the caller fixed. With no folds, no rival can be judged."""
        options = options if folds else options[:1]
        return list(dict.fromkeys(option._replace(**fixed) for option in options))

    candidates = by_words = as_given([usual, *usual.rivals()])
    space = None
    projected = directions = np.zeros((corpus.n_documents, 0), np.float32)
    if vectors is not None:
        candidates, space = as_given(usual.with_embeddings()), Space.of(vectors, n_classes)
        projected, directions = space.project(vectors)

    most = 1 if exact or textbook else BLOCK_SIZE
    block_size = int(np.clip(corpus.n_documents * BLOCK_SHARE, 1, most))
    usual_sweeps = TEXTBOOK_SWEEPS if textbook else DISCOVERY_SWEEPS if discovering else SWEEPS
    sweeps, n_chains = sweeps or usual_sweeps, count_chains(len(candidates), folds)
    shares = iter(np.full(n_chains, 1 / n_chains))  # any further chains are not counted
    chains = DocumentChains(
        BlockedCorpus(corpus, block_size, directions, find_device(device)),
        labels,
        sweeps,
        warmup=sweeps // 2 if textbook or discovering else 0,
        seed=seed,
        on_chain=lambda: progress and progress(next(shares, 0)),
    )
    tuned = tune(chains, candidates, folds)
    if space:
        tuned = unless_words_win(chains, tuned, by_words, folds)
    chosen, chances, is_known = tuned.chosen, tuned.chances, labels.known != NO_LABEL
    if not chosen.concentration:
        directions, projected, space = directions[:, :0], projected[:, :0], None
    chances[is_known] = labels.known[is_known, None] == np.arange(n_classes)
    classifier = train_classifier(corpus, is_used, directions, labels, chances, chosen)
    return DocumentLabels(
        chances,
        tuned.guesses,
        tuned.accuracy,
        chosen.word_total / corpus.n_words,
        chosen.class_prior,
        tuned.hidden_chances,
        classifier=replace(classifier, space=space),
        typicality=classifier.typicality(projected),
        directions=directions,
    )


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
