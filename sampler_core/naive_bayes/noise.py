"""Which known labels are wrong, judged against the noise that the hidden labels show.

A known label is its document's true class, passed through a matrix of slips. Hidden labels bound
the slips from both sides. Those that strike whatever a text says show in the surest predictions,
but readers also slip on close calls. The confident joint (Northcutt, Jiang and Chuang 2021) counts
those too, and with them some of the model's own mistakes.

A class that has few labels has wordings that no other label of it shows. The model is then sure,
and wrong, of a label that is right. That share of its surprises is not taken for noise.
"""

from typing import NamedTuple

import numpy as np

from sampler_core.axes import Float, Int
from sampler_core.logistic.regression import softmax

# A label with more than this chance of being wrong is a likely error. The review queue agrees.
LIKELY = 0.5
# The grid of the posterior, and the mean and standard deviation of each logarithm's normal prior
_POWERS, _POWER_PRIOR = np.geomspace(0.05, 4, 36), (0.0, 0.8)
_RATES, _RATE_PRIOR = np.geomspace(1e-4, 0.6, 40), (np.log(0.02), 1.2)
# A class's own slips are shrunk toward the corpus's by this many labels.
_SHRINKAGE = 100
# The upper bound counts for this share, if the model is flawless, and for half of that with so many
# labels a class.
_UPPER_SHARE, _HALFWAY = 0.75, 100
_ROUNDS, _MOST_CELLS = 20, 2**21

Logits = Float[np.ndarray, "hidden class"]
Labels = Int[np.ndarray, "hidden"]
Joint = Float[np.ndarray, "true known"]


class Noise(NamedTuple):
    """How known labels come from true classes."""

    # Noise blurs the predictions of hidden labels. This power of them gives the true class.
    power: float
    slips: Joint  # each row sums to 1
    unseen: float  # the share of documents whose wording says nothing true of their class

    def true_classes(self, logits: Logits, known: Labels) -> Float[np.ndarray, "hidden class"]:
        """Return each document's chances of each true class, given its text and its known label."""
        joint = _by_text(logits, self.power, self.unseen) * self.slips.T[known]
        return np.asarray(joint / joint.sum(axis=1, keepdims=True))


def fit_noise(logits: Logits, known: Labels) -> Noise:
    """Fit the noise to known labels, and to the log odds that they had while they were hidden."""
    n, n_classes = logits.shape
    some = np.random.default_rng(0).permutation(n)[: _MOST_CELLS // n_classes]
    logits, known = logits[some], known[some]
    missed = float(np.mean(logits.argmax(axis=1) != known))
    unseen = missed * n_classes / n
    # A stray label may be a popular one, or any.
    strays = (np.bincount(known, minlength=n_classes) / len(known) + 1 / n_classes) / 2

    def slips_of(joint: Joint) -> Joint:
        wrong = joint.sum() - joint.trace()
        rate = min((wrong + 0.1) / max(joint.sum(axis=1) @ (1 - strays), 1), _RATES[-1])
        counts = joint + _SHRINKAGE * _at_random(rate, strays)
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))

    noise = _fit_random_slips(logits, known, strays, unseen)
    for _ in range(_ROUNDS):  # EM, to find pairs of classes that are mixed up more often
        least = np.zeros_like(noise.slips)
        np.add.at(least.T, known, noise.true_classes(logits, known))
        noise = noise._replace(slips=slips_of(least))
    share = _UPPER_SHARE * (1 - missed) ** 2 * n / (n + _HALFWAY * n_classes)
    slips = slips_of(least + share * (confident_joint(softmax(logits), known) - least))
    joints = (_by_text(logits, power, unseen) * slips.T[known] for power in _POWERS)
    logs = np.array([np.log(joint.sum(axis=1)).sum() for joint in joints])
    logs += _log_prior(_POWERS, *_POWER_PRIOR)
    return Noise(float(softmax(logs[None])[0] @ _POWERS), slips, unseen)


def confident_joint(chances: Float[np.ndarray, "hidden class"], known: Labels) -> Joint:
    """Count a document in a class if it is as likely there as the class's average known one."""
    n_classes = chances.shape[1]
    sizes = np.bincount(known, minlength=n_classes)
    own = np.bincount(known, chances[np.arange(len(known)), known], n_classes)
    is_sure = chances >= np.where(sizes > 0, own / np.maximum(sizes, 1) - 1e-6, np.inf)
    cells = (chances * is_sure).argmax(axis=1) * n_classes + known
    joint = np.bincount(cells, is_sure.any(axis=1), n_classes**2).reshape(n_classes, n_classes)
    return np.asarray(joint * sizes / np.maximum(joint.sum(axis=0), 1))


def _by_text(logits: Logits, power: float, unseen: float) -> Float[np.ndarray, "hidden class"]:
    return np.asarray((1 - unseen) * softmax(power * logits) + unseen / logits.shape[1])


def _fit_random_slips(
    logits: Logits, known: Labels, strays: Float[np.ndarray, "class"], unseen: float
) -> Noise:
    """Return the posterior mean, if at some rate a label is a stray one whatever the text says."""

    def log_likelihoods(power: float) -> list[float]:
        own = _by_text(logits, power, unseen)[np.arange(len(known)), known]
        return [np.log(own + rate * (strays[known] - own)).sum() for rate in _RATES]

    logs = np.array([log_likelihoods(power) for power in _POWERS])
    logs += _log_prior(_POWERS, *_POWER_PRIOR)[:, None] + _log_prior(_RATES, *_RATE_PRIOR)
    posterior = softmax(logs.reshape(1, -1)).reshape(logs.shape)
    rate = posterior.sum(axis=0) @ _RATES
    return Noise(float(posterior.sum(axis=1) @ _POWERS), _at_random(rate, strays), unseen)


def _at_random(rate: float, strays: Float[np.ndarray, "class"]) -> Joint:
    return np.asarray((1 - rate) * np.eye(len(strays)) + rate * strays)


def _log_prior(grid: Float[np.ndarray, "_"], mean: float, sd: float) -> Float[np.ndarray, "_"]:
    return np.asarray(((np.log(grid) - mean) / sd) ** 2 / -2)
