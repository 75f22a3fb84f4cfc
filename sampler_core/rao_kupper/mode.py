"""The posterior's mode, by Newton's method, and the normal distribution that fits there."""

from typing import NamedTuple, Self

import numpy as np

from sampler_core.axes import Float
from sampler_core.mcmc.threads import report_sweeps
from sampler_core.rao_kupper.likelihood import Expansion
from sampler_core.rao_kupper.matches import Matches
from sampler_core.rao_kupper.priors import LEAST_SPREAD, NormalPrior, Prior

_MOST_STEPS = 200


class Mode(NamedTuple):
    """Where the posterior is highest, and minus the Hessian of its logarithm there."""

    parameters: Float[np.ndarray, "parameter"]
    gradient: Float[np.ndarray, "parameter"]  # what little is left of it
    curvature: Float[np.ndarray, "parameter parameter"]

    @classmethod
    def at(
        cls, parameters: Float[np.ndarray, "parameter"], matches: Matches, prior: NormalPrior
    ) -> Self:
        """Expand the posterior where a climb has ended."""
        terms = Expansion(matches, parameters)
        gradient = terms.gradient() + prior.gradient(parameters)
        return cls(parameters, gradient, prior.curvature(terms))

    def root(self) -> Float[np.ndarray, "parameter parameter"]:
        """Return R, such that R R' is the normal's covariance."""
        lower = np.linalg.cholesky(self.curvature)
        _invert(lower)
        return np.asarray(lower.T)


def find_mode(
    matches: Matches, prior: NormalPrior, start: Float[np.ndarray, "parameter"] | None = None
) -> Mode:
    """Return the mode, with the whole curvature there."""
    return Mode.at(climb(matches, prior, start), matches, prior)


def climb(
    matches: Matches, prior: Prior, start: Float[np.ndarray, "parameter"] | None = None
) -> Float[np.ndarray, "parameter"]:
    """Climb until a step would gain next to nothing. The sampler is exact wherever this stops."""

    def expand(parameters: Float[np.ndarray, "parameter"]) -> tuple[Expansion, float]:
        terms = Expansion(matches, parameters)
        return terms, terms.log_likelihood() + prior.log_density(parameters)

    terms, height = expand(parameters := prior.mean if start is None else start)
    for _ in range(_MOST_STEPS):
        gradient = terms.gradient() + prior.gradient(parameters)
        step = prior.solve(terms, gradient)
        if step @ gradient < 1e-3:
            break
        least = height - 1e-12 * abs(height)
        terms, height = expand(parameters + step)
        while not height >= least and np.abs(step).max() > 1e-9:
            terms, height = expand(parameters + (step := step / 2))
        parameters = parameters + step
        report_sweeps(0)
    return parameters


def learn_spread(
    matches: Matches, start: Float[np.ndarray, "parameter"] | None = None
) -> tuple[float, Float[np.ndarray, "parameter"]]:
    """Return how far apart the strengths are, by equation 42, and the mode under that prior."""
    spread, n = LEAST_SPREAD, matches.n_labels
    for turn in range(_MOST_STEPS + 1):
        mode = start = climb(matches, NormalPrior.plain(matches, spread), start)
        n_measured = (1 - 1 / (1 + spread**2 * Expansion(matches, mode).diagonal()[:n])).sum()
        found = max(float(np.sqrt((mode[:n] @ mode[:n] + 1) / (n_measured + 1))), LEAST_SPREAD)
        if abs(found / spread - 1) < 0.1 or turn == _MOST_STEPS:
            break
        spread = found
    return spread, mode


def _invert(lower: Float[np.ndarray, "n n"]) -> None:
    """Invert a lower triangle in place. NumPy's inverse takes six times as long, and two copies."""
    if (half := len(lower) // 2) < 64:
        lower[:] = np.linalg.inv(lower)
        return
    first, second = lower[:half, :half], lower[half:, half:]
    _invert(first)
    _invert(second)
    lower[half:, :half] = -second @ lower[half:, :half] @ first
