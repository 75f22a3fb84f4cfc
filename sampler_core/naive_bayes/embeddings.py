"""From sentence embeddings to the directions that the mixture takes."""

from typing import NamedTuple, Self

import numpy as np

from sampler_core.axes import Float, Int
from sampler_core.mcmc.threads import every_core, report_sweeps

AXES, NEIGHBOURS, MOST_ANCHORS = 128, 10, 2**14
# A document's own direction counts for this much beside the mean of its neighbourhood.
_OWN_WEIGHT = 0.5
# In a small corpus a neighbourhood is at most this share of the average class.
_CLASS_SHARE = 0.25
_ROWS_AT_ONCE = 256


class Space(NamedTuple):
    """The main axes of a corpus's embeddings, and some documents to find neighbours among."""

    centre: Float[np.ndarray, "dimension"]
    axes: Float[np.ndarray, "dimension axis"]
    anchors: Float[np.ndarray, "anchor axis"]
    n_neighbours: int

    @classmethod
    def of(cls, embeddings: Float[np.ndarray, "document dimension"], n_classes: int) -> Self:
        """Find it from up to `MOST_ANCHORS` of them. A row of zeros is no embedding."""
        present = np.random.default_rng(0).permutation(np.flatnonzero(embeddings.any(axis=1)))
        some = unit(embeddings[np.sort(present[:MOST_ANCHORS])])
        centre = some.mean(axis=0)
        some -= centre
        if len(some) < some.shape[1]:
            axes = np.linalg.svd(some, full_matrices=False)[2][:AXES].T
        else:
            axes = np.linalg.eigh(some.T @ some)[1][:, ::-1][:, :AXES]
        n_neighbours = min(NEIGHBOURS, int(len(some) / n_classes * _CLASS_SHARE))
        return cls(
            centre, np.ascontiguousarray(axes), unit(some @ axes).astype(np.float16), n_neighbours
        )

    def project(
        self, embeddings: Float[np.ndarray, "document dimension"]
    ) -> Float[np.ndarray, "document axis"]:
        """Return their directions from the centre. One that the axes miss comes out short."""
        has_one = embeddings.any(axis=1, keepdims=True)
        return np.asarray(unit(unit(embeddings) - self.centre) @ self.axes * has_one)

    def smooth(
        self, projected: Float[np.ndarray, "document axis"]
    ) -> Float[np.ndarray, "document axis"]:
        """Move each toward its nearest anchors, which keeps its subject and loses its wording."""
        own, anchors = unit(projected), self.anchors.astype(np.float32)
        near = nearest(own, anchors, min(self.n_neighbours + 1, len(anchors)))
        around = sum(anchors[column] for column in near.T) / near.shape[1]
        is_present = own.any(axis=1, keepdims=True)
        return unit(_OWN_WEIGHT * own + around * is_present * bool(self.n_neighbours))


def unit(rows: Float[np.ndarray, "row axis"]) -> Float[np.ndarray, "row axis"]:
    """Scale rows to a length of 1. A row of zeros stays."""
    rows = rows / np.maximum(np.abs(rows).max(axis=1, keepdims=True, initial=0), 1e-30)
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-30)
    return np.asarray(rows, np.float32)


def nearest(
    rows: Float[np.ndarray, "row axis"], among: Float[np.ndarray, "other axis"], k: int
) -> Int[np.ndarray, "row {k}"]:
    """Return the k others that have the greatest product with each row, in no order."""

    def of_block(first: int) -> Int[np.ndarray, "_ {k}"]:
        report_sweeps(0)
        products = rows[first : first + _ROWS_AT_ONCE] @ among.T
        return np.argpartition(products, -k, axis=1)[:, -k:].copy()

    with every_core() as threads:
        return np.concatenate([*threads.map(of_block, range(0, len(rows), _ROWS_AT_ONCE))])
