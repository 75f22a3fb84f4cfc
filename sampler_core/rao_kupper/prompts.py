"""Widening the draws where the matches on one prompt are not independent.

A prompt suits some labels better than others, so other prompts would have given other ratings. The
residuals say how large that is, and the fit's linear response says how far it moves the ratings.
"""

from typing import NamedTuple

import numpy as np

from sampler_core.axes import Float, Int
from sampler_core.rao_kupper.likelihood import Expansion
from sampler_core.rao_kupper.matches import Matches

# Rows to simulate, over all replicates, unless the least number of those takes more.
_ROWS_TO_CALIBRATE, _ROWS_TO_WIDEN = 5e5, 4e6
# Normal noise of variance v in a lead flattens the logistic curve about 1 + this v times, squared.
_FLATTENING = 0.346
# A variance that is known this well is half believed of the answers that were judged only once.
_USUAL_VARIANCE = 0.25


class Luck(NamedTuple):
    """What the choice of prompts does to a board."""

    shifts: Float[np.ndarray, "parameter replicate"]  # by which others might have moved it
    blur: float  # how many times as large a lead is on the usual prompt as on all together


def prompt_luck(
    matches: Matches,
    worth: Float[np.ndarray, "row"],
    prompts: Int[np.ndarray, "row"],
    parameters: Float[np.ndarray, "parameter"],
    root: Float[np.ndarray, "parameter parameter"],
    random: np.random.Generator,
) -> Luck:
    """Return equation 47, for matches that have been weighted by `worth`. -1 is no prompt."""
    n, unmoved = matches.n_labels, Luck(np.zeros((len(root), 1), np.float32), 1.0)
    if prompts.max(initial=0) < 1:
        return unmoved
    # An answer is one label's showing on one prompt. Only one that is judged again can mislead.
    keys = (prompts + 1) * n + np.stack([matches.a, matches.b])
    keys, answers = np.unique(keys, return_inverse=True)
    (a, b), labels = answers.reshape(2, -1), keys % n
    terms = Expansion(matches, parameters)
    known = matches.weights * terms.information

    def of_answers(values: np.ndarray, sign: int = 1) -> Float[np.ndarray, "answer"]:
        return np.bincount(a, values, len(keys)) + sign * np.bincount(b, values, len(keys))

    n_votes = np.maximum(matches.weights / worth, 1)
    is_repeated = (keys >= n) & (of_answers(n_votes) > 1)
    if len(np.unique(keys[is_repeated] // n)) < 2:
        return unmoved
    scales = is_repeated / (of_answers(known) + 1e-9)

    def response(scores: Float[np.ndarray, "row"]) -> Float[np.ndarray, "parameter"]:
        return np.asarray(root @ (matches.totals(scores).astype(np.float32) @ root))

    def dispersion(scores: Float[np.ndarray, "row"]) -> Float[np.ndarray, "label"]:
        return np.bincount(labels, scales * of_answers(scores, -1) ** 2, n)

    def left_by_a_fit(scores: Float[np.ndarray, "row"]) -> Float[np.ndarray, "label"]:
        return dispersion(scores - known * matches.leads(response(scores)))

    def of_luck(spreads: Float[np.ndarray, "answer"]) -> Float[np.ndarray, "row"]:
        luck = is_repeated * spreads * random.standard_normal(len(keys))
        return np.asarray(known * (luck[a] - luck[b]))

    def of_noise(variances: Float[np.ndarray, "row"]) -> Float[np.ndarray, "row"]:
        return np.asarray(np.sqrt(variances) * random.standard_normal(len(known)))

    # Luck adds nothing to the variance of one vote. It only makes two votes on an answer alike.
    alone, turns = known**2 / n_votes, range(int(np.clip(_ROWS_TO_CALIBRATE / len(matches), 4, 64)))
    by_chance, by_luck, by_lone_luck = (
        np.mean([left_by_a_fit(draw(size)) for _ in turns], axis=0)
        for draw, size in (
            (of_noise, known * worth),
            (of_luck, np.ones(len(keys))),
            (of_noise, alone * (1.0 * is_repeated[a] + is_repeated[b])),
        )
    )
    by_prompts = np.maximum(by_luck - by_lone_luck, by_luck / 10)
    n_answers = np.bincount(labels, is_repeated, n)
    variances = _variances(dispersion(terms.scores), by_chance, by_prompts, n_answers)[labels]
    if not variances.any():
        return unmoved
    spreads = np.sqrt(variances * np.maximum(1 - of_answers(alone) * scales**2, 0))
    turns = range(int(np.clip(_ROWS_TO_WIDEN / len(matches), 128, 400)))
    shifts = np.stack([response(of_luck(spreads)) for _ in turns], axis=1)
    shifts[:n] -= shifts[:n].mean(axis=0)

    error = 2 * (by_chance.sum() / by_prompts.sum()) ** 2 / n_answers.sum()
    variances *= np.where(is_repeated, 1, (keys >= n) / (1 + error / _USUAL_VARIANCE**2))
    flat = _FLATTENING * np.average(variances[a] + variances[b], weights=known)
    # The variances were measured on the flattened curve too. Undoing that in full could run away.
    return Luck(np.hstack([shifts, -shifts]), float(np.sqrt(1 + flat / max(1 - flat, 2 / 3))))


def _variances(
    observed: Float[np.ndarray, "label"],
    by_chance: Float[np.ndarray, "label"],
    by_prompts: Float[np.ndarray, "label"],
    n_answers: Float[np.ndarray, "label"],
) -> Float[np.ndarray, "label"]:
    """Return how much each label's strength varies with the prompt: equation 46."""
    pooled = max((observed - by_chance).sum() / by_prompts.sum(), 0)
    slopes = np.maximum(by_prompts, 1e-9)
    gaps = (observed - by_chance) / slopes - pooled
    errors = 2 * (by_chance / slopes + pooled) ** 2 / np.maximum(n_answers - 1, 1e-9) + 1e-12
    between = max(np.average(gaps**2 - errors, weights=errors**-2), 0)
    return np.asarray(np.maximum(pooled + gaps * between / (between + errors), 0))
