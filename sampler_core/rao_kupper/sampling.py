"""Draws of one board's posterior: by Hamiltonian Monte Carlo, or if it is vast, from the normal."""

from typing import NamedTuple

import jax
import numpy as np

from sampler_core.axes import Float
from sampler_core.mcmc.convergence import Lengths, sample_posterior
from sampler_core.mcmc.diagnostics import Diagnostics
from sampler_core.mcmc.hamiltonian import Watched, choose_kernel
from sampler_core.rao_kupper.kernel import CentredMatches, evaluate
from sampler_core.rao_kupper.likelihood import Expansion
from sampler_core.rao_kupper.matches import Matches
from sampler_core.rao_kupper.mode import Mode

# A proposal takes the first of these numbers of steps that accepts enough.
_STEPS = 2, 6, 18, 54
# Past this many distinct pairings, with a pair of labels for a tenth of one, chains take minutes.
MOST_FOR_CHAINS = 150_000
_DRAWS_FOR_A_VARIANCE = 32


class Sample(NamedTuple):
    """Draws whose log strengths sum to zero."""

    draws: Float[np.ndarray, "parameter chain draw"]
    diagnostics: Diagnostics
    root: Float[np.ndarray, "parameter parameter"]  # the mode's


def sample(
    matches: Matches, mode: Mode, lengths: Lengths, device: jax.Device, random: np.random.Generator
) -> Sample:
    """Sample the posterior whose mode is given."""
    root, n = mode.root().astype(np.float32), matches.n_labels
    if len(matches) + n**2 / 10 > MOST_FOR_CHAINS:
        shifts, diagnostics = _from_the_normal(matches, mode, root, lengths, random)
    else:
        data = jax.device_put(CentredMatches.of(matches, mode, root), device)
        # A CPU gives each core a chain, and an accelerator takes all at once.
        together = 1 if device.platform == "cpu" else lengths.chains
        kernel = choose_kernel(evaluate, _STEPS, data, random, together)

        def centred(watched: Watched) -> Float[np.ndarray, "draw parameter chain"]:
            labels, others = watched.shift[:, :n], watched.shift[:, n - len(root) :]
            return np.concatenate([labels - labels.mean(axis=1, keepdims=True), others], axis=1)

        shifts, diagnostics = sample_posterior(kernel, data, random, lengths, centred, len(root))
    centre = np.append(mode.parameters[:n] - mode.parameters[:n].mean(), mode.parameters[n:])
    shifts += centre[:, None, None]
    return Sample(shifts, diagnostics, root)


def _from_the_normal(
    matches: Matches,
    mode: Mode,
    root: Float[np.ndarray, "parameter parameter"],
    lengths: Lengths,
    random: np.random.Generator,
) -> tuple[Float[np.ndarray, "parameter chain draw"], Diagnostics]:
    """Return independent shifts from the mode, with their mean corrected for skew."""
    n, n_draws = matches.n_labels, lengths.chains * lengths.draws
    shifts = root @ random.standard_normal((len(root), n_draws), np.float32)
    shifts -= shifts.mean(axis=1, keepdims=True)
    few = np.ascontiguousarray(shifts.T[:_DRAWS_FOR_A_VARIANCE])
    variances = sum(matches.leads(shift) ** 2 for shift in few) / len(few)
    pull = mode.gradient + matches.totals(Expansion(matches, mode.parameters).skews * variances / 2)
    shifts += (root @ (pull.astype(np.float32) @ root))[:, None]
    shifts[:n] -= shifts[:n].mean(axis=0)
    diagnostics = Diagnostics(np.ones(len(root)), np.full(len(root), float(n_draws)))
    return shifts.reshape(len(root), lengths.chains, -1), diagnostics
