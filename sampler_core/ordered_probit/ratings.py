"""One question's ratings, and the scale that they are on."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from sampler_core.axes import Bool, Float, Int

# The readers who have no number: whoever gave no name, and anyone whom the learning has not met.
ANONYMOUS, STRANGER = -1, -2
# A scale of up to so many points learns where its cutpoints are. A finer one spaces them evenly.
MOST_FREE_POINTS = 15
# Ratings that are finer still are rounded to so many points.
MOST_POINTS = 201
# On the latent axis the points of every scale lie from minus this to plus this, before learning.
REACH = 2.0


@dataclass(frozen=True)
class Scale:
    """The ratings that could have been given, in order. A rating's *level* is its place here."""

    points: Float[np.ndarray, "level"]

    @classmethod
    def of(cls, values: Float[np.ndarray, "_"], n_ratings: int | None = None) -> Self:
        """Return the scale of some ratings, or of so many with these values.

        It has any even steps between them that nobody chose.
        """
        seen = np.unique(values).astype(float)
        if {*seen} <= {0, 1}:
            return cls(np.array([0.0, 1.0]))
        if len(seen) == 1:
            return cls(seen.repeat(2))
        step = np.diff(seen).min() if (seen % 1).any() else np.gcd.reduce(np.diff(seen).astype(int))
        # Ratings of 1, 3 and 5 leave out 2 and 4, but those of 0, 50 and 100 leave out nothing.
        step = 1 if np.ptp(seen) < MOST_FREE_POINTS and not (seen % 1).any() else step
        steps = (seen - seen[0]) / step
        is_even = np.allclose(steps, steps.round(), rtol=0, atol=1e-6)
        if not is_even or steps[-1] >= MOST_POINTS:
            is_coarse = len(seen) <= MOST_FREE_POINTS and 3 * len(seen) <= (
                n_ratings or len(values)
            )
            return cls(seen if is_coarse else np.linspace(seen[0], seen[-1], MOST_POINTS))
        points = np.linspace(seen[0], seen[-1], round(steps[-1]) + 1)
        points[steps.round().astype(int)] = seen
        return cls(points)

    @property
    def is_continuous(self) -> bool:
        """Whether the scale is too fine for its points to be told apart."""
        return len(self.points) > MOST_FREE_POINTS

    @property
    def span(self) -> float:
        """The distance from the lowest point to the highest."""
        return float(np.ptp(self.points))

    @property
    def shares(self) -> Float[np.ndarray, "level"]:
        """How far along the scale each point lies, from 0 to 1."""
        return (self.points - self.points[0]) / self.span if self.span else np.array([0.0, 1.0])

    @property
    def midpoints(self) -> Float[np.ndarray, "cutpoint"]:
        """Where the cutpoints would be, if readers took the numbers at face value."""
        return np.asarray(REACH * (self.shares[1:] + self.shares[:-1] - 1))

    def levels(self, values: Float[np.ndarray, "row"]) -> Int[np.ndarray, "row"]:
        """Return the level of the point that is nearest to each rating."""
        return np.searchsorted((self.points[1:] + self.points[:-1]) / 2, values)


class Ratings(NamedTuple):
    """A row for each rating. The cases are numbered from 0, and so are the named readers."""

    case: Int[np.ndarray, "row"]
    reader: Int[np.ndarray, "row"]  # or ANONYMOUS, or STRANGER
    value: Float[np.ndarray, "row"]
    is_trusted: Bool[np.ndarray, "row"]  # the others only help to predict these

    @classmethod
    def of(cls, case: np.ndarray, reader: np.ndarray, value: np.ndarray) -> Self:
        """Return ratings that are all trusted."""
        return cls(case, reader, value.astype(float), np.ones(len(case), bool))

    def take(self, rows: Bool[np.ndarray, "row"] | Int[np.ndarray, "_"]) -> Self:
        """Return some rows."""
        return type(self)(*(column[rows] for column in self))

    def of_cases(self, cases: Int[np.ndarray, "_"]) -> Self:
        """Return the ratings of some cases, which are given in order, and numbered afresh."""
        own = self.take(np.isin(self.case, cases))
        return own._replace(case=np.searchsorted(cases, own.case))

    def readings(self) -> Int[np.ndarray, "row"]:
        """Number each reader's ratings of one case alike. Each anonymous one stands alone."""
        reader = np.where(self.reader < 0, -1 - np.arange(len(self.case)), self.reader)
        reader = reader - reader.min(initial=0)
        return np.unique(self.case * (reader.max(initial=0) + 1) + reader, return_inverse=True)[1]

    def weights(self) -> Float[np.ndarray, "row"]:
        """Share one weight among each reader's repeated ratings of a case."""
        readings = self.readings()
        return np.asarray(1 / np.bincount(readings)[readings])


class Covariates(NamedTuple):
    """What is known of the cases beside their ratings. A case is in a segment with the value 1."""

    case: Int[np.ndarray, "entry"]
    covariate: Int[np.ndarray, "entry"]
    value: Float[np.ndarray, "entry"]

    @classmethod
    def none(cls) -> Self:
        """Return no covariates."""
        return cls(np.zeros(0, int), np.zeros(0, int), np.zeros(0))

    def and_last(self, covariate: int, values: Float[np.ndarray, "case"]) -> Self:
        """Add a covariate that has a value in every case."""
        own = np.arange(len(values)), np.full(len(values), covariate), values
        return type(self)(*map(np.append, self, own))

    def of_cases(self, cases: Int[np.ndarray, "_"]) -> Self:
        """Return the entries of some cases, which are given in order, and numbered afresh."""
        kept = np.isin(self.case, cases)
        return type(self)(
            np.searchsorted(cases, self.case[kept]), self.covariate[kept], self.value[kept]
        )
