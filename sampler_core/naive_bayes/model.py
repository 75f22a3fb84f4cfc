"""One model of one corpus: chains under given priors, aligned and averaged."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import jax
import numpy as np

from sampler_core.axes import Bool, Float, Int, Real
from sampler_core.mcmc.chains import run_chains
from sampler_core.mcmc.padding import pad, padded_length
from sampler_core.naive_bayes.blocks import Tiles, lay_out
from sampler_core.naive_bayes.corpus import MAX_WORDS, Corpus, CorpusTooLargeError
from sampler_core.naive_bayes.kernel import GIBBS, NO_LABEL, Embedded, Evidence


class Priors(NamedTuple):
    """Dirichlet pseudo-counts, and how many times a document with a known label counts."""

    words: Float[np.ndarray, "word #class"]
    classes: Float[np.ndarray, "class"]
    known_weight: int
    # How the embeddings are weighed against the words. With no concentration they are not used.
    concentration: float = 0
    word_weight: float = 1


@dataclass(frozen=True)
class Labels:
    """What is known before the words are read."""

    known: Int[np.ndarray, "document"]  # a class, or NO_LABEL
    linked: Int[np.ndarray, "linked"]  # the documents that have a prior of their own
    own_priors: Float[np.ndarray, "linked class"]

    @property
    def seeded(self) -> Bool[np.ndarray, "class"]:
        """Which classes some document speaks for. The others have no identity of their own."""
        seeded = np.asarray(self.own_priors.any(axis=0))
        seeded[self.known[self.known != NO_LABEL]] = True
        return seeded

    @property
    def is_read(self) -> Bool[np.ndarray, "document"]:
        """Which documents have a known label, or a prior of their own."""
        is_read = np.asarray(self.known != NO_LABEL)
        is_read[self.linked] = True
        return is_read

    def weights(self, known_weight: int) -> Int[np.ndarray, "document"]:
        """Return each w. One with a prior weighs as much as a known one as that prior nears 1."""
        weights = np.ones(len(self.known), int)
        weights[self.linked] = np.ceil(known_weight * self.own_priors.max(axis=1) - 1e-3)
        weights[self.known != NO_LABEL] = known_weight
        return np.maximum(weights, 1)

    def impose(self, chances: Float[np.ndarray, "document class"]) -> None:
        """Give each known label all of its document's chances."""
        is_known = np.flatnonzero(self.known != NO_LABEL)
        chances[is_known] = 0
        chances[is_known, self.known[is_known]] = 1


class Model:
    """A corpus, laid out once on the device for any number of chains."""

    def __init__(
        self,
        corpus: Corpus,
        block_size: int,
        device: jax.Device | None = None,
        directions: Float[np.ndarray, "document axis"] | None = None,
    ) -> None:
        arrays, self.layout = lay_out(corpus, block_size)
        self.tiles = Tiles(**jax.device_put(arrays, device))
        self.kernel = GIBBS[bool(corpus.counts.max(initial=1) == 1)]
        self.corpus, self.device, self.directions = corpus, device, None
        if directions is not None:
            laid_out = np.zeros((*self.layout.shape, directions.shape[1]), np.float32)
            laid_out[self.layout.blocks, self.layout.lanes] = directions
            self.directions = jax.device_put(laid_out, device)

    def evidence(self, labels: Labels, priors: Priors, warmup: int) -> Evidence:
        """Return the kernel's data."""
        if float(self.corpus.counts.sum()) * priors.known_weight > MAX_WORDS:
            raise CorpusTooLargeError(f"they count more than {MAX_WORDS:,} words")
        rows = np.zeros(self.corpus.n_documents, int)
        rows[labels.linked] = np.arange(len(labels.linked)) + 1
        evidence = {
            "known": self.layout.spread(labels.known, NO_LABEL),
            "weights": self.layout.spread(labels.weights(priors.known_weight), 0),
            "prior_rows": self.layout.spread(rows, 0),
            "own_priors": _padded(labels.own_priors, before=1),
            "class_prior": priors.classes.astype(np.float32),
            "word_prior": _padded(priors.words, before=0),
            "word_prior_total": priors.words.sum(axis=0).astype(np.float32),
            "warmup": np.int32(warmup),
        }
        embedded = None
        if priors.concentration and self.directions is not None:
            mix = np.array([priors.concentration, priors.word_weight], np.float32)
            embedded = Embedded(self.directions, *jax.device_put([*mix], self.device))
        return Evidence(self.tiles, **jax.device_put(evidence, self.device), embedded=embedded)

    def run(
        self, evidence: Evidence, sweeps: int, seed: list[int]
    ) -> Float[np.ndarray, "document class"]:
        """Return one chain's average conditional probabilities after its warm-up."""
        state, _ = run_chains(self.kernel, evidence, np.random.default_rng(seed), sweeps=sweeps)
        summed = np.asarray(state.chances)[self.layout.blocks, self.layout.lanes]
        return np.asarray(summed / summed.sum(axis=1, keepdims=True))


def average(
    chains: Iterable[Float[np.ndarray, "document class"]], seeded: Bool[np.ndarray, "class"]
) -> Float[np.ndarray, "document class"]:
    """Average chains, first giving their discovered classes the same order."""
    free = np.flatnonzero(~seeded)
    others = iter(chains)
    total = next(others)
    for chain in others:
        pairs = match(total[:, free].T @ chain[:, free])
        chain[:, free] = chain[:, free[[pairs[row] for row in range(len(free))]]]
        total += chain
    return np.asarray(total / total.sum(axis=1, keepdims=True))


def match(overlaps: Real[np.ndarray, "row column"]) -> dict[int, int]:
    """Pair rows with columns, the largest overlap first, until either runs out."""
    pairs: dict[int, int] = {}
    taken = set()
    for cell in np.argsort(-overlaps, axis=None, kind="stable").tolist():
        row, column = divmod(cell, overlaps.shape[1])
        if row not in pairs and column not in taken:
            pairs[row] = column
            taken.add(column)
    return pairs


def _padded(
    rows: Float[np.ndarray, "row column"], before: int
) -> Float[np.ndarray, "padded column"]:
    rows = np.pad(rows, ((before, 0), (0, 0)), constant_values=1)
    return np.asarray(pad(1.0 * rows, padded_length(len(rows), 16, 8), 1))
