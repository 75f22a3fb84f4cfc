"""Label a corpus: choose the priors on hidden labels, average short chains, and calibrate."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from sampler_core.mcmc.chains import DeviceChoice, find_device
from sampler_core.mcmc.threads import THREADS, every_core
from sampler_core.naive_bayes import folds
from sampler_core.naive_bayes.calibration import calibrate, fit_curve
from sampler_core.naive_bayes.corpus import MAX_CELLS, Corpus, CorpusTooLargeError
from sampler_core.naive_bayes.hyperparameters import (
    Hyperparameters,
    rivals,
    shared_words,
    usual_hyperparameters,
)
from sampler_core.naive_bayes.kernel import NO_LABEL
from sampler_core.naive_bayes.model import Labels, Model, average

if TYPE_CHECKING:
    from jaxtyping import Float, Int

# Many short chains beat a few long ones: with more sweeps, classes drift from their known labels.
CHAINS, TUNING_CHAINS = 8, 2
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


def fit_documents(
    corpus: Corpus,
    n_classes: int,
    *,
    known: ArrayLike | None = None,
    priors: Mapping[int, ArrayLike] | None = None,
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
    discovered. `word_prior` and `class_prior` are chosen, unless given.

    `textbook` uses raw counts, uniform priors (1 unless given) and the exact sweep, with no tuning
    or calibration. `exact` alone only sweeps one document at a time, and not in blocks.
    `progress` is called with each further share of the work that is done.
    """
    labels = _read_labels(corpus, n_classes, known, priors or {})
    for name, value in ("word_prior", word_prior), ("class_prior", class_prior), ("sweeps", sweeps):
        if value is not None and not 0 < value < np.inf:
            raise ValueError(f"{name} is {value}; it must be positive")
    discovering = not labels.seeded.all()
    if textbook:
        usual, dealt = Hyperparameters(corpus.n_words, 0, 1, 1), []
    else:
        corpus = shared_words(corpus)
        usual = usual_hyperparameters(corpus, n_classes, discovering=discovering)
        dealt = folds.deal(labels.known, np.random.default_rng(seed))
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
    tuning = folds.enough_to_choose(dealt)
    n_chains = CHAINS * (1 + len(dealt)) + TUNING_CHAINS * len(tuning) * len(candidates)
    sampler = _Sampler(
        Model(corpus, 1 if exact or textbook else block_size, find_device(device)),
        labels,
        sweeps,
        warmup=sweeps // 2 if textbook or discovering else 0,
        seed=seed,
        on_chain=lambda: progress and progress(1 / n_chains),
    )

    chosen, chances = candidates[0], sampler.predict(candidates[0])
    guesses, accuracy = np.full(corpus.n_documents, NO_LABEL), None
    hidden_chances = np.full((corpus.n_documents, 2), np.nan, np.float32)
    if dealt:
        hidden = np.concatenate(dealt)
        truth, unknown = labels.known[hidden], labels.known == NO_LABEL
        weights = folds.stand_in_weights(truth, chances[unknown].sum(axis=0, dtype=np.float64))
        tried = (
            sampler.predict_hidden(candidate, tuning, TUNING_CHAINS) for candidate in candidates
        )
        n = sum(map(len, tuning))
        right = np.array([predicted.argmax(axis=1) == truth[:n] for predicted in tried])
        if winner := folds.clear_winner(right, weights[:n]):
            chosen, chances = candidates[winner], sampler.predict(candidates[winner])

        # Fresh chains, so that the luck that won the choice doesn't flatter the estimate.
        predicted = sampler.predict_hidden(chosen, dealt, CHAINS)
        guesses[hidden] = predicted.argmax(axis=1)
        accuracy = float(weights @ (guesses[hidden] == truth))
        curve = fit_curve(predicted.max(axis=1), guesses[hidden] == truth, weights)
        worded = corpus.distinct_words > 0  # the others keep their prior
        chances[worded] = calibrate(chances[worded], curve)
        predicted[worded[hidden]] = calibrate(predicted[worded[hidden]], curve)
        hidden_chances[hidden] = np.take_along_axis(predicted, np.c_[guesses[hidden], truth], 1)

    is_known = np.flatnonzero(labels.known != NO_LABEL)
    chances[is_known] = 0
    chances[is_known, labels.known[is_known]] = 1
    word_prior = chosen.word_total / corpus.n_words
    return DocumentLabels(
        chances, guesses, accuracy, word_prior, chosen.class_prior, hidden_chances
    )


@dataclass
class _Sampler:
    """Runs chains on every core, each with the next seed."""

    model: Model
    labels: Labels
    sweeps: int
    warmup: int
    seed: int
    on_chain: Callable[[], object]
    chains_run: int = 0

    def predict(
        self,
        hyperparameters: Hyperparameters,
        hide: Int[np.ndarray, "hidden"] | None = None,
        chains: int = CHAINS,
    ) -> Float[np.ndarray, "document class"]:
        """Average chains. With `hide`, return only those documents, with their labels hidden."""
        labels = self.labels
        if hide is not None:
            labels = replace(labels, known=labels.known.copy())
            labels.known[hide] = NO_LABEL
        priors = hyperparameters.priors(self.model.corpus, len(labels.seeded))
        # A class whose every document is hidden is gone, not waiting to be discovered.
        priors.classes[self.labels.seeded & ~labels.seeded] = 0
        evidence = self.model.evidence(labels, priors, self.warmup)
        seeds = ([self.seed, self.chains_run + chain] for chain in range(chains))

        def results(threads: ThreadPoolExecutor) -> Iterator[Float[np.ndarray, "document class"]]:
            while some := list(islice(seeds, THREADS)):  # so that few are in memory at once
                for chain in threads.map(lambda s: self.model.run(evidence, self.sweeps, s), some):
                    self.on_chain()
                    yield chain

        with every_core() as threads:
            chances = average(results(threads), self.labels.seeded)
        self.chains_run += chains
        return chances if hide is None else chances[hide]

    def predict_hidden(
        self, hyperparameters: Hyperparameters, dealt: list[Int[np.ndarray, "_"]], chains: int
    ) -> Float[np.ndarray, "document class"]:
        """Predict each fold's documents in turn."""
        return np.concatenate([self.predict(hyperparameters, fold, chains) for fold in dealt])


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
