"""A corpus in blocks of documents that are sampled together, as flat arrays of a few sizes."""

from typing import Any

import jax
import numpy as np
from numpy.typing import ArrayLike

from sampler_core.axes import Bool, Float, Real
from sampler_core.mcmc.devices import is_accelerator
from sampler_core.mcmc.padding import pad, padded_length
from sampler_core.naive_bayes.corpus import MAX_WORDS, Corpus, CorpusTooLargeError
from sampler_core.naive_bayes.hyperparameters import Hyperparameters
from sampler_core.naive_bayes.kernel import GIBBS, Evidence, Tiles
from sampler_core.naive_bayes.labels import NO_LABEL, GivenLabels

# A tile holds this many words of each document in its block.
TILE_DEPTH = 4
# A block is at most this many documents, and at most this share of them.
BLOCK_SIZE, BLOCK_SHARE = 32, 1 / 256
# A GPU launches its kernels again for each block, and so has at most this many. That is, unless a
# block's documents, times the words of the longest, times the classes, would exceed the second.
GPU_BLOCKS, _MOST_GPU_CELLS = 15, 2**27


def usual_block_size(corpus: Corpus, n_classes: int, device: jax.Device) -> int:
    """Return how many documents to draw at once. A small corpus gets the exact sweep."""
    size = int(np.clip(corpus.n_documents * BLOCK_SHARE, 1, BLOCK_SIZE))
    if size == 1 or not is_accelerator(device):
        return size
    most = _MOST_GPU_CELLS // (int(corpus.distinct_words.max(initial=1)) * n_classes)
    return max(size, min(padded_length(-(-corpus.n_documents // GPU_BLOCKS), 16, 8), most))


class BlockedCorpus:
    """A corpus, laid out once on the device for any number of chains."""

    def __init__(
        self,
        corpus: Corpus,
        block_size: int,
        directions: Float[np.ndarray, "document axis"],
        device: jax.Device | None = None,
    ) -> None:
        self.corpus, self.device, distinct = corpus, device, corpus.distinct_words
        self.kernel = GIBBS[bool(corpus.counts.max(initial=1) == 1)]
        # Documents of like length share a block. The longest say the most, and start the classes
        # off best. A fixed shuffle among equals parts near-duplicates, which tend to be neighbours.
        order = np.lexsort((np.random.default_rng(0).permutation(len(distinct)), -distinct))
        self.places = block, lane = np.divmod(np.argsort(order), block_size)
        n_tiles = -(-distinct[order[::block_size]] // TILE_DEPTH)
        self.shape = _padded_length(len(n_tiles)), block_size
        first_tile = np.cumsum([0, *pad(n_tiles, self.shape[0])], dtype=np.int32)
        tile_block = pad(np.arange(len(n_tiles)).repeat(n_tiles), _padded_length(n_tiles.sum()))

        place = np.arange(len(corpus.words)) - (np.cumsum(distinct) - distinct)[corpus.documents]
        tile, depth = np.divmod(place, TILE_DEPTH)
        cells = first_tile[block[corpus.documents]] + tile, depth, lane[corpus.documents]
        words, counts = np.zeros((2, len(tile_block), TILE_DEPTH, block_size), np.int32)
        words[cells], counts[cells] = corpus.words, corpus.counts
        lengths = self._spread(corpus.matrix().sum(axis=1))
        reach = np.arange(padded_length(n_tiles.max(), 1), dtype=np.int32)
        arrays = words, counts, tile_block, first_tile, lengths, np.int32(len(n_tiles)), reach
        self.tiles = Tiles(*jax.device_put(arrays, device))
        self._has_direction = directions.any(axis=1)
        self.directions = jax.device_put(self._spread(directions), device)

    def evidence(
        self, labels: GivenLabels, priors: Hyperparameters, warmup: int, is_gone: ArrayLike = False
    ) -> Evidence:
        """Return the kernel's data. No document may join a class that `is_gone`."""
        if float(self.corpus.counts.sum()) * priors.known_weight > MAX_WORDS:
            raise CorpusTooLargeError(f"they count more than {MAX_WORDS:,} words")
        rows = np.zeros(self.corpus.n_documents, int)
        rows[labels.linked] = np.arange(len(labels.linked)) + 1
        own_priors = np.insert(labels.own_priors, 0, 1, axis=0)
        word_prior = priors.word_priors(self.corpus)[:, None]
        class_prior = np.full(own_priors.shape[1], priors.class_prior, np.float32)
        no_directions = np.zeros((*self.shape, 0), np.float32)
        arrays = {
            "known": self._spread(labels.known, NO_LABEL),
            "weights": self._spread(labels.weights(priors.known_weight)),
            "prior_rows": self._spread(rows),
            "follows_shares": self._spread((rows == 0).astype(int)),
            "own_priors": pad(own_priors, _padded_length(len(own_priors)), 1),
            "class_prior": np.where(is_gone, 0, class_prior),
            "word_prior": pad(word_prior, _padded_length(len(word_prior)), 1),
            "word_prior_total": word_prior.sum(axis=0).astype(np.float32),
            "directions": self.directions if priors.concentration else no_directions,
            "concentration": np.float32(priors.concentration),
            "word_weight": np.float32(priors.word_weight),
            "warmup": np.int32(warmup),
        }
        return Evidence(self.tiles, **jax.device_put(arrays, self.device))

    def has_evidence(self, priors: Hyperparameters) -> Bool[np.ndarray, "document"]:
        """Return which documents have a word, or an embedding that counts."""
        is_embedded = self._has_direction & bool(priors.concentration)
        return np.asarray((self.corpus.distinct_words > 0) | is_embedded)

    def _spread(self, values: Real[np.ndarray, "document *axis"], filling: int = 0) -> Any:  # noqa: ANN401
        """Put each document's values in its block and lane."""
        spread = pad(values[:0], self.shape[0] * self.shape[1], filling)
        spread = spread.reshape(*self.shape, *values.shape[1:])
        spread[self.places] = values
        return spread


def _padded_length(n: int) -> int:
    """Add at most an eighth, so that a growing corpus is seldom compiled again."""
    return padded_length(n, 16, 8)
