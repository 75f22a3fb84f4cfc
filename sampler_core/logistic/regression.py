"""Multinomial logistic regression with a Gaussian prior, by conjugate gradients (Minka 2003)."""

from typing import Any, NamedTuple, Self

import numpy as np

from sampler_core.axes import Float, Int
from sampler_core.mcmc.threads import report_sweeps

_MOST_STEPS, _NEWTON_STEPS = 60, 2
# The search ends when the gradient is this share of the first one.
_TOLERANCE = 0.01
# One Newton step changes no log odds by more than this, as it overshoots where the loss is flat.
_LONGEST_STEP = 4.0


class Design(NamedTuple):
    """A matrix of features, as a SciPy sparse array and dense columns side by side."""

    sparse: Float[Any, "row sparse"]
    dense: Float[np.ndarray, "row dense"]

    def rows(self, chosen: Int[np.ndarray, "_"]) -> Self:
        """Return some of the rows."""
        return self._replace(sparse=self.sparse[chosen], dense=self.dense[chosen])

    def times(self, right: Float[np.ndarray, "feature class"]) -> Float[np.ndarray, "row class"]:
        """Multiply by a matrix."""
        n = self.sparse.shape[1]
        return np.asarray(self.sparse @ right[:n] + self.dense @ right[n:])

    def transposed_times(
        self, right: Float[np.ndarray, "row class"]
    ) -> Float[np.ndarray, "feature class"]:
        """Multiply the transpose by a matrix."""
        return np.vstack([self.sparse.T @ right, self.dense.T @ right])


def fit_coefficients(
    design: Design,
    targets: Float[np.ndarray, "row class"],
    weights: Float[np.ndarray, "row"],
    tolerance: float = _TOLERANCE,
) -> Float[np.ndarray, "feature class"]:
    """Minimise the weighted cross-entropy of the targets, plus half the coefficients' squares."""
    weight = weights.astype(np.float32)[:, None]
    logits = np.zeros(targets.shape, np.float32)
    gradient = design.transposed_times(weight * (softmax(logits) - targets))
    coefficients, direction = np.zeros_like(gradient), -gradient
    size = first = np.vdot(gradient, gradient)
    for _ in range(_MOST_STEPS):
        if size <= tolerance**2 * first:
            break
        report_sweeps(0)
        change = design.times(direction)
        length, along = np.vdot(direction, direction), np.vdot(coefficients, direction)
        longest = _LONGEST_STEP / max(np.abs(change).max(), 1e-30)
        step = np.float32(0)
        for _ in range(_NEWTON_STEPS):
            chances = softmax(logits + step * change)
            centred = change - (chances * change).sum(axis=1, keepdims=True)
            slope = np.vdot(weight * (chances - targets), change) + along + step * length
            curvature = np.vdot(weight * chances, centred**2) + length
            step -= np.clip(slope / curvature, -longest, longest)
        coefficients += step * direction
        logits += step * change

        last, last_size = gradient, size
        gradient = design.transposed_times(weight * (softmax(logits) - targets)) + coefficients
        size = np.vdot(gradient, gradient)
        direction = max(size - np.vdot(gradient, last), 0) / last_size * direction - gradient
    return coefficients


def softmax(logits: Float[np.ndarray, "row class"]) -> Float[np.ndarray, "row class"]:
    """Return each row's probabilities. Only a class at minus infinity gets none."""
    lags = logits - logits.max(axis=1, keepdims=True)
    odds = np.exp(np.maximum(lags, -70)) * (lags > -np.inf)
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
