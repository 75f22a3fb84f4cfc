"""The leaderboards' draws as the rows that are published."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from sampler_core.rao_kupper.fit import FittedMatches, History
from sampler_core.rao_kupper.judges.verdicts import FLAGS
from sampler_core.rao_kupper.judges.weigh import Judges
from sampler_core.rao_kupper.standings import INTERVAL, Board

# Ratings are on Elo's scale: 400 points are odds of ten to one.
_CENTRE, POINTS = 1000, 400 / np.log(10)


def ratings(board: Board, labels: pl.Series) -> pl.DataFrame:
    """Return a row for each label."""
    (rank, best, worst), p_best = board.ranks()
    low, high = np.quantile(board.strengths, INTERVAL, axis=1).astype(float)
    return pl.DataFrame(
        {
            "label": labels.gather(board.labels),
            "rating": _CENTRE + POINTS * board.strengths.mean(axis=1, dtype=float),
            "low": _CENTRE + POINTS * low,
            "high": _CENTRE + POINTS * high,
            "rank": rank,
            "best_rank": best,
            "worst_rank": worst,
            "p_best": p_best,
            "score": board.scores(),
            "n_matches": board.n_matches,
            "converged": board.converged,
            "linked_group": board.groups + 1,
        }
    )


def past_ratings(now: pl.DataFrame, history: History, periods: pl.Series) -> pl.DataFrame:
    """Return a row for each period and each row of a board's `ratings`."""
    rating = pl.col("rating")
    then = rating + POINTS * pl.Series(history.gaps.ravel())
    ends = {
        end: then + (pl.col(end) - rating) * pl.Series(history.widths.ravel())
        for end in ("low", "high")
    }
    rows = periods.to_frame("period").join(now, how="cross", maintain_order="left_right")
    return rows.select("label", "period", rating=then, **ends)


def rivalries(board: Board, labels: pl.Series) -> pl.DataFrame:
    """Return a row for each pair, with the higher rated label first."""
    a, b, *numbers = board.pairs()
    names = {"label": labels.gather(board.labels[a]), "rival": labels.gather(board.labels[b])}
    chances = dict(zip(("p_win", "p_loss", "p_better", "gain"), numbers, strict=True))
    return pl.DataFrame(names | chances | {"linked": board.groups[a] == board.groups[b]})


def coefficients(fitted: FittedMatches, effects: Sequence[str]) -> pl.DataFrame:
    """Return a row for each effect. One that can't be measured has no numbers."""
    draws = np.where(fitted.measured[:, None], fitted.overall.coefficients, np.nan)
    low, high = np.quantile(draws, INTERVAL, axis=1)
    numbers = {"coefficient": draws.mean(axis=1), "low": low, "high": high}
    return pl.DataFrame({"effect": pl.Series(effects, dtype=pl.String), **numbers}).fill_nan(None)


def verdicts(judges: Judges, readers: pl.Series, labels: pl.Series) -> pl.DataFrame:
    """Return a row for each named reader."""
    found = pl.DataFrame({"reader_id": readers, **judges.verdicts._asdict()})
    return found.with_columns(
        flag=pl.Series(FLAGS).gather(found["flag"]),
        favourite=labels.gather(found["favourite"].replace(-1, None)),
        worth=pl.Series(judges.mean_worth, nan_to_null=True),
    )
