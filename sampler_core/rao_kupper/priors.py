"""Normal priors of the parameters, for strengths that stand still and for strengths that walk.

A prior knows the shape of the posterior's curvature, and so how to solve equations in it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from sampler_core.axes import Float
from sampler_core.rao_kupper.likelihood import Expansion
from sampler_core.rao_kupper.matches import Matches

# Standard deviations of the prior: the least for a log strength, that of an effect at its root
# mean square, and that of the margin's parameter.
LEAST_SPREAD, EFFECT_SPREAD, MARGIN_SPREAD = 1.0, 2.0, 3.0
_MOST_FOR_A_DENSE_SOLVE = 500  # parameters
_MOST_ITERATIONS, _TOLERANCE = 500, 3e-3

Columns = Float[np.ndarray, "parameter column"]
LinearMap = Callable[[Columns], Columns]


class Prior:
    """A normal distribution, known by its mean and by what its precision does to vectors."""

    mean: Float[np.ndarray, "parameter"]

    def times(self, columns: Columns) -> Columns:
        """Multiply by the precision."""
        raise NotImplementedError

    def preconditioner(self, diagonal: Float[np.ndarray, "parameter"]) -> LinearMap:
        """Return the inverse of the precision plus a diagonal."""
        raise NotImplementedError

    def variances(self, diagonal: Float[np.ndarray, "parameter"]) -> Float[np.ndarray, "parameter"]:
        """Return the diagonal of that inverse: each label's variance, were the others known."""
        raise NotImplementedError

    def gradient(
        self, parameters: Float[np.ndarray, "parameter"]
    ) -> Float[np.ndarray, "parameter"]:
        """Return the gradient of the log density."""
        return self.times((self.mean - parameters)[:, None])[:, 0]

    def log_density(self, parameters: Float[np.ndarray, "parameter"]) -> float:
        """Return the log density, but for a constant."""
        return float((parameters - self.mean) @ self.gradient(parameters) / 2)

    def solve(
        self, terms: Expansion, gradient: Float[np.ndarray, "parameter"]
    ) -> Float[np.ndarray, "parameter"]:
        """Return Newton's step."""
        factor = terms.factor()
        solve = self.solver(lambda columns: factor.T @ (factor @ columns), terms.diagonal())
        return solve(gradient[:, None])[:, 0]

    def solver(self, curvature: LinearMap, diagonal: Float[np.ndarray, "parameter"]) -> LinearMap:
        """Return the inverse of the precision plus a likelihood's curvature.

        It works by conjugate gradients, on all the columns at once, which SciPy's does not.
        """
        precondition = self.preconditioner(diagonal)

        def dot(left: Columns, right: Columns) -> Float[np.ndarray, "column"]:
            return np.asarray(np.einsum("pc,pc->c", left, right) + 1e-300)

        def solve(columns: Columns) -> Columns:
            found, left, direction = np.zeros_like(columns), columns.copy(), precondition(columns)
            size = first = dot(left, direction)
            for _ in range(_MOST_ITERATIONS):
                bent = curvature(direction) + self.times(direction)
                length = size / dot(direction, bent)
                found += length * direction
                left -= length * bent
                eased = precondition(left)
                size, before = dot(left, eased), size
                if (size <= _TOLERANCE**2 * first + 1e-200).all():
                    break
                direction *= size / before
                direction += eased
            return found

        return solve


@dataclass(frozen=True)
class NormalPrior(Prior):
    """For strengths that stand still. Independent parameters have a diagonal as `precision`."""

    mean: Float[np.ndarray, "parameter"]
    precision: Float[np.ndarray, "parameter *_"]

    @classmethod
    def plain(cls, matches: Matches, spread: float) -> Self:
        """Return equation 41, for effects that have been scaled."""
        spreads = np.full(matches.n_parameters, EFFECT_SPREAD)
        spreads[: matches.n_labels], spreads[-1] = spread, MARGIN_SPREAD
        return cls(np.zeros_like(spreads), spreads**-2)

    def times(self, columns: Columns) -> Columns:
        is_dense = self.precision.ndim == 2
        return np.asarray(
            self.precision @ columns if is_dense else self.precision[:, None] * columns
        )

    def preconditioner(self, diagonal: Float[np.ndarray, "parameter"]) -> LinearMap:
        variances = self.variances(diagonal)[:, None]
        return lambda columns: variances * columns

    def variances(self, diagonal: Float[np.ndarray, "parameter"]) -> Float[np.ndarray, "parameter"]:
        own = self.precision.diagonal() if self.precision.ndim == 2 else self.precision
        return np.asarray(1 / (own + diagonal))

    def curvature(self, terms: Expansion) -> Float[np.ndarray, "parameter parameter"]:
        """Return minus the Hessian of the log posterior."""
        curvature = terms.curvature()
        changed = curvature if self.precision.ndim == 2 else np.einsum("ii->i", curvature)
        changed += self.precision
        return curvature

    def solve(
        self, terms: Expansion, gradient: Float[np.ndarray, "parameter"]
    ) -> Float[np.ndarray, "parameter"]:
        if len(gradient) > _MOST_FOR_A_DENSE_SOLVE:
            return super().solve(terms, gradient)
        return np.linalg.solve(self.curvature(terms), gradient)


@dataclass(frozen=True)
class WalkPrior(Prior):
    """For strengths that walk. Each period has all the labels, and the last has the prior `now`."""

    now: NormalPrior  # of independent parameters
    n_labels: int
    steps: Float[np.ndarray, "step"]  # the variance that is added from each period to the next

    def __post_init__(self) -> None:
        object.__setattr__(self, "mean", self.standing_still(self.now.mean))

    def standing_still(self, now: Float[np.ndarray, "_"]) -> Float[np.ndarray, "parameter"]:
        """Return the parameters under which every period is like the present."""
        return np.append(np.tile(now[: self.n_labels], len(self.steps)), now)

    def paths(
        self, values: Float[np.ndarray, "parameter *rest"]
    ) -> Float[np.ndarray, "period label *rest"]:
        """Return a view of the strengths' part."""
        strengths = values[: self.n_past + self.n_labels]
        return strengths.reshape(-1, self.n_labels, *values.shape[1:])

    @cached_property
    def n_past(self) -> int:
        """How many parameters come before those of the present."""
        return len(self.steps) * self.n_labels

    def times(self, columns: Columns) -> Columns:
        moves = np.diff(self.paths(columns), axis=0)
        moves /= self.steps[:, None, None]
        return self._joined(moves, self.now.times(columns[self.n_past :]))

    def noise(self, random: np.random.Generator, n: int) -> Columns:
        """Return draws whose covariance is the precision."""
        moves = random.standard_normal((len(self.steps), self.n_labels, n))
        now = random.standard_normal((len(self.now.mean), n)) * self.now.precision[:, None] ** 0.5
        return self._joined(moves / self.steps[:, None, None] ** 0.5, now)

    def preconditioner(self, diagonal: Float[np.ndarray, "parameter"]) -> LinearMap:
        known, kept = self._filter(diagonal)
        of_now = self.now.variances(np.r_[known[-1], diagonal[self.n_past + self.n_labels :]])
        kept = kept[..., None]

        def smooth(columns: Columns) -> Columns:
            paths = self.paths(columns := columns.copy())
            for period, share in enumerate(kept):
                paths[period + 1] += share * paths[period]
            columns[self.n_past :] *= of_now[:, None]
            for period in reversed(range(len(kept))):
                paths[period] *= self.steps[period]
                paths[period] += paths[period + 1]
                paths[period] *= kept[period]
            return columns

        return smooth

    def variances(self, diagonal: Float[np.ndarray, "parameter"]) -> Float[np.ndarray, "parameter"]:
        known, kept = self._filter(diagonal)
        of_now = self.now.variances(np.r_[known[-1], diagonal[self.n_past + self.n_labels :]])
        paths = self.paths(variances := self.standing_still(of_now))
        for period in reversed(range(len(kept))):
            paths[period] = kept[period] * (self.steps[period] + kept[period] * paths[period + 1])
        return variances

    def complexity(self, diagonal: Float[np.ndarray, "parameter"]) -> float:
        """Return the log determinant of the posterior's precision over the prior's.

        It takes each label alone, and corrects that as if every label met every other alike.
        """
        free = 1 - 1 / self.n_labels
        known, kept = self._filter(diagonal / free)
        of_now = np.log1p(known[-1] / self.now.precision[: self.n_labels])
        return float(free * (of_now.sum() - np.log(kept).sum()))

    def loosened(self, diagonal: Float[np.ndarray, "parameter"]) -> Self:
        """Share each label's prior among its periods, as far as they vary apart.

        All of it on the present would pull that alone toward the middle, and away from its past.
        """
        known, _ = self._filter(diagonal)
        shares, precision = np.ones(len(self.now.mean)), self.now.precision
        own = precision[: self.n_labels]
        shares[: self.n_labels] = (own + known[-1]) / (own + self.paths(diagonal).sum(axis=0))
        return replace(self, now=replace(self.now, precision=precision * shares))

    def _filter(
        self, diagonal: Float[np.ndarray, "parameter"]
    ) -> tuple[Float[np.ndarray, "period label"], Float[np.ndarray, "step label"]]:
        """Return the information up to each period, and the share of it that each step keeps."""
        known, kept = self.paths(diagonal).copy(), np.empty((len(self.steps), self.n_labels))
        for period, step in enumerate(self.steps):
            kept[period] = 1 / (1 + step * known[period])
            known[period + 1] += kept[period] * known[period]
        return known, kept

    def _joined(self, moves: Float[np.ndarray, "step label column"], now: Columns) -> Columns:
        """Give each step's term to the period after it, and take it from the one before."""
        columns = np.concatenate([-moves.reshape(self.n_past, now.shape[1]), now])
        self.paths(columns)[1:] += moves
        return columns
