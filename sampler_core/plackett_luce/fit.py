"""Fit many cases: each distinct one once, in packs, and longer where it has not converged."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple, get_args

import numpy as np

from sampler_core.chains import THREADS, DeviceChoice, find_device
from sampler_core.diagnostics import MIN_DRAWS
from sampler_core.plackett_luce.draws import draw_log_shares
from sampler_core.plackett_luce.patterns import Pattern, find_pattern
from sampler_core.plackett_luce.posterior import Posterior, summarise
from sampler_core.plackett_luce.races import CaseTooLargeError, Race, build_race
from sampler_core.plackett_luce.rankings import Ranking
from sampler_core.plackett_luce.rooms import Size, choose_rooms, fill_rooms, pack_slots, size_of
from sampler_core.plackett_luce.unlisted import draw_log_splits

Unlisted = Literal["pooled", "each", "none"]

MIN_PRIOR_SHAPE = 0.01
# An unconverged case starts again with its warm-up and draws doubled, up to this many times theirs.
MAX_STRETCH = 16
# The most draws held for one pack, or one case, over all its slots.
MAX_VALUES = 2**25


@dataclass(frozen=True)
class _Options:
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


class _Job(NamedTuple):
    """A distinct case. Its digest seeds it and orders it, whatever the order of the input."""

    digest: int
    pattern: Pattern
    race: Race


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
    options = _Options(
        reliability, unlisted, prior_shape, seed, chains, warmup, draws, keep_draws, device
    )
    options = replace(options, draws=max(draws, -(-keep_draws // chains)))
    jobs: dict[Pattern, _Job] = {}
    found = []
    for case, rankings in enumerate(cases):
        pattern, labels = find_pattern(rankings, n_labels, with_unlisted=unlisted != "none")
        if not labels:
            raise ValueError(f"case {case} lists no label; leave it out")
        found.append((pattern, np.array(labels, np.intp)))
        if pattern not in jobs:
            try:
                jobs[pattern] = _plan(pattern, options)
            except CaseTooLargeError as error:
                raise CaseTooLargeError(error.cause, case) from None

    copies = Counter(pattern for pattern, _ in found)
    posteriors: dict[Pattern, Posterior] = {}
    for done in _sample_until_converged(sorted(jobs.values()), options):
        posteriors |= done
        if progress:
            progress(sum(copies[pattern] for pattern in done))
    return [replace(posteriors[pattern], labels=labels) for pattern, labels in found]


def _plan(pattern: Pattern, options: _Options) -> _Job:
    shapes = [options.prior_shape] * pattern.n_listed
    if pattern.n_unlisted:
        shapes.append(
            options.prior_shape * (pattern.n_unlisted if options.unlisted == "each" else 1)
        )
    if len(shapes) * options.chains * options.draws > MAX_VALUES:
        raise CaseTooLargeError(f"its labels times its draws come to more than {MAX_VALUES:,}")
    digest = int.from_bytes(hashlib.blake2b(repr(pattern).encode(), digest_size=8).digest())
    return _Job(
        digest, pattern, build_race(pattern, options.reliability, shapes, [1.0] * len(shapes))
    )


def _sample_until_converged(
    jobs: Sequence[_Job], options: _Options
) -> Iterator[dict[Pattern, Posterior]]:
    """Yield each job's last posterior, a pack at a time."""
    sizes = [size_of(job.race) for job in jobs]
    rooms = choose_rooms(sizes, pack_slots(find_device(options.device).platform))
    waiting = list(range(len(jobs)))
    with ThreadPoolExecutor(THREADS) as threads:
        for stretch in (1 << doublings for doublings in range(MAX_STRETCH.bit_length())):
            most_slots = MAX_VALUES // (options.chains * options.draws * stretch)
            packs = list(fill_rooms(waiting, sizes, rooms, most_slots))
            results = threads.map(
                partial(_sample, options=options, stretch=stretch),
                [[jobs[at] for at in positions] for positions in packs],
                [rooms[positions[0]] for positions in packs],
            )
            waiting = []
            for positions, posteriors in zip(packs, results, strict=True):
                done = {}
                for at, posterior in zip(positions, posteriors, strict=True):
                    can_double = stretch < MAX_STRETCH and 2 * sizes[at].slots <= most_slots
                    if can_double and not posterior.converged:
                        waiting.append(at)
                    else:
                        done[jobs[at].pattern] = posterior
                yield done


def _sample(jobs: Sequence[_Job], room: Size, options: _Options, stretch: int) -> list[Posterior]:
    random = np.random.default_rng([options.seed, stretch, *(job.digest for job in jobs)])
    log_shares = draw_log_shares(
        [job.race for job in jobs],
        room,
        random,
        find_device(options.device),
        chains=options.chains,
        warmup=options.warmup * stretch,
        draws=options.draws * stretch,
    )
    shape = options.prior_shape if options.unlisted == "each" else 1.0
    patterns = [job.pattern for job in jobs]
    log_splits = [
        draw_log_splits(random, pattern.n_unlisted, shape, options.seed, log_shares[0].size)
        for pattern in patterns
    ]
    return summarise(patterns, log_shares, np.stack(log_splits, axis=1), options.keep_draws)
