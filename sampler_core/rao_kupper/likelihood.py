"""The chances of a match's outcomes, and the derivatives of their logarithms."""

from typing import Any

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


def information(shortfalls: Float[np.ndarray, "2 row"]) -> Float[np.ndarray, "row"]:
    """Return one match's Fisher information about its lead, given the margin less and plus that."""
    misses, wins = sigmoid(shortfalls), sigmoid(-shortfalls)
    return np.asarray(misses[0] * misses[1] * (wins[0] + wins[1]))


class Expansion:
    """The terms of equation 40 at one point. A row has two: `a` did not lose, and `b` did not."""

    def __init__(self, matches: Matches, parameters: Float[np.ndarray, "parameter"]) -> None:
        leads, margin = matches.leads(parameters) + matches.offsets, margin_of(parameters)
        counts = matches.counts.T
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
        return information(self.shortfalls)

    @property
    def scores(self) -> Float[np.ndarray, "row"]:
        """The derivative in each row's lead."""
        a, b = self.weights * self.misses
        return np.asarray(a - b)

    @property
    def bends(self) -> Float[np.ndarray, "2 row"]:
        """Minus the second derivative of each term in its row's lead."""
        return np.asarray(self.weights * self.misses * (1 - self.misses))

    @property
    def skews(self) -> Float[np.ndarray, "row"]:
        """The third derivative in each row's lead."""
        a, b = self.bends * (1 - 2 * self.misses)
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
        a, b = self.bends
        curvature, slope = self.matches.gram(a + b), sigmoid(self.x)
        curvature[-1] = curvature[:, -1] = self.matches.totals(b - a) * slope
        curvature[-1, -1] = (a + b).sum() * slope**2 + self.margin_curvature
        return curvature

    def diagonal(self) -> Float[np.ndarray, "parameter"]:
        """Return the diagonal of the curvature."""
        bends, matches = self.bends.sum(axis=0), self.matches
        of_margin = bends.sum() * sigmoid(self.x) ** 2 + self.margin_curvature
        return np.hstack([matches.of_each_label(bends), bends @ matches.effects**2, of_margin])

    def factor(self) -> Any:  # noqa: ANN401
        """Return a sparse B such that B' B is the curvature, with a row more than the matches."""
        from scipy.sparse import csr_array

        (a, b), matches, slope = self.bends + 1e-300, self.matches, sigmoid(self.x)
        size, width = matches.n_parameters, matches.effects.shape[1] + 3
        values, columns = np.zeros((len(a) + 1, width)), np.zeros((len(a) + 1, width), np.int32)
        values[:-1, :2], values[:-1, 2:-1] = (1, -1), matches.effects
        values[:-1, -1] = slope * (b - a) / (a + b)
        values[:-1] *= np.sqrt(a + b)[:, None]
        values[-1, -1] = np.sqrt(4 * slope**2 * (a * b / (a + b)).sum() + self.margin_curvature)
        columns[:-1, 0], columns[:-1, 1] = matches.a, matches.b
        columns[:, 2:] = np.arange(matches.n_labels, size)
        starts = np.arange(0, values.size + 1, width, dtype=np.int32)
        return csr_array((values.ravel(), columns.ravel(), starts), shape=(len(values), size))
