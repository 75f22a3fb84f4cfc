"""Cases as the engine's jobs: a round of Gibbs sweeps for each pack, in the fastest safe form."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from threading import Semaphore
from typing import NamedTuple

import jax
import numpy as np
from jax import Array

from sampler_core.axes import Bool, Float, Int
from sampler_core.mcmc.chains import Chains, fetch, run_chains
from sampler_core.mcmc.convergence import Lengths, PackJob, Round, sample_until_converged
from sampler_core.mcmc.devices import find_device
from sampler_core.mcmc.diagnostics import MIN_ESS, Diagnostics
from sampler_core.mcmc.packing import Bucket, choose_buckets, cut_pack, fill_packs, shrunk
from sampler_core.mcmc.padding import pad
from sampler_core.mcmc.positives import Log, Plain, Positives
from sampler_core.mcmc.threads import THREADS, every_core
from sampler_core.plackett_luce import kernel
from sampler_core.plackett_luce.canonical import CanonicalCases
from sampler_core.plackett_luce.columns import starts_of
from sampler_core.plackett_luce.events import find_choices
from sampler_core.plackett_luce.options import Sampling
from sampler_core.plackett_luce.packing import AXES, USUAL, Pack, Size, pack_cases
from sampler_core.plackett_luce.posterior import (
    Fitted,
    Rivals,
    ShareSummary,
    compile_summary,
    summarise_shares,
)
from sampler_core.plackett_luce.stiff import sample_stiff
from sampler_core.plackett_luce.unlisted import split_table

# Plain numbers are trusted while every share stays above this, and tried from this prior shape up.
LEAST_PLAIN_SHARE, LEAST_PLAIN_SHAPE = 1e-25, 0.25
# However many studies are under way, more packs at once would only take more memory.
_DEVICE = Semaphore(THREADS)


class SavedCase(NamedTuple):
    """Where a case's chains stand, in logarithms, and their draws so far."""

    strengths: Float[np.ndarray, "item chain"]
    waits: Float[np.ndarray, "event chain"]
    finishes: Float[np.ndarray, "tie chain"]
    log_shares: Float[np.ndarray, "item draw chain"]
    estimates: Float[np.ndarray, "item draw chain"]


def sample_cases(
    cases: CanonicalCases,
    sizes: Int[np.ndarray, "case axis"],
    wanted: Int[np.ndarray, "_"],
    sampling: Sampling,
) -> Iterator[tuple[Fitted, Int[np.ndarray, "_"]]]:
    """Yield each round's results for some of the wanted cases, and the cases that are now done."""
    if not len(wanted):
        return
    device, n_unlisted = find_device(sampling.device), np.unique(cases.n_unlisted[wanted])
    table = split_table(n_unlisted, sampling.split_shape, sampling.seed, sampling.chains)
    splits = jax.device_put(table, device)
    with every_core(1) as aside:
        sampler = CaseSampler(cases, sizes, sampling, n_unlisted, splits, aside)
        for bucket, alike in choose_buckets(sizes[wanted], USUAL, device.platform):
            plan = partial(sampler.plan, bucket)
            yield from sample_until_converged(plan, wanted[alike], sampling.lengths)


@dataclass(frozen=True)
class CaseSampler:
    """What the packs of one study share."""

    cases: CanonicalCases
    sizes: Int[np.ndarray, "case axis"]
    sampling: Sampling
    n_unlisted: Int[np.ndarray, "_"]  # the numbers of unlisted labels that have splits
    log_splits: Float[Array, "split 3 chain"]
    aside: Executor  # compiles the summary, while the packs wait for their sweep to be compiled
    tried_stiff: set[int] = field(default_factory=set)

    def plan(
        self, bucket: Bucket, waiting: Int[np.ndarray, "case"], lengths: Lengths
    ) -> list[PackJob[Fitted]]:
        """Lay some cases end to end, and share them among packs."""
        cases, sizes = self.cases.take(waiting), self.sizes[waiting]
        shapes = self.sampling.prior_shapes(cases)
        whole = pack_cases(find_choices(cases, self.sampling.reliability), shapes, shapes**0)
        rivals = Rivals.of(cases, self.n_unlisted)
        padded = Size(*shrunk(bucket, sizes, USUAL, len(self.sizes)))
        ends = np.cumsum(np.vstack([0 * sizes[0], sizes]), axis=0)
        if lengths.multiple == 1:
            empty = cut_pack(rivals, AXES, ends[0], ends[0], padded)
            self.aside.submit(compile_summary, lengths.draws, empty, self.log_splits)

        def run(span: slice, saved: list[SavedCase]) -> Round[Fitted]:
            rows = AXES, ends[span.start], ends[span.stop], padded
            pack, own_rivals = cut_pack(whole, *rows), cut_pack(rivals, *rows)
            return self._run(waiting[span], pack, own_rivals, lengths, saved)

        usable = padded._replace(items=min(padded.items, lengths.max_quantities + 1))
        return [
            PackJob(waiting[span], Size(*sizes[span].T).items, partial(run, span))
            for span in fill_packs(sizes, usable)
        ]

    def _run(
        self,
        positions: Int[np.ndarray, "case"],
        pack: Pack,
        rivals: Rivals,
        lengths: Lengths,
        saved: Sequence[SavedCase],
    ) -> Round[Fitted]:
        """Give a pack a round of sweeps, and its stiff cases a try by another sampler."""
        size, digest = Size(*self.sizes[positions].T), int(self.cases.digest[positions].sum())
        random = np.random.default_rng([self.sampling.seed, lengths.multiple, digest])
        with _DEVICE:
            chains, table = self._sweep(pack, rivals, size.items.sum(), lengths, saved, random)
        n_draws = np.full(len(positions), lengths.chains * lengths.keep)
        fitted = Fitted(positions, table, self._kept(chains.draws, table.shape[1]), n_draws)

        summary = ShareSummary(*table)
        worst = Diagnostics(summary.rhat, summary.ess).worst(size.items)
        # Even the longest chains would not do, or only just.
        is_slow = worst.ess * lengths.max_multiple < 1.5 * MIN_ESS * lengths.multiple
        for case in np.flatnonzero(~worst.converged & (is_slow | ~lengths.can_double(size.items))):
            items = starts_of(size.items)[case] + np.arange(size.items[case])
            if stiff := self._try_stiff(positions[case], summary.mean[items], rivals, random):
                table[:, items], fitted.draws[items], n_draws[case] = stiff
        summary = ShareSummary(*table)
        return Round(fitted, Diagnostics(summary.rhat, summary.ess), partial(_save, chains, size))

    def _sweep(
        self,
        pack: Pack,
        rivals: Rivals,
        n_items: int,
        lengths: Lengths,
        saved: Sequence[SavedCase],
        random: np.random.Generator,
    ) -> tuple[Chains, Float[np.ndarray, "summary item"]]:
        """Return the chains and their summary. Plain numbers serve unless they near underflow."""
        data = jax.device_put(pack, self.log_splits.device)

        def sweep(form: type[Positives]) -> tuple[Chains, Float[np.ndarray, "summary item"]]:
            chains = run_chains(
                kernel.gibbs(form, lengths.chains),
                data,
                random,
                sweeps=lengths.sweeps,
                keep=lengths.keep,
                before=_resumed(form, saved, pack) if saved else None,
                on_device=not saved,
            )
            table = summarise_shares(chains.draws, rivals, self.log_splits, lengths.draws)
            return chains, table[:, :n_items]

        shapes = np.append(pack.item_shape[:n_items], pack.event_repeats[pack.event_repeats > 0])
        if shapes.min() >= LEAST_PLAIN_SHAPE and all(
            case.log_shares.min() > np.log(LEAST_PLAIN_SHARE) for case in saved
        ):
            chains, table = sweep(Plain)
            if np.isfinite(table).all() and ShareSummary(*table).least.min() > LEAST_PLAIN_SHARE:
                return chains, table
        chains, table = sweep(Log)
        if not np.isfinite(table).all():
            raise FloatingPointError("the sampler drew a value that is not finite; this is a bug")
        return chains, table

    def _try_stiff(
        self,
        position: int,
        guess: Float[np.ndarray, "item"],
        like: Rivals,
        random: np.random.Generator,
    ) -> tuple[Float[np.ndarray, "summary item"], Float[np.ndarray, "item draw"], int] | None:
        """Return a case's summary, kept draws and count of draws by `stiff`, if that converges."""
        if position in self.tried_stiff:
            return None
        self.tried_stiff.add(position)
        case = self.cases.take(np.array([position]))
        if not (found := sample_stiff(case, self.sampling, guess, random)):
            return None
        (log_shares, diagnostics), n = found, len(guess)
        # With the padding of its pack, the summary needs no further compilation.
        bucket = len(like.case_pool), len(like.item_case)
        rivals = cut_pack(Rivals.of(case, self.n_unlisted), AXES, (0, 0), (1, n), bucket)
        draws = kernel.ShareDraws(log_shares, np.exp(log_shares))
        table = summarise_shares(draws, rivals, self.log_splits, self.sampling.draws)[:, :n]
        summary = ShareSummary(*table)._replace(rhat=diagnostics.rhat, ess=diagnostics.ess)
        return np.array(summary), self._kept(draws, n), log_shares[:, 0].size

    def _kept(self, draws: kernel.ShareDraws, n_items: int) -> Float[np.ndarray, "item draw"]:
        """Return evenly spaced shares, a chain after another."""
        if not self.sampling.keep_draws:
            return np.empty((n_items, 0), np.float32)
        logs = np.asarray(draws.log_shares)[:, :n_items]
        spaced = np.linspace(0, logs[:, 0].size - 1, self.sampling.keep_draws).astype(int)
        chain, draw = np.divmod(spaced, len(logs))
        return np.asarray(np.exp(logs[draw, :, chain].T))


def _save(chains: Chains, size: Size, goes_on: Bool[np.ndarray, "case"]) -> list[SavedCase]:
    """Bring the chains of the cases that go on to the host."""

    def rows(counts: Int[np.ndarray, "case"]) -> list[Int[np.ndarray, "row"]]:
        return [*map(np.arange, starts_of(counts)[goes_on], np.cumsum(counts)[goes_on])]

    with np.errstate(divide="ignore"):
        strengths, waits, finishes = (part.log() for part in jax.device_get(chains.state[:3]))
    items, ends = np.concatenate(rows(size.items)), np.cumsum(size.items[goes_on])[:-1]
    fields = (
        [strengths[own] for own in rows(size.items)],
        [waits[own] for own in rows(size.events)],
        [finishes[own] for own in rows(size.ties)],
        *(np.split(fetch(draws, items).swapaxes(0, 1), ends) for draws in chains.draws),
    )
    return [*map(SavedCase, *fields)]


def _resumed(form: type[Positives], saved: Sequence[SavedCase], pack: Pack) -> Chains:
    """Lay saved cases end to end as they lie in their new pack."""
    joined = SavedCase(*map(np.concatenate, zip(*saved, strict=True)))
    strengths = form.exp(pad(joined.strengths, len(pack.item_case)))
    waits = form.exp(pad(joined.waits, len(pack.event_case)))
    finishes = form.exp(pad(joined.finishes, len(pack.tie_case)))
    return Chains(
        kernel.State(strengths, waits, finishes, strengths, strengths.held),
        kernel.ShareDraws(joined.log_shares.swapaxes(0, 1), joined.estimates.swapaxes(0, 1)),
    )
