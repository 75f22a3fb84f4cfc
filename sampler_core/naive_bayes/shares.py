"""The classes' shares of the unread documents, which need not be those of the known ones.

Where predicted shares depart from the known labels' shares, there are two causes. A classifier
leans toward some classes, the more so the more it is in doubt, and that should be undone. Or the
classes do differ, as when five labels of each were collected, and that should be a prior.
"""

import numpy as np

from sampler_core.axes import Float
from sampler_core.logistic.regression import softmax

# A classifier's leanings give the log shares this variance, times its average doubt.
_LEANING = 0.2
# No leaning gives them a standard deviation above this.
_SURELY_UNEVEN = 0.45
# Fewer documents than this, in all or in the average class, say too little about the shares.
_LEAST, _LEAST_A_CLASS = 100, 5
_MOST_DOCUMENTS, _ROUNDS = 20_000, 12


def shift_of_shares(
    logits: Float[np.ndarray, "unread class"], taught: Float[np.ndarray, "class"]
) -> Float[np.ndarray, "class"]:
    """Return what to add to the log odds of a classifier that was `taught` so many a class."""
    n, n_classes = logits.shape
    if n < max(_LEAST, _LEAST_A_CLASS * n_classes):
        return np.zeros(n_classes)
    chances = softmax(logits[:: -(-n // _MOST_DOCUMENTS)])
    expected = len(chances) * taught / taught.sum()

    def departures(shift: Float[np.ndarray, "class"]) -> Float[np.ndarray, "class"]:
        odds = np.exp(shift - shift.max(), dtype=chances.dtype)
        sizes = odds * (chances.T @ (1 / (chances @ odds)))
        return np.asarray(np.log((sizes + 1) / (expected + 1)))

    shift = np.zeros(n_classes)
    found = departures(shift)
    # One imagined class that does differ keeps a few classes from being taken for even.
    spread = found.var() + _SURELY_UNEVEN**2 / n_classes
    by_leaning = min(_LEANING * (1 - chances.max(axis=1).mean()) / spread, 1)
    for _ in range(_ROUNDS):
        shift += (1 - by_leaning) * found - departures(shift)

    # This is the EM of Saerens, Latinne and Decaestecker (2002), as far as it can be trusted.
    trust, prior = 1 - _SURELY_UNEVEN**2 / max(found.var(), _SURELY_UNEVEN**2), 0 * shift
    for _ in range(_ROUNDS):
        prior = trust * departures(shift + prior)
    return np.asarray(shift + prior - np.mean(shift + prior))
