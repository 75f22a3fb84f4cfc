"""The matches in, their leaderboards out."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from plausibly.ingest.tables import MATCHES
from plausibly.models.checks import check_table
from plausibly.models.matches import tables
from plausibly.models.matches.options import MatchOptions
from plausibly.models.matches.periods import Periods, find_periods, years
from plausibly.models.numbering import numbers
from plausibly.models.protocol import Batch, Tables
from sampler_core.rao_kupper.fit import FittedMatches, fit_matches
from sampler_core.rao_kupper.matches import Matches
from sampler_core.rao_kupper.standings import Board, Fixtures

OVERALL = "all"
_PAST = pl.Schema(
    {"label": pl.String, "period": pl.Date} | dict.fromkeys(("rating", "low", "high"), pl.Float64)
)


@dataclass(frozen=True)
class _Names:
    """What the core's numbers stand for."""

    labels: pl.Series
    readers: pl.Series
    effects: list[str]

    def columns(
        self, rows: pl.DataFrame
    ) -> tuple[NDArray[np.int64], NDArray[np.int64], np.ndarray]:
        """Return the rows' labels and effects."""
        values = rows.select(self.effects).to_numpy().reshape(len(rows), len(self.effects))
        return numbers(rows["label_a"], self.labels), numbers(rows["label_b"], self.labels), values


def rate_labels(batch: Batch, options: MatchOptions) -> Tables:
    """Return the rows of `tournaments` and its details."""
    played, unplayed = batch.tables["played"], batch.tables["unplayed"]
    entries = _entries(played)
    boards, readers, prompts = (
        played[name].unique().drop_nulls().sort() for name in ("board", "reader_id", "case_id")
    )
    effects = MATCHES.family_among(played.columns)
    names = _Names(entries["label"].unique().sort(), readers, effects)
    periods = find_periods(played["played_on"], len(entries))

    a, b, values = names.columns(played)
    counts = played.select("wins", "ties", "losses").to_numpy(order="c")
    fitted = fit_matches(
        Matches(a, b, counts, values, len(names.labels)),
        prompts=numbers(played["case_id"], prompts),
        readers=numbers(played["reader_id"], readers),
        is_trusted=played["is_trusted"].to_numpy() if played["is_trusted"].any() else None,
        calendar=periods.calendar if periods and options.drift == "auto" else None,
        device=batch.device,
        **options.model_dump(exclude={"drift", "trusted"}),
    )

    fixtures, of_board = _fixtures(unplayed, names, fitted, periods), unplayed["board"]
    chances, parts = np.empty((2, len(unplayed))), []

    def add(name: str, board: Board, rows: NDArray[np.bool_]) -> None:
        ratings, past = tables.ratings(board, names.labels), _PAST.to_frame()
        if periods:
            history = fitted.history(board, len(periods.firsts))
            past = tables.past_ratings(ratings, history, periods.firsts)
            past = _since_first_match(past, entries.filter(board=name), periods)
        rivalries = tables.rivalries(board, names.labels)
        parts.append([part.with_columns(board=pl.lit(name)) for part in (ratings, past, rivalries)])
        chances[:, rows] = board.predict(fixtures.on(board, rows), fitted.learned.spread)
        batch.progress(max(round(counts.sum()), 1) / (len(boards) + 1))

    add(OVERALL, fitted.overall, np.ones(len(unplayed), bool))
    for name, board in zip(boards, fitted.boards(numbers(played["board"], boards)), strict=True):
        # A label that has not played on this board is left to the overall one.
        have_played = np.isin([fixtures.a, fixtures.b], board.labels).all(axis=0)
        add(name, board, of_board.eq_missing(name).to_numpy() & have_played)
    ratings, past, rivalries = map(pl.concat, zip(*parts, strict=True))
    return {
        "tournaments": played.select(
            pl.col("n_rows").sum(),
            margin=float(fitted.overall.margins.mean()),
            widening=fitted.overall.widening,
            drift=tables.POINTS * fitted.overall.blur * fitted.speed**0.5,
            latest=pl.col("played_on").max(),
        ),
        "ratings": ratings,
        "past_ratings": past,
        "rivalries": rivalries,
        "coefficients": tables.coefficients(fitted, [e.removeprefix("effect_") for e in effects]),
        "forecasts": unplayed.select(
            "match_id", "label_a", "label_b", p_a=chances[0], p_b=chances[1]
        ),
        "verdicts": tables.verdicts(fitted.learned.judges, readers, names.labels),
        "match_checks": check_table(fitted.learned.check(fitted.prompts, fitted.random)),
    }


def _entries(played: pl.DataFrame) -> pl.DataFrame:
    """Return each board's labels, with the day of their first match there."""
    day = pl.col("played_on").fill_null(strategy="min")
    sides = (played.lazy().select("board", day, label=side) for side in MATCHES.answer)
    entries = pl.concat(sides).group_by("board", "label").min().collect()
    overall = entries.group_by("label").min().with_columns(board=pl.lit(OVERALL))
    return pl.concat([entries.drop_nulls("board"), overall], how="diagonal")


def _since_first_match(past: pl.DataFrame, entries: pl.DataFrame, periods: Periods) -> pl.DataFrame:
    firsts = periods.firsts.gather(periods.firsts.search_sorted(entries["played_on"], "right") - 1)
    return past.filter(pl.col("period") >= pl.col("label").replace_strict(entries["label"], firsts))


def _fixtures(
    unplayed: pl.DataFrame, names: _Names, fitted: FittedMatches, periods: Periods | None
) -> Fixtures:
    """A match is played now unless it has a later date, before a random judge unless it has one."""
    judges, readers = fitted.learned.judges, numbers(unplayed["reader_id"], names.readers)
    now = periods.calendar.years[-1] if periods else np.inf
    return Fixtures(
        *names.columns(unplayed),
        drift=fitted.speed * np.fmax(years(unplayed["played_on"]) - now, 0),
        attention=judges.attention[readers],
        leniency=judges.leniency[readers],
    )
