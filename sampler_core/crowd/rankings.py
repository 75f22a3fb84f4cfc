"""Learning from rankings as Python objects: a thin door onto the columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sampler_core.axes import Bool, Float
from sampler_core.checks import Check
from sampler_core.crowd.infer import doubt_lone_readers, infer
from sampler_core.crowd.learn import learn
from sampler_core.mcmc.devices import DeviceChoice
from sampler_core.plackett_luce.checks import NO_GOLD, REST
from sampler_core.plackett_luce.columns import ANONYMOUS
from sampler_core.plackett_luce.options import Sampling
from sampler_core.plackett_luce.rankings import Ranking, as_columns
from sampler_core.plackett_luce.unlisted import spread_unlisted


@dataclass(frozen=True)
class LearnedLabels:
    """What a study says of each of its cases. Every row sums to 1."""

    p_top1: Float[np.ndarray, "case label"]  # the chance that it is the true label
    plausibility: Float[np.ndarray, "case label"]  # that one more average reader puts it first
    converged: Bool[np.ndarray, "case"]
    rhat: float  # the worst of any case
    ess: float  # likewise
    checks: list[Check]


def learn_rankings(
    cases: Iterable[Mapping[int, Ranking] | Sequence[Ranking]],
    n_labels: int,
    *,
    gold: Mapping[int, int] | None = None,
    reliability: int = 1,
    seed: int = 0,
    chains: int = 4,
    warmup: int = 50,
    draws: int = 400,
    device: DeviceChoice = "auto",
) -> LearnedLabels:
    """Learn base rates, confusions and readers' habits from all the cases, and label each.

    A case maps readers' numbers to their rankings, or lists the rankings of anonymous readers.
    `gold` maps the positions of some cases to their true labels.
    """
    sampling = Sampling(reliability, "pooled", 1.0, seed, chains, warmup, draws, 0, device)
    cases = list(cases)
    columns = as_columns(case.values() if isinstance(case, Mapping) else case for case in cases)
    if not cases or not (n_rows := np.bincount(columns.case, minlength=len(cases))).all():
        raise ValueError(f"case {n_rows.argmin() if cases else 0} lists no label; leave it out")
    readers = np.concatenate(
        [list(case) if isinstance(case, Mapping) else [ANONYMOUS] * len(case) for case in cases]
    )[columns.ranking]
    named = np.unique(readers[readers >= 0])
    columns = columns._replace(
        reader=np.where(readers >= 0, np.searchsorted(named, readers), ANONYMOUS)
    )
    known = np.full(len(cases), NO_GOLD)
    for case, label in (gold or {}).items():
        if not (0 <= case < len(cases) and 0 <= label < n_labels):
            raise ValueError(f"gold gives case {case} the label {label}; one is out of range")
        known[case] = label
    if columns.label.max() >= n_labels:
        raise ValueError(f"label {columns.label.max()} is listed, but n_labels is {n_labels}")

    learning = learn(columns, known, n_labels, sampling)
    found = infer(columns, known, n_labels, learning.learned, sampling)
    labels = doubt_lone_readers(found.labels, columns, known, learning.learned)

    def table(values: Float[np.ndarray, "row"]) -> Float[np.ndarray, "case label"]:
        cells = np.full((len(cases), n_labels + 1), np.nan)
        cells[labels.case, labels.label] = values
        is_rest, rest = np.isnan(cells[:, :REST]), np.nan_to_num(cells[:, REST])
        return spread_unlisted(cells[:, :REST], is_rest, rest, is_rest.sum(axis=1))

    tables = table(labels.summaries.p_top1), table(labels.summaries.plausibility)
    worst = float(found.rhat.max()), float(found.ess.min())
    return LearnedLabels(*tables, found.converged, *worst, learning.checks)
