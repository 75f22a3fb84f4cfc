"""A corpus in blocks of documents that are sampled together, as flat arrays of a few sizes."""

from typing import NamedTuple

import numpy as np
from jax import Array

from sampler_core.axes import Int, Real
from sampler_core.mcmc.padding import padded_length
from sampler_core.naive_bayes.corpus import Corpus

# A tile holds this many words of each document in its block.
TILE_DEPTH = 4


class Tiles(NamedTuple):
    """The words. A block has as many tiles as its longest document needs. Padding has count 0."""

    words: Int[Array, "tile depth lane"]
    counts: Int[Array, "tile depth lane"]
    tile_block: Int[Array, "tile"]
    first_tile: Int[Array, "block+1"]
    lengths: Int[Array, "block lane"]
    n_blocks: Int[Array, ""]  # those in use
    reach: Int[Array, "deepest"]  # 0, 1, 2 and so on, for as many tiles as any block has

    def of_block(
        self, block: Int[Array, ""]
    ) -> tuple[Int[Array, "deepest depth lane"], Int[Array, "deepest depth lane"]]:
        """Return a block's words and counts, padded to the same length for every block."""
        tiles = self.first_tile[block] + self.reach
        is_own = (tiles < self.first_tile[block + 1])[:, None, None]
        words, counts = (its.at[tiles].get(mode="clip") for its in (self.words, self.counts))
        return words, counts * is_own


class Layout(NamedTuple):
    """Each document's block, and its lane within the block."""

    blocks: Int[np.ndarray, "document"]
    lanes: Int[np.ndarray, "document"]
    shape: tuple[int, int]

    def spread(
        self, values: Real[np.ndarray, "document"], padding: int
    ) -> Int[np.ndarray, "block lane"]:
        """Put each document's value in its place."""
        laid_out = np.full(self.shape, padding, np.int32)
        laid_out[self.blocks, self.lanes] = values
        return laid_out


def lay_out(corpus: Corpus, block_size: int) -> tuple[dict[str, Int[np.ndarray, "..."]], Layout]:
    """Return the arrays of `Tiles`, and the layout. Documents of like length share a block."""
    distinct = corpus.distinct_words
    # Longest first: they say the most, and start the classes off best. A fixed shuffle among
    # equals parts near-duplicates, which tend to be neighbours.
    shuffled = np.random.default_rng(0).permutation(corpus.n_documents)
    order = np.lexsort((shuffled, -distinct))
    blocks, lanes = np.divmod(np.argsort(order), block_size)
    n_blocks = -(-corpus.n_documents // block_size)
    layout = Layout(blocks, lanes, (padded_length(n_blocks, 16, 8), block_size))

    tiles_of_block = np.zeros(layout.shape[0], int)
    tiles_of_block[:n_blocks] = -(-distinct[order[::block_size]] // TILE_DEPTH)
    first_tile = np.cumsum([0, *tiles_of_block])
    tile_block = np.zeros(padded_length(first_tile[-1], 16, 8), int)
    tile_block[: first_tile[-1]] = np.repeat(np.arange(len(tiles_of_block)), tiles_of_block)

    place = np.arange(len(corpus.words)) - (np.cumsum(distinct) - distinct)[corpus.documents]
    tile, depth = np.divmod(place, TILE_DEPTH)
    cells = first_tile[blocks[corpus.documents]] + tile, depth, lanes[corpus.documents]
    words, counts = np.zeros((2, len(tile_block), TILE_DEPTH, block_size), np.int32)
    words[cells], counts[cells] = corpus.words, corpus.counts
    lengths = np.bincount(corpus.documents, corpus.counts, corpus.n_documents)
    reach = np.arange(padded_length(tiles_of_block.max(), 1))
    arrays = (words, counts, tile_block, first_tile, layout.spread(lengths, 0), n_blocks, reach)
    return {
        name: np.asarray(a, np.int32) for name, a in zip(Tiles._fields, arrays, strict=True)
    }, layout
