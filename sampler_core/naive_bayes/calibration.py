"""Naive Bayes is overconfident. This makes a label's probability the rate at which it is right."""

from typing import NamedTuple

import numpy as np

from sampler_core.axes import Float, Real

# Beyond these odds, an average of a few chains tells nothing more.
_NEAR_ZERO = 1e-4
# What to believe with little evidence: the intercept and slope, and their precisions.
_GUESS, _PRECISION = np.array([0.0, 1.0]), np.diag([20.0, 60.0])
_ROWS_AT_ONCE = 4096


class Curve(NamedTuple):
    """The logistic curve from the top probability to the chance of being right."""

    intercept: float
    slope: float

    def __call__(self, top: Float[np.ndarray, "*document"]) -> Float[np.ndarray, "*document"]:
        return np.asarray(1 / (1 + np.exp(-self.intercept - self.slope * _logit(top))))


# About what the mixture's own probabilities need, on real text
CAUTIOUS = Curve(0.0, 0.6)


def fit_curve(
    top: Float[np.ndarray, "hidden"],
    right: Real[np.ndarray, "hidden"],  # whether each was, or the chance that it is
    weights: Float[np.ndarray, "hidden"],
) -> Curve:
    """Fit by Newton's method. Unequal weights count as the fewer labels that they amount to."""
    weights = weights * weights.sum() / np.sum(weights**2)
    features = np.stack([np.ones(len(top)), _logit(top)])
    point = np.zeros(2)
    for _ in range(50):
        chance = Curve(*point)(top)
        gradient = features @ (weights * (right - chance)) - _PRECISION @ (point - _GUESS)
        curvature = (features * weights * chance * (1 - chance)) @ features.T + _PRECISION
        point += np.linalg.solve(curvature, gradient) / 2
    return Curve(*point)


def calibrate(
    chances: Float[np.ndarray, "document class"], curve: Curve, *, only_down: bool = False
) -> Float[np.ndarray, "document class"]:
    """Raise each document's probabilities to the power that gives its top one the curve's value.

    The order of its classes stays as it is, and a class with no chance at all keeps none.
    """
    calibrated = np.empty_like(chances)
    for first in range(0, len(chances), _ROWS_AT_ONCE):
        rows = chances[first : first + _ROWS_AT_ONCE]
        top = rows.max(axis=1, keepdims=True)
        wanted = 1 / np.minimum(curve(top), top if only_down else 1)
        with np.errstate(divide="ignore"):
            logs = np.log(rows / top)
        power = np.ones_like(top)
        for step in 6 / 2.0 ** np.arange(14):  # bisection, on the log of the power
            too_flat = np.exp(logs * power).sum(axis=1, keepdims=True) > wanted
            power *= np.exp(np.where(too_flat, step, -step), dtype=np.float32)
        odds = np.exp(logs * power)
        calibrated[first : first + _ROWS_AT_ONCE] = odds / odds.sum(axis=1, keepdims=True)
    return calibrated


def temper(chances: Float[np.ndarray, "document class"]) -> Float[np.ndarray, "document class"]:
    """Make the mixture's probabilities cautious, where no hidden label can calibrate them."""
    return calibrate(chances, CAUTIOUS, only_down=True)


def _logit(chance: Float[np.ndarray, "*document"]) -> Float[np.ndarray, "*document"]:
    bounded = np.clip(chance.astype(np.float64), _NEAR_ZERO, 1 - _NEAR_ZERO)
    return np.asarray(np.log(bounded / (1 - bounded)))
