"""Draws from the posterior of one set of matches."""

from typing import Any

import jax
import numpy as np

from sampler_core.axes import Float
from sampler_core.mcmc.convergence import Lengths, sample_posterior
from sampler_core.mcmc.diagnostics import Diagnostics
from sampler_core.mcmc.hamiltonian import Watched, choose_kernel
from sampler_core.mcmc.padding import pad, padded_length
from sampler_core.rao_kupper.kernel import CentredMatches, evaluate
from sampler_core.rao_kupper.likelihood import Expansion
from sampler_core.rao_kupper.matches import Matches
from sampler_core.rao_kupper.mode import Mode

_STEPS = 2, 6, 18, 54


def sample(
    matches: Matches, mode: Mode, lengths: Lengths, device: jax.Device, random: np.random.Generator
) -> tuple[Float[np.ndarray, "parameter chain draw"], Diagnostics, Float[np.ndarray, "_ _"]]:
    """Return draws whose log strengths sum to zero, their diagnostics, and the mode's `root`."""
    root, n = mode.root(), matches.n_labels
    data, places = _pack(matches, mode, root)
    data, root = jax.device_put(data, device), root.astype(np.float32)

    def centred_shifts(watched: Watched) -> Float[np.ndarray, "draw parameter chain"]:
        shifts = np.take(watched.shift, places, axis=1)
        shifts[:, :n] -= shifts[:, :n].mean(axis=1, keepdims=True)
        return np.asarray(shifts)

    # A CPU gives each core a chain, and an accelerator takes all at once.
    together = 1 if device.platform == "cpu" else lengths.chains
    kernel = choose_kernel(evaluate, _STEPS, data, random, together)
    draws, diagnostics = sample_posterior(kernel, data, random, lengths, centred_shifts, len(root))
    draws += mode.parameters[:, None, None]
    draws[:n] -= mode.parameters[:n].mean()
    return draws, diagnostics, root


def _pack(
    matches: Matches, mode: Mode, root: Float[np.ndarray, "parameter parameter"]
) -> tuple[CentredMatches, np.ndarray]:
    """Pad to one of a few shapes, so that little is compiled. Also place the parameters."""
    size, n_rows = padded_length(len(root), 64, 8), padded_length(len(matches), 1024, 4)
    places = np.arange(len(root))
    places[matches.n_labels :] += size - len(root)
    padded_root = np.zeros((size, size), np.float32)
    padded_root[places, : len(root)] = root
    terms = Expansion.at(matches, mode.parameters)
    rare, signs = np.minimum(terms.misses, 1 - terms.misses), np.where(terms.misses > 0.5, -1.0, 1)
    of_rows = matches.a, matches.b, matches.effects.T, terms.weights, rare, signs
    arrays: list[Any] = [
        *(pad(values.T, n_rows).T for values in of_rows),
        *np.array([terms.x, terms.pull, terms.n_ties, terms.margin_curvature], np.float32),
        *(pad(mode.gradient @ root, size), padded_root),
    ]
    return CentredMatches(*arrays), places
