"""Rankings and posteriors as Python objects: a thin door onto the columns."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, get_args

import numpy as np

from sampler_core.axes import Float, Int
from sampler_core.mcmc.devices import DeviceChoice
from sampler_core.plackett_luce.columns import ANONYMOUS, RankingColumns, find_listings
from sampler_core.plackett_luce.fit import Posteriors, fit_columns
from sampler_core.plackett_luce.options import Sampling, Unlisted

Omitted = Literal["below", "unseen"]


@dataclass(frozen=True, slots=True)
class Ranking:
    """Labels, numbered from 0, from best to worst. Those in one group are tied.

    `Ranking([[2], [0, 5]])` puts label 2 first, then 0 and 5 in an unknown order. `weight` is a
    number of identical readers. Under `omitted="below"` every label left out lost to all those
    listed; under `"unseen"` it was not shown.
    """

    groups: Sequence[Sequence[int]]
    weight: int = 1
    omitted: Omitted = "below"

    def __post_init__(self) -> None:
        labels = self.labels
        if len(set(labels)) < len(labels):
            raise ValueError(f"{self.groups} lists a label twice; give each label one place")
        if any(label < 0 or label % 1 for label in labels):
            raise ValueError(f"{self.groups} must hold whole numbers, counted from 0")
        if self.weight < 1 or self.weight % 1:
            raise ValueError(f"weight is {self.weight}; it must be a whole number from 1")
        if self.omitted not in get_args(Omitted):
            raise ValueError(f"omitted is {self.omitted!r}; it must be 'below' or 'unseen'")

    @property
    def labels(self) -> list[int]:
        """The labels listed, best first."""
        return [label for group in self.groups for label in group]


@dataclass(frozen=True, slots=True)
class Posterior:
    """The posterior of one case. The summaries are read-only, because like cases share them."""

    labels: Int[np.ndarray, "label"]  # those that a reader listed, by falling inverse rank
    plausibility: Float[np.ndarray, "label"]  # the posterior mean
    sd: Float[np.ndarray, "label"]
    q05: Float[np.ndarray, "label"]
    q95: Float[np.ndarray, "label"]
    p_top1: Float[np.ndarray, "label"]  # the chance of being the most plausible, listed or not
    p_top3: Float[np.ndarray, "label"]  # the chance of being among the three most plausible
    mcse: Float[np.ndarray, "label"]  # the Monte Carlo standard error of `plausibility`
    draws: Float[np.ndarray, "draw label"]  # `keep_draws` plausibilities
    n_unlisted: int  # the unlisted labels that take part
    unlisted_plausibility: float  # of all of them together
    unlisted_p_top1: float  # likewise
    rhat: float  # the worst over the labels, the unlisted counting as one
    ess: float  # likewise
    converged: bool
    n_draws: int  # over all chains


def fit_rankings(
    cases: Iterable[Sequence[Ranking]],
    n_labels: int,
    *,
    reliability: int = 1,
    unlisted: Unlisted = "pooled",
    prior_shape: float = 1.0,
    seed: int = 0,
    chains: int = 4,
    warmup: int = 50,
    draws: int = 400,
    keep_draws: int = 0,
    device: DeviceChoice = "auto",
    progress: Callable[[int], object] | None = None,
) -> list[Posterior]:
    """Return the Plackett-Luce posterior of each case, given its readers' rankings.

    Labels are the numbers below `n_labels`. Each ranking counts `reliability` times. The labels
    that no reader of a case listed share one label's prior (`pooled`), keep one `each`, or are
    left out (`none`). `warmup` and `draws` are per chain, and `draws` is raised if `keep_draws`
    needs it. A case that has not converged is sampled up to 16 times longer. `progress` is called
    with the number of further cases that are done.

    The same cases, options and device give the same numbers, in whatever order they come.
    """
    sampling = Sampling(
        reliability, unlisted, prior_shape, seed, chains, warmup, draws, keep_draws, device
    )
    if not (cases := list(cases)):
        return []
    columns = as_columns(cases)
    if not (n_rows := np.bincount(columns.case, minlength=len(cases))).all():
        raise ValueError(f"case {n_rows.argmin()} lists no label; leave it out")
    return _by_case(fit_columns(columns, n_labels, sampling, progress))


def inverse_rank(rankings: Iterable[Ranking]) -> dict[int, float]:
    """Return each listed label's inverse rank normalisation (IRN).

    A label in a reader's g-th group scores weight / g. The sums over readers are scaled to add
    up to 1.
    """
    columns = as_columns([rankings])
    listings = find_listings(columns)
    irn = listings.irn[listings.of_row]  # by row, so that labels come in the order first listed
    return dict(zip(columns.label.tolist(), irn.tolist(), strict=True))


def as_columns(cases: Iterable[Iterable[Ranking]]) -> RankingColumns:
    """Return the rankings of these cases, with every reader anonymous."""
    rankings = ((case, ranking) for case, given in enumerate(cases) for ranking in given)
    rows = (
        (case, number, ANONYMOUS, label, place, ranking.weight, ranking.omitted == "unseen", 1)
        for number, (case, ranking) in enumerate(rankings)
        for place, group in enumerate(filter(len, ranking.groups), start=1)
        for label in group
    )
    columns = RankingColumns(*np.fromiter(rows, np.dtype((np.int64, 8))).T)
    return columns._replace(unseen=columns.unseen > 0)


def _by_case(fitted: Posteriors) -> list[Posterior]:
    for column in fitted.labels:
        column.flags.writeable = False
    ends = np.searchsorted(fitted.study.case, np.arange(len(fitted.case_row) + 1)).tolist()
    of_cases = zip(*(column[fitted.case_row].tolist() for column in fitted.cases), strict=True)
    posteriors = []
    for (start, end), of_case in zip(pairwise(ends), of_cases, strict=True):
        rows = slice(fitted.label_row[start], fitted.label_row[start] + end - start)
        of_labels: list[Any] = [column[rows].T for column in fitted.labels]
        posteriors.append(Posterior(fitted.study.label[start:end], *of_labels, *of_case))
    return posteriors
