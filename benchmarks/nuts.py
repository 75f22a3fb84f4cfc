"""The peer: NumPyro's NUTS on the exact tied likelihood, with all cases in one model."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import combinations, pairwise

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import NDArray
from numpyro.infer.hmc import hmc

from benchmarks.study import Case, n_items

WARMUP, DRAWS = 500, 1000

_product = partial(jnp.matmul, precision="highest")

# Some items that all arrived before any of some others.
Stage = tuple[tuple[int, ...], tuple[int, ...]]


def log_posterior(cases: Sequence[Case], reliability: int) -> Callable[[Array], Array]:
    """Return the density of all the log strengths, end to end. Equal stages count once."""
    stages: Counter[Stage] = Counter()
    start = 0
    for case in cases:
        for reader in case:
            later = set(range(start, start + n_items(case)))
            for group in reader:
                tied = sorted(start + label for label in group)
                later.difference_update(tied)
                stages[tuple(tied), tuple(sorted(later))] += reliability
        start += n_items(case)

    by_size: dict[int, list[Stage]] = defaultdict(list)
    shapes = np.ones(start, np.float32)
    for stage, times in stages.items():
        by_size[len(stage[0])].append(stage)
        shapes[list(stage[0])] += times
    terms = [_stages_of_one_size({s: stages[s] for s in alike}) for alike in by_size.values()]

    def density(logs: Array) -> Array:
        strengths = jnp.exp(logs)
        return sum((term(strengths) for term in terms), (shapes * logs - strengths).sum())

    return density


def _stages_of_one_size(stages: dict[Stage, int]) -> Callable[[Array], Array]:
    """Sum over the orders of each tie by its subsets: 2^n terms, where the orders are n!."""
    tied = np.array([group for group, _ in stages])
    later = np.concatenate([rest for _, rest in stages])
    stage = np.repeat(np.arange(len(stages)), [len(rest) for _, rest in stages])
    times, n = np.array(list(stages.values()), np.float32), tied.shape[1]
    subsets = [[set(some) for some in combinations(range(n), k)] for k in range(n + 1)]

    def term(strengths: Array) -> Array:
        rest = jax.ops.segment_sum(strengths[later], stage, len(stages), indices_are_sorted=True)
        own, orders = strengths[tied.T], jnp.ones((1, len(stages)))
        for smaller, larger in pairwise(subsets):
            grows = np.array([[less < more for less in smaller] for more in larger], np.float32)
            holds = np.array([[i in more for i in range(n)] for more in larger], np.float32)
            orders = _product(grows, orders) / (_product(holds, own) + rest[None])
        return (jnp.log(orders[0]) * times).sum()

    return term


def sampler(
    cases: Sequence[Case], reliability: int, chains: int
) -> Callable[[], list[NDArray[np.float32]]]:
    """Return a function that draws each case's shares: [item, chain, draw].

    A chain is one compiled program, warm-up included, and has a thread to itself.
    """
    density = log_posterior(cases, reliability)
    start, step = hmc(lambda logs: -density(logs), algo="NUTS")

    @jax.jit
    def chain(seed: int) -> Array:
        state = start(jnp.zeros(sum(map(n_items, cases))), WARMUP, rng_key=jax.random.key(seed))
        _, logs = jax.lax.scan(lambda s, _: (s := step(s), s.z), state, length=WARMUP + DRAWS)
        return jnp.asarray(logs[WARMUP:])

    def sample() -> list[NDArray[np.float32]]:
        with ThreadPoolExecutor(chains) as threads:
            logs = np.stack(
                list(threads.map(lambda seed: np.asarray(chain(seed)).T, range(chains))), 1
            )
        ends = np.cumsum([n_items(case) for case in cases])
        return [case / case.sum(axis=0) for case in np.split(np.exp(logs), ends[:-1])]

    return sample
