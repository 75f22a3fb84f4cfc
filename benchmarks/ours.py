"""Plausibly's ranking sampler, taken apart so that sampling can be timed alone."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice

import jax
import numpy as np
from numpy.typing import NDArray

from benchmarks.study import Case, n_items
from sampler_core import Ranking, fit_rankings
from sampler_core.mcmc.chains import run_chains
from sampler_core.mcmc.devices import find_device
from sampler_core.mcmc.packing import choose_buckets, cut_pack, fill_packs
from sampler_core.mcmc.positives import Plain
from sampler_core.mcmc.threads import THREADS
from sampler_core.plackett_luce.canonical import CanonicalCases, CanonicalStudy, canonicalise
from sampler_core.plackett_luce.events import find_choices
from sampler_core.plackett_luce.kernel import gibbs
from sampler_core.plackett_luce.packing import AXES, USUAL, Pack, measure, pack_cases
from sampler_core.plackett_luce.rankings import as_columns

LABELS = 419
LENGTHS = {
    name: (fit_rankings.__kwdefaults__ or {})[name] for name in ("chains", "warmup", "draws")
}

CaseDraws = NDArray[np.float32]  # [item, chain, draw]
Packed = tuple[NDArray[np.int64], Pack]  # the cases, by position


def sampler(cases: Sequence[Case], reliability: int) -> Callable[[], list[CaseDraws]]:
    """Return a function that draws each case's log shares, for the default number of sweeps."""
    study = _canonical(cases)
    packs = _packs(study.distinct, reliability)

    def sample() -> list[CaseDraws]:
        found: dict[int, CaseDraws] = {}
        for (positions, _), draws in zip(packs, _run(packs), strict=True):
            ends = np.cumsum(study.distinct.n_items[positions])
            by_case = np.split(np.asarray(draws).transpose(1, 2, 0), ends)
            found |= dict(zip(positions.tolist(), by_case, strict=False))
        return [found[at] for at in study.canonical.tolist()]

    return sample


def repeater(cases: Sequence[Case], reliability: int, n: int) -> Callable[[], object]:
    """Return a function that samples n cases: the distinct ones, over and over."""
    distinct = _canonical(cases).distinct
    packs = _packs(distinct.take(np.arange(min(n, 50_000)) % len(distinct.digest)), reliability)
    times = -(-len(packs) * n // sum(len(positions) for positions, _ in packs))
    return lambda: sum(1 for _ in _run(list(islice(cycle(packs), times))))


def fitter(cases: Sequence[Case], reliability: int) -> Callable[[], list[CaseDraws]]:
    """Return a function that does all of `fit_rankings`. Longer chains come back thinned."""
    rankings = [[Ranking(reader) for reader in case] for case in cases]
    kept = LENGTHS["chains"] * LENGTHS["draws"]

    def fit() -> list[CaseDraws]:
        posteriors = fit_rankings(rankings, LABELS, reliability=reliability, keep_draws=kept)
        listed = (posterior.draws.T for posterior in posteriors)
        return [
            np.vstack([shares, 1 - shares.sum(axis=0)]).reshape(
                n_items(case), LENGTHS["chains"], -1
            )
            for case, shares in zip(cases, listed, strict=True)
        ]

    return fit


def converged(cases: Sequence[Case], reliability: int) -> float:
    """Return the share of the cases that converge."""
    rankings = [[Ranking(reader) for reader in case] for case in cases]
    posteriors = fit_rankings(rankings, LABELS, reliability=reliability)
    return sum(posterior.converged for posterior in posteriors) / len(cases)


def _canonical(cases: Sequence[Case]) -> CanonicalStudy:
    columns = as_columns(map(Ranking, case) for case in cases)
    return canonicalise(columns, len(cases), LABELS, with_unlisted=True)


def _packs(cases: CanonicalCases, reliability: int) -> list[Packed]:
    device, sizes, packs = find_device("auto"), measure(cases, reliability), []
    for bucket, alike in choose_buckets(sizes, USUAL, device.platform):
        for run in fill_packs(sizes[alike], bucket):
            choices = find_choices(cases.take(positions := alike[run]), reliability)
            whole = pack_cases(choices, *np.ones((2, len(choices.item_case))))
            pack = cut_pack(whole, AXES, 0 * sizes[0], sizes[positions].sum(axis=0), bucket)
            packs.append((positions, jax.device_put(pack, device)))
    return packs


def _run(packs: Sequence[Packed]) -> Iterator[jax.Array]:
    kernel, sweeps = gibbs(Plain, LENGTHS["chains"]), LENGTHS["warmup"] + LENGTHS["draws"]

    def run(seed: int) -> jax.Array:
        pack, random = packs[seed][1], np.random.default_rng(seed)
        chains = run_chains(
            kernel, pack, random, sweeps=sweeps, keep=LENGTHS["draws"], on_device=True
        )
        log_shares: jax.Array = jax.block_until_ready(chains.draws.log_shares)
        return log_shares

    with ThreadPoolExecutor(THREADS) as threads:
        yield from threads.map(run, range(len(packs)))
