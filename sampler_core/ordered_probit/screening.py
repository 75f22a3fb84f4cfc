"""Finding the readers whose ratings say nothing of the cases, or the opposite of the others'."""

from typing import NamedTuple

import numpy as np

from sampler_core.axes import Bool, Float, Int
from sampler_core.ordered_probit.parameters import Habits
from sampler_core.ordered_probit.ratings import Ratings, Scale

# Nobody is judged on fewer ratings that others can be compared with.
LEAST_RATINGS = 10
# A reader who gives one rating this often has a habit, which on a rare tag is as it should be.
_HABIT = 0.95


class Moments(NamedTuple):
    """Each reader's ratings beside the others' consensus: sums about that reader's own means."""

    n: Float[np.ndarray, "reader"]
    xx: Float[np.ndarray, "reader"]  # of the consensus
    xy: Float[np.ndarray, "reader"]
    yy: Float[np.ndarray, "reader"]


def screen_readers(ratings: Ratings, scale: Scale, n_readers: int) -> list[str | None]:
    """Return each named reader's flag.

    A reader has at most one rating of a case. The anonymous ones count as one, who has no flag.
    """
    ratings = ratings._replace(reader=ratings.reader % (n_readers + 1))
    reader, levels = ratings.reader, scale.levels(ratings.value)
    counts = np.zeros((n_readers + 1, levels.max() + 1))
    np.add.at(counts, (reader, levels), 1)
    n, usual = counts.sum(axis=1), counts.max(axis=1)
    is_named = np.arange(n_readers + 1) < n_readers
    has_habit = is_named & (n >= LEAST_RATINGS) & (usual >= _HABIT * n)
    is_constant = has_habit & _habit_is_their_own(ratings, levels, counts.argmax(axis=1), has_habit)

    is_guessing = is_contrary = np.zeros_like(is_named)
    for _ in range(4):
        is_heard = ~(is_constant | is_guessing)
        seen = _moments(ratings, is_heard)
        # A tag that a reader seldom ticks says only as much of them as those ticks.
        known = np.minimum(seen.n, 3 * (n - usual))
        own, typical = _correlations(seen, is_heard)
        se = np.where(is_named & (known >= LEAST_RATINGS), np.maximum(known - 3, 1) ** -0.5, 1e9)
        bar = np.minimum(np.maximum(1.645 * se, typical / 5), typical / 2)
        is_guessing = (own < np.minimum(typical - 2.576 * se, bar)) & (typical > 2 * se)
        is_contrary = is_guessing & (own < np.minimum(-2.326 * se, -0.1))
    flags = np.select(
        [is_constant, is_contrary, is_guessing], ["constant", "contrary", "guessing"], ""
    )
    return [flag or None for flag in flags[:-1].tolist()]


def compare_plainly(ratings: Ratings, heard: Bool[np.ndarray, "row"], n_readers: int) -> Habits:
    """Return the named readers' habits, from their gaps to the mean of the others who are heard."""
    totals, others = _of_others(ratings.case, heard, ratings.value)
    gaps = ratings.value - totals / np.maximum(others, 1)
    compared = (others > 0) & (ratings.reader >= 0)
    n, first, second = (
        np.bincount(ratings.reader[compared], gaps[compared] ** k, n_readers) for k in range(3)
    )
    n = np.where(n > 1, n, np.nan)
    noise = np.sqrt(np.maximum(second - first**2 / n, 0) / (n - 1))
    return Habits(first / n, noise / np.sqrt(n), noise)


def _habit_is_their_own(
    ratings: Ratings,
    levels: Int[np.ndarray, "row"],
    habits: Int[np.ndarray, "reader"],
    has_habit: Bool[np.ndarray, "reader"],
) -> Bool[np.ndarray, "reader"]:
    """Return who gives their habit far more often than readers with none do, on the same cases."""
    case, reader = ratings[:2]
    varies, seen = ~has_habit[reader], _moments(ratings, ~has_habit)
    n, xx, xy, yy = (column[~has_habit].sum() for column in seen)
    # If most have a habit, a few who vary may be the careless ones. So they must agree.
    if varies.mean() < 0.5 and xy * np.sqrt(n) <= 3 * np.sqrt(xx * yy):
        return np.zeros_like(has_habit)
    width = levels.max() + 1
    cells = np.sort(case[varies] * width + levels[varies])
    wanted = case * width + habits[reader]
    alike = np.searchsorted(cells, wanted, "right") - np.searchsorted(cells, wanted)
    others = np.bincount(case, varies)[case]
    excess = ((levels == habits[reader]) - alike / np.maximum(others, 1)) * (others > 0)
    n, excess = (np.bincount(reader, terms, len(habits)) for terms in (others > 0, excess))
    # One who is only very strict departs from their habit where the others do.
    follows = seen.xy * np.sqrt(seen.n) > 2.326 * np.sqrt(seen.xx * seen.yy) + 1e-9
    is_excessive = excess >= np.maximum(1.3 * np.sqrt(n), 0.2 * n)
    return np.asarray(is_excessive & ~follows & (n >= LEAST_RATINGS))


def _moments(ratings: Ratings, is_heard: Bool[np.ndarray, "reader"]) -> Moments:
    case, reader, value = ratings[:3]
    counts, heard = np.bincount(reader, minlength=len(is_heard)), is_heard[reader]
    value, leniencies = value - value.mean(), np.zeros(len(is_heard))
    # Each reader's ratings are brought to about one size, or a guesser's would drown a rare tag.
    squares = np.bincount(reader, value**2, len(counts)) + 20 * np.mean(value**2) + 1e-12
    value = value / np.sqrt(squares / (counts + 20))[reader]
    for _ in range(3):
        totals, others = _of_others(case, heard, value - leniencies[reader])
        consensus = totals / (others + 0.5)
        leniencies = np.bincount(reader, value - consensus, len(counts)) / (counts + 3)

    def total(terms: Float[np.ndarray, "row"] | float) -> Float[np.ndarray, "reader"]:
        return np.bincount(reader, terms * (others > 0), len(counts))

    n = total(1.0)
    x, y = (terms - (total(terms) / np.maximum(n, 1))[reader] for terms in (consensus, value))
    return Moments(n, total(x * x), total(x * y), total(y * y))


def _correlations(
    seen: Moments, is_heard: Bool[np.ndarray, "reader"]
) -> tuple[Float[np.ndarray, "reader"], Float[np.ndarray, "reader"]]:
    """Return Fisher's z of each reader with the consensus, and of a usual reader of their cases."""
    freedom = np.maximum(seen.n - 1, 0)
    n, xx, xy, yy = (column[is_heard].sum() + 1e-12 for column in seen._replace(n=freedom))
    slope, noise = xy / xx, max(yy - xy**2 / xx, 0) / n
    own = seen.xy / np.sqrt(seen.xx * seen.yy + 1e-24)
    typical = slope * np.sqrt(seen.xx / (slope**2 * seen.xx + noise * freedom + 1e-24))
    return np.arctanh(own.clip(-0.95, 0.95)), np.arctanh(typical.clip(-0.95, 0.95))


def _of_others(
    case: Int[np.ndarray, "row"], heard: Bool[np.ndarray, "row"], values: Float[np.ndarray, "row"]
) -> list[Float[np.ndarray, "row"]]:
    """Return the sum of the other heard values of each row's case, and their number."""
    return [np.bincount(case, terms)[case] - terms for terms in (heard * values, 1.0 * heard)]
