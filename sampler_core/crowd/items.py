"""From candidates to the sampler's items, and back. The unlisted labels are one item, the pool."""

import numpy as np

from sampler_core.axes import Float, Int
from sampler_core.crowd.answers import Candidates
from sampler_core.crowd.prior import LEAST_SHAPE, Expected
from sampler_core.plackett_luce.checks import REST, Forecasts
from sampler_core.plackett_luce.columns import sort_rows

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


def name_unlisted(
    candidates: Candidates, expected: Expected, *columns: Float[np.ndarray, "candidate"]
) -> tuple[Int[np.ndarray, "row"], Int[np.ndarray, "row"], list[Float[np.ndarray, "row"]]]:
    """Give the likeliest labels of each REST their part of some columns.

    Return each row's case, its label and those columns. The candidates' own rows come first.
    """
    is_rest, case, part = candidates.label == REST, expected.named_case, expected.named_part
    left = 1 - np.bincount(case, part, candidates.case[-1] + 1)
    kept = np.where(is_rest, left[candidates.case].clip(0), 1)
    return (
        np.append(candidates.case, case),
        np.append(candidates.label, expected.named_label),
        [np.append(column * kept, column[is_rest][case] * part) for column in columns],
    )


def as_forecasts(
    candidates: Candidates,
    expected: Expected,
    plausibility: Float[np.ndarray, "candidate"],
    p_true: Float[np.ndarray, "candidate"],
) -> Forecasts:
    """Return these as the checks take them."""
    case, label, columns = name_unlisted(candidates, expected, plausibility, p_true)
    is_listed = np.pad(candidates.is_listed, (0, len(expected.named_case)))
    order = sort_rows(case)
    return Forecasts(*(column[order] for column in (case, label, *columns, is_listed)))
