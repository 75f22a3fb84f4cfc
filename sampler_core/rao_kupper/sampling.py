"""Draws from the posterior of one set of matches."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import numpy as np

from sampler_core.axes import Float
from sampler_core.mcmc.chains import Kernel, run_chains
from sampler_core.mcmc.diagnostics import Diagnostics, diagnose
from sampler_core.mcmc.hamiltonian import choose_kernel
from sampler_core.mcmc.threads import every_core
from sampler_core.rao_kupper.kernel import KERNELS, Posterior
from sampler_core.rao_kupper.likelihood import Expansion
from sampler_core.rao_kupper.matches import Matches
from sampler_core.rao_kupper.mode import Mode

_MOST_ROUNDS = 16
# No further round of draws is begun past so many numbers.
_MOST_KEPT = 2**25


@dataclass(frozen=True)
class Chains:
    """How much to sample, and where."""

    chains: int
    warmup: int
    draws: int
    device: jax.Device


class Draws(NamedTuple):
    """The parameters, with the log strengths summing to zero."""

    values: Float[np.ndarray, "parameter chain draw"]
    diagnostics: Diagnostics
    # A root of the covariance of the normal at the mode.
    root: Float[np.ndarray, "parameter parameter"]


def sample(matches: Matches, mode: Mode, how: Chains, random: np.random.Generator) -> Draws:
    """Add rounds of draws until every parameter has converged, or the budget is spent."""
    root, n = mode.root(), matches.n_labels
    data, places = _pack(matches, mode, root)
    data, root = jax.device_put(data, how.device), root.astype(np.float32)

    def run(kernel: Kernel, warmup: int, draws: int) -> Float[np.ndarray, "quantity chain draw"]:
        # A CPU gives each core a chain, and an accelerator takes all at once.
        together = 1 if how.device.platform == "cpu" else how.chains
        lengths = {"quantities": len(data.gradient) + 1, "warmup": warmup, "draws": draws}
        with every_core() as threads:
            found = threads.map(
                lambda own: run_chains(kernel, data, own, chains=together, **lengths),
                random.spawn(how.chains // together),
            )
            return np.concatenate([*found], axis=1)

    kernel = choose_kernel(KERNELS, run)
    shifts = np.empty((len(root), how.chains, 0), np.float32)
    for _ in range(_MOST_ROUNDS):
        more = run(kernel, how.warmup, how.draws)[places + 1]
        more[:n] -= more[:n].mean(axis=0)
        shifts = np.concatenate([shifts, more], axis=2)
        diagnostics = _diagnose(shifts)
        if diagnostics.converged.all() or shifts.size + more.size > _MOST_KEPT:
            break
    centre = mode.parameters.copy()
    centre[:n] -= centre[:n].mean()
    shifts += centre[:, None, None]
    return Draws(shifts, diagnostics, root)


def _diagnose(draws: Float[np.ndarray, "parameter chain draw"]) -> Diagnostics:
    parts = [diagnose(draws[first : first + 256]) for first in range(0, len(draws), 256)]
    return Diagnostics(*np.concatenate([[its.rhat, its.ess] for its in parts], axis=1))


def _pack(
    matches: Matches, mode: Mode, root: Float[np.ndarray, "parameter parameter"]
) -> tuple[Posterior, np.ndarray]:
    """Pad to one of a few shapes, so that little is compiled. Also place the parameters."""
    size, n_rows = _bucket(len(root), 64, 256), _bucket(len(matches), 1024, 2**16)
    places = np.arange(len(root))
    places[matches.n_labels :] += size - len(root)
    padded_root, gradient = np.zeros((size, size), np.float32), np.zeros(size, np.float32)
    padded_root[places, : len(root)], gradient[: len(root)] = root, mode.gradient @ root

    def padded(values: np.ndarray, dtype: type = np.float32) -> np.ndarray:
        gaps = [(0, 0)] * (values.ndim - 1) + [(0, n_rows - len(matches))]
        return np.pad(values.astype(dtype), gaps)

    terms = Expansion.at(matches, mode.parameters)
    arrays: tuple[Any, ...] = (
        *(padded(labels, np.int32) for labels in (matches.a, matches.b)),
        *map(
            padded, (matches.effects.T, terms.weights, np.minimum(terms.misses, 1 - terms.misses))
        ),
        padded(np.where(terms.misses > 0.5, -1, 1)),
        *np.array([terms.x, terms.pull, terms.n_ties, terms.margin_curvature], np.float32),
        *(gradient, padded_root),
    )
    return Posterior(*arrays), places


def _bucket(n: int, least: int, step: int) -> int:
    """Return the next power of two, or past `step` its next multiple."""
    return max(1 << (n - 1).bit_length(), least) if n <= step else -(-n // step) * step
