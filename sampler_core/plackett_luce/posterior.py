"""What the draws of some cases say."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sampler_core.diagnostics import diagnose, mcse
from sampler_core.plackett_luce.patterns import Pattern, find_twins

Floats = NDArray[np.float64]
Draws = NDArray[np.float32]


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
    draws: Draws  # [draw, label]: `keep_draws` plausibilities
    n_unlisted: int  # the unlisted labels that take part
    unlisted_plausibility: float  # of all of them together
    unlisted_p_top1: float  # likewise
    rhat: float  # the worst over the labels, the unlisted counting as one
    ess: float  # likewise
    converged: bool
    n_draws: int  # over all chains


def summarise(
    patterns: Sequence[Pattern], log_shares: Draws, log_splits: Draws, keep_draws: int
) -> list[Posterior]:
    """Summarise `log_shares` [slot, chain, draw], the slots of these patterns end to end.

    `log_splits` [3, case, chain * draw] are the three largest parts of the unlisted labels' slot,
    largest first. Each posterior's labels are its pattern's slots.
    """
    n_listed = np.array([pattern.n_listed for pattern in patterns])
    n_slots = np.array([pattern.n_slots for pattern in patterns])
    starts, case = np.cumsum(n_slots) - n_slots, np.repeat(np.arange(len(patterns)), n_slots)
    log_shares[starts[n_slots == 1]] = 0  # a lone slot has it all, without rounding noise

    shares = np.exp(log_shares)
    pooled = shares.reshape(len(shares), -1)
    n_draws = pooled.shape[1]
    mean = pooled.mean(axis=1, dtype=np.float64)
    q05, q95 = np.sort(pooled)[:, [round(chance * (n_draws - 1)) for chance in (0.05, 0.95)]].T
    kept = pooled[:, np.linspace(0, n_draws - 1, keep_draws).astype(int)].T

    rivals = log_shares.reshape(pooled.shape).copy()
    first, third = _podium(rivals, starts, n_listed, rivals[starts + n_slots - 1] + log_splits)
    with_pool = n_slots > n_listed
    rivals[(starts + n_listed)[with_pool]] += log_splits[0, with_pool]
    wins = np.count_nonzero(rivals >= first[case], axis=1)
    p_top3 = np.count_nonzero(rivals >= third[case], axis=1) / n_draws

    plausibility, p_top1 = (part / np.bincount(case, part)[case] for part in (mean, wins))
    table = np.array([plausibility, pooled.var(axis=1, ddof=1), q05, q95, p_top1, p_top3])
    # Twins share their summaries, so that noise never picks a winner among them.
    for start, pattern in zip(starts, patterns, strict=True):
        for twins in find_twins(pattern):
            slots = np.add(start, twins)
            table[:, slots] = table[:, slots].mean(axis=1, keepdims=True)
            shares[slots] = shares[slots].mean(axis=0)
    table.flags.writeable = kept.flags.writeable = False
    plausibility, variance, q05, q95, p_top1, p_top3 = table
    sd, errors = np.sqrt(variance), mcse(shares).astype(np.float64)
    sd.flags.writeable = errors.flags.writeable = False
    diagnostics = diagnose(log_shares)
    converged = diagnostics.converged

    def of_case(start: int, pattern: Pattern) -> Posterior:
        middle, end = start + pattern.n_listed, start + pattern.n_slots
        listed, unlisted, slots = slice(start, middle), slice(middle, end), slice(start, end)
        return Posterior(
            labels=np.arange(pattern.n_listed),
            plausibility=plausibility[listed],
            sd=sd[listed],
            q05=q05[listed],
            q95=q95[listed],
            p_top1=p_top1[listed],
            p_top3=p_top3[listed],
            mcse=errors[listed],
            draws=kept[:, listed],
            n_unlisted=pattern.n_unlisted,
            unlisted_plausibility=float(plausibility[unlisted].sum()),
            unlisted_p_top1=float(p_top1[unlisted].sum()),
            rhat=float(diagnostics.rhat[slots].max()),
            ess=float(diagnostics.ess[slots].min()),
            converged=bool(converged[slots].all()),
            n_draws=n_draws,
        )

    return list(map(of_case, starts.tolist(), patterns))


def _podium(
    log_shares: Draws, starts: NDArray[np.intp], n_listed: NDArray[np.intp], unlisted: Draws
) -> tuple[Draws, Draws]:
    """Return the largest and third largest share among all of a case's labels: [case, draw]."""
    first, second, third = unlisted
    for place in range(n_listed.max()):
        cases = np.flatnonzero(n_listed > place)
        rival = log_shares[starts[cases] + place]
        third[cases] = np.maximum(third[cases], np.minimum(second[cases], rival))
        second[cases] = np.maximum(second[cases], np.minimum(first[cases], rival))
        first[cases] = np.maximum(first[cases], rival)
    return first, third
