"""What the other judges' ratings say of the trusted judges', which is the trusted board's prior."""

from typing import NamedTuple, Self

import numpy as np

from sampler_core.axes import Float
from sampler_core.rao_kupper.likelihood import Expansion
from sampler_core.rao_kupper.matches import Matches
from sampler_core.rao_kupper.priors import NormalPrior

# The trusted strengths are a multiple of the others', with this prior mean and spread,
_USUAL_SLOPE, _SLOPE_SPREAD = 0.5, 0.75
# and a gap, with a log-normal prior of this median and spread.
_GAPS, _USUAL_GAP, _GAP_SPREAD = np.geomspace(0.02, 8, 40), 0.4, 0.8
# For this share of the labels the others are no guide at all, as when a model judges itself.
_STRAY = 0.05


class Ratings(NamedTuple):
    """A normal approximation to each log strength."""

    means: Float[np.ndarray, "label"]
    variances: Float[np.ndarray, "label"]

    @classmethod
    def at(cls, mode: Float[np.ndarray, "parameter"], matches: Matches, spread: float) -> Self:
        """Return the posterior, with each label taken alone."""
        known = Expansion(matches, mode).diagonal()[: matches.n_labels]
        return cls(mode[: matches.n_labels], 1 / (known + spread**-2))


def guided_prior(plain: NormalPrior, trusted: Ratings, others: Ratings) -> NormalPrior:
    """Return that prior. The `trusted` ratings are those under the `plain` one."""
    n = len(trusted.means)
    wide = 1 / plain.precision[:n]
    # What the trusted matches say alone, which is the posterior with its prior divided out.
    noise = 1 / np.maximum(1 / trusted.variances - 1 / wide, 1e-9)
    seen = trusted.means / trusted.variances * noise
    seen, guide = (
        values - np.average(values, weights=1 / (noise + wide)) for values in (seen, others.means)
    )

    slopes = _USUAL_SLOPE + _SLOPE_SPREAD * np.linspace(-3.5, 3.5, 71)
    heights, moments = [], []
    for slope in slopes:
        near = _GAPS[:, None] ** 2 + slope**2 * others.variances
        far, squares = 4 * wide + near, (seen - slope * guide) ** 2
        of_near, of_far = (
            np.log(share) - (squares / (noise + gap) + np.log(noise + gap)) / 2
            for share, gap in ((1 - _STRAY, near), (_STRAY, far))
        )
        either = np.logaddexp(of_near, of_far)
        height = either.sum(axis=1) - np.log(_GAPS / _USUAL_GAP) ** 2 / (2 * _GAP_SPREAD**2)
        heights.append(total := np.logaddexp.reduce(height))
        # The normal prior under which each label's posterior mean is that of the mixture.
        stray = np.exp(of_far - either)
        kept = (1 - stray) * near / (near + noise) + stray * far / (far + noise)
        moments.append(np.exp(height - total) @ kept)
    log_weights = np.array(heights) - (slopes - _USUAL_SLOPE) ** 2 / (2 * _SLOPE_SPREAD**2)
    weights = np.exp(log_weights - np.logaddexp.reduce(log_weights))
    slope, kept = weights @ slopes, weights @ moments
    variances = noise * kept / (1 - kept) + (weights @ (slopes - slope) ** 2) * guide**2
    means = np.r_[slope * (guide - guide.mean()), plain.mean[n:]]
    return NormalPrior(means, np.r_[1 / variances, plain.precision[n:]])
