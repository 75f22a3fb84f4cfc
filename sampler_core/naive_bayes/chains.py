"""Short chains on every core, aligned and averaged."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sampler_core.axes import Float, Int, Real
from sampler_core.mcmc.chains import run_chains
from sampler_core.mcmc.threads import THREADS, every_core
from sampler_core.naive_bayes.blocks import BlockedCorpus
from sampler_core.naive_bayes.folds import Folds
from sampler_core.naive_bayes.hyperparameters import Hyperparameters
from sampler_core.naive_bayes.labels import NO_LABEL, GivenLabels

# Many short chains beat a few long ones: with more sweeps, classes drift from their known labels.
CHAINS = 8


@dataclass
class DocumentChains:
    """The chains of one corpus, each of which takes the next seed."""

    blocks: BlockedCorpus
    labels: GivenLabels
    sweeps: int
    warmup: int
    seed: int
    on_chain: Callable[[], object]
    n_run: int = 0

    def predict(
        self, priors: Hyperparameters, n_chains: int, hide: Int[np.ndarray, "_"] | None = None
    ) -> Float[np.ndarray, "document class"]:
        """Average the chains' conditional probabilities, with the known labels in `hide` hidden."""
        labels, seeded = self.labels._replace(known=self.labels.known.copy()), self.labels.seeded
        if hide is not None:
            labels.known[hide] = NO_LABEL
        # A class whose every document is hidden is gone, not waiting to be discovered.
        is_gone = seeded & ~labels.seeded
        kinds = [self.blocks.evidence(labels, p, self.warmup, is_gone) for p in priors.of_chains()]

        def run(number: int) -> Float[np.ndarray, "document class"]:
            random = np.random.default_rng([self.seed, number])
            evidence = kinds[number % len(kinds)]
            state, _ = run_chains(self.blocks.kernel, evidence, random, sweeps=self.sweeps)
            summed = np.asarray(state.chances)[self.blocks.places]
            return np.asarray(summed / summed.sum(axis=1, keepdims=True))

        total, free = (
            np.zeros((len(labels.known), len(seeded)), np.float32),
            np.flatnonzero(~seeded),
        )
        numbers = range(self.n_run, self.n_run + n_chains)
        self.n_run += n_chains
        with every_core() as threads:
            for first in range(0, n_chains, THREADS):  # so that few are in memory at once
                for chances in threads.map(run, numbers[first : first + THREADS]):
                    # Discovered classes come in any order.
                    pairs = pair_by_overlap(total[:, free].T @ chances[:, free])
                    chances[:, free] = chances[:, free[[pairs[row] for row in range(len(free))]]]
                    total += chances
                    self.on_chain()
        return np.asarray(total / total.sum(axis=1, keepdims=True))

    def predict_hidden(
        self, priors: Hyperparameters, n_chains: int, folds: Folds
    ) -> Float[np.ndarray, "hidden class"]:
        """Predict each fold's documents in turn, with their labels hidden."""
        none = np.zeros((0, len(self.labels.seeded)), np.float32)
        return np.vstack([none, *(self.predict(priors, n_chains, fold)[fold] for fold in folds)])


def pair_by_overlap(overlaps: Real[np.ndarray, "row column"]) -> dict[int, int]:
    """Pair rows with columns, the largest overlap first, until either runs out."""
    pairs: dict[int, int] = {}
    taken = set()
    for cell in np.argsort(-overlaps, axis=None, kind="stable").tolist():
        row, column = divmod(cell, overlaps.shape[1])
        if row not in pairs and column not in taken:
            pairs[row] = column
            taken.add(column)
    return pairs
