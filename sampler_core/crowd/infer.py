"""Each case's Plackett-Luce posterior, under a prior that was learned or is flat."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sampler_core.axes import Bool, Float, Int
from sampler_core.crowd.blend import find_members
from sampler_core.crowd.items import name_unlisted, pool_shapes, split_pools
from sampler_core.crowd.learn import Learned
from sampler_core.crowd.prior import expect, find_shapes
from sampler_core.plackett_luce.canonical import Prior
from sampler_core.plackett_luce.checks import NO_GOLD, REST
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


class Labels(NamedTuple):
    """In order of case: labels, and a row for the REST together. NaN is what was not sampled."""

    case: Int[np.ndarray, "row"]
    label: Int[np.ndarray, "row"]
    is_listed: Bool[np.ndarray, "row"]
    irn: Float[np.ndarray, "row"]
    p_fitted: Float[np.ndarray, "row"]  # its chance of being true, by the fits without the vote
    summaries: LabelSummaries


class Inferred(NamedTuple):
    """The posteriors of some cases."""

    labels: Labels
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
        labels, n_unlisted = _as_labels(fitted), fitted.cases.n_unlisted[fitted.case_row]
    cases, row = fitted.cases, fitted.case_row
    return Inferred(labels, cases.rhat[row], cases.ess[row], cases.converged[row], n_unlisted)


def doubt_lone_readers(
    labels: Labels, rankings: RankingColumns, gold: Int[np.ndarray, "case"], learned: Learned | None
) -> Labels:
    """Cap the certainty of a case that has one reader. The other labels share the excess."""
    rows = rankings.take(learned.roles.votes[rankings.reader]) if learned else rankings
    _, each = group_rows(
        rows.case, rows.reader, np.where(rows.reader == ANONYMOUS, rows.ranking, 0)
    )
    rows, limit = rows.take(each), np.full(len(gold), LONE_CERTAINTY)
    if learned:
        limit[rows.case] = np.maximum(learned.shown_accuracy[rows.reader], LONE_CERTAINTY)
    is_lone = (np.bincount(rows.case, rows.weight, len(gold)) <= 1) & (gold == NO_GOLD)
    case, p_top1 = labels.case, labels.summaries.p_top1
    is_over = is_lone[case] & (p_top1 > limit[case])
    others = labels.summaries.plausibility * ~is_over
    room = np.bincount(case, others)[case]
    excess = np.bincount(case, (p_top1 - limit[case]) * is_over)[case]
    shared = p_top1 + excess * others / np.maximum(room, 1e-300)
    p_top1 = np.where(is_over & (room > 0), limit[case], shared)
    p_top3 = np.maximum(labels.summaries.p_top3, p_top1)
    return labels._replace(summaries=labels.summaries._replace(p_top1=p_top1, p_top3=p_top3))


def _as_labels(fitted: Posteriors) -> Labels:
    study, n = fitted.study, len(fitted.case_row)
    listed = LabelSummaries(*(column[fitted.label_row] for column in fitted.labels))
    return _with_unlisted(
        Labels(study.case, study.label, study.case >= 0, study.irn, study.irn * np.nan, listed),
        case=np.arange(n),
        label=np.full(n, REST),
        plausibility=fitted.cases.unlisted_plausibility[fitted.case_row],
        p_top1=fitted.cases.unlisted_p_top1[fitted.case_row],
        p_fitted=np.full(n, np.nan),
    )


def _infer_learned(
    rankings: RankingColumns,
    gold: Int[np.ndarray, "case"],
    learned: Learned,
    sampling: Sampling,
    progress: Callable[[int], object] | None,
) -> tuple[Labels, Posteriors]:
    answers = learned.lay_out(
        rankings._replace(weight=rankings.weight * sampling.reliability), gold
    )
    candidates, n_labels = answers.candidates, answers.n_labels
    members = find_members(learned.fits, answers)
    expected = expect(learned.rows, answers, learned.blend.for_readers.apply(members, candidates))
    shapes = find_shapes(expected, answers, learned.spread)
    with np.errstate(divide="ignore"):
        steps = (np.round(np.log2(part) * _STEPS) for part in pool_shapes(candidates, shapes))
        prior = Prior(*(np.exp2(part / _STEPS) for part in steps))
    # For the chance of being in the first three, a pool's labels are taken to be alike.
    wrong = 1 - learned.rows.n_right.sum() / (learned.rows.n_answers.sum() + 1)
    each = max(learned.spread.concentration * wrong / n_labels, MIN_PRIOR_SHAPE)
    heard = rankings._replace(weight=rankings.weight * learned.roles.votes[rankings.reader])
    fitted = fit_columns(
        heard, n_labels, replace(sampling, unlisted="each", prior_shape=each), progress, prior
    )

    row = fitted.label_row[sort_rows(fitted.study.case, fitted.study.label)]
    listed = LabelSummaries(*(column[row] for column in fitted.labels))
    pools = fitted.cases.unlisted_plausibility[fitted.case_row]
    case, label, (plausibility, p_true, p_fitted) = name_unlisted(
        candidates,
        expected,
        split_pools(candidates, shapes, listed.plausibility, pools),
        learned.blend.apply(members, candidates),
        learned.blend.of_fits(members),
    )
    own = np.pad(candidates.is_listed, (0, len(expected.named_case)))
    listed = listed._replace(p_top1=p_true[own], p_top3=np.maximum(listed.p_top3, p_true[own]))
    labels = Labels(
        case[own], label[own], own[own], find_listings(rankings).irn, p_fitted[own], listed
    )
    others = ~own & ((plausibility > 0) | (p_true > 0))
    columns = case, label, plausibility, p_true, p_fitted
    return _with_unlisted(labels, *(column[others] for column in columns)), fitted


def _with_unlisted(
    listed: Labels,
    case: Int[np.ndarray, "row"],
    label: Int[np.ndarray, "row"],
    plausibility: Float[np.ndarray, "row"],
    p_top1: Float[np.ndarray, "row"],
    p_fitted: Float[np.ndarray, "row"],
) -> Labels:
    """Add rows that have only means, and sort all by case."""
    unknown = np.full(len(case), np.nan)
    draws = np.full((len(case), listed.summaries.draws.shape[1]), np.nan, np.float32)
    summaries = plausibility, *[unknown] * 3, p_top1, *[unknown] * 2, draws
    more = case, label, case < 0, unknown, p_fitted, *summaries
    order = sort_rows(np.append(listed.case, case))
    pairs = zip((*listed[:-1], *listed.summaries), more, strict=True)
    columns = [np.concatenate(pair)[order] for pair in pairs]
    return Labels._make([*columns[:5], LabelSummaries(*columns[5:])])
