"""The layout in which each column is a label, and holds its rank or score."""

import re
from dataclasses import replace

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells
from plausibly.ingest.checks import number, unless_missing
from plausibly.ingest.reading import Reading
from plausibly.ingest.wide import filled, keep, lengthen, with_headers
from plausibly.wording import quoted

_AN_ID = re.compile(
    r"(.*[\W_])?id|index|#|no\.?|case|reader|respondent|participant|voter|judge|rater", re.I
)


def from_grid(cells: Cells, reading: Reading) -> Cells:
    """Take each header as a label. Unless --use picks them, columns of mere text are left out."""
    _, value = reading.table.answer
    # A log-probability may be minus infinity.
    is_number = number("text").is_not_null() if value == "score" else number("text").is_finite()
    is_number = is_number.fill_null(False)
    wide = [(header, pl.select(unless_missing(pl.lit(c))).to_series()) for header, c in cells.wide]
    cells = with_headers(replace(cells, wide=wide), reading)
    if not reading.use:
        columns = filled(cells).group_by("column").agg(has_number=is_number.any())
        texts = set(columns.filter(~pl.col("has_number"))["column"])
        cells = keep(cells, [at for at in range(len(cells.wide)) if at not in texts], reading)
    labels, ranks = pl.Series(_labels([header for header, _ in cells.wide])), filled(cells)
    if len(odd := ranks.filter(~is_number)):
        row = odd.sort("at", "column").row(0, named=True)
        raise InputError(
            f"{cells.place(row['at'])}: the {value} of {quoted(labels[row['column']])} is "
            f"{quoted(row['text'])}, which is not a number. Mend it, pick the labels' columns with "
            "--use, or drop extra header rows with --skip-rows."
        )
    if len(twice := labels.filter(labels.is_duplicated())):
        raise InputError(f"{cells.name} has two columns called {quoted(twice[0])}. Rename one.")
    if not reading.use:
        _refuse_ids(cells, reading)
        _refuse_other_scales(cells, ranks, reading)
    _refuse_lost_labels(cells, ranks, reading)
    places = ranks.select("ranking", label=labels.gather(ranks["column"]), **{value: "text"})
    return lengthen(cells, places, "labels")


def _labels(headers: list[str]) -> list[str]:
    """Google Forms heads each column "The question [label]"."""
    found = [match for header in headers if (match := re.fullmatch(r"(?s)(.+?) \[(.+)\]", header))]
    is_one_question = len(found) == len(headers) > 1 and len({match[1] for match in found}) == 1
    return [match[2].strip() for match in found] if is_one_question else headers


def _refuse_ids(cells: Cells, reading: Reading) -> None:
    """Ask about a column that is named like an id, or comes first and counts the rows."""
    steps = cells.wide[0][1].cast(pl.Int64, strict=False).diff()[1:].fill_null(0)
    for at, (header, _) in enumerate(cells.wide):
        if _AN_ID.fullmatch(header) or (at == 0 and len(steps) > 2 and (steps == 1).all()):
            raise InputError(
                f"{cells.name}: {quoted(header)} may not be a label, but an id. {reading.pick}"
            )


def _refuse_lost_labels(cells: Cells, ranks: pl.DataFrame, reading: Reading) -> None:
    """Ask about a weight or round that always holds the very place that the labels leave out."""
    for name in {"weight", "round"} & {*cells.frame.columns} - {*reading.column}:
        its = cells.frame.select(text=name).with_row_index("ranking", 1).drop_nulls()
        places = pl.concat([its, ranks.select("ranking", "text")]).with_columns(number("text"))
        is_in_place = pl.col("text") == pl.col("text").rank("ordinal").over("ranking")
        if len(its) and places.select(is_in_place.all()).item():
            raise InputError(
                f"{cells.name}: {quoted(cells.headers[name])} may be a label. If so, give --column "
                f"{name}= and if it is each ranking's {name}, --column {name}={name}."
            )


def _refuse_other_scales(cells: Cells, ranks: pl.DataFrame, reading: Reading) -> None:
    """Ask about a column of numbers that seem to be no ranks, such as an id or an age."""
    finite = ranks.with_columns(number("text")).filter(pl.col("text").is_finite())
    columns = finite.group_by("column").agg(most=pl.col("text").abs().max()).sort("most", "column")
    if len(columns) < 3:
        return
    column, most = columns.row(-1)
    usual = columns["most"][(len(columns) - 1) // 2]
    # Scores have no bound to go by, so only one that is far beyond the others' stands out.
    bound = 10 * max(usual, 1) if reading.has_scores else len(cells.wide)
    if usual <= bound < most:
        raise InputError(
            f"{cells.name}: {quoted(cells.wide[column][0])} may not be a label, as it goes up to "
            f"{most:g} and others to {usual:g}. {reading.pick}"
        )
