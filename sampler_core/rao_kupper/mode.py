"""The posterior's mode, by Newton's method, and the normal distribution that fits there."""

from typing import NamedTuple, Self

import numpy as np

from sampler_core.axes import Float
from sampler_core.rao_kupper.likelihood import Expansion
from sampler_core.rao_kupper.matches import Matches

# Standard deviations of the prior: the least for a log strength, that of an effect at its root
# mean square, and that of the margin's parameter.
LEAST_SPREAD, EFFECT_SPREAD, MARGIN_SPREAD = 1.0, 2.0, 3.0
_MOST_STEPS = 200


class NormalPrior(NamedTuple):
    """A normal distribution. If the parameters are independent, `precision` is only a diagonal."""

    mean: Float[np.ndarray, "parameter"]
    precision: Float[np.ndarray, "parameter *_"]

    @classmethod
    def plain(cls, matches: Matches, spread: float) -> Self:
        """Return equation 41, for effects that have been scaled."""
        spreads = np.full(matches.n_parameters, EFFECT_SPREAD)
        spreads[: matches.n_labels], spreads[-1] = spread, MARGIN_SPREAD
        return cls(np.zeros_like(spreads), spreads**-2)

    def gradient(
        self, parameters: Float[np.ndarray, "parameter"]
    ) -> Float[np.ndarray, "parameter"]:
        """Return the gradient of the log density."""
        times = np.matmul if self.precision.ndim == 2 else np.multiply
        return np.asarray(times(self.precision, self.mean - parameters))

    def log_density(self, parameters: Float[np.ndarray, "parameter"]) -> float:
        """Return the log density, but for a constant."""
        return float((parameters - self.mean) @ self.gradient(parameters) / 2)


class Mode(NamedTuple):
    """Where the posterior is highest, and minus the Hessian of its logarithm there."""

    parameters: Float[np.ndarray, "parameter"]
    gradient: Float[np.ndarray, "parameter"]  # what little is left of it
    curvature: Float[np.ndarray, "parameter parameter"]

    def root(self) -> Float[np.ndarray, "parameter parameter"]:
        """Return R, such that R R' is the normal's covariance."""
        lower = np.linalg.cholesky(self.curvature)
        _invert(lower)
        return np.asarray(lower.T)


def find_mode(
    matches: Matches, prior: NormalPrior, start: Float[np.ndarray, "parameter"] | None = None
) -> Mode:
    """Climb until a step would gain next to nothing. The sampler is exact wherever this stops."""

    def expand(parameters: Float[np.ndarray, "parameter"]) -> tuple[Expansion, float]:
        terms = Expansion(matches, parameters)
        return terms, terms.log_likelihood() + prior.log_density(parameters)

    terms, height = expand(parameters := prior.mean if start is None else start)
    for turn in range(_MOST_STEPS + 1):
        gradient, curvature = terms.gradient() + prior.gradient(parameters), terms.curvature()
        diagonal = np.einsum("ii->i", curvature)
        (curvature if prior.precision.ndim == 2 else diagonal)[...] += prior.precision
        step = np.linalg.solve(curvature, gradient)
        if step @ gradient < 1e-3 or turn == _MOST_STEPS:
            break
        del curvature, diagonal  # at thousands of labels, most of the memory
        least = height - 1e-12 * abs(height)
        terms, height = expand(parameters + step)
        while not height >= least and np.abs(step).max() > 1e-9:
            terms, height = expand(parameters + (step := step / 2))
        parameters = parameters + step
    return Mode(parameters, gradient, curvature)


def learn_spread(matches: Matches) -> tuple[float, Mode]:
    """Return how far apart the strengths are, by equation 42, and the mode under that prior."""
    spread, start, n = LEAST_SPREAD, None, matches.n_labels
    for turn in range(_MOST_STEPS + 1):
        mode = find_mode(matches, NormalPrior.plain(matches, spread), start)
        start = mode.parameters
        n_measured = (1 - 1 / (spread**2 * mode.curvature.diagonal()[:n])).sum()
        found = max(float(np.sqrt((start[:n] @ start[:n] + 1) / (n_measured + 1))), LEAST_SPREAD)
        if abs(found / spread - 1) < 0.1 or turn == _MOST_STEPS:
            break
        spread = found
        del mode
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
