"""Fit many cases: each canonical case once, exactly where it can be, and else by sampling."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sampler_core.mcmc.threads import every_core
from sampler_core.plackett_luce.buckets import Size, measure
from sampler_core.plackett_luce.canonical import (
    CanonicalCases,
    CanonicalStudy,
    Prior,
    canonicalise,
    exchangeable_items,
)
from sampler_core.plackett_luce.columns import RankingColumns, expand, rows_from, starts_of
from sampler_core.plackett_luce.dirichlet import are_dirichlet, fit_exactly, in_parts
from sampler_core.plackett_luce.events import MAX_SIZE, CaseTooLargeError
from sampler_core.plackett_luce.options import MAX_VALUES, Sampling
from sampler_core.plackett_luce.posterior import Fitted, Summaries, worst_of
from sampler_core.plackett_luce.rounds import sample_cases

if TYPE_CHECKING:
    from jaxtyping import Bool, Float, Int


class LabelSummaries(NamedTuple):
    """The columns of `Posterior` that have a value for each listed label."""

    plausibility: Float[np.ndarray, "item"]
    sd: Float[np.ndarray, "item"]
    q05: Float[np.ndarray, "item"]
    q95: Float[np.ndarray, "item"]
    p_top1: Float[np.ndarray, "item"]
    p_top3: Float[np.ndarray, "item"]
    mcse: Float[np.ndarray, "item"]
    draws: Float[np.ndarray, "item draw"]


class CaseSummaries(NamedTuple):
    """The columns of `Posterior` that have a value for each case."""

    n_unlisted: Int[np.ndarray, "case"]
    unlisted_plausibility: Float[np.ndarray, "case"]
    unlisted_p_top1: Float[np.ndarray, "case"]
    rhat: Float[np.ndarray, "case"]
    ess: Float[np.ndarray, "case"]
    converged: Bool[np.ndarray, "case"]
    n_draws: Int[np.ndarray, "case"]


class Posteriors(NamedTuple):
    """The posteriors of a study. Like cases share their rows of the summaries."""

    study: CanonicalStudy
    labels: LabelSummaries
    cases: CaseSummaries
    label_row: Int[np.ndarray, "listing"]
    case_row: Int[np.ndarray, "case"]


def fit_columns(
    rankings: RankingColumns,
    n_labels: int,
    sampling: Sampling,
    progress: Callable[[int], object] | None = None,
    prior: Prior | None = None,
) -> Posteriors:
    """Return each case's posterior. Every case up to the last must have a row.

    With no `prior`, it is the flat one that `sampling` describes.
    """
    sampling = replace(
        sampling, draws=max(sampling.draws, -(-sampling.keep_draws // sampling.chains))
    )
    n_cases = int(rankings.case.max()) + 1
    with_unlisted = sampling.unlisted != "none"
    study = canonicalise(rankings, n_cases, n_labels, with_unlisted=with_unlisted, prior=prior)
    cases, copies = study.distinct, np.bincount(study.canonical)
    starts, n_items = starts_of(cases.n_items), cases.n_items
    table = np.empty((len(Summaries._fields), n_items.sum()))
    draws = np.empty((n_items.sum(), sampling.keep_draws), np.float32)
    n_draws = np.empty(len(copies), np.int64)
    for part in _fit_parts(study, sampling):
        items = rows_from(starts[part.positions], n_items[part.positions])
        table[:, items], draws[items], n_draws[part.positions] = part[1:4]
        if progress and len(items):
            progress(int(copies[part.positions].sum()))
    label_row = starts[study.canonical[study.case]] + study.item
    return Posteriors(study, *_finish(cases, table, draws, n_draws), label_row, study.canonical)


def _fit_parts(study: CanonicalStudy, sampling: Sampling) -> Iterator[Fitted]:
    cases = study.distinct
    sizes, is_exact = measure(cases, sampling.reliability), are_dirichlet(cases, sampling)
    size, n_draws = (
        Size(*sizes.T),
        np.where(is_exact, sampling.keep_draws, sampling.chains * sampling.draws),
    )
    for is_past, cause in (
        (
            size.items * n_draws > MAX_VALUES,
            f"its labels times its draws come to more than {MAX_VALUES:,}",
        ),
        (
            size.alternatives + size.members > MAX_SIZE,
            f"its rankings come to more than {MAX_SIZE:,} terms",
        ),
    ):
        if np.any(is_past):
            raise CaseTooLargeError(cause, int(np.take(is_past, study.canonical).argmax()))
    parts = in_parts(cases, np.flatnonzero(is_exact))
    with every_core() as threads:
        # These begin at once, as a core is idle while the sampler's programs load.
        exact = threads.map(partial(fit_exactly, cases, sampling=sampling), parts)
        yield from sample_cases(cases, sizes, np.flatnonzero(~is_exact), sampling)
        yield from exact


def _finish(
    cases: CanonicalCases,
    table: Float[np.ndarray, "summary item"],
    draws: Float[np.ndarray, "item draw"],
    n_draws: Int[np.ndarray, "case"],
) -> tuple[LabelSummaries, CaseSummaries]:
    (case, item), worst = expand(cases.n_items), worst_of(table, cases.n_items)
    # Exchangeable items share their summaries, so that noise never picks a winner among them.
    twin = exchangeable_items(cases)
    shared = Summaries(*(np.bincount(twin, row)[twin] / np.bincount(twin)[twin] for row in table))
    mean, p_top1 = (
        its / np.bincount(case, its)[case] for its in (np.maximum(shared.mean, 0), shared.p_top1)
    )
    rest = (
        np.sqrt(shared.variance),
        shared.q05,
        shared.q95,
        p_top1,
        np.maximum(shared.p_top3, p_top1),
        shared.mcse,
    )
    is_pool = item == cases.n_listed[case]
    return LabelSummaries(mean, *rest, draws), CaseSummaries(
        cases.n_unlisted,
        np.bincount(case, mean * is_pool),
        np.bincount(case, p_top1 * is_pool),
        *(worst.rhat, worst.ess, worst.converged, n_draws),
    )
