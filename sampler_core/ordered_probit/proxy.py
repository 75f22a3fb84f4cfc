"""What the readers who are not trusted say of a case, as one prediction of those who are.

It enters the model as a covariate, so it moves the scores only as far as it has proved right.
"""

from typing import NamedTuple

import numpy as np

from sampler_core.axes import Bool, Float
from sampler_core.ordered_probit.ratings import Ratings
from sampler_core.ridge import fit_ridge

# So many readers get a weight of their own, if they share so many cases with the trusted.
_MOST_READERS, _LEAST_CASES = 32, 10
# The readers' mean is made so many times as large, which spares it most of the penalty.
_MEAN_BOOST = 3


class Proxy(NamedTuple):
    """A weighted sum of a case's readers' gaps from their centres, and of the mean gap."""

    centres: Float[np.ndarray, "reader"]  # NaN for anyone who has no part in it
    weights: Float[np.ndarray, "reader"]
    mean_weight: float

    def predict(self, ratings: Ratings, n_cases: int) -> Float[np.ndarray, "case"]:
        """Return each case's proxy, in the trusted ratings' standard deviations."""
        others = ratings.take(~ratings.is_trusted & np.isfinite(self.centres[ratings.reader]))
        shares, gaps = others.weights(), others.value - self.centres[others.reader]
        n_readers = np.bincount(others.case, shares, n_cases)[others.case]
        weights = self.weights[others.reader] + self.mean_weight / n_readers
        return np.bincount(others.case, shares * weights * gaps, n_cases).astype(float)


def fit_proxy(
    ratings: Ratings, heard: Bool[np.ndarray, "row"], n_readers: int
) -> tuple[Proxy, Float[np.ndarray, "case"]]:
    """Return the proxy, and its value in each case that has `heard` ratings, with those hidden."""
    others, n_cases = ratings.take(~ratings.is_trusted), ratings.case.max() + 1
    reader = others.reader % n_readers
    counts, weights = np.bincount(reader, minlength=n_readers), np.zeros(n_readers)
    # A reader of few cases is centred partly on all the readers' mean.
    totals = np.bincount(reader, others.value, n_readers) + 3 * others.value.sum() / max(
        len(reader), 1
    )
    centres = np.where(counts > 0, totals / (counts + 3), np.nan)
    n_heard = np.bincount(ratings.case, heard)
    cases, predictions = np.flatnonzero(n_heard), np.full(n_cases, np.nan)
    targets = np.bincount(ratings.case, heard * ratings.value)[cases] / n_heard[cases]
    if not len(reader) or not np.ptp(targets):
        return Proxy(centres, weights, 0), predictions

    shared = np.bincount(reader[others.reader >= 0], n_heard[others.case[others.reader >= 0]] > 0)
    chosen = np.argsort(-shared, kind="stable")[: min(_MOST_READERS, sum(shared >= _LEAST_CASES))]
    known = ratings.of_cases(cases)
    units = [Proxy(centres, 1.0 * (np.arange(n_readers) == own), 0) for own in chosen]
    units += [Proxy(centres, 0 * weights, _MEAN_BOOST)]
    features = np.transpose([unit.predict(known, len(cases)) for unit in units])
    middle = features.mean(axis=0)
    fitted = fit_ridge(features - middle, (targets - targets.mean()) / targets.std())
    weights[chosen], predictions[cases] = (
        fitted.weights[:-1],
        fitted.held_out + middle @ fitted.weights,
    )
    return Proxy(centres, weights, _MEAN_BOOST * fitted.weights[-1]), predictions
