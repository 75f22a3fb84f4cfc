"""Sample cases in rounds. Those that have not converged go on together, from where they were."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from threading import Semaphore
from typing import TYPE_CHECKING, Any, NamedTuple

import jax
import numpy as np
from jax import Array

from sampler_core.mcmc.devices import find_device
from sampler_core.mcmc.diagnostics import MIN_ESS
from sampler_core.mcmc.threads import THREADS, every_core
from sampler_core.plackett_luce import stiff
from sampler_core.plackett_luce.buckets import (
    Size,
    choose_buckets,
    fill_buckets,
    pack_items,
    shrunk,
)
from sampler_core.plackett_luce.canonical import CanonicalCases, exchangeable_items
from sampler_core.plackett_luce.columns import expand, rows_from, starts_of
from sampler_core.plackett_luce.draws import LEAST_PLAIN_SHAPE, Chains, Packed, fetch
from sampler_core.plackett_luce.events import find_choices
from sampler_core.plackett_luce.options import MAX_STRETCH, MAX_VALUES, Sampling
from sampler_core.plackett_luce.packing import Pack, cut, pack_cases
from sampler_core.plackett_luce.posterior import (
    SPLIT_ROWS,
    Draws,
    Fitted,
    Rivals,
    Summaries,
    worst_of,
)
from sampler_core.plackett_luce.unlisted import log_splits

if TYPE_CHECKING:
    from jaxtyping import Bool, Float, Int

# The rounds of Hamiltonian Monte Carlo, counted as the Gibbs sweep's are.
_STIFF_STRETCHES = 1, 2, 4, 8
# However many studies are under way, more packs at once would only take more memory.
_DEVICE = Semaphore(THREADS)


class Waiting(NamedTuple):
    """Cases that need another round."""

    positions: Int[np.ndarray, "case"]
    was_stiff: Bool[np.ndarray, "case"]  # Hamiltonian Monte Carlo has been tried
    chains: Chains | None


class Round(NamedTuple):
    """Some waiting cases, laid out."""

    waiting: Waiting
    cases: CanonicalCases
    whole: Pack
    twins: Int[np.ndarray, "item"]
    ends: Int[np.ndarray, "case+1 axis"]


def sample_cases(
    cases: CanonicalCases,
    sizes: Int[np.ndarray, "case axis"],
    wanted: Int[np.ndarray, "_"],
    sampling: Sampling,
) -> Iterator[Fitted]:
    """Yield the wanted cases as they are done, on every core."""
    if not len(wanted):
        return
    device, kinds = find_device(sampling.device), np.unique(cases.n_unlisted[wanted])
    splits = np.zeros(
        (max(1 << len(kinds).bit_length(), 32), 3, SPLIT_ROWS * sampling.chains), np.float32
    )
    for row, n in enumerate(kinds.tolist()):
        splits[row] = log_splits(n, sampling.split_shape, sampling.seed).take(
            np.arange(splits.shape[2]), axis=1, mode="wrap"
        )
    splits = (
        splits.reshape(len(splits), 3, SPLIT_ROWS, -1)
        .swapaxes(1, 2)
        .reshape(-1, 3, sampling.chains)
    )
    with every_core() as threads:
        sampler = Sampler(cases, sizes, sampling, kinds, jax.device_put(splits, device), threads)
        for bucket, some in choose_buckets(sizes[wanted], pack_items(device.platform)):
            yield from sampler.run(Waiting(wanted[some], some < 0, None), bucket, stretch=1)


@dataclass(frozen=True)
class Sampler:
    """What the rounds of one study share."""

    cases: CanonicalCases
    sizes: Int[np.ndarray, "case axis"]
    sampling: Sampling
    kinds: Int[np.ndarray, "kind"]  # the numbers of unlisted labels that have splits
    log_splits: Float[Array, "split 3 chain"]
    threads: ThreadPoolExecutor

    def run(self, waiting: Waiting, bucket: Size, stretch: int) -> Iterator[Fitted]:
        """Give these cases a round, and more as they need them."""
        sizes, most_items = self.sizes[waiting.positions], self._most_items(stretch)
        laid_out = self.lay_out(waiting)
        packs = list(fill_buckets(sizes, bucket._replace(items=min(bucket.items, most_items + 1))))
        # So many packs see all their rounds through before the next begin, which bounds the memory.
        at_once = max(most_items // bucket.items, THREADS)
        for first in range(0, len(packs), at_once):
            left = []
            sample = partial(self._sample, laid_out, bucket, stretch)
            for done, more in self.threads.map(sample, packs[first : first + at_once]):
                yield from done
                left += [more] * bool(len(more.positions))
            if left:
                more = jax.tree.map(lambda *parts: np.concatenate(parts), *left)
                del left
                yield from self.run(more, shrunk(bucket, self.sizes[more.positions]), 2 * stretch)

    def lay_out(self, waiting: Waiting) -> Round:
        """Lay the cases end to end."""
        cases, sizes = self.cases.take(waiting.positions), self.sizes[waiting.positions]
        shapes = self.sampling.prior_shapes(cases)
        whole = pack_cases(find_choices(cases, self.sampling.reliability), shapes, shapes**0)
        ends = np.cumsum(np.vstack([0 * sizes[0], sizes]), axis=0)
        return Round(waiting, cases, whole, exchangeable_items(cases), ends)

    def pack(
        self, laid_out: Round, bucket: Size, some: slice, random: np.random.Generator
    ) -> Packed:
        """Pad some of those cases, and send them to the device."""
        start, end = (Size(*laid_out.ends[at]) for at in (some.start, some.stop))
        pack, n_unlisted = cut(laid_out.whole, start, end, bucket), laid_out.cases.n_unlisted[some]
        n_items, lasts = end.items - start.items, np.cumsum(laid_out.cases.n_items[some]) - 1
        twin, is_pool = np.arange(bucket.items, dtype=np.int32), np.zeros(bucket.items, bool)
        pool, split = np.zeros((2, bucket.cases), np.int32)
        twin[:n_items] = laid_out.twins[start.items : end.items] - start.items
        is_pool[lasts], pool[: len(lasts)] = n_unlisted > 0, lasts
        split[: len(lasts)] = np.searchsorted(self.kinds, n_unlisted) * SPLIT_ROWS
        split += random.integers(SPLIT_ROWS, size=len(split), dtype=np.int32)
        # Used once, so these go with the call, which takes a tenth as long as sending each.
        rivals = Rivals._make((pack.item_case, twin, is_pool, pool, split))
        return Packed(
            jax.device_put(pack, self.log_splits.device),
            rivals,
            self.log_splits,
            n_items,
            self.sampling,
            least_shape=float(laid_out.whole.item_shape[start.items : end.items].min()),
        )

    def _most_items(self, stretch: int) -> int:
        return MAX_VALUES // (self.sampling.chains * self.sampling.draws * stretch)

    def _sample(
        self, laid_out: Round, bucket: Size, stretch: int, some: slice
    ) -> tuple[list[Fitted], Waiting]:
        positions, was_stiff = (column[some] for column in laid_out.waiting[:2])
        seed = int(laid_out.cases.digest[some].sum())
        random, before = np.random.default_rng([self.sampling.seed, stretch, seed]), None
        if chains := laid_out.waiting.chains:
            start, end = (_of_chains(laid_out.ends[at]) for at in (some.start, some.stop))
            before = Chains(*(its[a:b] for its, a, b in zip(chains, start, end, strict=True)))
        with _DEVICE:
            drawn = self.pack(laid_out, bucket, some, random).draw(random, stretch, before)
        counts = _of_chains(self.sizes[positions].T)
        worst, starts = worst_of(drawn.summaries, counts[0]), starts_of(counts[0])
        can_go_on = (
            ~worst.converged
            & (stretch < MAX_STRETCH)
            & (counts[0] <= self._most_items(2 * stretch))
        )
        is_done, done = ~can_go_on, []

        # Even the longest chains would not do, or only just.
        is_stiff = ~worst.converged & (
            is_done | (worst.ess * MAX_STRETCH < 1.5 * MIN_ESS * stretch)
        )
        for at in np.flatnonzero(is_stiff & ~was_stiff).tolist():
            guess = Summaries(*drawn.summaries).mean[starts[at] : starts[at] + counts[0][at]]
            if fitted := self._sample_stiff(laid_out, bucket, some.start + at, guess, random):
                done.append(fitted)
                is_done[at] = can_go_on[at] = False

        items = np.flatnonzero(is_done[expand(counts[0])[0]])
        kept = self._kept(drawn.draws, items)
        n_draws = self.sampling.chains * self.sampling.draws * stretch
        done.append(Fitted(positions[is_done], drawn.summaries[:, items], kept, n_draws))
        rows = (rows_from(starts_of(n)[can_go_on], n[can_go_on]) for n in counts[:3])
        chains = drawn.chains(*rows) if can_go_on.any() else None
        return done, Waiting(positions[can_go_on], (was_stiff | is_stiff)[can_go_on], chains)

    def _sample_stiff(
        self,
        laid_out: Round,
        bucket: Size,
        at: int,
        guess: Float[np.ndarray, "item"],
        random: np.random.Generator,
    ) -> Fitted | None:
        """Return one case by Hamiltonian Monte Carlo, if that converges."""
        how, case = self.sampling, laid_out.cases.take(np.array([at]))
        choices = find_choices(case, how.reliability)
        # Neither a very skewed posterior nor too few draws is anything that it could mend.
        can_help = (
            how.prior_shapes(case).min() >= LEAST_PLAIN_SHAPE
            and how.chains * how.draws * _STIFF_STRETCHES[-1] > 2 * MIN_ESS
        )
        if not (can_help and stiff.is_within_reach(choices)):
            return None
        packed = self.pack(laid_out, bucket, slice(at, at + 1), random)
        parts: list[np.ndarray] = []
        lengths = {"chains": how.chains, "warmup": how.warmup, "draws": how.draws}
        rounds = stiff.draw_rounds(choices, how.prior_shapes(case), guess, random, **lengths)
        for stretch in (n for n in _STIFF_STRETCHES if len(guess) <= self._most_items(n)):
            parts += [next(rounds) for _ in range(stretch - len(parts))]
            log_shares = np.concatenate(parts)
            summaries = packed.summarise(draws := Draws(log_shares, np.exp(log_shares)))
            if worst_of(summaries, case.n_items).converged.all():
                kept = self._kept(draws, np.arange(len(guess)))
                return Fitted(
                    laid_out.waiting.positions[at : at + 1], summaries, kept, log_shares[:, 0].size
                )
        return None

    def _kept(self, draws: Draws, items: Int[np.ndarray, "item"]) -> Float[np.ndarray, "item draw"]:
        """Return evenly spaced shares, a chain after another."""
        if not (self.sampling.keep_draws and len(items)):
            return np.empty((len(items), self.sampling.keep_draws), np.float32)
        logs = fetch(draws.log_shares, items).swapaxes(1, 2).reshape(len(items), -1)
        spaced = np.linspace(0, logs.shape[1] - 1, self.sampling.keep_draws).astype(int)
        return np.asarray(np.exp(logs[:, spaced]))


def _of_chains(rows: Int[np.ndarray, "axis *_"]) -> Chains:
    """Pick the axis of each field."""
    size: Any = Size(*rows)
    return Chains(size.items, size.events, size.ties, size.items, size.items)
