"""From candidates to the sampler's items, and back. The unlisted labels are one item, the pool."""

import numpy as np

from sampler_core.axes import Float
from sampler_core.crowd.answers import Candidates
from sampler_core.crowd.prior import LEAST_SHAPE, Expected
from sampler_core.plackett_luce.checks import REST, Forecasts

# With no pool to beat, a label can lose every time. Below this shape its chains then barely move.
_LEAST_WITHOUT_POOL = 0.5


def pool_shapes(
    candidates: Candidates, shapes: Float[np.ndarray, "candidate"]
) -> tuple[Float[np.ndarray, "listing"], Float[np.ndarray, "case"]]:
    """Return the prior shapes of the listed labels, and of each pool: 0 if there is none."""
    pools = np.bincount(candidates.case, shapes * candidates.is_pooled).clip(LEAST_SHAPE)
    has_pool = np.bincount(candidates.case, candidates.is_pooled) > 0
    least = np.where(has_pool, LEAST_SHAPE, _LEAST_WITHOUT_POOL)[candidates.case]
    return np.maximum(shapes, least)[candidates.is_listed], pools * has_pool


def split_pools(
    candidates: Candidates,
    shapes: Float[np.ndarray, "candidate"],
    listed: Float[np.ndarray, "listing"],
    pools: Float[np.ndarray, "case"],
) -> Float[np.ndarray, "candidate"]:
    """Give each candidate its mean. No ranking tells a pool's labels apart, so their prior does."""
    means = candidates.normalised((shapes + 1e-12) * candidates.is_pooled) * pools[candidates.case]
    means[candidates.is_listed] = listed
    return np.asarray(means)


def with_named(
    expected: Expected, values: Float[np.ndarray, "candidate"]
) -> Float[np.ndarray, "candidate+named"]:
    """Add a value for each of the likeliest labels of a REST, which the REST gives up."""
    rests, values = np.flatnonzero(expected.answers.candidates.label == REST), values.copy()
    parts = values[rests[expected.named_case]] * expected.named_part
    values[rests] *= (1 - np.bincount(expected.named_case, expected.named_part, len(rests))).clip(0)
    return np.append(values, parts)


def as_forecasts(
    expected: Expected,
    plausibility: Float[np.ndarray, "candidate"],
    p_true: Float[np.ndarray, "candidate"],
) -> Forecasts:
    """Return a row for each candidate, and then for each of the likeliest labels of a REST."""
    candidates = expected.answers.candidates
    return Forecasts(
        case=np.append(candidates.case, expected.named_case),
        label=np.append(candidates.label, expected.named_label),
        plausibility=with_named(expected, plausibility),
        p_top1=with_named(expected, p_true),
        listed=np.pad(candidates.is_listed, (0, len(expected.named_case))),
    )
