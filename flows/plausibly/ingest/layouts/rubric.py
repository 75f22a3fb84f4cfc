"""The layouts with a rating under each question, or under each reader."""

from collections import Counter

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells
from plausibly.ingest.layouts import wide
from plausibly.ingest.protocol import Layout
from plausibly.ingest.reading import MisfitError
from plausibly.ingest.rubrics.columns import (
    USUAL_HEADERS,
    bears_out,
    rated_columns,
    reader_and_question,
)
from plausibly.ingest.scales import stacked
from plausibly.ingest.tables import RATINGS
from plausibly.ingest.ticks import is_other_than_yes
from plausibly.wording import quoted


def _by_question(cells: Cells) -> None:
    _keep_ratings(cells)
    _spread(cells, pl.DataFrame({"question": cells.wide_headers}), "questions")


def _by_reader(cells: Cells) -> None:
    """A header such as rater1_fluency names a question too."""
    every = cells.wide
    _keep_ratings(cells)
    if "case_id" not in cells.frame and not cells.reading.case:
        wide.refuse_unread_cases(cells, [c for c in every if c.name in cells.ignored])
        wide.number_cases(cells)
    if "question" not in cells.frame and (pairs := reader_and_question(cells.wide_headers)):
        names = pl.DataFrame(pairs, ["reader_id", "question"], orient="row")
        _spread(cells, names, "readers and questions")
    else:
        _spread(cells, pl.DataFrame({"reader_id": cells.wide_headers}), "readers")


def _keep_ratings(cells: Cells) -> None:
    """Unless --use picks them, columns of text, of ids, of totals and of times are left out."""
    wide.leave_out_unheaded(cells)
    if not cells.reading.use:
        wide.keep(cells, rated_columns(cells.wide, cells.reading))
    if twice := [header for header, n in Counter(cells.wide_headers).items() if n > 1]:
        message = f"{cells.name} has two columns called {quoted(twice[0])}. Rename one"
        if all(header.isdigit() for header in cells.wide_headers):
            raise MisfitError(f"{message}, or give --no-header.", no_header=True)
        raise InputError(f"{message}.")


def _spread(cells: Cells, names: pl.DataFrame, what: str) -> None:
    """Make a row of each cell. Only a column of ticks needs its blanks, which are noes."""
    rows = pl.int_range(1, len(cells.frame) + 1, dtype=pl.UInt32, eager=True).to_frame("ranking")
    scaled = {*stacked(cells.wide).filter(is_other_than_yes("text", cells.reading))["column"]}

    def ratings(at: int, column: pl.Series) -> pl.DataFrame:
        found = rows.with_columns(rating=column, column=pl.lit(at, pl.UInt32))
        return found.drop_nulls("rating") if at in scaled else found

    every = pl.concat(ratings(at, column) for at, column in enumerate(cells.wide))
    named = every.join(names.with_row_index("column"), "column", maintain_order="left")
    wide.join_rows(cells, named.drop("column"), what)


OF_QUESTIONS = Layout(
    "wide",
    [RATINGS],
    ["case_id", "reader_id", "round"],
    options=["use"],
    reshape=_by_question,
    usual=USUAL_HEADERS,
    bears_out=bears_out,
    has_labels_in_header=True,
)
OF_READERS = Layout(
    "readers",
    [RATINGS],
    ["case_id", "question", "round"],
    options=["use"],
    reshape=_by_reader,
    usual=USUAL_HEADERS,
    bears_out=bears_out,
    has_labels_in_header=True,
    has_a_row_a_case=True,
)
