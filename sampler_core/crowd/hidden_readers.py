"""Predicting hidden readers: to tune the prior, to check it, and to set it against a flat one."""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

import numpy as np
import scipy

from sampler_core.axes import Float, Int
from sampler_core.checks import Check
from sampler_core.crowd.answers import Answers
from sampler_core.crowd.prior import Expected, Spread
from sampler_core.crowd.screening import Roles
from sampler_core.plackett_luce.checks import (
    NO_GOLD,
    FirstChoices,
    Forecasts,
    Hidden,
    hide_readers,
)
from sampler_core.plackett_luce.columns import RankingColumns, have_several
from sampler_core.plackett_luce.means import approximate_means

_CONCENTRATIONS = 2.0 ** np.arange(10)
# A row's weight is one of these times the concentration. It can be more than 1 where the chances of
# the true label follow the vote, and so hold the case's own answers already.
_WEIGHT_RATIOS = 2.0 ** np.array([-1, 0, 0.5, 1])
_SHARPNESSES = 2.0 ** np.array([-1, -0.5, 0, 0.3, 0.6])
# The spread's prior is log-normal, with these medians and deviations in doublings.
USUAL_SPREAD, _DOUBLINGS = Spread(16, 1, 16), Spread(3, 0.5, 3)
# Below this concentration, some cases are hard for all readers, who then err together. A few
# readers a case can't show that it is higher, so no posterior is narrower than this one makes it.
_HARD_CONCENTRATION = 32


class HiddenReaders(NamedTuple):
    """What the other cases suggest for the cases that lost a reader, and what that reader said."""

    expected: Expected
    hidden: RankingColumns

    def measure_cases(self) -> tuple[float, float]:
        """Ask how far a case's own readers predict another, beyond what its true label does.

        Return the concentration that gives the posterior mean of the variance between cases, and
        the log odds that some cases are hard.
        """
        logs = self._scores(np.outer(_CONCENTRATIONS, self.expected.mean_shares()))
        doublings = np.log2(_CONCENTRATIONS / USUAL_SPREAD.concentration)
        logs -= (doublings / _DOUBLINGS.concentration) ** 2 / 2
        variance = scipy.special.softmax(logs) @ (1 / (_CONCENTRATIONS + 1))
        hard = np.logaddexp.reduce(logs[_CONCENTRATIONS < _HARD_CONCENTRATION])
        easy = np.logaddexp.reduce(logs[_CONCENTRATIONS > _HARD_CONCENTRATION])
        return min(float(1 / variance - 1), _HARD_CONCENTRATION), float(hard - easy)

    def tune(self, concentration: float) -> Spread:
        """Return the posterior mean of the rest of the spread."""
        grid = product(concentration * _WEIGHT_RATIOS, _SHARPNESSES)
        spreads = [Spread(weight, sharpness, concentration) for weight, sharpness in grid]
        logs = self._scores(map(self.expected.shapes, spreads))
        logs -= ((np.log2(np.divide(spreads, USUAL_SPREAD)) / _DOUBLINGS) ** 2).sum(axis=1) / 2
        return Spread(*np.exp(scipy.special.softmax(logs) @ np.log(spreads)).tolist())

    def judge(self, spread: Spread) -> tuple[list[Check], Float[np.ndarray, "case"]]:
        """Return the checks, and how much less each reader surprises this prior than a flat one."""
        expected, answers = self.expected, self.expected.answers
        candidates, n_labels = answers.candidates, answers.n_labels
        means = _means(answers, expected.shapes(spread), answers.votes)
        learned = FirstChoices.of(expected.forecasts(means, expected.truths), self.hidden, n_labels)
        sizes = candidates.shares_of(np.ones(n_labels)) * candidates.is_pooled
        means = _means(answers, candidates.is_listed + candidates.normalised(sizes), True)
        flat = Forecasts(candidates.case, candidates.label, means, means, candidates.is_listed)
        flat_losses = FirstChoices.of(flat, self.hidden, n_labels).log_losses()
        return learned.checks(), flat_losses - learned.log_losses()

    def _scores(
        self, priors: Iterable[Float[np.ndarray, "candidate"]]
    ) -> Float[np.ndarray, "prior"]:
        """Return the log likelihood of the hidden first choices, up to a constant."""
        answers, hidden, scores = self.expected.answers, self.hidden, []
        ranked, is_first = _find_ranked(answers, hidden), hidden.place == 1
        part = is_first / np.bincount(hidden.case, is_first)[hidden.case]
        for shapes in priors:
            means = _means(answers, shapes, answers.votes)[ranked] + 1e-9
            among = np.where(hidden.unseen, np.bincount(hidden.case, means)[hidden.case], 1)
            scores.append(part @ np.log(means / among))
        return np.array(scores)


def hide_informative_readers(
    rankings: RankingColumns, gold: Int[np.ndarray, "case"], roles: Roles
) -> Hidden:
    """Hide a reader from some cases without gold. The same study always hides the same ones.

    Only a case of several readers shows how far they agree, so about half must stay so. What a
    hidden reader was shown is no secret, so an `unseen` ranking stays with no weight.
    """
    random, votes = np.random.default_rng(0), roles.votes[rankings.reader]
    informative = rankings.take(votes)
    if not votes.any():
        return Hidden(rankings, informative.case, informative)
    may_hide = (gold == NO_GOLD) & (np.bincount(informative.case, minlength=len(gold)) > 0)
    hidden = hide_readers(informative, may_hide, random)
    if 2 * have_several(hidden.kept).sum() < have_several(informative).sum():
        is_in_half = random.permutation(len(gold)) % 2 == 0
        hidden = hide_readers(informative, may_hide & is_in_half, random)
    shown = hidden.rankings.take(hidden.rankings.unseen)
    shown = shown._replace(
        case=hidden.cases[shown.case],
        ranking=shown.ranking.astype(np.int64) + int(rankings.ranking.max()) + 1,
        weight=0 * shown.weight,
    )
    parts = hidden.kept, rankings.take(~votes), shown
    return hidden._replace(kept=RankingColumns(*map(np.concatenate, zip(*parts, strict=True))))


def _means(
    answers: Answers, shapes: Float[np.ndarray, "candidate"], is_heard: np.ndarray | bool
) -> Float[np.ndarray, "candidate"]:
    """Return the posterior means under these prior shapes, given the rows that are heard."""
    candidates, places = answers.candidates, answers.places
    listed, pools = candidates.item_shapes(shapes)
    pooled = np.flatnonzero(pools)
    means = approximate_means(
        places._replace(rows=places.rows._replace(weight=places.rows.weight * is_heard)),
        (np.cumsum(candidates.is_listed) - 1)[answers.candidate],
        np.append(candidates.case[candidates.is_listed], pooled),
        np.append(listed, pools[pooled]),
    )
    pools[pooled] = means[len(listed) :]
    return candidates.split_pools(shapes, means[: len(listed)], pools)


def _find_ranked(answers: Answers, hidden: RankingColumns) -> Int[np.ndarray, "row"]:
    """Return the candidate of each hidden row: its label's, or else its case's REST."""
    candidates, width = answers.candidates, answers.n_labels + 1
    keys = candidates.case * width + candidates.label
    wanted = hidden.case * width + hidden.label
    at = np.searchsorted(keys, wanted).clip(0, len(keys) - 1)
    rests = np.searchsorted(candidates.case, hidden.case)
    return np.where(keys[at] == wanted, at, rests)
