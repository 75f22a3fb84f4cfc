"""The layout in which a row is a case, and each label's column holds its votes."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from plausibly.ingest.cells import Cells, headed
from plausibly.ingest.checks import as_numbers, number, whole_number
from plausibly.ingest.headers import COUNTS, column_name
from plausibly.ingest.layouts import wide
from plausibly.ingest.layouts.grid import numeric_cells
from plausibly.ingest.protocol import Layout
from plausibly.ingest.sample import Sample
from plausibly.ingest.tables import MAX_WEIGHT, RANKINGS


def _recognise(sample: Sample) -> list[str] | None:
    numeric = [headed(column.cells, column.header) for column in sample if column.is_numeric]
    return [column.name for column in numeric] if _summed(numeric) else None


def _reshape(cells: Cells) -> None:
    """Make a label's votes one anonymous ranking, with their number as its weight."""
    every = cells.wide
    numeric_cells(cells, "count")
    wide.refuse_unread_cases(cells, [column for column in every if column.name in cells.ignored])
    _keep_what_is_totalled(cells)
    counts = wide.labelled(cells).rename({"text": "count"}).sort("ranking", "column")
    remedy = "Give the number of votes, and pick the labels' columns with --use"
    cells.refuse(counts, *whole_number(cells, "count", 0, MAX_WEIGHT, remedy))
    votes = counts.filter(number("count") > 0).with_columns(weight="count", rank=pl.lit("1"))
    wide.number_cases(cells)
    wide.lengthen(cells, votes["ranking", "question", "label", "weight", "rank"], "labels")
    cells.frame = cells.frame.with_columns(ranking=pl.int_range(1, pl.len() + 1))


def _keep_what_is_totalled(cells: Cells) -> None:
    """A total shows which columns are votes, beside others such as the winning label's number."""
    if summed := _summed(cells.wide):
        wide.keep(cells, summed)
    for header in cells.wide_headers:
        if column_name(header) in ("total", "sum", "n") and not cells.reading.use:
            raise wide.unclear(cells, header, "a label")


def _summed(columns: Sequence[pl.Series]) -> list[int]:
    """Return the positions of the adjacent columns that one which is named like a total adds up."""
    names = [{*column_name(column.name).split("_")} for column in columns]
    if not (totals := [at for at, words in enumerate(names) if words & {*COUNTS, "sum", "num"}]):
        return []
    numbers = as_numbers(columns).fill_null(0).to_numpy()
    for total in totals:
        others = [at for at in range(len(columns)) if at != total]
        sums = np.c_[np.zeros(len(numbers)), numbers[:, others].cumsum(1)]
        ends = {column.tobytes(): at for at, column in enumerate(sums.T)}
        for start, column in enumerate(sums.T):
            end = ends.get((column + numbers[:, total]).tobytes(), 0)
            if end - start > 1 and numbers[:, total].any():
                return others[start:end]
    return []


LAYOUT = Layout(
    "counts",
    [RANKINGS],
    wide.OF_A_CASE,
    options=["use"],
    reshape=_reshape,
    bears_out=wide.could_name_rows,
    recognise=_recognise,
    holds=["counts"],
    lookalikes=["wide"],
    has_labels_in_header=True,
    has_lists=False,
    has_a_row_a_case=True,
)
