"""From sentence embeddings to what the mixture and the regression take."""

from typing import Any, NamedTuple, Self

import numpy as np
import scipy

from sampler_core.axes import Float, Int
from sampler_core.mcmc.threads import every_core, report_sweeps

AXES, NEIGHBOURS, MOST_ANCHORS = 128, 10, 2**14
# A document's own direction counts for this much beside the mean of its neighbourhood.
_OWN_WEIGHT = 0.5
# In a small corpus a neighbourhood is at most this share of the average class.
_CLASS_SHARE = 0.25
# The anchors' positions are averaged over neighbours so many times. The regression reads the mean
# of a document's nearest, and its own position, each times a number.
_DIFFUSIONS, _MIDDLE_LENGTH, _OWN_LENGTH = 4, 2.0, 0.8
_ROWS_AT_ONCE = 256

# Documents' projections, their positions, and their nearest anchors
_Located = tuple[
    Float[np.ndarray, "document axis"],
    Float[np.ndarray, "document axis"],
    Int[np.ndarray, "document neighbour"],
]


class Placed(NamedTuple):
    """Documents in a space. One that has no embedding has zeros."""

    projected: Float[np.ndarray, "document axis"]  # short where the axes miss the embedding
    directions: Float[np.ndarray, "document axis"]  # for the mixture
    # For the regression: the middle of its neighbourhood, and then its own position
    vectors: Float[np.ndarray, "document 2*axis"]

    @classmethod
    def nowhere(cls, n_documents: int, n_axes: int = 0) -> Self:
        """Return documents that have no embeddings."""
        return cls(*(np.zeros((n_documents, n * n_axes), np.float32) for n in (1, 1, 2)))


class Space(NamedTuple):
    """The main axes of a corpus's embeddings, and some documents to find neighbours among."""

    centre: Float[np.ndarray, "dimension"]
    axes: Float[np.ndarray, "dimension axis"]
    anchors: Float[np.ndarray, "anchor axis"]  # of length 1
    n_neighbours: int
    radii: Float[np.ndarray, "#anchor 1"] | float = 1  # their distances from the centre
    # The anchors' positions, once they are diffused among neighbours
    diffused: Float[np.ndarray, "anchor axis"] | None = None

    def place(self, embeddings: Float[np.ndarray, "document dimension"]) -> Placed:
        """Move each document toward its nearest anchors, to keep the subject but not the words."""
        return self.move(*self.locate(embeddings))

    def _positions(self) -> tuple[Float[np.ndarray, "anchor axis"], float]:
        """Return the anchors in units of the usual radius, and that radius. Models differ."""
        usual = max(float(np.sqrt(np.mean(np.square(self.radii)))), 1e-6)
        return self.anchors.astype(np.float32) * (self.radii / usual), usual

    def locate(self, embeddings: Float[np.ndarray, "document dimension"]) -> _Located:
        """Project the documents, and find their nearest anchors."""
        anchors, usual = self._positions()
        centred = (unit(embeddings) - self.centre) * embeddings.any(axis=1, keepdims=True)
        projected = unit(centred) @ self.axes
        positions = unit(projected) * (np.linalg.norm(centred, axis=1, keepdims=True) / usual)
        # The nearest in distance have the greatest products, given this further axis.
        near = nearest(
            np.c_[positions, np.ones(len(positions), np.float32)],
            np.c_[anchors, (anchors**2).sum(axis=1) / -2],
            min(self.n_neighbours + 1, len(anchors)),
        )
        return projected, positions, near

    def move(
        self,
        projected: Float[np.ndarray, "document axis"],
        positions: Float[np.ndarray, "document axis"],
        near: Int[np.ndarray, "document neighbour"],
    ) -> Placed:
        """Place documents that are located."""
        own, links = unit(projected), _links(near, len(self.anchors))
        is_moved = own.any(axis=1, keepdims=True) & bool(self.n_neighbours)
        around = links @ self.anchors.astype(np.float32) * is_moved
        middle = positions
        if self.diffused is not None:
            middle = np.where(is_moved, links @ self.diffused.astype(np.float32), positions)
        vectors = np.c_[_MIDDLE_LENGTH * middle, _OWN_LENGTH * positions]
        return Placed(projected, unit(_OWN_WEIGHT * own + around), vectors)


def place_corpus(
    embeddings: Float[np.ndarray, "document dimension"], n_classes: int
) -> tuple[Space, Placed]:
    """Find the space of up to `MOST_ANCHORS` embeddings, and place all. Zeros are no embedding."""
    present = np.random.default_rng(0).permutation(np.flatnonzero(embeddings.any(axis=1)))
    sample = unit(embeddings[chosen := np.sort(present[:MOST_ANCHORS])])
    centre = sample.mean(axis=0)
    sample -= centre
    if len(sample) < sample.shape[1]:
        axes = np.linalg.svd(sample, full_matrices=False)[2][:AXES].T
    else:
        axes = np.linalg.eigh(sample.T @ sample)[1][:, ::-1][:, :AXES]
    n_neighbours = min(NEIGHBOURS, int(len(sample) / n_classes * _CLASS_SHARE))
    anchors = unit(sample @ axes).astype(np.float16)
    radii = np.linalg.norm(sample, axis=1, keepdims=True)
    space = Space(centre, np.ascontiguousarray(axes), anchors, n_neighbours, radii)

    projected, positions, near = space.locate(embeddings)
    links, diffused = _links(near[chosen], len(chosen)), positions[chosen]
    both_ways = links + links.T
    for _ in range(_DIFFUSIONS):
        diffused = both_ways @ diffused / both_ways.sum(axis=1)[:, None]
    space = space._replace(diffused=diffused.astype(np.float16))
    return space, space.move(projected, positions, near)


def _links(near: Int[np.ndarray, "row neighbour"], n_anchors: int) -> Float[Any, "row anchor"]:
    """Return the sparse matrix that averages each row's neighbours."""
    n, k = near.shape
    cells = np.full(n * k, 1 / k, np.float32), near.ravel(), k * np.arange(n + 1)
    return scipy.sparse.csr_array(cells, (n, n_anchors))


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
