"""Fit many cases: each canonical case once, exactly where it can be, and else by sampling."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from sampler_core.axes import Bool, Float, Int
from sampler_core.mcmc.convergence import MAX_VALUES
from sampler_core.mcmc.diagnostics import Diagnostics
from sampler_core.mcmc.threads import every_core
from sampler_core.plackett_luce.canonical import (
    CanonicalCases,
    CanonicalStudy,
    Prior,
    canonicalise,
    exchangeable_items,
)
from sampler_core.plackett_luce.columns import RankingColumns, expand, rows_from, starts_of
from sampler_core.plackett_luce.dirichlet import are_dirichlet, fit_exactly, in_parts
from sampler_core.plackett_luce.events import CaseTooLargeError
from sampler_core.plackett_luce.options import Sampling
from sampler_core.plackett_luce.packing import Size, measure
from sampler_core.plackett_luce.posterior import Fitted, ShareSummary
from sampler_core.plackett_luce.sampling import sample_cases

# The most alternatives and tied members in a case. Memory and the time of a sweep are linear in it.
_MAX_TERMS = 5_000_000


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
    table = np.empty((len(ShareSummary._fields), n_items.sum()))
    draws = np.empty((n_items.sum(), sampling.keep_draws), np.float32)
    n_draws = np.empty(len(copies), np.int64)
    for part, finished in _fit_parts(study, sampling):
        items = rows_from(starts[part.positions], n_items[part.positions])
        table[:, items], draws[items], n_draws[part.positions] = part[1:]
        if progress and len(finished):
            progress(int(copies[finished].sum()))
    label_row = starts[study.canonical[study.case]] + study.item
    return Posteriors(study, *_finish(cases, table, draws, n_draws), label_row, study.canonical)


def check_sizes(
    sizes: Int[np.ndarray, "case axis"], n_draws: Int[np.ndarray, "case"] | int = 0
) -> None:
    """Refuse the first case that is past the sampler's limits."""
    size = Size(*sizes.T)
    for values, limit, cause in (
        (size.items * n_draws, MAX_VALUES, "its labels times its draws come to more than {:,}"),
        (size.alternatives + size.members, _MAX_TERMS, "its rankings come to more than {:,} terms"),
    ):
        if np.any(values > limit):
            raise CaseTooLargeError(cause.format(limit), int(np.argmax(values > limit)))


def _fit_parts(
    study: CanonicalStudy, sampling: Sampling
) -> Iterator[tuple[Fitted, Int[np.ndarray, "_"]]]:
    """Yield the results of some cases at a time, and the cases for which they are final."""
    cases = study.distinct
    sizes, is_exact = measure(cases, sampling.reliability), are_dirichlet(cases, sampling)
    n_draws = np.where(is_exact, sampling.keep_draws, sampling.chains * sampling.draws)
    check_sizes(sizes[study.canonical], n_draws[study.canonical])
    parts = in_parts(cases, np.flatnonzero(is_exact))
    with every_core() as threads:
        # These begin at once, as a core is idle while the sampler's programs load.
        exact = threads.map(partial(fit_exactly, cases, sampling=sampling), parts)
        yield from sample_cases(cases, sizes, np.flatnonzero(~is_exact), sampling)
        yield from zip(exact, parts, strict=True)


def _finish(
    cases: CanonicalCases,
    table: Float[np.ndarray, "summary item"],
    draws: Float[np.ndarray, "item draw"],
    n_draws: Int[np.ndarray, "case"],
) -> tuple[LabelSummaries, CaseSummaries]:
    (case, item), own = expand(cases.n_items), ShareSummary(*table)
    worst = Diagnostics(own.rhat, own.ess).worst(cases.n_items)
    # Exchangeable items share their summaries, so that noise never picks a winner among them.
    first = exchangeable_items(cases)
    shared = ShareSummary(
        *(np.bincount(first, row)[first] / np.bincount(first)[first] for row in table)
    )
    mean, p_top1 = (
        parts / np.bincount(case, parts)[case] for parts in (shared.mean.clip(0), shared.p_top1)
    )
    sd, p_top3 = np.sqrt(shared.variance), np.maximum(shared.p_top3, p_top1)
    labels = LabelSummaries(mean, sd, shared.q05, shared.q95, p_top1, p_top3, shared.mcse, draws)
    is_pool = item == cases.n_listed[case]
    return labels, CaseSummaries(
        cases.n_unlisted,
        np.bincount(case, mean * is_pool),
        np.bincount(case, p_top1 * is_pool),
        *(worst.rhat, worst.ess, worst.converged, n_draws),
    )
