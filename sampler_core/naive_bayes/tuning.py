"""Choosing among hyperparameters on hidden labels, and calibrating the choice."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sampler_core.axes import Bool, Float, Int
from sampler_core.naive_bayes.calibration import calibrate, fit_curve
from sampler_core.naive_bayes.chains import DocumentChains
from sampler_core.naive_bayes.folds import Folds, deal, enough_to_choose, lead, stand_in_weights
from sampler_core.naive_bayes.hyperparameters import Hyperparameters
from sampler_core.naive_bayes.labels import NO_LABEL

# Many short chains beat a few long ones: with more sweeps, classes drift from their known labels.
CHAINS, TUNING_CHAINS = 8, 2
# A rival must win by this many standard errors: among few labels, luck often picks a bad one.
_CLEAR_LEAD = 2.0
# In standard errors, just under what one more right label gives; and a share of the documents
_SLIGHT_LEAD, _HARMLESS = 0.99, 0.005
_SURE = 0.75


class Tuned(NamedTuple):
    """The best of some candidates, and what it makes of each document."""

    chosen: Hyperparameters
    chances: Float[np.ndarray, "document class"]
    guesses: Int[np.ndarray, "document"]  # while its label was hidden, or NO_LABEL
    hidden_chances: Float[np.ndarray, "document 2"]
    accuracy: float | None


def count_chains(n_candidates: int, folds: Folds) -> int:
    """Return about how many chains `tune` runs."""
    return CHAINS * (1 + len(folds)) + TUNING_CHAINS * len(enough_to_choose(folds)) * n_candidates


def tune(chains: DocumentChains, candidates: Sequence[Hyperparameters], folds: Folds) -> Tuned:
    """Keep the first candidate unless another is clearly better."""
    known, chosen = chains.labels.known, candidates[0]
    chances, guesses = chains.predict(chosen, CHAINS), np.full(len(known), NO_LABEL)
    hidden_chances = np.full((len(known), 2), np.nan, np.float32)
    if not folds:
        return Tuned(chosen, chances, guesses, hidden_chances, None)
    hidden, first_folds = np.concatenate(folds), enough_to_choose(folds)
    truth, weights = known[hidden], stand_in_weights(known, hidden, chances)
    right = np.array([_right(chains, rival, TUNING_CHAINS, first_folds) for rival in candidates])
    if winner := clear_winner(right, weights[: right.shape[1]]):
        chosen, chances = candidates[winner], chains.predict(candidates[winner], CHAINS)

    # Fresh chains, so that the luck that won the choice doesn't flatter the estimate.
    predicted = chains.predict_hidden(chosen, CHAINS, folds)
    guesses[hidden] = predicted.argmax(axis=1)
    is_right = guesses[hidden] == truth
    curve = fit_curve(predicted.max(axis=1), is_right, weights)
    # A document with no evidence keeps its prior.
    is_embedded = chains.blocks.has_direction & bool(chosen.concentration)
    has_evidence = (chains.blocks.corpus.distinct_words > 0) | is_embedded
    chances[has_evidence] = calibrate(chances[has_evidence], curve)
    predicted[has_evidence[hidden]] = calibrate(predicted[has_evidence[hidden]], curve)
    hidden_chances[hidden] = np.take_along_axis(predicted, np.c_[guesses[hidden], truth], 1)
    return Tuned(chosen, chances, guesses, hidden_chances, float(weights @ is_right))


def clear_winner(
    right: Bool[np.ndarray, "candidate hidden"], weights: Float[np.ndarray, "hidden"]
) -> int:
    """Given what each candidate got right, return 0 or a clearly better candidate."""
    is_clear = [lead(row, right[0], weights) > _CLEAR_LEAD for row in right]
    return int(np.argmax(is_clear * (right @ weights)))


def unless_words_win(
    chains: DocumentChains, embedded: Tuned, candidates: Sequence[Hyperparameters], folds: Folds
) -> Tuned:
    """Return the result with embeddings, or that of the words' `candidates` if they do better.

    Asking for embeddings should do no harm, so the words need only a slight lead. Or they need make
    no mistake, if the embeddings overrule them on other documents that they are sure of.
    """
    known = chains.labels.known
    if not (any_folds := deal(known, chains.seed, least=2)):
        return embedded
    hidden = np.concatenate(any_folds)
    weights = stand_in_weights(known, hidden, embedded.chances)

    def right_by(tuned: Tuned) -> Bool[np.ndarray, "hidden"]:
        if not folds:  # there are too few to calibrate by, so none was hidden yet
            return _right(chains, tuned.chosen, CHAINS, any_folds)
        return np.asarray(tuned.guesses[hidden] == known[hidden])

    right = right_by(embedded)
    if lead(right, _right(chains, candidates[0], TUNING_CHAINS, any_folds), weights) > _CLEAR_LEAD:
        return embedded
    by_words = right_by(words := tune(replace(chains, n_run=0), candidates, folds))
    differ = words.chances.argmax(axis=1) != embedded.chances.argmax(axis=1)
    overruled = np.mean(differ & (words.chances.max(axis=1) > _SURE)) > _HARMLESS
    do_win = (by_words.all() and overruled) or lead(by_words, right, weights) > _SLIGHT_LEAD
    return words if do_win else embedded


def _right(
    chains: DocumentChains, priors: Hyperparameters, n_chains: int, folds: Folds
) -> Bool[np.ndarray, "hidden"]:
    """Return which of the folds' labels are guessed right while hidden."""
    guesses = chains.predict_hidden(priors, n_chains, folds).argmax(axis=1)
    return np.asarray(guesses == chains.labels.known[np.concatenate(folds)])
