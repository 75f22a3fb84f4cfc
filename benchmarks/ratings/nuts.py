"""The sweep's own draws of the cases, and NumPyro's NUTS on the same model and priors."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import polars as pl
from jax import Array
from numpyro.infer.hmc import hmc

from sampler_core.mcmc.chains import Kernel, side_by_side
from sampler_core.mcmc.convergence import Lengths, run_copies
from sampler_core.mcmc.diagnostics import diagnose
from sampler_core.mcmc.threads import THREADS
from sampler_core.ordered_probit import kernel, model
from sampler_core.ordered_probit.design import design_of
from sampler_core.ordered_probit.ratings import Covariates, Ratings, Scale

WARMUP, DRAWS = 300, 400
Sampler = Callable[[], np.ndarray]  # returns the cases' qualities: [case, chain, draw]


class Measure(NamedTuple):
    """A warm run, and the median case's effective sample size and standard deviation."""

    seconds: float
    ess: float
    sd: float


def measure(name: str, file: Path) -> Measure:
    """Time a sampler once it is compiled, warm-up included."""
    rows = pl.read_csv(file).filter(question="coherence")
    case, reader = (
        np.unique(rows[ids], return_inverse=True)[1] for ids in ("case_id", "reader_id")
    )
    sample = SAMPLERS[name](Ratings.of(case, reader, rows["rating"].to_numpy()))
    start = time.perf_counter()
    draws = sample()
    seconds = time.perf_counter() - start
    draws = (draws - draws.mean(axis=0)) / draws.std(axis=0)  # the axis has no origin and no unit
    return Measure(
        seconds, *(float(np.median(x)) for x in (diagnose(draws).ess, draws.std((1, 2))))
    )


def _gibbs(ratings: Ratings) -> Sampler:
    pool = np.full(ratings.reader.max() + 1, 1 / (ratings.reader.max() + 1))
    design = jax.device_put(design_of(ratings, pool, Covariates.none(), Scale.of(ratings.value)))
    watching = Kernel(kernel.init, kernel.draw_noise, kernel.sweep, lambda state: state.deviations)

    def sample() -> np.ndarray:
        copies = run_copies(
            side_by_side(watching, 1), design, np.random.default_rng(0), Lengths(4, 100, 400)
        )
        draws = np.concatenate([copy.draws for copy in copies], axis=2)
        return draws.transpose(1, 2, 0)[: ratings.case.max() + 1]

    sample()
    return sample


def _nuts(ratings: Ratings, *, is_centred: bool) -> Sampler:
    scale, n_cases, n_readers = (
        Scale.of(ratings.value),
        ratings.case.max() + 1,
        ratings.reader.max() + 1,
    )
    levels, ends = (
        scale.levels(ratings.value),
        np.cumsum([4, len(scale.midpoints), n_readers, n_readers]),
    )

    def qualities(position: Array) -> Array:
        own = position[ends[-1] :]
        return own if is_centred else position[0] + jnp.exp(position[1]) * own

    def energy(position: Array) -> Array:
        (mean, *logs), steps, units, log_precisions, _ = jnp.split(position, ends)
        (spread, leniency_spread, pool), precisions = (
            jnp.exp(jnp.stack(logs)),
            jnp.exp(log_precisions),
        )
        cutpoints = jnp.cumsum(jnp.append(steps[0], jnp.exp(steps[1:])))
        bounds = jnp.pad(cutpoints, 1, constant_values=(-100, 100))
        means = qualities(position)[ratings.case] + leniency_spread * units[ratings.reader]
        roots = jnp.sqrt(pool * precisions)[ratings.reader]
        masses = model.Tails.of(*((bounds[levels + end] - means) * roots for end in (0, 1))).mass
        normals = [
            mean / model.MEAN_SD,
            spread / model.CASE_SCALE,
            leniency_spread / model.LENIENCY_SCALE,
        ]
        normals += [
            units,
            (qualities(position) - mean) / spread,
            (cutpoints - scale.midpoints) / model.CUTPOINT_SD,
        ]
        prior = model.log_prior_of_pool(pool) - jnp.sum(jnp.hstack(normals) ** 2) / 2
        prior += model.READER_FREEDOM / 2 * jnp.sum(log_precisions - precisions)
        prior += logs[0] * (1 - n_cases * is_centred) + logs[1] + steps[1:].sum()
        return jnp.asarray(-prior - jnp.log(masses).sum())

    start, step = hmc(energy, algo="NUTS")

    @jax.jit
    def chain(seed: int) -> Array:
        first = jnp.zeros(ends[-1] + n_cases).at[4].set(scale.midpoints[0])
        state = start(first, WARMUP, rng_key=jax.random.key(seed))
        _, draws = jax.lax.scan(
            lambda s, _: (s := step(s), qualities(s.z)), state, length=WARMUP + DRAWS
        )
        return jnp.asarray(draws[WARMUP:])

    compiled = chain.lower(0).compile()

    def sample() -> np.ndarray:
        with ThreadPoolExecutor(THREADS) as threads:
            return np.stack(
                [*threads.map(lambda seed: np.asarray(compiled(seed)).T, range(THREADS))], 1
            )

    return sample


SAMPLERS: dict[str, Callable[[Ratings], Sampler]] = {
    "Plausibly": _gibbs,
    "NUTS, centred": partial(_nuts, is_centred=True),
    "NUTS, not centred": partial(_nuts, is_centred=False),
}
