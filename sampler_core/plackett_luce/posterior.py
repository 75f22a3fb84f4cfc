"""What the draws of one case say."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sampler_core.diagnostics import Diagnostics, mcse
from sampler_core.plackett_luce.patterns import Pattern, find_twins

Floats = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Posterior:
    """The posterior of one case. Each array has one value for each of `labels`.

    The arrays are read-only, because cases that are alike share them.
    """

    labels: NDArray[np.intp]  # those that a reader listed, by falling inverse rank
    plausibility: Floats  # the posterior mean
    sd: Floats
    q05: Floats
    q95: Floats
    p_top1: Floats  # the chance of being the most plausible label, listed or not
    p_top3: Floats  # the chance of being among the three most plausible
    mcse: Floats  # the Monte Carlo standard error of `plausibility`
    draws: NDArray[np.float32]  # [draw, label]: `keep_draws` plausibilities
    n_unlisted: int  # the unlisted labels that take part
    unlisted_plausibility: float  # of all of them together
    unlisted_p_top1: float  # likewise
    rhat: float  # the worst over the labels, the unlisted counting as one
    ess: float  # likewise
    converged: bool
    n_draws: int  # over all chains


def summarise(
    pattern: Pattern,
    log_shares: NDArray[np.float32],
    diagnostics: Diagnostics,
    unlisted_rivals: NDArray[np.float32],
    keep_draws: int,
) -> Posterior:
    """Summarise `log_shares` [slot, chain, draw]. The labels are the pattern's slots.

    `unlisted_rivals` [rival, chain * draw] are the largest unlisted labels' log shares.
    """
    n = pattern.n_listed
    shares = np.exp(log_shares, dtype=np.float64)
    shares /= shares.sum(axis=0)
    n_draws = shares[0].size
    listed = shares[:n].reshape(n, n_draws)

    rivals = np.concatenate([log_shares[:n].reshape(n, n_draws), unlisted_rivals])
    wins = np.bincount(rivals.argmax(axis=0), minlength=len(rivals)) / n_draws
    table = np.array(
        [
            listed.mean(axis=1),
            listed.var(axis=1, ddof=1),
            *_quantiles(listed.astype(np.float32), [0.05, 0.95]),
            wins[:n],
            (rivals[:n] >= _third_largest(rivals)).mean(axis=1),
        ]
    )
    kept = listed[:, np.linspace(0, n_draws - 1, keep_draws).astype(int)].T.astype(np.float32)

    # Twins share their summaries, so that noise never picks a winner among them.
    for twins in find_twins(pattern):
        table[:, twins] = table[:, twins].mean(axis=1, keepdims=True)
        shares[twins] = shares[twins].mean(axis=0)
    table[1] **= 0.5
    table = np.vstack([table, mcse(shares[:n].astype(np.float32))])
    table.flags.writeable = kept.flags.writeable = False
    plausibility, sd, q05, q95, p_top1, p_top3, errors = table
    return Posterior(
        labels=np.arange(n),
        plausibility=plausibility,
        sd=sd,
        q05=q05,
        q95=q95,
        p_top1=p_top1,
        p_top3=p_top3,
        mcse=errors,
        draws=kept,
        n_unlisted=pattern.n_unlisted,
        unlisted_plausibility=float(shares[n:].sum() / n_draws),
        unlisted_p_top1=float(wins[n:].sum()),
        rhat=float(diagnostics.rhat.max()),
        ess=float(diagnostics.ess.min()),
        converged=bool(diagnostics.converged.all()),
        n_draws=n_draws,
    )


def _quantiles(draws: NDArray[np.float32], chances: list[float]) -> NDArray[np.float32]:
    """Return the nearest draws: [chance, row]. NumPy sorts faster than it partitions."""
    return np.sort(draws)[:, np.rint(np.multiply(chances, draws.shape[1] - 1)).astype(int)].T


def _third_largest(rivals: NDArray[np.float32]) -> NDArray[np.float32]:
    first, second, third = np.full((3, rivals.shape[1]), -np.inf, np.float32)
    for rival in rivals:
        third = np.maximum(third, np.minimum(second, rival))
        second = np.maximum(second, np.minimum(first, rival))
        first = np.maximum(first, rival)
    return np.asarray(third)
