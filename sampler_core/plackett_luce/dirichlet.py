"""A case of first choices alone has a Dirichlet posterior, so it is worked out and not sampled."""

from functools import lru_cache

import numpy as np
import scipy  # it loads `special` on first use, which other models need not wait for
from numpy.typing import ArrayLike

from sampler_core.axes import Bool, Float, Int
from sampler_core.mcmc.diagnostics import MIN_ESS
from sampler_core.plackett_luce.canonical import CanonicalCases
from sampler_core.plackett_luce.columns import expand, group_rows, rows_from, starts_of
from sampler_core.plackett_luce.events import find_events
from sampler_core.plackett_luce.options import Sampling
from sampler_core.plackett_luce.posterior import Fitted, ShareSummary
from sampler_core.plackett_luce.unlisted import log_splits

# A strength is integrated over these normal scores.
_SCORES = np.linspace(-6, 6, 41)
_WEIGHTS = np.exp(-(_SCORES**2) / 2) / np.exp(-(_SCORES**2) / 2).sum()
_POOL_POINTS = 2**16
# Below this shape, a listed label's strength would underflow at the lowest scores.
_LEAST_SHAPE = 0.05
# The work is in pairs of labels with different counts. Past so many counts, sampling is far faster.
_MOST_KINDS, _PAIRS_AT_ONCE = 256, 2**15


def are_dirichlet(cases: CanonicalCases, sampling: Sampling) -> Bool[np.ndarray, "case"]:
    """Return the cases whose every event is a pick from all their items."""
    (events, picks), n = find_events(cases, sampling.reliability), len(cases.digest)
    case, item = expand(cases.n_items)
    is_other = (events.n_tied > 0) | (
        events.n_listed + events.n_omitted < cases.n_items[events.case]
    )
    is_faint = (item < cases.n_listed[case]) & (picks + sampling.prior_shapes(cases) < _LEAST_SHAPE)
    n_faults = np.bincount(events.case, is_other, n) + np.bincount(case, is_faint)
    n_kinds = np.bincount(case[group_rows(case, picks)[1]])
    return np.asarray(((n_faults == 0) & (n_kinds <= _MOST_KINDS)) | (cases.n_items == 1))


def in_parts(cases: CanonicalCases, positions: Int[np.ndarray, "_"]) -> list[Int[np.ndarray, "_"]]:
    """Split some cases into parts that take little memory."""
    pairs = np.cumsum(np.minimum(cases.n_items[positions], _MOST_KINDS) ** 2)
    parts = np.split(positions, np.flatnonzero(np.diff(pairs // _PAIRS_AT_ONCE)) + 1)
    return [part for part in parts if len(part)]


def fit_exactly(
    cases: CanonicalCases, positions: Int[np.ndarray, "_"], sampling: Sampling
) -> Fitted:
    """Return the summaries of the cases at these positions, and independent draws."""
    cases = cases.take(positions)
    case, item = expand(cases.n_items)
    shapes = sampling.prior_shapes(cases) + find_events(cases, sampling.reliability)[1]
    totals, is_listed = np.bincount(case, shapes)[case], item < cases.n_listed[case]
    mean, (alike, first) = shapes / totals, group_rows(shapes, totals)
    ends = scipy.special.betaincinv(shapes[first], (totals - shapes)[first], [[0.05], [0.95]])
    q05, q95 = np.where(mean < 1, ends[:, alike], 1)
    p_top1, p_top3 = np.zeros((2, len(case)))
    p_top1[is_listed], p_top3[is_listed], lost = _top_chances(cases, shapes, sampling)
    p_top1[~is_listed] = np.bincount(case[is_listed], lost)[cases.n_unlisted > 0]
    zeros, n_draws = np.zeros(len(case)), sampling.chains * sampling.draws
    summary = ShareSummary(
        mean=mean,
        variance=mean * (1 - mean) / (totals + 1),
        least=zeros,
        q05=q05,
        q95=q95,
        mcse=zeros,
        rhat=zeros + 1,
        ess=zeros + max(n_draws, MIN_ESS),
        p_top1=p_top1,
        p_top3=np.where((cases.n_listed + cases.n_unlisted)[case] > 3, p_top3.clip(0, 1), 1),
    )
    random, columns = np.random.default_rng([sampling.seed, *cases.digest]), shapes[:, None]
    size, starts = (len(case), sampling.keep_draws), starts_of(cases.n_items)
    logs = np.log(random.gamma(columns + 1, size=size)) - random.exponential(size=size) / columns
    draws = np.exp(logs - np.logaddexp.reduceat(logs, starts)[case]).astype(np.float32)
    return Fitted(positions, np.array(summary), draws, np.full(len(positions), n_draws))


def _top_chances(
    cases: CanonicalCases, shapes: Float[np.ndarray, "item"], sampling: Sampling
) -> Float[np.ndarray, "3 listing"]:
    """Return the chances to be first, in the first three, and beaten only by unlisted labels.

    This is equation 16. A case's labels of one shape are worked out once, as one kind.
    """
    (case, item), pool_shapes = expand(cases.n_items), shapes[np.cumsum(cases.n_items) - 1]
    case, shapes = (column[item < cases.n_listed[case]] for column in (case, shapes))
    if cases.shapes is not None:  # each distinct shape takes a table, and these are all unlike
        shapes = (np.round(16 * np.sqrt(shapes)) / 16) ** 2  # within a sixteenth of a deviation
        pool_shapes = np.exp2(np.round(np.log2(pool_shapes)))
    kind, firsts = group_rows(case, shapes)
    case, copies, n_kinds = case[firsts], np.bincount(kind), np.bincount(case[firsts])
    values, shape = np.unique(shapes[firsts], return_inverse=True)
    strengths = _gamma_quantiles(values[:, None], _SCORES[None])

    own, _ = expand(n_kinds[case])
    rival = rows_from(starts_of(n_kinds)[case], n_kinds[case])
    pair, pairs = group_rows(shape[own], shape[rival])
    below = scipy.special.gammainc(
        values[shape[rival[pairs]], None], strengths[shape[own[pairs]]]
    ).clip(1e-7)
    counts = scipy.sparse.csr_array((1.0 * copies[rival] - (own == rival), (own, pair)))
    logs, odds, squares = (
        counts @ terms for terms in (np.log(below), 1 / below - 1, (1 / below - 1) ** 2)
    )
    none = np.exp(logs)
    one, two = none * odds, none * (odds**2 - squares) / 2

    # The chance that the largest unlisted label is weaker, and the second, and the third.
    sort, sorts = group_rows(cases.n_unlisted, pool_shapes)
    pool, pools = group_rows(sort[case], shape)
    weaker = np.ones((3, len(pools), len(_SCORES)))
    for at in sorts[cases.n_unlisted[sorts] > 0].tolist():
        n, is_own = int(cases.n_unlisted[at]), sort[case[pools]] == sort[at]
        levels = np.log(strengths[shape[pools[is_own]]])
        parts = _pool_parts(n, float(pool_shapes[at]), sampling.split_shape, sampling.seed)
        weaker[:, is_own] = [np.searchsorted(part, levels) / len(part) for part in parts]
    first, second, third = weaker[:, pool]
    chances = none * first, none * third + one * second + two * first, none * (1 - first)
    return np.array([(chance * _WEIGHTS).sum(axis=1)[kind] for chance in chances])


def _gamma_quantiles(shapes: ArrayLike, normal_scores: ArrayLike) -> Float[np.ndarray, "*n"]:
    quantiles = scipy.special.gammaincinv(shapes, scipy.special.ndtr(normal_scores))
    return np.asarray(np.maximum(quantiles, 1e-300))


@lru_cache(maxsize=64)
def _pool_parts(
    n: int, shape: float, split_shape: float, seed: int
) -> Float[np.ndarray, "3 point"]:
    """Return even points of the distributions of the three strongest unlisted labels' logs."""
    grid = np.linspace(-4.5, 4.5, 181)
    scores = scipy.special.ndtri((np.arange(_POOL_POINTS) + 0.5) / _POOL_POINTS)
    totals = np.interp(scores, grid, np.log(_gamma_quantiles(shape, grid)))
    splits = log_splits(n, split_shape, seed)
    return np.sort((np.tile(splits, _POOL_POINTS // splits.shape[1]) + totals).astype(np.float32))
