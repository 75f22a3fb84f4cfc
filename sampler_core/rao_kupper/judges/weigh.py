"""The worth of each vote, by turns with the ratings that the votes give."""

from dataclasses import dataclass

import numpy as np

from sampler_core.axes import Bool, Float, Int
from sampler_core.rao_kupper.judges.habits import Habits, Leniency, fit_habits, worth_of
from sampler_core.rao_kupper.judges.panel import Panel, Peers
from sampler_core.rao_kupper.judges.tastes import PARTIAL_VARIANCE, Tastes, fit_tastes
from sampler_core.rao_kupper.judges.verdicts import (
    LEAST_MATCHES,
    PARTIAL,
    SOUND,
    Verdicts,
    give_verdicts,
)
from sampler_core.rao_kupper.likelihood import Expansion, margin_of
from sampler_core.rao_kupper.matches import Matches
from sampler_core.rao_kupper.mode import climb
from sampler_core.rao_kupper.priors import NormalPrior

_MOST_ROUNDS, _SETTLED, _LENIENCY_STEPS = 12, 0.02, 4
# A round moves each worth only this far, or two judges could silence each other by turns.
_PACE = 0.7
# Judges who favour one label cover for each other, so at first a slight suspicion sets them aside.
_WARY_ROUNDS, _SUSPICION = 3, 0.5
# If less than this share of the votes would be left, there is no common view to stray from.
_LEAST_HEARD = 0.15


@dataclass(frozen=True)
class Judges:
    """What the votes are worth, and why."""

    worth: Float[np.ndarray, "row"]  # in independent votes of a usual judge
    mean_worth: Float[np.ndarray, "judge"]  # NaN outside the pool
    taste_variances: Float[np.ndarray, "label"]  # by which other judges would move a log strength
    # What to expect in the next match of each judge, and last of one who is picked at random.
    attention: Float[np.ndarray, "judge+1"]
    leniency: Float[np.ndarray, "judge+1"]
    verdicts: Verdicts


def weigh_judges(
    matches: Matches,
    readers: Int[np.ndarray, "row"],
    in_pool: Bool[np.ndarray, "row"],
    spread: float,
    mode: Float[np.ndarray, "parameter"],
) -> Judges:
    """Weigh the rows `in_pool`, whose `mode` is given. The others are judged, and are worth 0."""
    panel, prior = Panel.of(matches, readers), NormalPrior.plain(matches, spread)
    habits, tastes = Habits.usual(panel.n_judges), Tastes.none(len(panel.judge_of))
    n_votes = panel.by_judge(panel.matches.weights * in_pool[panel.rows])
    worth, attention = in_pool.astype(float), np.ones(panel.n_judges)
    for turn in range(_MOST_ROUNDS):
        weighted = matches.weighted(worth)
        mode = climb(weighted, prior, mode)
        peers = Peers.of(panel, weighted, mode, spread)
        heeded = (np.minimum(attention, 1) * (n_votes > 0))[panel.judge_of] * (
            1 - tastes.partiality
        )
        if not turn:  # A partiality is looked for before it can pass for inattention.
            habits = fit_habits(panel, peers, tastes.fair(panel), 0, habits)
            habits = habits._replace(attention=attention)
        tastes = fit_tastes(panel, peers, habits, heeded, _SUSPICION * (turn < _WARY_ROUNDS))
        habits = fit_habits(panel, peers, tastes.fair(panel), tastes.variance, habits)
        verdicts = give_verdicts(panel, peers, habits, tastes)

        expected, usual = worth_of(habits, n_votes >= LEAST_MATCHES)
        attention = expected[:-1] * np.isin(verdicts.flag, [SOUND, PARTIAL])
        apart = in_pool * _independence(panel, weighted, tastes)
        found = apart * np.append(attention, expected[-1])[readers]
        if (apart * (found > 0)) @ matches.weights <= _LEAST_HEARD * apart @ matches.weights:
            found, attention, usual = apart, np.ones(panel.n_judges), 1.0
        found = _in_votes(found, matches)
        change = np.abs(found - worth)[panel.rows] * panel.matches.weights
        worth += _PACE * (found - worth)
        if (panel.by_cell(change) <= _SETTLED * panel.by_cell(panel.matches.weights)).all():
            break

    weighted = matches.weighted(found)
    known = weighted.weights * Expansion(weighted, mode).information
    shares = panel.by_cell(known[panel.rows])
    shares /= (weighted.of_each_label(known) + spread**-2)[panel.label_of]
    variances = tastes.variance * np.bincount(panel.label_of, shares**2, matches.n_labels)
    mean_worth = panel.by_judge(weighted.weights[panel.rows]) / np.where(n_votes, n_votes, np.nan)
    leniency = _leniency(panel, mode, usual * attention, habits.leniency)
    votes = matches.weights * in_pool
    shares, heard = votes / votes.sum(), weighted.weights / weighted.weights.sum()
    attention = np.append(usual * attention, shares @ np.append(attention, 1)[readers])
    leniency = np.append(leniency, (shares - heard) @ np.append(leniency, 0)[readers])
    return Judges(found, mean_worth, variances, attention, leniency, verdicts)


def _leniency(
    panel: Panel,
    mode: Float[np.ndarray, "parameter"],
    attention: Float[np.ndarray, "judge"],
    leniency: Leniency,
) -> Float[np.ndarray, "judge"]:
    """Return each judge's leniency under the ratings of all, their own votes included."""
    matches = panel.matches
    gaps = mode[matches.a] - mode[matches.b]
    leads = matches.leads(mode) - gaps + attention[panel.judges] * (gaps + matches.offsets)
    for _ in range(_LENIENCY_STEPS):
        leniency = leniency.improved(panel, matches.counts.T, leads, float(margin_of(mode)))
    return leniency.logs


def _independence(panel: Panel, weighted: Matches, tastes: Tastes) -> Float[np.ndarray, "row"]:
    """Return how much of a vote is left once its judge's tastes are allowed for."""
    known, partiality = tastes.known[panel.cells], tastes.partiality[panel.cells]
    # A taste for a label that all others meet, such as a baseline, moves them all alike.
    sizes = weighted.of_each_label(weighted.weights)[panel.label_of][panel.cells] + 1e-9
    repeated = (known * sizes.min(axis=0) / sizes).max(axis=0)
    of_partiality = 1 - partiality + partiality / (1 + PARTIAL_VARIANCE * known)
    left = np.ones(len(weighted))
    left[panel.rows] = of_partiality.prod(axis=0) / (1 + tastes.variance * repeated)
    return left


def _in_votes(worth: Float[np.ndarray, "row"], matches: Matches) -> Float[np.ndarray, "row"]:
    """Scale weights so that their total is the number of plain votes that would be as precise."""
    return np.asarray(worth * (worth @ matches.weights) / (worth**2 @ matches.weights + 1e-300))
