"""Dealing dated matches into periods of the calendar."""

from typing import NamedTuple

import numpy as np
import polars as pl

from sampler_core.rao_kupper.drift import Calendar

_LENGTHS = "1d", "1w", "1mo", "1q", "1y", "10y", "100y"
# The periods are the shortest of which there are at most so many, and fewer for many labels.
_MOST_PERIODS, _LEAST_ALLOWED, _MOST_RATINGS = 160, 12, 300_000


class Periods(NamedTuple):
    """The periods in which matches were played."""

    firsts: pl.Series  # each one's first day
    calendar: Calendar


def find_periods(days: pl.Series, n_ratings: int) -> Periods | None:
    """Return the periods for boards with so many ratings. An undated match is in the first."""
    if not days.count():
        return None
    days = days.fill_null(strategy="min")
    most = np.clip(_MOST_RATINGS // n_ratings, _LEAST_ALLOWED, _MOST_PERIODS)
    distinct = days.unique()
    fitting = (length for length in _LENGTHS if distinct.dt.truncate(length).n_unique() <= most)
    starts = days.dt.truncate(next(fitting, _LENGTHS[-1]))
    periods = np.searchsorted((firsts := starts.unique().sort()).to_numpy(), starts.to_numpy())
    return Periods(
        firsts, Calendar(periods, np.bincount(periods, years(days)) / np.bincount(periods))
    )


def years(days: pl.Series) -> np.ndarray:
    """Return dates as years since 1970, and NaN for none."""
    return (days.to_physical() / 365.25).to_numpy()
