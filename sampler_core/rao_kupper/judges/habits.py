"""Each judge's attention, which multiplies the peers' lead, and their readiness to call a tie."""

from typing import NamedTuple

import numpy as np

from sampler_core.axes import Bool, Float
from sampler_core.rao_kupper.judges.panel import Panel, Peers
from sampler_core.rao_kupper.likelihood import sigmoid
from sampler_core.rao_kupper.matches import A_WINS, B_WINS, TIE

_NEWTON_STEPS = 2
# Only to keep the attention of a judge with few votes finite. It is divided out again.
_ATTENTION_SPREAD = 2.0
# The pools that are tried: the share who guess, and the others' mean attention and its spread.
_GUESSING = 0, 0.02, 0.05, 0.1, 0.2, 0.4, 0.7
_MEANS, _SPREADS = np.geomspace(0.5, 3, 11), (0, 0.1, 0.2, 0.35, 0.5)
_MOST_WORTH = 2.0


class Leniency(NamedTuple):
    """The log of each judge's margin over the pool's."""

    logs: Float[np.ndarray, "judge"]
    variance: float = 0.5  # among judges

    def improved(
        self,
        panel: Panel,
        counts: Float[np.ndarray, "3 row"],
        leads: Float[np.ndarray, "row"],
        margin: float,
    ) -> "Leniency":
        """Take one of Newton's steps, and learn the variance by MacKay's update."""
        margins, ties = margin * np.exp(self.logs), panel.by_judge(counts[TIE])
        pulls, bends = _derivatives(counts, leads, margins[panel.judges])
        of_a_tie = 2 * margins / -np.expm1(-2 * margins)
        rise = ties * of_a_tie - margins * panel.by_judge(pulls.sum(axis=0))
        bend = margins**2 * panel.by_judge(bends) + ties * of_a_tie**2 * np.exp(-2 * margins)
        left = 1 / (bend + np.maximum(-rise, 0) + 1 / self.variance)
        logs = self.logs + (left * (rise - self.logs / self.variance)).clip(-1, 1)
        variance = (logs @ logs + 0.01) / ((1 - left / self.variance).sum() + 1)
        return Leniency(logs, float(np.clip(variance, 1e-3, 4)))


class Habits(NamedTuple):
    """The mode of equation 49 for each judge."""

    attention: Float[np.ndarray, "judge"]
    leniency: Leniency
    # The attention's likelihood as a normal: its mean, and one over its variance.
    slope: Float[np.ndarray, "judge"]
    precision: Float[np.ndarray, "judge"]

    @classmethod
    def usual(cls, n_judges: int) -> "Habits":
        """Return the habits of judges who are all alike."""
        ones, zeros = np.ones(n_judges), np.zeros(n_judges)
        return cls(ones, Leniency(zeros), ones, zeros)

    def margins(self, panel: Panel, peers: Peers) -> Float[np.ndarray, "row"]:
        """Return the margin of each row's judge."""
        return np.asarray(peers.margin * np.exp(self.leniency.logs)[panel.judges])


def fit_habits(
    panel: Panel, peers: Peers, fair: Float[np.ndarray, "row"], taste: float, habits: Habits
) -> Habits:
    """Improve the habits. Rows count as far as they are `fair`, and `taste` is a variance."""
    counts, (gaps, doubt) = panel.matches.counts.T * fair, _shrunk_gaps(panel, peers, taste)
    for _ in range(_NEWTON_STEPS):
        leads = (attention := habits.attention)[panel.judges] * gaps + peers.effects
        habits = habits._replace(
            leniency=habits.leniency.improved(panel, counts, leads, peers.margin)
        )
        (pull_a, pull_b), bends = _derivatives(counts, leads, habits.margins(panel, peers))
        score = panel.by_judge((pull_a - pull_b) * gaps)
        known = panel.by_judge(bends * gaps**2) + 1e-9
        step = (score + (1 - attention) / _ATTENTION_SPREAD**2) / (known + _ATTENTION_SPREAD**-2)
        likelihood = attention + score / known, 1 / (1 / known + doubt)
        habits = Habits(attention + step.clip(-1, 1), habits.leniency, *likelihood)
    return habits


def worth_of(
    habits: Habits, is_measured: Bool[np.ndarray, "judge"]
) -> tuple[Float[np.ndarray, "judge+1"], float]:
    """Return each judge's expected attention over the usual one, and that usual attention.

    Judges are alike unless they show otherwise. One who is not measured gets the pool's mean, and
    so does the anonymous judge, who comes last.
    """
    slopes, noise = habits.slope[is_measured], 1 / habits.precision[is_measured]

    def density(mean: Float[np.ndarray, "*n"], spread: float) -> Float[np.ndarray, "*n judge"]:
        variance = noise + spread**2
        return np.asarray(np.exp(-((slopes - mean) ** 2) / (2 * variance)) / np.sqrt(variance))

    of_guessing, pools = density(np.zeros(1), 0), []
    for mean in _MEANS:
        for spread in _SPREADS:
            of_attending = density(mean, mean * spread)
            for share in _GUESSING:
                fit = np.log(share * of_guessing + (1 - share) * of_attending + 1e-300).sum()
                penalty = (share > 0) + (spread > 0) + 2 * np.log(mean) ** 2
                pools.append((fit - penalty, mean, mean * spread, share))
    _, mean, spread, share = max(pools)
    of_attending = (1 - share) * density(mean, spread) + 1e-300
    attends = of_attending / (of_attending + share * of_guessing)
    attention = mean + (slopes - mean) * spread**2 / (spread**2 + noise)
    worth = np.full(len(is_measured) + 1, 1.0 - share)
    worth[:-1][is_measured] = attends * np.clip(attention / mean, 0, _MOST_WORTH)
    return worth, float(mean)


def _derivatives(
    counts: Float[np.ndarray, "3 row"],
    leads: Float[np.ndarray, "row"],
    margins: Float[np.ndarray, "row"],
) -> tuple[Float[np.ndarray, "2 row"], Float[np.ndarray, "row"]]:
    """Return how hard each side pulls on the lead, and minus the second derivative in it."""
    misses = sigmoid(margins + np.outer([-1, 1], leads))
    pulls = (counts[[A_WINS, B_WINS]] + counts[TIE]) * misses
    return pulls, (pulls * (1 - misses)).sum(axis=0)


def _shrunk_gaps(
    panel: Panel, peers: Peers, taste: float
) -> tuple[Float[np.ndarray, "row"], Float[np.ndarray, "judge"]]:
    """Return the gaps without the peers' noise, and the variance that it leaves in an attention.

    Peers who guess, or who saw little, show no differences between labels, and so test nobody.
    """
    seen = panel.by_cell(panel.matches.weights) * peers.know

    def mean(values: Float[np.ndarray, "cell"]) -> Float[np.ndarray, "judge"]:
        return np.asarray(panel.over_cells(seen * values) / (panel.over_cells(seen) + 1e-300))

    noise = peers.variances + taste * peers.concentration
    centred = (peers.strengths - mean(peers.strengths)[panel.judge_of]) * peers.know
    shares = seen / (panel.over_cells(seen)[panel.judge_of] + 1e-300)
    by_chance = mean(noise) + np.sqrt(2 * panel.over_cells((shares * noise) ** 2))
    signal = np.maximum(mean(centred**2) - by_chance, 0)[panel.judge_of]
    kept = signal / (signal + noise)
    strengths = kept * centred
    doubt = panel.over_cells((shares * strengths) ** 2 * (kept * noise + taste))
    gaps = np.subtract(*strengths[panel.cells]) + panel.matches.offsets
    return gaps, (doubt + 1e-12) / (mean(strengths**2) ** 2 + 1e-24)
