"""A corpus in blocks of documents that are sampled together, as flat arrays of a few sizes."""

from typing import NamedTuple

import numpy as np
from jax import Array
from numpy.typing import NDArray

from sampler_core.naive_bayes.corpus import Corpus, Ints

# A tile holds this many words of each document in its block.
TILE_DEPTH = 4


class Tiles(NamedTuple):
    """The words. A block has as many tiles as its longest document needs. Padding has count 0."""

    words: Array  # [tile, depth, seat]
    counts: Array  # [tile, depth, seat]
    tile_block: Array  # [tile]
    first_tile: Array  # [block + 1]
    lengths: Array  # [block, seat]
    n_blocks: Array  # those in use


class Seating(NamedTuple):
    """Where each document sits."""

    blocks: Ints  # [document]
    seats: Ints  # [document]
    shape: tuple[int, int]

    def spread(self, values: NDArray[np.number], padding: int) -> NDArray[np.int32]:
        """Turn [document] into [block, seat]."""
        seated = np.full(self.shape, padding, np.int32)
        seated[self.blocks, self.seats] = values
        return seated


def lay_out(corpus: Corpus, block_size: int) -> tuple[dict[str, NDArray[np.int32]], Seating]:
    """Return the arrays of `Tiles`, and the seating. Documents of like length sit together."""
    distinct = corpus.distinct_words
    # Longest first: they say the most, and start the classes off best. A fixed shuffle among
    # equals parts near-duplicates, which tend to be neighbours.
    shuffled = np.random.default_rng(0).permutation(corpus.n_documents)
    order = np.lexsort((shuffled, -distinct))
    blocks, seats = np.divmod(np.argsort(order), block_size)
    n_blocks = -(-corpus.n_documents // block_size)
    seating = Seating(blocks, seats, (round_up(n_blocks), block_size))

    tiles_of_block = np.zeros(seating.shape[0], int)
    tiles_of_block[:n_blocks] = -(-distinct[order[::block_size]] // TILE_DEPTH)
    first_tile = np.cumsum([0, *tiles_of_block])
    tile_block = np.zeros(round_up(first_tile[-1]), int)
    tile_block[: first_tile[-1]] = np.repeat(np.arange(len(tiles_of_block)), tiles_of_block)

    place = np.arange(len(corpus.words)) - (np.cumsum(distinct) - distinct)[corpus.documents]
    tile, depth = np.divmod(place, TILE_DEPTH)
    cells = first_tile[blocks[corpus.documents]] + tile, depth, seats[corpus.documents]
    words, counts = np.zeros((2, len(tile_block), TILE_DEPTH, block_size), np.int32)
    words[cells], counts[cells] = corpus.words, corpus.counts
    lengths = np.bincount(corpus.documents, corpus.counts, corpus.n_documents)
    arrays = (words, counts, tile_block, first_tile, seating.spread(lengths, 0), n_blocks)
    return {
        name: np.asarray(a, np.int32) for name, a in zip(Tiles._fields, arrays, strict=True)
    }, seating


def round_up(n: int) -> int:
    """Round up by at most an eighth, so that a growing corpus is seldom compiled again."""
    step = max(1 << max(int(n).bit_length() - 4, 0), 16)
    return max(-(-int(n) // step), 1) * step
