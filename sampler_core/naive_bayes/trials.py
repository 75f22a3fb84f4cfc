"""Running chains, choosing among hyperparameters on hidden labels, and calibrating."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from sampler_core.axes import Bool, Float, Int
from sampler_core.mcmc.threads import THREADS, every_core
from sampler_core.naive_bayes import folds
from sampler_core.naive_bayes.calibration import calibrate, fit_curve
from sampler_core.naive_bayes.hyperparameters import Hyperparameters
from sampler_core.naive_bayes.kernel import NO_LABEL
from sampler_core.naive_bayes.model import Labels, Model, average

# Many short chains beat a few long ones: with more sweeps, classes drift from their known labels.
CHAINS, TUNING_CHAINS = 8, 2
# In standard errors, just under what one more right label gives; and a share of the documents
_SLIGHT_LEAD, _HARMLESS = 0.99, 0.005
_SURE = 0.75
Folds = list[np.ndarray]


class Trial(NamedTuple):
    """The best of some candidates, and what it makes of each document."""

    chosen: Hyperparameters
    chances: Float[np.ndarray, "document class"]
    guesses: Int[np.ndarray, "document"]  # while its label was hidden, or NO_LABEL
    hidden_chances: Float[np.ndarray, "document 2"]
    accuracy: float | None


@dataclass
class Sampler:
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


def count_chains(n_candidates: int, dealt: Folds) -> int:
    """Return about how many `try_candidates` runs."""
    tuning = TUNING_CHAINS * len(folds.enough_to_choose(dealt)) * n_candidates
    return CHAINS * (1 + len(dealt)) + tuning


def try_candidates(
    sampler: Sampler,
    candidates: Sequence[Hyperparameters],
    dealt: Folds,
    has_evidence: Bool[np.ndarray, "document"],
) -> Trial:
    """Keep the first unless another is clearly better. With no evidence, a prior stands."""
    known, tuning = sampler.labels.known, folds.enough_to_choose(dealt)
    chosen, chances = candidates[0], sampler.predict(candidates[0])
    guesses, hidden_chances = (
        np.full(len(known), NO_LABEL),
        np.full((len(known), 2), np.nan, np.float32),
    )
    if not dealt:
        return Trial(chosen, chances, guesses, hidden_chances, None)
    hidden = np.concatenate(dealt)
    truth, weights = known[hidden], _stand_in_weights(known, hidden, chances)
    tried = (sampler.predict_hidden(candidate, tuning, TUNING_CHAINS) for candidate in candidates)
    n = sum(map(len, tuning))
    right = np.array([predicted.argmax(axis=1) == truth[:n] for predicted in tried])
    if winner := folds.clear_winner(right, weights[:n]):
        chosen, chances = candidates[winner], sampler.predict(candidates[winner])

    # Fresh chains, so that the luck that won the choice doesn't flatter the estimate.
    predicted = sampler.predict_hidden(chosen, dealt, CHAINS)
    guesses[hidden] = predicted.argmax(axis=1)
    curve = fit_curve(predicted.max(axis=1), guesses[hidden] == truth, weights)
    chances[has_evidence] = calibrate(chances[has_evidence], curve)
    predicted[has_evidence[hidden]] = calibrate(predicted[has_evidence[hidden]], curve)
    hidden_chances[hidden] = np.take_along_axis(predicted, np.c_[guesses[hidden], truth], 1)
    return Trial(
        chosen, chances, guesses, hidden_chances, float(weights @ (guesses[hidden] == truth))
    )


def unless_words_win(
    sampler: Sampler, embedded: Trial, usual: Hyperparameters, try_words: Callable[[], Trial]
) -> Trial:
    """Return the trial with embeddings, or that of words alone if hidden labels favour those.

    Asking for embeddings should do no harm, so the words need only a slight lead. Or they need make
    no mistake, if the embeddings overrule them on other documents that they are sure of.
    """
    known = sampler.labels.known
    if not (dealt := folds.deal(known, np.random.default_rng(sampler.seed), least=2)):
        return embedded
    hidden = np.concatenate(dealt)
    truth, weights = known[hidden], _stand_in_weights(known, hidden, embedded.chances)

    def right_by(trial: Trial) -> Bool[np.ndarray, "hidden"]:
        if trial.accuracy is None:  # there are too few to calibrate by, so none was hidden yet
            return np.asarray(
                sampler.predict_hidden(trial.chosen, dealt, CHAINS).argmax(axis=1) == truth
            )
        return np.asarray(trial.guesses[hidden] == truth)

    right = right_by(embedded)
    glance = sampler.predict_hidden(usual, dealt, TUNING_CHAINS).argmax(axis=1) == truth
    if folds.lead(right, glance, weights) > folds.CLEAR_LEAD:
        return embedded
    by_words = right_by(words := try_words())
    differ = words.chances.argmax(axis=1) != embedded.chances.argmax(axis=1)
    overruled = np.mean(differ & (words.chances.max(axis=1) > _SURE)) > _HARMLESS
    do_win = (by_words.all() and overruled) or folds.lead(by_words, right, weights) > _SLIGHT_LEAD
    return words if do_win else embedded


def _stand_in_weights(
    known: Int[np.ndarray, "document"],
    hidden: Int[np.ndarray, "hidden"],
    chances: Float[np.ndarray, "document class"],
) -> Float[np.ndarray, "hidden"]:
    shares = chances[known == NO_LABEL].sum(axis=0, dtype=np.float64)
    return folds.stand_in_weights(known[hidden], shares)
