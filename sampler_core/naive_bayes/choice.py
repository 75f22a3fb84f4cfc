"""Whether to use the embeddings, which mislead where a code and not the subject decides a class."""

import numpy as np

from sampler_core.axes import Int
from sampler_core.naive_bayes.chains import DocumentChains
from sampler_core.naive_bayes.folds import Folds
from sampler_core.naive_bayes.hyperparameters import Hyperparameters
from sampler_core.naive_bayes.reading import Reading

_GLANCE_CHAINS = 2
# In standard errors of the labels got right
_CLEAR_LEAD = 2.0
# Embeddings usually help, so words alone must make the hidden labels this much likelier, in logs.
_EVIDENCE = 2.0
# One wrong known label counts for no more than if it had this chance.
_LEAST_CHANCE = 0.01


def words_may_win(
    embedded: Reading, chains: DocumentChains, by_words: Hyperparameters, folds: Folds
) -> bool:
    """Return whether a few chains on words alone come close enough to be worth a whole reading."""
    truth = chains.labels.known[np.concatenate(folds)]
    glance = chains.predict_hidden(by_words, _GLANCE_CHAINS, folds)
    right, rival = (found.argmax(axis=1) == truth for found in (embedded.hidden_chances, glance))
    return bool(right.sum() - rival.sum() <= _CLEAR_LEAD * np.sqrt(np.sum(right != rival)))


def better_reading(embedded: Reading, words: Reading, truth: Int[np.ndarray, "hidden"]) -> Reading:
    """Return the reading with embeddings, unless the other tells the hidden labels better."""
    with_them, without = (
        np.log(reading.hidden_chances[np.arange(len(truth)), truth] + _LEAST_CHANCE).sum()
        for reading in (embedded, words)
    )
    return words if without > with_them + _EVIDENCE else embedded
