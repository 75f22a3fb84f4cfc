"""Mean plausibilities without sampling, for trying many priors on the same cases."""

import numpy as np

from sampler_core.axes import Float, Int
from sampler_core.plackett_luce.places import Places

_SWEEPS = 6


def approximate_means(
    places: Places,
    row_item: Int[np.ndarray, "row"],
    item_case: Int[np.ndarray, "item"],
    shapes: Float[np.ndarray, "item"],
) -> Float[np.ndarray, "item"]:
    """Sweep as the Gibbs sampler does, with each draw replaced by its mean (equation 34).

    The result is exact for first choices alone. An item that no row lists has lost to every
    ranking but those that are `unseen`.
    """
    rows, n, n_tied = places.rows, len(shapes), places.n_tied
    n_omitted = (np.bincount(item_case)[rows.case] - places.n_listed) * ~rows.unseen
    # A tie that beat nothing says nothing.
    picks = rows.counted * (places.n_before + n_tied < places.n_listed + n_omitted)
    counts, totals = shapes + np.bincount(row_item, picks, n), np.bincount(item_case, shapes)
    stay = (n_tied + 1) / (2 * n_tied)  # the part of its tie's time that a label waits

    def shares(strengths: Float[np.ndarray, "item"]) -> Float[np.ndarray, "item"]:
        return np.asarray(strengths / np.bincount(item_case, strengths)[item_case])

    means = shares(counts)
    is_done = places.n_listed.max() == 1 and not rows.unseen.any()
    for _ in range(0 if is_done else _SWEEPS):
        before, tied, after = places.sums(means[row_item])
        rivals = np.maximum(np.where(rows.unseen, after, 1 - before - tied), 1e-12)
        waits = picks / (rivals + stay * tied)
        before, tied, after = places.sums(waits)
        own = before + stay * tied - (before + tied + after) * ~rows.unseen
        of_all = totals + np.bincount(rows.case, waits * ~rows.unseen, len(totals))
        means = shares(counts / (of_all[item_case] + np.bincount(row_item, own, n)))
    return means
