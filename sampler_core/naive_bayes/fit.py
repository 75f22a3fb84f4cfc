"""Label a corpus: choose the priors on hidden labels, average short chains, and calibrate."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sampler_core.axes import Float, Int
from sampler_core.mcmc.devices import DeviceChoice, find_device
from sampler_core.naive_bayes import folds
from sampler_core.naive_bayes.classifier import Classifier, train_classifier
from sampler_core.naive_bayes.corpus import MAX_CELLS, Corpus, CorpusTooLargeError
from sampler_core.naive_bayes.embeddings import Space
from sampler_core.naive_bayes.hyperparameters import (
    Hyperparameters,
    rivals,
    shared_words,
    usual_hyperparameters,
    with_embeddings,
)
from sampler_core.naive_bayes.kernel import NO_LABEL
from sampler_core.naive_bayes.model import Labels, Model
from sampler_core.naive_bayes.trials import (
    Sampler,
    Trial,
    count_chains,
    try_candidates,
    unless_words_win,
)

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
    hidden_chances: Float[np.ndarray, "document 2"] = field(
        default_factory=lambda: np.empty((0, 2), np.float32)
    )
    # The next three are for a run's use, and may change.
    classifier: Classifier = field(default=None, repr=False)  # type: ignore[assignment]
    typicality: Float[np.ndarray, "document"] = field(
        default_factory=lambda: np.empty(0), repr=False
    )
    directions: Float[np.ndarray, "document axis"] = field(
        default_factory=lambda: np.empty((0, 0)), repr=False
    )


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
    labels = _read_labels(corpus, n_classes, known, priors or {})
    for name, value in ("word_prior", word_prior), ("class_prior", class_prior), ("sweeps", sweeps):
        if value is not None and not 0 < value < np.inf:
            raise ValueError(f"{name} is {value}; it must be positive")
    vectors = _read_embeddings(corpus, embeddings, textbook=textbook)
    used = np.bincount(corpus.words, minlength=corpus.n_words) > (-1 if textbook else 1)
    discovering = not labels.seeded.all()
    if textbook:
        usual, dealt = Hyperparameters(corpus.n_words, 0, 1, 1), []
    else:
        corpus = shared_words(corpus)
        usual = usual_hyperparameters(corpus, n_classes, discovering=discovering)
        random = np.random.default_rng(seed)
        dealt = folds.deal(labels.known, random) if folds.can_judge(labels.known) else []
    if max(corpus.n_documents, corpus.n_words) * n_classes > MAX_CELLS:
        raise CorpusTooLargeError(f"documents or words, times classes, come to over {MAX_CELLS:,}")
    given = {"word_total": word_prior and word_prior * corpus.n_words, "class_prior": class_prior}
    fixed: dict[str, Any] = {name: value for name, value in given.items() if value}
    candidates = [usual, *(rivals(usual) if dealt else [])]
    candidates = list(dict.fromkeys(candidate._replace(**fixed) for candidate in candidates))

    sweeps = sweeps or (
        TEXTBOOK_SWEEPS if textbook else DISCOVERY_SWEEPS if discovering else SWEEPS
    )
    block_size = int(np.clip(corpus.n_documents * BLOCK_SHARE, 1, BLOCK_SIZE))
    embedded, space = list[Hyperparameters](), None
    directions = projected = np.zeros((corpus.n_documents, 0), np.float32)
    if vectors is not None:
        embedded = [its._replace(**fixed) for its in with_embeddings(usual)[: None if dealt else 1]]
        space = Space.of(vectors, n_classes)
        directions = space.smooth(projected := space.project(vectors))
    n_chains = count_chains(len(embedded or candidates), dealt)
    shares = iter(np.full(n_chains, 1 / n_chains))  # any further chains are not counted
    sampler = Sampler(
        Model(
            corpus,
            1 if exact or textbook else block_size,
            find_device(device),
            directions if space else None,
        ),
        labels,
        sweeps,
        warmup=sweeps // 2 if textbook or discovering else 0,
        seed=seed,
        on_chain=lambda: progress and progress(next(shares, 0)),
    )

    def try_words() -> Trial:
        return try_candidates(
            replace(sampler, chains_run=0), candidates, dealt, corpus.distinct_words > 0
        )

    if embedded:
        trial = try_candidates(
            sampler, embedded, dealt, (corpus.distinct_words > 0) | directions.any(axis=1)
        )
        trial = unless_words_win(sampler, trial, candidates[0], try_words)
    else:
        trial = try_words()
    chosen, chances = trial.chosen, trial.chances
    if not chosen.concentration:
        directions, projected, space = directions[:, :0], projected[:, :0], None
    labels.impose(chances)
    classifier = train_classifier(corpus, used, directions, labels, chances, chosen)
    return DocumentLabels(
        chances,
        trial.guesses,
        trial.accuracy,
        chosen.word_total / corpus.n_words,
        chosen.class_prior,
        trial.hidden_chances,
        classifier=replace(classifier, space=space),
        typicality=classifier.typicality(projected),
        directions=directions,
    )


def classify_documents(
    classifier: Classifier,
    corpus: Corpus,
    *,
    priors: Mapping[int, ArrayLike] | None = None,
    embeddings: Float[np.ndarray, "document dimension"] | None = None,
) -> tuple[Float[np.ndarray, "document class"], Float[np.ndarray, "document"]]:
    """Return further documents' probabilities and typicality. Number words as the fit did."""
    labels = _read_labels(corpus, len(classifier.shares), None, priors or {})
    directions = projected = np.zeros(
        (corpus.n_documents, classifier.resultants.shape[1]), np.float32
    )
    if classifier.space and embeddings is not None and embeddings.any():
        directions = classifier.space.smooth(projected := classifier.space.project(embeddings))
    return classifier.classify(corpus, labels, directions), classifier.typicality(projected)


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


def _read_labels(
    corpus: Corpus, n_classes: int, known: ArrayLike | None, priors: Mapping[int, ArrayLike]
) -> Labels:
    n = corpus.n_documents
    if n < 1 or n_classes < 1:
        raise ValueError("there must be at least one document and one class")
    classes = np.full(n, NO_LABEL) if known is None else np.asarray(known)
    if classes.shape != (n,) or not np.isin(classes, range(NO_LABEL, n_classes)).all():
        raise ValueError(f"known must give each of {n} documents -1 or a class below {n_classes}")
    if any(
        not 0 <= document < n or np.shape(row) != (n_classes,) for document, row in priors.items()
    ):
        raise ValueError(f"priors must map documents below {n} to {n_classes} weights each")
    linked = np.array(
        [document for document in sorted(priors) if classes[document] == NO_LABEL], int
    )
    rows = np.array([priors[document] for document in linked], float).reshape(-1, n_classes)
    if not (np.all(rows >= 0) and np.all(np.isfinite(rows)) and rows.any(axis=1).all()):
        raise ValueError("a document's prior must be finite weights from 0 up, and not all 0")
    rows /= rows.sum(axis=1, keepdims=True)
    return Labels(classes.astype(np.int64), linked, rows.astype(np.float32))
