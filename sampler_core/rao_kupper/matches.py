"""Matches as columns, and the linear map from the parameters to each match's lead."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from sampler_core.axes import Bool, Float, Int

A_WINS, TIE, B_WINS = range(3)
# An effect can't be measured if the strengths and earlier effects leave less than this of it.
_LEAST_OWN_SHARE = 1e-4


@dataclass(frozen=True)
class Matches:
    """Each row says how often the label `a` beat, tied with and lost to another label, `b`."""

    a: Int[np.ndarray, "row"]
    b: Int[np.ndarray, "row"]
    counts: Float[np.ndarray, "row 3"]
    effects: Float[np.ndarray, "row effect"]  # what may favour `a`
    n_labels: int
    # A known part of each lead: how far `a` has since fallen behind. One 0 stands for all.
    offsets: Float[np.ndarray, "#row"] = field(default_factory=lambda: np.zeros(1))

    def __post_init__(self) -> None:
        object.__setattr__(self, "offsets", np.broadcast_to(self.offsets, self.a.shape))

    def __len__(self) -> int:
        return len(self.a)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        columns = self.a[rows], self.b[rows], self.counts[rows], self.effects[rows]
        return type(self)(*columns, self.n_labels, self.offsets[rows])

    @property
    def n_parameters(self) -> int:
        """The labels, the effects and the margin."""
        return int(self.n_labels + self.effects.shape[1] + 1)

    @property
    def weights(self) -> Float[np.ndarray, "row"]:
        """How many matches each row stands for."""
        return np.asarray(self.counts @ np.ones(3))

    def weighted(self, worth: Float[np.ndarray, "row"]) -> Self:
        """Count each row's matches for so much."""
        return replace(self, counts=self.counts * worth[:, None])

    def among(self, labels: Int[np.ndarray, "_"]) -> Self:
        """Return the matches between these labels, which are numbered anew in that order."""
        numbers = np.full(self.n_labels, -1)
        numbers[labels] = np.arange(len(labels))
        renamed = replace(self, a=numbers[self.a], b=numbers[self.b], n_labels=len(labels))
        return renamed[(renamed.a >= 0) & (renamed.b >= 0)]

    def merged(self) -> Self:
        """Return a row for each distinct pairing, in an order that only their content decides."""
        is_turned = (self.a > self.b)[:, None]
        a, b = np.minimum(self.a, self.b), np.maximum(self.a, self.b)
        effects = np.c_[self.effects, self.offsets] * np.where(is_turned, -1, 1)
        order = np.lexsort([*effects.T[effects.any(axis=0)], a * self.n_labels + b])
        a, b, effects = a[order], b[order], effects[order]
        differs = (np.diff(a) != 0) | (np.diff(b) != 0) | np.diff(effects, axis=0).any(axis=1)
        starts = np.flatnonzero(np.r_[True, differs][: len(a)])
        counts = np.where(is_turned, self.counts[:, ::-1], self.counts)[order]
        counts = np.add.reduceat(counts, starts)
        effects, offsets = effects[starts, :-1], effects[starts, -1]
        return type(self)(a[starts], b[starts], counts, effects, self.n_labels, offsets)

    def leads(
        self, parameters: Float[np.ndarray, "parameter *draw"]
    ) -> Float[np.ndarray, "row *draw"]:
        """Return how far `a` is ahead in each row, but for the offset: equation 38."""
        coefficients = parameters[self.n_labels : -1]
        return np.asarray(parameters[self.a] - parameters[self.b] + self.effects @ coefficients)

    def totals(self, values: Float[np.ndarray, "row"]) -> Float[np.ndarray, "parameter"]:
        """Return the transpose of `leads`: what each parameter has of a value for each row."""
        n = self.n_labels
        own = np.bincount(self.a, values, n) - np.bincount(self.b, values, n)
        return np.concatenate([own, values @ self.effects, [0]])

    def of_each_label(self, values: Float[np.ndarray, "row"]) -> Float[np.ndarray, "label"]:
        """Sum a value over the rows that each label is in."""
        n = self.n_labels
        return np.bincount(self.a, values, n) + np.bincount(self.b, values, n)

    def gram(self, weights: Float[np.ndarray, "row"]) -> Float[np.ndarray, "parameter parameter"]:
        """Return the weighted sum of the outer products of the rows of `leads`."""
        size, labels = self.n_parameters, np.arange(self.n_labels)
        cells = np.concatenate([self.a * size + self.b, self.b * size + self.a])
        gram = np.bincount(cells, -np.tile(weights, 2), size * size).astype(float, copy=False)
        gram = gram.reshape(size, size)
        gram[labels, labels] = self.of_each_label(weights)
        for at, effect in enumerate(self.effects.T, start=self.n_labels):
            gram[at] = gram[:, at] = self.totals(weights * effect)
        return gram

    def linked_groups(self) -> Int[np.ndarray, "label"]:
        """Number the sets of labels that chains of matches link, from 0 for the largest."""
        roots = np.arange(self.n_labels)
        while ((of_a := roots[self.a]) != (of_b := roots[self.b])).any():
            np.minimum.at(roots, np.maximum(of_a, of_b), np.minimum(of_a, of_b))
            while (roots != roots[roots]).any():
                roots = roots[roots]
        _, groups, sizes = np.unique(roots, return_inverse=True, return_counts=True)
        return np.argsort(np.argsort(-sizes, kind="stable"))[groups]

    def measurable_effects(self) -> Bool[np.ndarray, "effect"]:
        """Return which effects are more than a sum of the strengths and the earlier effects."""
        n, kept = self.n_labels, np.zeros(self.effects.shape[1], bool)
        if not len(kept):
            return kept
        gram = self.gram(np.ones(len(self)))[:-1, :-1]
        np.einsum("ii->i", gram)[:n] += 1e-9
        own = gram[n:, n:] - gram[n:, :n] @ np.linalg.solve(gram[:n, :n], gram[:n, n:])
        for at, whole in enumerate(gram.diagonal()[n:]):
            if own[at, at] > _LEAST_OWN_SHARE * whole:
                kept[at] = True
                own -= np.outer(own[at], own[at]) / own[at, at]
        return kept
