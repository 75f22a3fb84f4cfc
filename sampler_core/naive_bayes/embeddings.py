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
        """Find the space of up to `MOST_ANCHORS` embeddings. A row of zeros is no embedding."""
        present = np.random.default_rng(0).permutation(np.flatnonzero(embeddings.any(axis=1)))
        sample = unit(embeddings[np.sort(present[:MOST_ANCHORS])])
        centre = sample.mean(axis=0)
        sample -= centre
        if len(sample) < sample.shape[1]:
            axes = np.linalg.svd(sample, full_matrices=False)[2][:AXES].T
        else:
            axes = np.linalg.eigh(sample.T @ sample)[1][:, ::-1][:, :AXES]
        n_neighbours = min(NEIGHBOURS, int(len(sample) / n_classes * _CLASS_SHARE))
        anchors = unit(sample @ axes).astype(np.float16)
        return cls(centre, np.ascontiguousarray(axes), anchors, n_neighbours)

    def project(
        self, embeddings: Float[np.ndarray, "document dimension"]
    ) -> tuple[Float[np.ndarray, "document axis"], Float[np.ndarray, "document axis"]]:
        """Return the embeddings on the axes, short where those miss them, and their directions.

        A direction is moved toward the nearest anchors, to keep the subject and lose the wording.
        """
        has_one, anchors = embeddings.any(axis=1, keepdims=True), self.anchors.astype(np.float32)
        own = unit(projected := unit(unit(embeddings) - self.centre) @ self.axes * has_one)
        near = nearest(own, anchors, min(self.n_neighbours + 1, len(anchors)))
        around = sum(anchors[column] for column in near.T) / near.shape[1]
        is_moved = own.any(axis=1, keepdims=True) & bool(self.n_neighbours)
        return projected, unit(_OWN_WEIGHT * own + around * is_moved)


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
