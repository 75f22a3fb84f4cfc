"""Do a model's probabilities come true? Hide a reader of each case, and compare."""

from typing import NamedTuple, Self

import numpy as np

from sampler_core.axes import Bool, Float, Int
from sampler_core.checks import Check, compare
from sampler_core.plackett_luce.columns import RankingColumns, group_rows
from sampler_core.plackett_luce.fit import Posteriors, fit_columns
from sampler_core.plackett_luce.options import Sampling

NO_GOLD = -1
# The label of a row that stands for all the labels that have no row in its case, in equal parts.
REST = -1
# A reader is hidden from at most so many cases, and gold is checked on as many.
MOST_CASES = 2000
# No choice counts as less likely than this, so that one surprise can't make the loss infinite.
_LEAST_CHANCE = 1e-6


class Forecasts(NamedTuple):
    """What a model says of the labels of some cases."""

    case: Int[np.ndarray, "row"]
    label: Int[np.ndarray, "row"]  # or REST
    plausibility: Float[np.ndarray, "row"]
    p_top1: Float[np.ndarray, "row"]
    listed: Bool[np.ndarray, "row"]

    def take(self, rows: Bool[np.ndarray, "row"]) -> Self:
        """Return some rows."""
        return type(self)(*(column[rows] for column in self))


def forecasts_of(fitted: Posteriors) -> Forecasts:
    """Return a row for each listing of a fitted study, and then one for each case's REST."""
    labels, cases, rows, case_rows = fitted.labels, fitted.cases, fitted.label_row, fitted.case_row
    return Forecasts(
        np.append(fitted.study.case, np.arange(len(case_rows))),
        np.append(fitted.study.label, np.full(len(case_rows), REST)),
        np.append(labels.plausibility[rows], cases.unlisted_plausibility[case_rows]),
        np.append(labels.p_top1[rows], cases.unlisted_p_top1[case_rows]),
        np.arange(len(rows) + len(case_rows)) < len(rows),
    )


class Hidden(NamedTuple):
    """A study with one reader taken from some cases."""

    kept: RankingColumns  # of every case
    cases: Int[np.ndarray, "_"]  # those that lost a reader
    rankings: RankingColumns  # one of each, with the cases numbered afresh


class FirstChoices(NamedTuple):
    """What each hidden reader could put first. A row stands for `counts` labels that are alike."""

    case: Int[np.ndarray, "row"]
    counts: Float[np.ndarray, "row"]
    chances: Float[np.ndarray, "row"]
    chosen: Float[np.ndarray, "row"]
    p_top1: Float[np.ndarray, "row"]
    listed: Float[np.ndarray, "row"]

    @classmethod
    def of(cls, forecasts: Forecasts, hidden: RankingColumns, n_labels: int) -> Self:
        """Set the hidden readers' first choices beside their forecasts. A tie counts in parts."""
        is_first, is_unseen = hidden.place == 1, np.bincount(hidden.case, hidden.unseen) > 0
        own = forecasts.take(forecasts.label != REST)
        rest = np.bincount(forecasts.case, forecasts.plausibility * (forecasts.label == REST))
        per_label = rest / np.maximum(n_labels - np.bincount(own.case), 1)

        # A row for each label that has a forecast or was ranked, then one for each case's others.
        case = np.append(own.case, hidden.case)
        row, firsts = group_rows(case, np.append(own.label, hidden.label))
        of_own, of_hidden = np.split(row, [len(own.case)])
        counts = np.append(np.ones(len(firsts)), n_labels - np.bincount(case[firsts]))
        case = np.append(case[firsts], np.arange(len(rest)))
        chances = per_label[case]
        p_top1, listed, ranked, chosen = np.zeros((4, len(case)))
        chances[of_own], p_top1[of_own], listed[of_own] = own.plausibility, own.p_top1, own.listed
        ranked[of_hidden] = 1
        chosen[of_hidden] = is_first / np.bincount(hidden.case, is_first)[hidden.case]

        # A reader who saw only some labels chose among those.
        counts *= np.where(is_unseen[case], ranked, 1)
        chances = np.maximum(chances, _LEAST_CHANCE / n_labels)
        chances /= np.bincount(case, chances * counts)[case]
        return cls(case, counts, chances, chosen, p_top1, listed)

    def checks(self) -> list[Check]:
        """Check how often a choice is the top label or an unlisted one, and its log loss."""
        case, counts, chances, chosen, p_top1, listed = self
        order, is_top = np.lexsort((chances, p_top1, counts > 0, case)), np.zeros(len(case))
        is_top[order[np.cumsum(np.bincount(case)) - 1]] = 1

        def check(name: str, scores: Float[np.ndarray, "row"]) -> Check:
            claimed, squares = (np.bincount(case, counts * chances * scores**n) for n in (1, 2))
            return compare(name, claimed, np.bincount(case, chosen * scores), squares - claimed**2)

        scores = {"first_choice": is_top, "unlisted": 1 - listed, "log_loss": self._losses()}
        return [check(name, values) for name, values in scores.items()]

    def log_losses(self) -> Float[np.ndarray, "case"]:
        """Return minus the log probability of each hidden reader's first choice."""
        return np.bincount(self.case, self.chosen * self._losses())

    def _losses(self) -> Float[np.ndarray, "row"]:
        return np.asarray(-np.log(np.maximum(self.chances, _LEAST_CHANCE)))


def choose_cases(
    wanted: Bool[np.ndarray, "case"], random: np.random.Generator
) -> Int[np.ndarray, "_"]:
    """Return the wanted cases, or a sample if they are too many."""
    return np.sort(random.permutation(np.flatnonzero(wanted))[:MOST_CASES])


def hide_readers(
    rankings: RankingColumns, may_hide: Bool[np.ndarray, "case"], random: np.random.Generator
) -> Hidden:
    """Take a random reader, with all their rounds, from cases that have another."""
    ranking, firsts = group_rows(rankings.case, rankings.ranking)
    lots = random.exponential(size=len(firsts)) / rankings.counted[firsts]
    order = np.lexsort((lots, rankings.case[firsts]))
    starts = np.searchsorted(rankings.case[firsts], np.arange(len(may_hide)))
    chosen = order[starts.clip(0, len(order) - 1)]  # the last cases may have no ranking
    is_chosen = ranking == chosen[rankings.case]
    is_same_reader = (rankings.reader >= 0) & (
        rankings.reader == rankings.reader[firsts][chosen][rankings.case]
    )
    left = rankings.weight - (is_chosen | is_same_reader)
    cases = choose_cases(may_hide & (np.bincount(rankings.case, left, len(may_hide)) > 0), random)
    left = np.where(np.isin(rankings.case, cases), left, rankings.weight)
    kept = rankings._replace(weight=left).take(left > 0)
    return Hidden(kept, cases, rankings.take(is_chosen).of_cases(cases))


def check_gold(forecasts: Forecasts, gold: Int[np.ndarray, "case"]) -> Check:
    """Set each case's certainty, with its gold hidden, beside whether its label is the gold one."""
    own = forecasts.take(forecasts.label != REST)
    best = np.lexsort((own.p_top1, own.case))[np.cumsum(np.bincount(own.case)) - 1]
    claimed = own.p_top1[best]
    return compare("gold", claimed, own.label[best] == gold, claimed * (1 - claimed))


def check_plain_model(
    rankings: RankingColumns, gold: Int[np.ndarray, "case"], n_labels: int, sampling: Sampling
) -> list[Check]:
    """Check the model that learns nothing across cases."""

    def forecast(rankings: RankingColumns) -> Forecasts:
        return forecasts_of(fit_columns(rankings, n_labels, sampling))

    random, checks = np.random.default_rng(sampling.seed), []
    hidden = hide_readers(rankings, np.ones(len(gold), bool), random)
    if len(hidden.cases):
        forecasts = forecast(hidden.kept.of_cases(hidden.cases))
        checks += FirstChoices.of(forecasts, hidden.rankings, n_labels).checks()
    if len(known := choose_cases(gold != NO_GOLD, random)):
        checks.append(check_gold(forecast(rankings.of_cases(known)), gold[known]))
    return checks
