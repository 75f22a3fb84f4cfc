"""Plausibly's ranking sampler, taken apart so that sampling can be timed alone."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

from benchmarks.study import Case, n_items
from sampler_core import Ranking, fit_rankings
from sampler_core.mcmc.chains import Kernel, find_device, run_chains
from sampler_core.mcmc.positives import Plain
from sampler_core.mcmc.threads import THREADS
from sampler_core.mcmc.variates import uniform
from sampler_core.plackett_luce.buckets import choose_buckets, fill_buckets, pack_items, size_of
from sampler_core.plackett_luce.canonical import CanonicalCase, canonicalise
from sampler_core.plackett_luce.events import find_choices
from sampler_core.plackett_luce.kernel import GIBBS
from sampler_core.plackett_luce.packing import Pack, pack_cases
from sampler_core.plackett_luce.rankings import as_columns

LABELS = 419
LENGTHS = {
    name: (fit_rankings.__kwdefaults__ or {})[name] for name in ("chains", "warmup", "draws")
}

Draws = NDArray[np.float32]  # [item, chain, draw]


class _Packed(NamedTuple):
    cases: list[CanonicalCase]
    pack: Pack


def sampler(cases: Sequence[Case], reliability: int) -> Callable[[], list[Draws]]:
    """Return a function that draws each case's log shares, for the default number of sweeps."""
    canonical = _canonical(cases)
    packs = _packs(sorted(set(canonical)), reliability)

    def sample() -> list[Draws]:
        found: dict[CanonicalCase, Draws] = {}
        for (its, _), draws in zip(packs, _run(GIBBS[Plain], packs), strict=True):
            ends = np.cumsum([case.n_items for case in its])
            found |= dict(zip(its, np.split(draws, ends[:-1]), strict=True))
        return [found[case] for case in canonical]

    return sample


def repeater(cases: Sequence[Case], reliability: int, n: int) -> Callable[[], object]:
    """Return a function that samples n cases: the distinct ones, over and over."""
    packs = _packs(list(islice(cycle(sorted(set(_canonical(cases)))), min(n, 50_000))), reliability)
    times = -(-len(packs) * n // sum(len(its) for its, _ in packs))
    return lambda: sum(1 for _ in _run(GIBBS[Plain], list(islice(cycle(packs), times))))


def floor(cases: Sequence[Case], reliability: int) -> Callable[[], object]:
    """Return a function that draws the uniforms of `sampler`, and does nothing with them."""

    def draw_noise(key: jax.Array, pack: Pack, turn: jax.Array) -> jax.Array:
        gammas, *others = jax.tree.leaves(GIBBS[Plain].draw_noise(key, pack, turn))
        return uniform(key, 2 * len(gammas) + sum(map(len, others)))

    idle = Kernel(
        start=lambda key, pack: jnp.zeros(len(pack.item_case)),
        draw_noise=draw_noise,
        sweep=lambda noise, state, pack, turn: noise[: len(state)],
        observe=lambda state: state,
        sweeps_per_call=GIBBS[Plain].sweeps_per_call,
    )
    packs = _packs(sorted(set(_canonical(cases))), reliability)
    return lambda: sum(1 for _ in _run(idle, packs))


def fitter(cases: Sequence[Case], reliability: int) -> Callable[[], list[Draws]]:
    """Return a function that does all of `fit_rankings`. Longer chains come back thinned."""
    rankings = [[Ranking(reader) for reader in case] for case in cases]
    kept = LENGTHS["chains"] * LENGTHS["draws"]

    def fit() -> list[Draws]:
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


def _canonical(cases: Sequence[Case]) -> list[CanonicalCase]:
    columns = as_columns(map(Ranking, case) for case in cases)
    study = canonicalise(columns, len(cases), LABELS, with_unlisted=True)
    return [study.distinct[position] for position in study.canonical]


def _packs(cases: list[CanonicalCase], reliability: int) -> list[_Packed]:
    cases = [cases[at] for at in np.random.default_rng(0).permutation(len(cases))]
    choices = [find_choices(c, reliability, [1.0] * c.n_items, [1.0] * c.n_items) for c in cases]
    device, sizes = find_device("auto"), [size_of(its) for its in choices]
    buckets = choose_buckets(sizes, pack_items(device.platform))
    return [
        _Packed(
            [cases[at] for at in some],
            pack_cases([choices[at] for at in some], buckets[some[0]], device),
        )
        for some in fill_buckets(range(len(cases)), sizes, buckets, most_items=2**20)
    ]


def _run(kernel: Kernel, packs: Sequence[_Packed]) -> Iterator[Draws]:
    def run(seed: int) -> Draws:
        cases, pack = packs[seed]
        items = sum(case.n_items for case in cases)
        return run_chains(kernel, pack, np.random.default_rng(seed), quantities=items, **LENGTHS)

    with ThreadPoolExecutor(THREADS) as threads:
        yield from threads.map(run, range(len(packs)))
