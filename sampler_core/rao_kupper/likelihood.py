"""The chances of a match's outcomes, and the derivatives of their logarithms."""

import numpy as np

from sampler_core.axes import Float
from sampler_core.rao_kupper.matches import A_WINS, B_WINS, TIE, Matches


def sigmoid(x: Float[np.ndarray, "*n"]) -> Float[np.ndarray, "*n"]:
    """Return the logistic function, which is exact in both tails."""
    with np.errstate(over="ignore"):
        return np.asarray(1 / (1 + np.exp(-x)))


def margin_of(parameters: Float[np.ndarray, "parameter *draw"]) -> Float[np.ndarray, "*draw"]:
    """Return the lead that a label needs to win and not tie."""
    return np.asarray(np.logaddexp(0, parameters[-1]))


def chances(
    leads: Float[np.ndarray, "*n"], margin: Float[np.ndarray, "..."]
) -> tuple[Float[np.ndarray, "*n"], Float[np.ndarray, "*n"]]:
    """Return the chances that `a` wins, and that `b` does: equation 39. A tie has the rest."""
    return sigmoid(leads - margin), sigmoid(-leads - margin)


class Expansion:
    """The terms of equation 40 at one point. A row has two: `a` did not lose, and `b` did not."""

    def __init__(self, matches: Matches, parameters: Float[np.ndarray, "parameter"]) -> None:
        leads, margin, counts = matches.leads(parameters), margin_of(parameters), matches.counts.T
        self.matches, self.x, self.n_ties = matches, parameters[-1], counts[TIE].sum()
        self.weights = counts[[A_WINS, B_WINS]] + counts[TIE]
        self.shortfalls = np.stack([margin - leads, margin + leads])
        self.misses = sigmoid(self.shortfalls)  # each side's chance not to win

    def log_likelihood(self) -> float:
        """Return equation 40."""
        of_ties = self.n_ties * (self.x + np.logaddexp(np.log(2), self.x))
        return float(of_ties - np.vdot(self.weights, np.logaddexp(0, self.shortfalls)))

    @property
    def information(self) -> Float[np.ndarray, "row"]:
        """The Fisher information of one match of each row about its lead."""
        return np.asarray(self.misses.prod(axis=0) * sigmoid(-self.shortfalls).sum(axis=0))

    @property
    def scores(self) -> Float[np.ndarray, "row"]:
        """The derivative in each row's lead."""
        a, b = self.weights * self.misses
        return np.asarray(a - b)

    @property
    def pull(self) -> float:
        """Minus the derivative of the rows' terms in the margin."""
        return float(np.vdot(self.weights, self.misses))

    @property
    def margin_curvature(self) -> float:
        """What the softplus and the ties add to the curvature in `x`. At a mode it is positive."""
        slope, half = sigmoid(self.x), sigmoid(self.x - np.log(2))
        return max(float(self.pull * slope * (1 - slope) - self.n_ties * half * (1 - half)), 0)

    def gradient(self) -> Float[np.ndarray, "parameter"]:
        """Return the gradient of the log likelihood."""
        gradient = self.matches.totals(self.scores)
        gradient[-1] = self.n_ties * (1 + sigmoid(self.x - np.log(2))) - self.pull * sigmoid(self.x)
        return gradient

    def curvature(self) -> Float[np.ndarray, "parameter parameter"]:
        """Return minus the Hessian of the log likelihood."""
        a, b = self.weights * self.misses * (1 - self.misses)
        curvature, slope = self.matches.gram(a + b), sigmoid(self.x)
        curvature[-1] = curvature[:, -1] = self.matches.totals(b - a) * slope
        curvature[-1, -1] = (a + b).sum() * slope**2 + self.margin_curvature
        return curvature
