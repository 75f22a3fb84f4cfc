"""The matches in, their leaderboards out."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from plausibly.ingest.tables import MATCHES
from plausibly.models.matches import MatchOptions
from plausibly.models.matches.tables import coefficients, ratings, rivalries, verdicts
from plausibly.models.numbering import numbers
from plausibly.models.protocol import Batch, Tables
from sampler_core.rao_kupper.fit import fit_matches
from sampler_core.rao_kupper.matches import Matches
from sampler_core.rao_kupper.standings import Board

OVERALL = "all"


def rate_labels(batch: Batch, options: MatchOptions) -> Tables:
    """Return the rows of `tournaments` and its details."""
    played, unplayed = batch.tables["played"], batch.tables["unplayed"]
    effects = MATCHES.columns_among(played.columns)[len(MATCHES.columns) :]
    labels = pl.concat([played["label_a"].unique(), played["label_b"].unique()]).unique().sort()
    boards, readers, prompts = (
        played[name].unique().drop_nulls().sort() for name in ("board", "reader_id", "case_id")
    )

    def columns(rows: pl.DataFrame) -> tuple[NDArray[np.int64], NDArray[np.int64], np.ndarray]:
        values = rows.select(effects).to_numpy().reshape(len(rows), len(effects))
        return numbers(rows["label_a"], labels), numbers(rows["label_b"], labels), values

    a, b, values = columns(played)
    counts = played.select("wins", "ties", "losses").to_numpy(order="c")
    fitted = fit_matches(
        Matches(a, b, counts, values, len(labels)),
        prompts=numbers(played["case_id"], prompts),
        device=batch.device,
        **options.model_dump(),
    )

    a, b, values = columns(unplayed)
    chances, of_board = np.empty((2, len(unplayed))), numbers(unplayed["board"], boards)
    tables: dict[str, list[pl.DataFrame]] = {"ratings": [], "rivalries": []}

    def add(name: str, board: Board, rows: NDArray[np.bool_]) -> None:
        for table, rows_of in ("ratings", ratings), ("rivalries", rivalries):
            tables[table].append(rows_of(board, labels).with_columns(board=pl.lit(name)))
        sides = np.array([a[rows], b[rows]])
        own_a, own_b = np.where(sides < 0, -1, np.searchsorted(board.labels, sides))
        chances[:, rows] = board.predict(own_a, own_b, values[rows], fitted.spread)
        batch.progress(max(round(counts.sum()), 1) / (len(boards) + 1))

    add(OVERALL, fitted.overall, np.ones(len(unplayed), bool))
    for at, board in enumerate(fitted.boards(numbers(played["board"], boards))):
        # A label that has not played on this board is left to the overall one.
        add(boards[at], board, (of_board == at) & np.isin([a, b], board.labels).all(axis=0))
    judged = fitted.readers(numbers(played["reader_id"], readers))
    return {name: pl.concat(parts) for name, parts in tables.items()} | {
        "tournaments": played.select(
            pl.col("n_rows").sum(),
            margin=float(fitted.overall.margins.mean()),
            widening=fitted.overall.widening,
        ),
        "coefficients": coefficients(fitted, [name.removeprefix("effect_") for name in effects]),
        "forecasts": unplayed.select(
            "match_id", "label_a", "label_b", p_a=chances[0], p_b=chances[1]
        ),
        "verdicts": verdicts(judged, readers),
    }
