"""Fit many cases: each canonical case once, in packs, and longer where it has not converged."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

import numpy as np

from sampler_core.mcmc.chains import DeviceChoice, find_device
from sampler_core.mcmc.diagnostics import MIN_DRAWS
from sampler_core.mcmc.threads import every_core
from sampler_core.plackett_luce.buckets import (
    Size,
    choose_buckets,
    fill_buckets,
    pack_items,
    size_of,
)
from sampler_core.plackett_luce.canonical import CanonicalCase, CanonicalStudy, canonicalise
from sampler_core.plackett_luce.columns import RankingColumns
from sampler_core.plackett_luce.draws import draw_log_shares
from sampler_core.plackett_luce.events import CaseTooLargeError, Choices, find_choices
from sampler_core.plackett_luce.posterior import CaseSummaries, LabelSummaries, summarise
from sampler_core.plackett_luce.unlisted import draw_log_splits

if TYPE_CHECKING:
    from jaxtyping import Int

Unlisted = Literal["pooled", "each", "none"]

MIN_PRIOR_SHAPE = 0.01
# An unconverged case starts again with its warm-up and draws doubled, up to this many times theirs.
MAX_STRETCH = 16
# The most draws held for one pack, or one case, over all its items.
MAX_VALUES = 2**25


@dataclass(frozen=True)
class Sampling:
    """The options of `fit_rankings`, checked."""

    reliability: int
    unlisted: Unlisted
    prior_shape: float
    seed: int
    chains: int
    warmup: int
    draws: int
    keep_draws: int
    device: DeviceChoice

    def __post_init__(self) -> None:
        least = {"reliability": 1, "seed": 0, "chains": 1, "warmup": 0, "keep_draws": 0}
        for name, bound in (least | {"draws": MIN_DRAWS}).items():
            if not isinstance(value := getattr(self, name), int | np.integer) or value < bound:
                raise ValueError(f"{name} is {value!r}; it must be a whole number from {bound}")
        if not MIN_PRIOR_SHAPE <= self.prior_shape < np.inf:
            raise ValueError(f"prior_shape is {self.prior_shape}; the least is {MIN_PRIOR_SHAPE}")
        if self.unlisted not in get_args(Unlisted):
            raise ValueError(f"unlisted is {self.unlisted!r}; use 'pooled', 'each' or 'none'")


class Posteriors(NamedTuple):
    """The posteriors of a study. Like cases share their rows of the summaries."""

    study: CanonicalStudy
    labels: LabelSummaries
    cases: CaseSummaries
    label_row: Int[np.ndarray, "listing"]
    case_row: Int[np.ndarray, "case"]


class _Job(NamedTuple):
    position: int  # among the study's canonical cases
    case: CanonicalCase
    choices: Choices


class _Sampled(NamedTuple):
    jobs: list[_Job]
    labels: LabelSummaries
    cases: CaseSummaries
    final: list[int]  # the positions of the jobs that won't be sampled again


def fit_columns(
    rankings: RankingColumns,
    n_labels: int,
    sampling: Sampling,
    progress: Callable[[int], object] | None = None,
) -> Posteriors:
    """Return each case's posterior. Every case up to the last must have a row."""
    sampling = replace(
        sampling, draws=max(sampling.draws, -(-sampling.keep_draws // sampling.chains))
    )
    n_cases = int(rankings.case.max()) + 1
    study = canonicalise(rankings, n_cases, n_labels, with_unlisted=sampling.unlisted != "none")
    jobs = []
    for position, case in enumerate(study.distinct):
        try:
            jobs.append(_Job(position, case, _choices(case, sampling)))
        except CaseTooLargeError as error:
            first = int(np.argmax(study.canonical == position))
            raise CaseTooLargeError(error.cause, first) from None
    jobs.sort(key=lambda job: job.case.digest)  # so that the order of the input changes no digit

    copies, packs = np.bincount(study.canonical), []
    for pack in _sample_until_converged(jobs, sampling):
        packs.append(pack)
        if progress:
            progress(int(copies[pack.final].sum()))
    return _gather(study, packs)


def _choices(case: CanonicalCase, sampling: Sampling) -> Choices:
    shapes = [sampling.prior_shape] * case.n_listed
    if case.n_unlisted:
        shapes.append(shapes[0] * (case.n_unlisted if sampling.unlisted == "each" else 1))
    if len(shapes) * sampling.chains * sampling.draws > MAX_VALUES:
        raise CaseTooLargeError(f"its labels times its draws come to more than {MAX_VALUES:,}")
    return find_choices(case, sampling.reliability, shapes, [1.0] * len(shapes))


def _sample_until_converged(jobs: Sequence[_Job], sampling: Sampling) -> Iterator[_Sampled]:
    sizes = [size_of(job.choices) for job in jobs]
    buckets = choose_buckets(sizes, pack_items(find_device(sampling.device).platform))
    waiting = list(range(len(jobs)))
    with every_core() as threads:
        for stretch in (1 << doublings for doublings in range(MAX_STRETCH.bit_length())):
            most_items = MAX_VALUES // (sampling.chains * sampling.draws * stretch)
            packs = list(fill_buckets(waiting, sizes, buckets, most_items))
            results = threads.map(
                partial(_sample, sampling=sampling, stretch=stretch),
                [[jobs[at] for at in pack] for pack in packs],
                [buckets[pack[0]] for pack in packs],
            )
            waiting = []
            for pack, (labels, cases) in zip(packs, results, strict=True):
                final = []
                for at, converged in zip(pack, cases.converged, strict=True):
                    can_double = stretch < MAX_STRETCH and 2 * sizes[at].items <= most_items
                    if can_double and not converged:
                        waiting.append(at)
                    else:
                        final.append(jobs[at].position)
                yield _Sampled([jobs[at] for at in pack], labels, cases, final)


def _sample(
    jobs: Sequence[_Job], bucket: Size, sampling: Sampling, stretch: int
) -> tuple[LabelSummaries, CaseSummaries]:
    cases = [job.case for job in jobs]
    random = np.random.default_rng([sampling.seed, stretch, *(case.digest for case in cases)])
    log_shares = draw_log_shares(
        [job.choices for job in jobs],
        bucket,
        random,
        find_device(sampling.device),
        chains=sampling.chains,
        warmup=sampling.warmup * stretch,
        draws=sampling.draws * stretch,
    )
    shape = sampling.prior_shape if sampling.unlisted == "each" else 1.0
    log_splits = [
        draw_log_splits(random, case.n_unlisted, shape, sampling.seed, log_shares[0].size)
        for case in cases
    ]
    return summarise(cases, log_shares, np.stack(log_splits, axis=1), sampling.keep_draws)


def _gather(study: CanonicalStudy, packs: Sequence[_Sampled]) -> Posteriors:
    """Join the packs' summaries, and point each case at the last of its own."""
    jobs = [job for pack in packs for job in pack.jobs]
    last = {job.position: row for row, job in enumerate(jobs)}
    case_row = np.array([last[position] for position in range(len(last))])[study.canonical]
    starts = np.cumsum([0, *(job.case.n_listed for job in jobs)])
    return Posteriors(
        study,
        LabelSummaries(*map(np.concatenate, zip(*(pack.labels for pack in packs), strict=True))),
        CaseSummaries(*map(np.concatenate, zip(*(pack.cases for pack in packs), strict=True))),
        label_row=starts[case_row[study.case]] + study.item,
        case_row=case_row,
    )
