"""Each judge's taste for each label: small and normal for most, and for a few far beyond that."""

from typing import NamedTuple

import numpy as np

from sampler_core.axes import Bool, Float
from sampler_core.rao_kupper.judges.habits import Habits
from sampler_core.rao_kupper.judges.panel import Panel, Peers
from sampler_core.rao_kupper.likelihood import information, sigmoid
from sampler_core.rao_kupper.matches import A_WINS, B_WINS, TIE

# The variances of an ordinary taste that are tried, in log strength, and that of a partiality.
_VARIANCES, PARTIAL_VARIANCE = np.r_[0, np.geomspace(1e-3, 8, 27)], 16.0
# Before any vote is seen: the share of judges who have one, the chance that some of them work
# together for a label, and the share of its judges that they then are.
_PARTIAL_JUDGES, _CAMPAIGN, _CAMPAIGNERS = 0.02, 0.05, 0.1
_SUSPECT = 1.25  # standard errors from the peers, short of which a cell is not looked into
_NEWTON_STEPS = 8


class Tastes(NamedTuple):
    """What the judges favour."""

    variance: float  # of an ordinary taste
    known: Float[np.ndarray, "cell"]  # the information in a cell's votes
    partiality: Float[np.ndarray, "cell"]  # the chance that its taste is no ordinary one
    favour: Float[np.ndarray, "cell"]  # its log odds if above 0, negated for a dislike

    @classmethod
    def none(cls, n_cells: int) -> "Tastes":
        """Return the tastes of judges who have none."""
        return cls(0.0, *np.zeros((3, n_cells)))

    def fair(self, panel: Panel) -> Float[np.ndarray, "row"]:
        """Return the chance that each row's judge is partial to neither label."""
        return np.asarray((1 - self.partiality[panel.cells]).prod(axis=0))


def fit_tastes(
    panel: Panel, peers: Peers, habits: Habits, heeded: Float[np.ndarray, "cell"], suspicion: float
) -> Tastes:
    """Return the tastes. Their variance is learned from each cell as far as it is `heeded`.

    That variance covers all that judges differ in, attention too. Among a few labels a taste
    can't be told from inattention, and a minority must not be silenced for its view.
    No partiality's prior odds are below `suspicion`.
    """
    counts, gaps, margins = panel.matches.counts.T, peers.gaps(panel), habits.margins(panel, peers)
    weights = counts[[A_WINS, B_WINS]] + counts[TIE]

    def residuals(leads: Float[np.ndarray, "row"]) -> Float[np.ndarray, "2 cell"]:
        shortfalls = margins + np.outer([-1, 1], leads)
        known = panel.by_cell(panel.matches.weights * information(shortfalls)) + 1e-9
        return np.stack([panel.by_cell(np.subtract(*weights * sigmoid(shortfalls)), -1), known])

    scores, known = residuals(gaps + peers.effects)
    variance = _ordinary_variance(scores, known, peers, heeded)
    leads = habits.attention[panel.judges] * gaps + peers.effects
    scores, own = residuals(leads)
    scale = np.maximum(habits.attention[panel.judge_of] ** 2, 1)
    ordinary = scale * (peers.variances + variance * (1 + peers.concentration))
    is_suspect = scores**2 > _SUSPECT**2 * own * (1 + own * ordinary)
    odds = np.full(len(scores), -np.inf)
    odds[is_suspect] = _log_bayes_factors(panel, leads, margins, is_suspect, ordinary[is_suspect])
    odds += np.log(np.maximum(_prior_odds(panel, odds, scores > 0), suspicion))
    # A cell's residual has its rivals' tastes in it too.
    variance *= 1 - 1 / panel.matches.n_labels
    return Tastes(variance, known, sigmoid(odds), np.maximum(odds, 0) * np.sign(scores))


def _prior_odds(
    panel: Panel, log_factors: Float[np.ndarray, "cell"], is_liked: Bool[np.ndarray, "cell"]
) -> Float[np.ndarray, "cell"]:
    """Return the odds of a partiality, given how the other judges treat that label."""
    sides = 2 * panel.label_of + is_liked
    own = np.logaddexp(np.log1p(-_CAMPAIGNERS), np.log(_CAMPAIGNERS) + log_factors)
    own = np.where(np.isfinite(log_factors), own, 0)
    campaign = np.log(_CAMPAIGN / panel.matches.n_labels) + np.bincount(sides, own)[sides] - own
    alone = _PARTIAL_JUDGES / np.bincount(panel.judge_of)[panel.judge_of]
    return np.asarray(alone + _CAMPAIGNERS * sigmoid(campaign))


def _ordinary_variance(
    scores: Float[np.ndarray, "cell"],
    known: Float[np.ndarray, "cell"],
    peers: Peers,
    heeded: Float[np.ndarray, "cell"],
) -> float:
    """Return the most likely variance, which is 0 unless the peers know enough to show one."""
    used = (peers.variances < 0.5) & (heeded > 0) & (known > 0.3)
    squares, luck = (scores / known)[used] ** 2, (1 / known + peers.variances)[used]
    growth, heeded = 1 + peers.concentration[used], heeded[used]

    def evidence(variance: float) -> float:
        total = luck + variance * growth
        return float(-heeded @ (squares / total + np.log(total)) / 2 - (variance > 0))

    return float(max(_VARIANCES, key=evidence))


def _log_bayes_factors(
    panel: Panel,
    leads: Float[np.ndarray, "row"],
    margins: Float[np.ndarray, "row"],
    is_suspect: Bool[np.ndarray, "cell"],
    ordinary: Float[np.ndarray, "suspect"],
) -> Float[np.ndarray, "suspect"]:
    """Compare a partiality with an ordinary taste, by Laplace's method in each suspect cell."""
    sides, rows = np.nonzero(is_suspect[panel.cells])
    cells, counts = (np.cumsum(is_suspect) - 1)[panel.cells[sides, rows]], panel.matches.counts
    weights = (counts[rows][:, [A_WINS, B_WINS]] + counts[rows, TIE, None]).T
    signs = np.outer([-1, 1], 1 - 2 * sides)  # of the taste, in each term's shortfall
    start = margins[rows] + np.outer([-1, 1], leads[rows])

    def summed(values: Float[np.ndarray, "2 entry"]) -> Float[np.ndarray, "suspect"]:
        return np.bincount(cells, (weights * values).sum(axis=0), len(ordinary)).astype(float)

    def evidence(variances: Float[np.ndarray, "suspect"]) -> Float[np.ndarray, "suspect"]:
        tastes = np.zeros(len(variances))
        for _ in range(_NEWTON_STEPS):
            misses = sigmoid(start + signs * tastes[cells])
            bend = summed(misses * (1 - misses)) + 1 / variances
            tastes -= ((summed(signs * misses) + tastes / variances) / bend).clip(-1.5, 1.5)
        height = -summed(np.logaddexp(0, start + signs * tastes[cells]))
        return np.asarray(height - (tastes**2 / variances + np.log(bend * variances)) / 2)

    return np.asarray(evidence(ordinary + PARTIAL_VARIANCE) - evidence(ordinary))
