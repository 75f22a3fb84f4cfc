"""Learn what a study's cases share, and check it on readers and gold that were hidden."""

from typing import NamedTuple, Self

import numpy as np

from sampler_core.axes import Float, Int
from sampler_core.checks import MOST_ERRORS, Check
from sampler_core.crowd.answers import FEW_LABELS, Answers, find_answers
from sampler_core.crowd.blend import Blend, calibrate, choose_blend
from sampler_core.crowd.fits import Fits, fit_study
from sampler_core.crowd.hidden_readers import USUAL_SPREAD, HiddenReaders, hide_informative_readers
from sampler_core.crowd.prior import ConfusionRows, Spread, count_rows, expect
from sampler_core.crowd.screening import Roles, screen_readers
from sampler_core.mcmc.devices import find_device
from sampler_core.mcmc.threads import every_core
from sampler_core.plackett_luce.checks import (
    NO_GOLD,
    Forecasts,
    check_gold,
    choose_cases,
)
from sampler_core.plackett_luce.columns import RankingColumns
from sampler_core.plackett_luce.options import Sampling

# The gold is split into so many parts, and each is predicted by a fit that has only the others.
_FOLDS = 4
# Beside a reader's gold, the fits' view of their accuracy is worth so many cases.
_FITTED_CASES = 10


class Learned(NamedTuple):
    """All that a case's posterior takes from the other cases."""

    roles: Roles
    fits: Fits
    blend: Blend
    rows: ConfusionRows
    spread: Spread
    shown_accuracy: Float[np.ndarray, "reader"]  # as far as other readers or gold bear it out

    def lay_out(self, rankings: RankingColumns, gold: Int[np.ndarray, "case"]) -> Answers:
        """Return some cases as these parameters take them."""
        is_dense = self.fits.confusions is not None
        return find_answers(rankings, gold, self.roles, len(self.rows.shares), is_dense=is_dense)

    def with_readers(
        self, kept: Int[np.ndarray, "_"], other: Self, taken: Int[np.ndarray, "_"]
    ) -> Self:
        """Return the `kept` readers, then another learning's `taken`, and the average one."""

        def join(old: np.ndarray, new: np.ndarray) -> np.ndarray:
            return np.concatenate([old[kept], new[taken], old[-1:]])

        (skills, confusions, _), (new_skills, new_confusions, _) = self.fits, other.fits
        if confusions:
            table = new_confusions.table if new_confusions else new_skills.table()
            confusions = confusions._replace(table=join(confusions.table, table))
        return self._replace(
            roles=Roles(*map(join, self.roles, other.roles)),
            fits=Fits(skills._replace(knows=join(skills.knows, new_skills.knows)), confusions),
            shown_accuracy=join(self.shown_accuracy, other.shown_accuracy),
        )


class Learning(NamedTuple):
    """What was learned, and how it fared."""

    learned: Learned
    checks: list[Check]
    gains: Float[np.ndarray, "_"]  # in each hidden reader's log loss, over a flat prior
    base_rates: Float[np.ndarray, "2 label"]  # the ends of their 90% intervals
    held_out: Forecasts | None  # of the gold cases, each by the fits that lacked its gold

    @property
    def is_clearly_worse(self) -> bool:
        """Whether a flat prior predicts the hidden readers better, beyond chance."""
        n = len(self.gains)
        return bool(n > 1 and self.gains.mean() < -MOST_ERRORS * self.gains.std() / np.sqrt(n))


class _FittedStudy(NamedTuple):
    """A study and its fits."""

    answers: Answers
    fits: Fits
    members: Float[np.ndarray, "3 candidate"]

    def count_rows(self, blend: Blend) -> ConfusionRows:
        truths = blend.for_readers.apply(self.members, self.answers.candidates)
        return count_rows(self.answers, truths)

    def predict(self, answers: Answers, hidden: RankingColumns, blend: Blend) -> HiddenReaders:
        truths = blend.for_readers.apply(self.fits.members(answers), answers.candidates)
        return HiddenReaders(expect(self.count_rows(blend), answers, truths), hidden)


def learn(
    rankings: RankingColumns, gold: Int[np.ndarray, "case"], n_labels: int, sampling: Sampling
) -> Learning:
    """Fit the study, and again without some readers, and without each part of its gold."""
    roles, device = screen_readers(rankings, gold, n_labels), find_device(sampling.device)

    def lay_out(rankings: RankingColumns, gold: Int[np.ndarray, "case"]) -> Answers:
        counted = rankings._replace(weight=rankings.weight * sampling.reliability)
        return find_answers(counted, gold, roles, n_labels, is_dense=1 < n_labels <= FEW_LABELS)

    def fit(rankings: RankingColumns, gold: Int[np.ndarray, "case"]) -> _FittedStudy:
        fits = fit_study(answers := lay_out(rankings, gold), device)
        return _FittedStudy(answers, fits, fits.members(answers))

    def fit_without(cases: Int[np.ndarray, "_"]) -> Fits:
        is_hidden = np.isin(np.arange(len(gold)), cases)
        return fit_study(lay_out(rankings, np.where(is_hidden, NO_GOLD, gold)), device)

    random = np.random.default_rng(0)
    known = choose_cases(gold != NO_GOLD, random)
    fold = random.permutation(len(known)) % _FOLDS
    with every_core() as threads:
        fitting = threads.map(fit, [rankings], [gold])
        without_gold = threads.map(fit_without, [known[fold == nth] for nth in np.unique(fold)])
        hidden = hide_informative_readers(rankings, gold, roles)
        blind, whole, fold_fits = fit(hidden.kept, gold), next(fitting), list(without_gold)

    log_odds, spread, checks, gains = 0.0, USUAL_SPREAD, [], np.zeros(0)
    if len(hidden.cases):
        tried = lay_out(hidden.kept.of_cases(hidden.cases), gold[hidden.cases])
        unhedged = Blend(blind.fits.p_confusions, vote=0, temperature=1)
        concentration, log_odds = blind.predict(tried, hidden.rankings, unhedged).measure_cases()
    blend = choose_blend(whole.fits, whole.answers, log_odds)
    held_out = None
    if len(known):
        tested = lay_out(rankings.of_cases(known), np.full(len(known), NO_GOLD))
        blend, forecasts = _try_on_gold(blend, fold_fits, fold, tested, gold[known])
        checks.append(check_gold(forecasts, gold[known]))
        held_out = forecasts._replace(case=known[forecasts.case])
    if len(hidden.cases):
        readers = blind.predict(tried, hidden.rankings, blend)
        of_readers, gains = readers.judge(spread := readers.tune(concentration))
        checks = of_readers + checks
    shown = _show_accuracy(whole.answers, blend.of_fits(whole.members))
    learned = Learned(roles, whole.fits, blend, whole.count_rows(blend), spread, shown)
    return Learning(learned, checks, gains, _bound_base_rates(whole), held_out)


def _try_on_gold(
    blend: Blend,
    without: list[Fits],
    fold: Int[np.ndarray, "case"],
    answers: Answers,
    gold: Int[np.ndarray, "case"],
) -> tuple[Blend, Forecasts]:
    """Correct the blend, and return what it says of each case, with the fits without its fold."""
    candidates, case = answers.candidates, answers.candidates.case
    members = np.array([fits.members(answers) for fits in without])
    blend, p_true = calibrate(blend, members[fold[case], :, range(len(case))].T, candidates, gold)
    return blend, Forecasts(case, candidates.label, p_true, p_true, candidates.is_listed)


def _show_accuracy(
    answers: Answers, truths: Float[np.ndarray, "candidate"]
) -> Float[np.ndarray, "reader"]:
    """Count each reader's right answers as if one more had been wrong. The last has shown none."""
    rows, firsts, right = answers.places.rows, answers.first_choices, truths[answers.candidate]

    def by_reader(values: Float[np.ndarray, "row"]) -> Float[np.ndarray, "reader"]:
        return np.bincount(rows.reader + 1, values, answers.n_readers + 1)[1:]

    taught, known = (firsts * cases[rows.case] for cases in (answers.teaches, answers.has_gold))
    fitted = by_reader(taught * right) / (by_reader(taught) + 1)
    shown = (by_reader(known * right) + _FITTED_CASES * fitted) / (by_reader(known) + _FITTED_CASES)
    return np.append(shown, 0)


def _bound_base_rates(fitted: _FittedStudy) -> Float[np.ndarray, "2 label"]:
    """Span each fit's own interval, as the answers often can't tell which fit is right.

    A case that leaves its label in doubt is worth a part of one whose label is known.
    """
    answers, ends = fitted.answers, []
    for rates, chances in zip(fitted.fits.base_rates, fitted.members[:2], strict=True):
        doubt = answers.by_label(chances * (1 - chances))
        variance = np.maximum(rates * (1 - rates), 1e-12)
        worth = np.maximum(answers.n_cases - doubt / variance, 1)
        middle = rates + 1.645**2 / (2 * worth)
        half = 1.645 * np.sqrt(variance / worth + (1.645 / (2 * worth)) ** 2)
        ends += [(middle + sign * half) / (1 + 1.645**2 / worth) for sign in (-1, 1)]
    return np.array([np.min(ends, axis=0), np.max(ends, axis=0)])
