"""The mixture and the regression as one opinion, weighed on hidden labels."""

from typing import NamedTuple, Self

import numpy as np
import scipy

from sampler_core.axes import Float, Int
from sampler_core.logistic.regression import softmax
from sampler_core.naive_bayes.calibration import temper

# Below this, an average of a few chains tells nothing more.
_FLOOR = 1e-3
# The standard deviations of the weights' logarithms, before any label is hidden
_SPREADS = np.array([0.3, 0.4, 1.0])
# By words alone, and with embeddings: the two weights, and the spread of the regression's log odds
_USUAL = (0.46, 1.6, 0.37), (0.1, 1.6, 1.0)
# How often, beyond chance, the two models name the same class, and a chain names the average's.
# These usual figures count as so many documents.
_USUAL_AGREEMENT, _USUAL_CERTAINTY, _USUAL_DOCUMENTS = 0.6, 0.8, 20
_MOST_CELLS = 2**21


class Pool(NamedTuple):
    """A product of the two opinions (equation 22). Warehouses hold these names."""

    taught: Int[np.ndarray, "taught"]  # the classes that the regression knows
    mixture_weight: float
    regression_weight: float
    offsets: Float[np.ndarray, "taught"]

    @classmethod
    def usual(
        cls,
        taught: Int[np.ndarray, "taught"],
        mixture: Float[np.ndarray, "unread class"],
        regression: Float[np.ndarray, "unread taught"],
        *,
        embedded: bool,
    ) -> Self:
        """Return the pool to keep until hidden labels show a better one.

        The documents that nobody has read set it. The mixture counts for more, the more of its
        certainty the regression bears out, but for little if its chains are at a loss. The
        regression counts for more where the chains agree, as the classes are then distinct, and
        where its log odds are small, as with long texts.
        """
        n, n_classes = regression.shape

        def above_usual(n_agreed: float, usual: float) -> float:
            beyond_chance = (n_agreed * n_classes - n) / (n_classes - 1)
            return float((beyond_chance - usual * n) / (n + _USUAL_DOCUMENTS))

        centred = regression - regression.sum(axis=0) / max(n, 1)
        n_agreed = np.sum(mixture[:, taught].argmax(axis=1) == centred.argmax(axis=1))
        agreement = above_usual(n_agreed, _USUAL_AGREEMENT)
        certainty = above_usual(mixture.max(axis=1).sum(), _USUAL_CERTAINTY)
        of_mixture, of_regression, usual_sd = _USUAL[embedded]
        squares = np.square(centred).sum() / (n_classes * usual_sd**2)
        variance = (squares + _USUAL_DOCUMENTS) / (n + _USUAL_DOCUMENTS)
        of_mixture *= float(np.exp(3 * (agreement - certainty) - 8 * certainty**2))
        of_regression *= float(np.exp(2 * certainty) * variance**-0.3)
        return cls(taught, of_mixture, of_regression, np.zeros(n_classes))

    def fitted(
        self,
        mixture: Float[np.ndarray, "hidden class"],
        regression: Float[np.ndarray, "hidden taught"],
        truth: Int[np.ndarray, "hidden"],  # a place in `taught`
        sizes: Float[np.ndarray, "taught"],
    ) -> Self:
        """Return the likeliest pool, under a log-normal prior about this one.

        Its offsets are the classes' base rates, as far as their `sizes` help to predict labels.
        """
        some = np.random.default_rng(0).permutation(len(truth))[: _MOST_CELLS // len(sizes)]
        is_true = truth[some, None] == np.arange(len(sizes))
        logs = _floored_logs(mixture[some][:, self.taught])
        opinions = np.stack([logs, regression[some], np.log1p(sizes - is_true)], dtype=np.float64)
        of_truth = opinions[:, is_true].sum(axis=1)
        usual = np.array([self.mixture_weight, self.regression_weight, 0.3])

        def loss(point: Float[np.ndarray, "3"]) -> tuple[float, Float[np.ndarray, "3"]]:
            weights = usual * np.exp(_SPREADS * point)
            chances = softmax(logits := np.tensordot(weights, opinions, 1))
            totals = logits.max(axis=1) - np.log(chances.max(axis=1))
            slopes = np.tensordot(opinions, chances, 2) - of_truth
            value = totals.sum() - weights @ of_truth + point @ point / 2
            return value, slopes * weights * _SPREADS + point

        found = scipy.optimize.minimize(loss, np.zeros(3), jac=True, bounds=[(-20, 10)] * 3)
        weights = (usual * np.exp(_SPREADS * found.x)).tolist()
        return type(self)(self.taught, weights[0], weights[1], weights[2] * np.log1p(sizes))

    def logits(
        self,
        mixture: Float[np.ndarray, "document class"],
        regression: Float[np.ndarray, "document taught"],
    ) -> Float[np.ndarray, "document taught"]:
        """Return log odds, from the mixture's probabilities and the regression's log odds."""
        logits = self.mixture_weight * _floored_logs(mixture[:, self.taught])
        logits += self.regression_weight * regression + self.offsets.astype(np.float32)
        return np.asarray(logits)

    def chances(
        self,
        mixture: Float[np.ndarray, "document class"],
        regression: Float[np.ndarray, "document taught"],
        linked: Int[np.ndarray, "linked"],
        priors: Float[np.ndarray, "linked class"],
    ) -> Float[np.ndarray, "document class"]:
        """Return probabilities. The `linked` documents' priors count in full, and only once."""
        logits, allowed = self.logits(mixture, regression), priors[:, self.taught] > 0
        evidence = mixture[linked] / np.maximum(priors, 1e-30)
        own = self.logits(evidence, regression[linked]) - self.offsets
        own += np.log(np.maximum(priors[:, self.taught], 1e-30))
        logits[linked] = np.where(allowed | ~allowed.any(axis=1, keepdims=True), own, -np.inf)
        if len(self.taught) == mixture.shape[1]:
            return softmax(logits)
        # Only the mixture can say how likely the discovered classes are.
        chances = temper(mixture)
        chances[:, self.taught] = softmax(logits) * chances[:, self.taught].sum(1, keepdims=True)
        return chances


def _floored_logs(chances: Float[np.ndarray, "row class"]) -> Float[np.ndarray, "row class"]:
    totals = np.maximum(chances.sum(axis=1, keepdims=True), 1e-37)
    return np.asarray(np.log(chances / totals + _FLOOR))
