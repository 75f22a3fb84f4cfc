"""Plausibly's ranking sampler, taken apart so that sampling can be timed alone."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

from benchmarks.study import Case, n_slots
from sampler_core import Ranking, fit_rankings
from sampler_core.chains import THREADS, Kernel, find_device, run_chains
from sampler_core.plackett_luce.kernel import GIBBS
from sampler_core.plackett_luce.packing import Races, pack
from sampler_core.plackett_luce.patterns import Pattern, find_pattern
from sampler_core.plackett_luce.races import build_race
from sampler_core.plackett_luce.rooms import choose_rooms, fill_rooms, pack_slots, size_of
from sampler_core.positives import Plain
from sampler_core.variates import uniform

LABELS = 419
LENGTHS = {
    name: (fit_rankings.__kwdefaults__ or {})[name] for name in ("chains", "warmup", "draws")
}

Draws = NDArray[np.float32]  # [slot, chain, draw]


class _Pack(NamedTuple):
    patterns: list[Pattern]
    races: Races


def sampler(cases: Sequence[Case], reliability: int) -> Callable[[], list[Draws]]:
    """Return a function that draws each case's log shares, for the default number of sweeps."""
    patterns = _patterns(cases)
    packs = _packs(sorted(set(patterns)), reliability)

    def sample() -> list[Draws]:
        found: dict[Pattern, Draws] = {}
        for (its, _), draws in zip(packs, _run(GIBBS[Plain], packs), strict=True):
            ends = np.cumsum([pattern.n_slots for pattern in its])
            found |= dict(zip(its, np.split(draws, ends[:-1]), strict=True))
        return [found[pattern] for pattern in patterns]

    return sample


def repeater(cases: Sequence[Case], reliability: int, n: int) -> Callable[[], object]:
    """Return a function that samples n cases: the distinct ones, over and over."""
    packs = _packs(list(islice(cycle(sorted(set(_patterns(cases)))), min(n, 50_000))), reliability)
    times = -(-len(packs) * n // sum(len(patterns) for patterns, _ in packs))
    return lambda: sum(1 for _ in _run(GIBBS[Plain], list(islice(cycle(packs), times))))


def floor(cases: Sequence[Case], reliability: int) -> Callable[[], object]:
    """Return a function that draws the uniforms of `sampler`, and does nothing with them."""

    def draw_noise(key: jax.Array, races: Races, turn: jax.Array) -> jax.Array:
        gammas, *others = jax.tree.leaves(GIBBS[Plain].draw_noise(key, races, turn))
        return uniform(key, 2 * len(gammas) + sum(map(len, others)))

    idle = Kernel(
        start=lambda key, races: jnp.zeros(len(races.slot_case)),
        draw_noise=draw_noise,
        sweep=lambda noise, state, races, turn: noise[: len(state)],
        observe=lambda state: state,
        sweeps_per_call=GIBBS[Plain].sweeps_per_call,
    )
    packs = _packs(sorted(set(_patterns(cases))), reliability)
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
                n_slots(case), LENGTHS["chains"], -1
            )
            for case, shares in zip(cases, listed, strict=True)
        ]

    return fit


def converged(cases: Sequence[Case], reliability: int) -> float:
    """Return the share of the cases that converge."""
    rankings = [[Ranking(reader) for reader in case] for case in cases]
    posteriors = fit_rankings(rankings, LABELS, reliability=reliability)
    return sum(posterior.converged for posterior in posteriors) / len(cases)


def _patterns(cases: Sequence[Case]) -> list[Pattern]:
    return [find_pattern([*map(Ranking, case)], LABELS, with_unlisted=True)[0] for case in cases]


def _packs(patterns: list[Pattern], reliability: int) -> list[_Pack]:
    patterns = [patterns[at] for at in np.random.default_rng(0).permutation(len(patterns))]
    races = [build_race(p, reliability, [1.0] * p.n_slots, [1.0] * p.n_slots) for p in patterns]
    device, sizes = find_device("auto"), [size_of(race) for race in races]
    rooms = choose_rooms(sizes, pack_slots(device.platform))
    return [
        _Pack(
            [patterns[at] for at in some], pack([races[at] for at in some], rooms[some[0]], device)
        )
        for some in fill_rooms(range(len(races)), sizes, rooms, most_slots=2**20)
    ]


def _run(kernel: Kernel, packs: Sequence[_Pack]) -> Iterator[Draws]:
    def run(seed: int) -> Draws:
        patterns, races = packs[seed]
        slots = sum(pattern.n_slots for pattern in patterns)
        return run_chains(kernel, races, np.random.default_rng(seed), quantities=slots, **LENGTHS)

    with ThreadPoolExecutor(THREADS) as threads:
        yield from threads.map(run, range(len(packs)))
