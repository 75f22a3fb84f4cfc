"""One reading of a corpus: the mixture and the regression, judged on hidden labels and pooled."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sampler_core.axes import Float, Int
from sampler_core.naive_bayes.calibration import CAUTIOUS, Curve, calibrate, fit_curve, temper
from sampler_core.naive_bayes.chains import CHAINS, DocumentChains
from sampler_core.naive_bayes.classifier import Finish
from sampler_core.naive_bayes.folds import Folds, stand_in_weights
from sampler_core.naive_bayes.hyperparameters import Hyperparameters
from sampler_core.naive_bayes.labels import NO_LABEL, GivenLabels
from sampler_core.naive_bayes.noise import LIKELY, fit_noise
from sampler_core.naive_bayes.pooling import Pool
from sampler_core.naive_bayes.shares import shift_of_shares
from sampler_core.naive_bayes.teaching import Teaching


class Reading(NamedTuple):
    """What the models make of each document, and of each known label."""

    priors: Hyperparameters
    chances: Float[np.ndarray, "document class"]
    hidden_chances: Float[np.ndarray, "hidden class"]  # of the folds' documents, in their order
    p_wrong: Float[np.ndarray, "document"]  # or NaN
    suggested: Int[np.ndarray, "document"]  # or NO_LABEL
    finish: Finish


def read_by_mixture(chains: DocumentChains, priors: Hyperparameters, *, raw: bool) -> Reading:
    """Read by the mixture alone, with no label hidden. Unless it is wanted `raw`, be cautious."""
    chances = chains.predict(priors, CHAINS)
    if not raw:
        has_evidence = chains.blocks.has_evidence(priors)
        chances[has_evidence] = temper(chances[has_evidence])
    finish = Finish(curve=None if raw else CAUTIOUS)
    return Reading(priors, chances, chances[:0], *_unjudged(len(chances)), finish)


def read_by_both(
    chains: DocumentChains, priors: Hyperparameters, teaching: Teaching, folds: Folds
) -> Reading:
    """Pool the two models. If some known labels are likely errors, learn again and doubt those."""
    labels, taught, sizes = chains.labels, teaching.taught, teaching.sizes
    hidden = np.concatenate([labels.linked[:0], *folds])
    hidden_mixture = chains.predict_hidden(priors, CHAINS, folds)
    held_out = teaching.predict_hidden(folds, labels.linked)
    has_evidence = chains.blocks.has_evidence(priors)
    unread = np.intersect1d(labels.unread, np.flatnonzero(has_evidence))

    def regress(by: Teaching, given: GivenLabels) -> tuple[Float[np.ndarray, "_ _"], ...]:
        coefficients = by.fit(given.trust)
        regression = by.design.times(coefficients)
        regression[labels.linked] = held_out[labels.linked]
        return regression, coefficients

    mixture = replace(chains).predict(priors, CHAINS)
    regression, coefficients = regress(teaching, labels)
    pool = Pool.usual(
        taught, mixture[unread], regression[unread], embedded=bool(priors.concentration)
    )
    p_wrong, suggested = _unjudged(len(mixture))
    if folds:
        # A class's only document is bound to be missed, which says nothing of it or of the models.
        is_fair = sizes[np.searchsorted(taught, labels.known[hidden])] >= 2
        fair, opinions = hidden[is_fair], (hidden_mixture[is_fair], held_out[hidden[is_fair]])
        truth = np.searchsorted(taught, labels.known[fair])
        pool = pool.fitted(*opinions, truth, sizes)
        p_wrong[fair], rivals = _find_errors(pool.logits(*opinions), truth)
        suggested[fair] = taught[rivals]
    trusted, has_errors = labels.doubting(p_wrong), np.any(p_wrong > LIKELY)
    if has_errors:
        mixture = replace(chains, labels=trusted).predict(priors, CHAINS)
    fuller = teaching.topped_up(unread, pool.logits(mixture[unread], regression[unread]))
    if has_errors or fuller is not teaching:
        regression, coefficients = regress(fuller, trusted)

    shift = shift_of_shares(pool.logits(mixture[unread], regression[unread]), sizes + 0.5)
    pool = pool._replace(offsets=pool.offsets + shift)
    chances = pool.chances(mixture, regression, labels.linked, labels.own_priors)
    hidden_chances = pool.chances(
        hidden_mixture, held_out[hidden], labels.linked[:0], labels.own_priors[:0]
    )
    curve: Curve | None = None
    if folds:
        is_right = hidden_chances.argmax(axis=1) == labels.known[hidden]
        weights = stand_in_weights(labels.known, hidden, chances)
        curve = fit_curve(hidden_chances.max(axis=1), is_right, weights)
        chances, hidden_chances = calibrate(chances, curve), calibrate(hidden_chances, curve)
    chances[~has_evidence] = mixture[~has_evidence]  # which is their prior
    finish = Finish(fuller.features, coefficients.astype(np.float16), pool, curve)
    return Reading(priors, chances, hidden_chances, p_wrong, suggested, finish)


def _find_errors(
    logits: Float[np.ndarray, "hidden class"], known: Int[np.ndarray, "hidden"]
) -> tuple[Float[np.ndarray, "hidden"], Int[np.ndarray, "hidden"]]:
    """Return the chance that each known label is wrong, and the likeliest class if it is."""
    chances = fit_noise(logits, known).true_classes(logits, known)
    chances[np.arange(len(known)), known] = 0
    return np.minimum(chances.sum(axis=1), 1), chances.argmax(axis=1)


def _unjudged(n: int) -> tuple[Float[np.ndarray, "document"], Int[np.ndarray, "document"]]:
    return np.full(n, np.nan), np.full(n, NO_LABEL)
