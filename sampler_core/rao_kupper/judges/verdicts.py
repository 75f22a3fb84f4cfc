"""How each judge's votes stand to their peers' ratings, and the flags of the worst."""

from typing import NamedTuple

import numpy as np

from sampler_core.axes import Bool, Float, Int
from sampler_core.rao_kupper.judges.habits import Habits
from sampler_core.rao_kupper.judges.panel import Panel, Peers
from sampler_core.rao_kupper.judges.tastes import Tastes
from sampler_core.rao_kupper.likelihood import chances
from sampler_core.rao_kupper.matches import A_WINS, B_WINS

# A judge with fewer matches is neither flagged nor weighed by attention.
LEAST_MATCHES = 10
_LEAST_LABELS = 6  # among fewer, an honest judge may well find no difference
FLAGS = None, "constant", "partial", "contrary", "guessing"
SOUND, CONSTANT, PARTIAL, CONTRARY, GUESSING = range(len(FLAGS))


class Verdicts(NamedTuple):
    """Sums over each judge's matches, and what follows from them."""

    n_matches: Float[np.ndarray, "judge"]
    n_habitual: Float[np.ndarray, "judge"]  # with the outcome that they give most
    expected_habitual: Float[np.ndarray, "judge"]  # from their peers, on the same matches
    # Of their wins and losses between labels that the peers have an order for:
    n_decisive: Float[np.ndarray, "judge"]
    n_agreeing: Float[np.ndarray, "judge"]
    expected_agreeing: Float[np.ndarray, "judge"]
    # Their attention times its precision, and that precision.
    agreement: Float[np.ndarray, "judge"]
    signal: Float[np.ndarray, "judge"]
    flag: Int[np.ndarray, "judge"]  # its place in FLAGS
    favourite: Int[np.ndarray, "judge"]  # -1 unless they are partial


def give_verdicts(panel: Panel, peers: Peers, habits: Habits, tastes: Tastes) -> Verdicts:
    """Set each judge against their peers."""
    matches, summed, gaps = panel.matches, panel.by_judge, peers.gaps(panel)
    a, b = chances(gaps + peers.effects, np.array(peers.margin))
    outcomes = np.stack([*map(summed, matches.counts.T)])
    expected = np.stack([*map(summed, matches.weights * np.stack([a, 1 - a - b, b]))])
    habit, n = (outcomes.argmax(axis=0), np.arange(panel.n_judges)), outcomes.sum(axis=0)
    # In a log that names the winner first, everybody gives one outcome.
    of_peers = outcomes.sum(axis=1, keepdims=True) - outcomes
    usual = np.maximum(expected, n * (of_peers + 1e-9) / (of_peers.sum(axis=0) + 1e-9))[habit]
    is_constant = outcomes[habit] >= np.maximum(0.95 * n, usual + np.maximum(1.3 * n**0.5, 0.2 * n))

    slope, se, favourite = habits.slope, habits.precision**-0.5, _favourites(panel, tastes)
    is_weak = slope < np.minimum(1 - 2.576 * se, np.clip(1.645 * se, 0.2, 0.5))
    tests = {
        CONSTANT: is_constant & (slope < np.maximum(2.326 * se, 0.5)),
        PARTIAL: favourite >= 0,
        CONTRARY: slope < np.minimum(-2.326 * se, -0.1),
        GUESSING: is_weak | _is_flat(panel, peers),
    }
    flags = np.select([*tests.values()], [*tests], SOUND) * (n >= LEAST_MATCHES)

    order = np.sign(gaps) * peers.know[panel.cells].all(axis=0)
    wins, losses = matches.counts[:, A_WINS], matches.counts[:, B_WINS]
    decisive, lean = (wins + losses) * (order != 0), (a - b) / np.maximum(a + b, 1e-300)
    return Verdicts(
        n_matches=n,
        n_habitual=outcomes[habit],
        expected_habitual=expected[habit],
        n_decisive=summed(decisive),
        n_agreeing=summed(wins * (order > 0) + losses * (order < 0)),
        expected_agreeing=summed(decisive * (1 + order * lean) / 2),
        agreement=slope * habits.precision,
        signal=habits.precision * (se < 100),
        flag=flags,
        favourite=np.where(flags == PARTIAL, favourite, -1),
    )


def _is_flat(panel: Panel, peers: Peers) -> Bool[np.ndarray, "judge"]:
    """Return who tells no labels apart, though their peers do. That is no taste of their own."""
    wins, losses = panel.matches.counts.T[[A_WINS, B_WINS]] * peers.know[panel.cells].all(axis=0)
    decisive, lean = panel.by_cell(wins + losses), np.tanh(peers.gaps(panel) / 2)
    n_labels = panel.over_cells(1.0 * (decisive > 0))

    def chi_squared(net_wins: Float[np.ndarray, "row"]) -> Float[np.ndarray, "judge"]:
        return panel.over_cells(panel.by_cell(net_wins, -1) ** 2 / np.maximum(decisive, 1))

    own, luck = chi_squared(wins - losses) - n_labels, 3 * np.sqrt(2 * n_labels)
    of_peers = chi_squared((wins + losses) * lean) - panel.over_cells(decisive * peers.variances)
    return np.asarray((n_labels >= _LEAST_LABELS) & (own < luck) & (own + luck < of_peers / 5))


def _favourites(panel: Panel, tastes: Tastes) -> Int[np.ndarray, "judge"]:
    """Return the label of each judge's surest partiality, or -1 if that is none or a dislike."""
    cells = np.flatnonzero(tastes.favour)
    cells = cells[np.lexsort([-tastes.favour[cells], -np.abs(tastes.favour[cells]).round(3)])]
    judges, firsts = np.unique(panel.judge_of[cells], return_index=True)
    favourites, surest = np.full(panel.n_judges, -1), cells[firsts]
    favourites[judges] = np.where(tastes.favour[surest] > 0, panel.label_of[surest], -1)
    return favourites
