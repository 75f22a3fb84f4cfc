"""The layout in which each column is a label, and holds its rank or score."""

from dataclasses import replace

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells
from plausibly.ingest.checks import number, unless_missing
from plausibly.ingest.headers import called
from plausibly.ingest.layouts import wide
from plausibly.ingest.protocol import Layout
from plausibly.ingest.reading import MisfitError
from plausibly.ingest.sample import READER, Sample
from plausibly.ingest.tables import MATCHES, PREDICTIONS, RANKINGS
from plausibly.wording import quoted


def _recognise(sample: Sample) -> list[str] | None:
    """Qualtrics writes a ranking as a grid."""
    headers = [column.header for column in sample]
    return [h for h in headers if not READER.search(h)] if called("ResponseId", headers) else None


def _reshape(cells: Cells) -> None:
    """Take each header as a label. Unless --use picks them, columns of mere text are left out."""
    _, value = cells.reading.table.answer
    ranks = numeric_cells(cells, value)
    if not cells.reading.use:
        _refuse_other_scales(cells, ranks)
        _doubt_other_questions(cells)
    _refuse_lost_labels(cells, ranks)
    wide.lengthen(cells, ranks.select("ranking", "question", "label", **{value: "text"}), "labels")


def numeric_cells(cells: Cells, value: str) -> pl.DataFrame:
    """Keep the columns that have a number for each label, and return their `labelled` cells."""
    # A log-probability may be minus infinity.
    is_number = number("text").is_not_null() if value == "score" else number("text").is_finite()
    is_number = is_number.fill_null(False)
    cells.wide = [
        column.to_frame("text").select(unless_missing("text")).to_series().alias(column.name)
        for column in cells.wide
    ]
    wide.leave_out_unheaded(cells)
    if not cells.reading.use:
        columns = wide.filled(cells).group_by("column").agg(has_number=is_number.any())
        wide.leave_out(cells, {*columns.filter(~pl.col("has_number"))["column"]})
    found = wide.labelled(cells)
    for row in found.filter(~is_number).sort("at", "column").head(1).to_dicts():
        raise InputError(
            f"{cells.place(row['at'])}: the {value} of {quoted(row['label'])} is "
            f"{quoted(row['text'])}, which is not a number. Mend it, pick the labels' columns with "
            "--use, or drop extra header rows with --skip-rows."
        )
    if not cells.reading.use:
        _refuse_ids(cells)
    return found


def _refuse_ids(cells: Cells) -> None:
    """Ask about a column of numbers that may be an id."""
    free = [n for n in ("reader_id", "case_id") if n in {*cells.reading.columns} - {*cells.headers}]
    for at, header in enumerate(cells.wide_headers):
        if wide.looks_like_an_id(cells, at):
            changes = {"column": {free[0]: header}} if free else {}
            raise wide.unclear(cells, header, "a label, but an id", **changes)


def _refuse_other_scales(cells: Cells, ranks: pl.DataFrame) -> None:
    """Ask about a column of numbers that seem to be no ranks, such as an id or an age."""
    finite = ranks.with_columns(number("text")).filter(pl.col("text").is_finite())
    columns = finite.group_by("column").agg(most=pl.col("text").abs().max()).sort("most", "column")
    if len(columns) < 3:
        return
    headers, (column, most) = cells.wide_headers, columns.row(-1)
    usual = columns["most"][(len(columns) - 1) // 2]
    # Scores have no bound to go by, so only one that is far beyond the others' stands out.
    bound = 10 * max(usual, 1) if cells.reading.has_scores else len(headers)
    if usual <= bound < most:
        doubt = f"a label, as it goes up to {most:g} and others to {usual:g}"
        raise wide.unclear(cells, headers[column], doubt)


def _doubt_other_questions(cells: Cells) -> None:
    questions = [header.partition(" [")[0] for header in cells.wide_headers if " [" in header]
    others = [header for header in cells.wide_headers if " [" not in header]
    if others and len({*questions}) < len(questions) and not cells.reading.has_scores:
        message = f"{quoted(others[0])} is read as a label, but may be another question."
        cells.doubt(f"{cells.name}: {message}", use=["* [*]"])


def _refuse_lost_labels(cells: Cells, ranks: pl.DataFrame) -> None:
    """Ask about a weight or round that always holds the very place that the labels leave out."""
    for name in {"weight", "round"} & {*cells.frame.columns} - {*cells.reading.column}:
        given = cells.frame.select(text=name).with_row_index("ranking", 1).drop_nulls()
        places = pl.concat([given, ranks.select("ranking", "text")]).with_columns(number("text"))
        is_in_place = pl.col("text") == pl.col("text").rank("ordinal").over("ranking")
        if len(given) and places.select(is_in_place.all()).item():
            raise MisfitError(
                f"{cells.name}: {quoted(cells.headers[name])} may be a label. If so, give --column "
                f"{name}= and if it is each ranking's {name}, --column {name}={name}.",
                column={name: ""},
            )


LAYOUT = Layout(
    "grid",
    [RANKINGS, MATCHES],
    wide.OF_A_RANKING,
    options=["use", "higher_is_better"],
    reshape=_reshape,
    bears_out=lambda _, texts: not wide.are_numbers(texts),
    recognise=_recognise,
    holds=["ranks", "scores"],
    lookalikes=["counts", "one-hot", "wide"],
    has_labels_in_header=True,
    has_lists=False,
    is_poll=True,
)
OF_PREDICTIONS = replace(
    LAYOUT,
    tables=[PREDICTIONS],
    columns=PREDICTIONS.unit,
    required=["case_id"],
    options=["use"],
    hint="With no header, use --layout matrix.",
    lookalikes=[],
)
