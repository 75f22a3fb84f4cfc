"""A check of a model: what it claimed of hidden data, beside what happened."""

from dataclasses import dataclass

import numpy as np

from sampler_core.axes import Float

# A check on fewer cases neither passes nor fails.
LEAST_CASES = 10
# A check fails when the claim is further than this many standard errors from what happened.
MOST_ERRORS = 3


@dataclass(frozen=True)
class Check:
    """What a model claimed, beside what happened. `se` is the error if the claim were right."""

    name: str
    claimed: float
    observed: float
    se: float
    passed: bool | None  # None if there were too few cases to tell
    n_cases: int


def compare(
    name: str,
    claimed: Float[np.ndarray, "case"],
    observed: Float[np.ndarray, "case"],
    variances: Float[np.ndarray, "case"],
) -> Check:
    """Judge a mean over cases. Outcomes are discrete, so one case's worth is never too far."""
    n, means = len(claimed), (float(claimed.mean()), float(observed.mean()))
    se = max(float(np.sqrt(np.maximum(variances, 0).sum())), 1 / MOST_ERRORS) / n
    passed = abs(means[0] - means[1]) <= MOST_ERRORS * se
    return Check(name, *means, se, passed if n >= LEAST_CASES else None, n)
