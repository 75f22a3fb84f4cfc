"""Each case's Plackett-Luce posterior, under a prior that was learned or is flat."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sampler_core.axes import Bool, Float, Int
from sampler_core.crowd.learn import Learned
from sampler_core.crowd.prior import expect
from sampler_core.plackett_luce.canonical import Prior
from sampler_core.plackett_luce.checks import NO_GOLD, REST, Forecasts, forecasts_of
from sampler_core.plackett_luce.columns import (
    ANONYMOUS,
    RankingColumns,
    find_listings,
    group_rows,
    sort_rows,
)
from sampler_core.plackett_luce.fit import LabelSummaries, Posteriors, fit_columns
from sampler_core.plackett_luce.options import MIN_PRIOR_SHAPE, Sampling

# One reader's word makes a label at most this certain, unless they are right more often.
LONE_CERTAINTY = 0.9
# Prior shapes are rounded to so many steps for each doubling, so that like cases are fitted once.
_STEPS = 16


class LabelRows(NamedTuple):
    """Some labels of each case, and a row for its REST together. NaN is what was not sampled."""

    case: Int[np.ndarray, "row"]
    label: Int[np.ndarray, "row"]
    is_listed: Bool[np.ndarray, "row"]
    irn: Float[np.ndarray, "row"]
    p_fitted: Float[np.ndarray, "row"]  # its chance of being true, by the fits without the vote
    summaries: LabelSummaries


class Inferred(NamedTuple):
    """The posteriors of some cases."""

    labels: LabelRows
    rhat: Float[np.ndarray, "case"]
    ess: Float[np.ndarray, "case"]
    converged: Bool[np.ndarray, "case"]
    n_unlisted: Int[np.ndarray, "case"]  # the labels that its REST stands for


def infer(
    rankings: RankingColumns,
    gold: Int[np.ndarray, "case"],
    n_labels: int,
    learned: Learned | None,
    sampling: Sampling,
    progress: Callable[[int], object] | None = None,
) -> Inferred:
    """Return each case's posterior. With nothing learned, the prior is flat and gold is unused."""
    if learned:
        labels, fitted = _infer_learned(rankings, gold, learned, sampling, progress)
        n_unlisted = n_labels - np.bincount(labels.case, labels.label != REST).astype(np.int64)
    else:
        fitted = fit_columns(rankings, n_labels, sampling, progress)
        forecasts, n_unlisted = forecasts_of(fitted), fitted.cases.n_unlisted[fitted.case_row]
        listed = LabelSummaries(*(column[fitted.label_row] for column in fitted.labels))
        labels = _label_rows(forecasts, listed, fitted.study.irn, np.nan * forecasts.p_top1)
    cases, row = fitted.cases, fitted.case_row
    return Inferred(labels, cases.rhat[row], cases.ess[row], cases.converged[row], n_unlisted)


def doubt_lone_readers(
    labels: LabelRows,
    rankings: RankingColumns,
    gold: Int[np.ndarray, "case"],
    learned: Learned | None,
) -> LabelRows:
    """Cap the certainty of a case that has one reader. The other labels share the excess."""
    rows = rankings.take(learned.roles.votes[rankings.reader]) if learned else rankings
    anonymous_ranking = np.where(rows.reader == ANONYMOUS, rows.ranking, 0)
    rows = rows.take(group_rows(rows.case, rows.reader, anonymous_ranking)[1])
    limit = np.full(len(gold), LONE_CERTAINTY)
    if learned:
        limit[rows.case] = np.maximum(learned.shown_accuracy[rows.reader], LONE_CERTAINTY)
    is_lone = (np.bincount(rows.case, rows.weight, len(gold)) <= 1) & (gold == NO_GOLD)
    case, p_top1 = labels.case, labels.summaries.p_top1
    is_over = is_lone[case] & (p_top1 > limit[case])
    others = labels.summaries.plausibility * ~is_over
    total = np.bincount(case, others)[case]
    excess = np.bincount(case, (p_top1 - limit[case]) * is_over)[case]
    shared = p_top1 + excess * others / np.maximum(total, 1e-300)
    p_top1 = np.where(is_over & (total > 0), limit[case], shared)
    p_top3 = np.maximum(labels.summaries.p_top3, p_top1)
    return labels._replace(summaries=labels.summaries._replace(p_top1=p_top1, p_top3=p_top3))


def _infer_learned(
    rankings: RankingColumns,
    gold: Int[np.ndarray, "case"],
    learned: Learned,
    sampling: Sampling,
    progress: Callable[[int], object] | None,
) -> tuple[LabelRows, Posteriors]:
    counted = rankings._replace(weight=rankings.weight * sampling.reliability)
    answers, blend = learned.lay_out(counted, gold), learned.blend
    candidates, members = answers.candidates, learned.fits.members(answers)
    expected = expect(learned.rows, answers, blend.for_readers.apply(members, candidates))
    shapes = expected.shapes(learned.spread)
    with np.errstate(divide="ignore"):
        steps = (np.round(np.log2(part) * _STEPS) for part in candidates.item_shapes(shapes))
        prior = Prior(*(np.exp2(part / _STEPS) for part in steps))
    # For the chance of being in the first three, a pool's labels are taken to be alike.
    wrong = 1 - learned.rows.n_right.sum() / (learned.rows.n_answers.sum() + 1)
    split_shape = max(learned.spread.concentration * wrong / answers.n_labels, MIN_PRIOR_SHAPE)
    sampling = replace(sampling, unlisted="each", prior_shape=split_shape)
    heard = rankings._replace(weight=rankings.weight * learned.roles.votes[rankings.reader])
    fitted = fit_columns(heard, answers.n_labels, sampling, progress, prior)

    row = fitted.label_row[sort_rows(fitted.study.case, fitted.study.label)]
    listed = LabelSummaries(*(column[row] for column in fitted.labels))
    pools = fitted.cases.unlisted_plausibility[fitted.case_row]
    means = candidates.split_pools(shapes, listed.plausibility, pools)
    forecasts = expected.forecasts(means, blend.apply(members, candidates))
    kept = forecasts.listed | (forecasts.plausibility > 0) | (forecasts.p_top1 > 0)
    p_fitted = expected.with_named(blend.of_fits(members))[kept]
    return _label_rows(forecasts.take(kept), listed, find_listings(rankings).irn, p_fitted), fitted


def _label_rows(
    forecasts: Forecasts,
    listed: LabelSummaries,
    irn: Float[np.ndarray, "listing"],
    p_fitted: Float[np.ndarray, "row"],
) -> LabelRows:
    """Join the forecasts to what is known only of the listed labels."""

    def or_nan(values: Float[np.ndarray, "listing *draw"]) -> Float[np.ndarray, "row *draw"]:
        column = np.full((len(p_fitted), *values.shape[1:]), np.nan, values.dtype)
        column[forecasts.listed] = values
        return column

    summaries = LabelSummaries(*map(or_nan, listed))._replace(
        plausibility=forecasts.plausibility,
        p_top1=forecasts.p_top1,
        p_top3=np.maximum(or_nan(listed.p_top3), forecasts.p_top1),
    )
    case, label, *_, is_listed = forecasts
    return LabelRows(case, label, is_listed, or_nan(irn), p_fitted, summaries)
