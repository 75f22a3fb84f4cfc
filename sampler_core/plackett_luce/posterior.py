"""What the draws of some cases say."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sampler_core.mcmc.diagnostics import diagnose, mcse
from sampler_core.plackett_luce.canonical import CanonicalCase, exchangeable_items

if TYPE_CHECKING:
    from jaxtyping import Bool, Float, Int


class LabelSummaries(NamedTuple):
    """The columns of `Posterior` that have a value for each listed label."""

    plausibility: Float[np.ndarray, "listing"]
    sd: Float[np.ndarray, "listing"]
    q05: Float[np.ndarray, "listing"]
    q95: Float[np.ndarray, "listing"]
    p_top1: Float[np.ndarray, "listing"]
    p_top3: Float[np.ndarray, "listing"]
    mcse: Float[np.ndarray, "listing"]
    draws: Float[np.ndarray, "listing draw"]


class CaseSummaries(NamedTuple):
    """The columns of `Posterior` that have a value for each case."""

    n_unlisted: Int[np.ndarray, "case"]
    unlisted_plausibility: Float[np.ndarray, "case"]
    unlisted_p_top1: Float[np.ndarray, "case"]
    rhat: Float[np.ndarray, "case"]
    ess: Float[np.ndarray, "case"]
    converged: Bool[np.ndarray, "case"]
    n_draws: Int[np.ndarray, "case"]


def summarise(
    cases: Sequence[CanonicalCase],
    log_shares: Float[np.ndarray, "item chain draw"],
    log_splits: Float[np.ndarray, "3 case chain*draw"],
    keep_draws: int,
) -> tuple[LabelSummaries, CaseSummaries]:
    """Summarise the draws of these cases' items, which lie end to end.

    `log_splits` are the three largest parts of the unlisted labels' item, largest first.
    """
    n_listed, n_unlisted, n_items = np.transpose(
        [(case.n_listed, case.n_unlisted, case.n_items) for case in cases]
    )
    starts, case = np.cumsum(n_items) - n_items, np.repeat(np.arange(len(cases)), n_items)
    is_listed = np.arange(len(case)) < (starts + n_listed)[case]
    log_shares[starts[n_items == 1]] = 0  # a lone item has it all, without rounding noise

    shares = np.exp(log_shares)
    pooled = shares.reshape(len(shares), -1)
    n_draws = pooled.shape[1]
    mean = pooled.mean(axis=1, dtype=np.float64)
    q05, q95 = np.sort(pooled)[:, [round(chance * (n_draws - 1)) for chance in (0.05, 0.95)]].T
    kept = pooled[:, np.linspace(0, n_draws - 1, keep_draws).astype(int)]

    rivals = log_shares.reshape(pooled.shape).copy()
    first, third = podium(rivals, starts, n_listed, rivals[starts + n_items - 1] + log_splits)
    rivals[~is_listed] += log_splits[0, n_unlisted > 0]
    wins = np.count_nonzero(rivals >= first[case], axis=1)
    p_top3 = np.count_nonzero(rivals >= third[case], axis=1) / n_draws

    plausibility, p_top1 = (part / np.bincount(case, part)[case] for part in (mean, wins))
    table = np.array([plausibility, pooled.var(axis=1, ddof=1), q05, q95, p_top1, p_top3])
    # Exchangeable items share their summaries, so that noise never picks a winner among them.
    for start, canonical in zip(starts, cases, strict=True):
        for alike in exchangeable_items(canonical):
            items = np.add(start, alike)
            table[:, items] = table[:, items].mean(axis=1, keepdims=True)
            shares[items] = shares[items].mean(axis=0)
    plausibility, variance, q05, q95, p_top1, p_top3 = table
    errors, diagnostics = mcse(shares).astype(np.float64), diagnose(log_shares)

    of_items = plausibility, np.sqrt(variance), q05, q95, p_top1, p_top3, errors, kept
    return LabelSummaries(*(column[is_listed] for column in of_items)), CaseSummaries(
        n_unlisted=n_unlisted,
        unlisted_plausibility=np.bincount(case, plausibility * ~is_listed),
        unlisted_p_top1=np.bincount(case, p_top1 * ~is_listed),
        rhat=np.maximum.reduceat(diagnostics.rhat, starts),
        ess=np.minimum.reduceat(diagnostics.ess, starts),
        converged=np.logical_and.reduceat(diagnostics.converged, starts),
        n_draws=np.full(len(cases), n_draws),
    )


def podium(
    log_shares: Float[np.ndarray, "item draw"],
    starts: Int[np.ndarray, "case"],
    n_listed: Int[np.ndarray, "case"],
    unlisted: Float[np.ndarray, "3 case draw"],
) -> tuple[Float[np.ndarray, "case draw"], Float[np.ndarray, "case draw"]]:
    """Return the largest and third largest share among all of a case's labels."""
    first, second, third = unlisted
    for place in range(n_listed.max()):
        cases = np.flatnonzero(n_listed > place)
        rival = log_shares[starts[cases] + place]
        third[cases] = np.maximum(third[cases], np.minimum(second[cases], rival))
        second[cases] = np.maximum(second[cases], np.minimum(first[cases], rival))
        first[cases] = np.maximum(first[cases], rival)
    return first, third
