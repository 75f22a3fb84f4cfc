"""The layout in which a row is a case, and each label's column holds its votes."""

import polars as pl

from plausibly.ingest.cells import Cells
from plausibly.ingest.checks import number, whole_number
from plausibly.ingest.headers import COUNTS, column_name
from plausibly.ingest.layouts import wide
from plausibly.ingest.layouts.grid import numeric_cells
from plausibly.ingest.protocol import Layout
from plausibly.ingest.tables import MAX_WEIGHT, RANKINGS


def _reshape(cells: Cells) -> None:
    """Make a label's votes one anonymous ranking, with their number as its weight."""
    every = cells.wide
    counts = numeric_cells(cells, "count")
    wide.refuse_unread_cases(cells, [column for column in every if column.name in cells.ignored])
    if (total := _total(cells, counts)) is not None:
        wide.leave_out(cells, [total])
        counts = counts.filter(pl.col("column") != total)
    counts = counts.rename({"text": "count"}).sort("ranking", "column")
    remedy = "Give the number of votes, and pick the labels' columns with --use"
    cells.refuse(counts, *whole_number(cells, "count", 0, MAX_WEIGHT, remedy))
    votes = counts.filter(number("count") > 0).with_columns(weight="count", rank=pl.lit("1"))
    wide.number_cases(cells)
    wide.lengthen(cells, votes["ranking", "question", "label", "weight", "rank"], "labels")
    cells.frame = cells.frame.with_columns(ranking=pl.int_range(1, pl.len() + 1))


def _total(cells: Cells, counts: pl.DataFrame) -> int | None:
    """Return the position of a column that is named like a total, and adds the others up."""
    for at, header in enumerate(cells.wide_headers):
        if not {*column_name(header).split("_")} & {*COUNTS, "sum", "num"}:
            continue
        signed = pl.when(pl.col("column") == at).then(-number("text")).otherwise(number("text"))
        if (counts.group_by("ranking").agg(left=signed.sum())["left"] == 0).all():
            return at if len(cells.wide) > 2 else None
        if column_name(header) in ("total", "sum", "n") and not cells.reading.use:
            raise wide.unclear(cells, header, "a label")
    return None


LAYOUT = Layout(
    "counts",
    [RANKINGS],
    wide.OF_A_CASE,
    options=["use"],
    reshape=_reshape,
    bears_out=wide.could_name_rows,
    holds=["counts"],
    has_labels_in_header=True,
    has_lists=False,
    has_a_row_a_case=True,
)
