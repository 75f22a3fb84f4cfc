"""Reading cells as numbers, and the faults that refuse a file."""

from collections.abc import Sequence

import polars as pl

from plausibly.ingest.cells import IDS, Cells, Fault
from plausibly.ingest.vectors import VECTOR
from plausibly.wording import quoted

_MISSING = ["na", "n/a", "#n/a", "null", "none", "\\n", "-", "\u2013", "\u2014"]
TICKS = ["\u2713", "\u2714", "\u2705", "\u2611", "checked"]
_YES = ["1", "1.0", "1,0", "true", "t", "yes", "y", "x", *TICKS]
_NO = ["0", "0.0", "0,0", "false", "f", "no", "n", "unchecked", "\u2717", "\u274c", "\u2610"]


def check_cells(cells: Cells, *faults: Fault) -> pl.DataFrame:
    """Return the frame with all the table's columns, or fail on a fault or on a rounded id."""
    frame = completed(cells)
    cells.refuse(frame, *rounded_ids(cells), *faults)
    return frame


def completed(cells: Cells) -> pl.DataFrame:
    """Return the frame with NULL in the table's columns that the file lacks."""
    table, text = cells.reading.table, cells.reading.kind.text
    absent = [name for name in table.columns if name not in cells.frame]
    return cells.frame.cast({pl.String: text}).with_columns(
        pl.col("at").cast(pl.UInt32),
        **{name: pl.lit(None, VECTOR if name == table.vector else text) for name in absent},
    )


def number(name: str) -> pl.Expr:
    """Read a column's text as numbers, such as 2.5, 2,5, 25% or 2nd. Else NULL."""
    text = pl.col(name).str.normalize("NFKC").str.replace_many({",": ".", "\u2212": "-"})
    digits = text.str.replace(r"(?i)(\d)(?:\s*%|(?:st|nd|rd|th)(?: choice| place)?)$", "$1")
    value = digits.cast(pl.Float64, strict=False)
    return pl.when(text.str.ends_with("%")).then(value / 100).otherwise(value).alias(name)


def as_numbers(columns: Sequence[pl.Series]) -> pl.DataFrame:
    """Read some columns as numbers, each under its position."""
    table = pl.DataFrame({str(at): column for at, column in enumerate(columns)})
    return table.select(map(number, table.columns))


def folded(name: str) -> pl.Expr:
    """Read a column's words whatever their case, their spacing and any full stop."""
    text = pl.col(name).str.normalize("NFKC").str.to_lowercase().str.replace_all(r"[\s_]+", " ")
    return text.str.strip_chars_end(".\ufe0f")


def is_chosen(name: str) -> pl.Expr:
    """Read a column of marks. One is NULL if it is blank or says neither yes nor no."""
    text = folded(name)
    return pl.when(text.is_in(_YES)).then(True).when(text.is_in(_NO)).then(False)


def unless_missing(name: str) -> pl.Expr:
    """Read a column without the words that programs and people write for a missing value."""
    text = pl.col(name)
    is_nan = text.is_in(["NaN", "nan", "NAN"])  # but Nan is a name
    return pl.when(~(text.str.to_lowercase().is_in(_MISSING) | is_nan)).then(text)


def rounded_ids(cells: Cells) -> list[Fault]:
    """Return the faults of the ids that a spreadsheet took for numbers."""
    cause = "which is a long id that has lost digits as a number. Export the column again, as text"
    ids = [name for name in IDS if name in cells.reading.table.columns]
    return [(name, pl.col(name).str.contains(r"^\d[.,]\d+[eE]\+?[1-9]\d$"), cause) for name in ids]


def doubt_float_ids(cells: Cells) -> None:
    """Warn of ids that pandas has written as floats, which then match no other file's."""
    for name in ("case_id", "reader_id", "document_id"):
        ids = cells.frame.get_column(name, default=pl.Series(dtype=pl.String)).drop_nulls()
        parts = ids[:1], ids  # the first id nearly always settles it
        if len(ids) and all(p.cast(pl.String).str.contains(r"^\d+\.0$").all() for p in parts):
            cells.doubt(
                f"{cells.name}: every {name} ends in .0, as pandas writes whole numbers with gaps. "
                f"They are kept so, and {quoted(ids[0])} is not the same as {quoted(ids[0][:-2])}."
            )


def needed(name: str, why: str, *, beside: tuple[str, ...]) -> Fault:
    """Return the fault of a blank cell, in a row where one of some other columns is filled."""
    is_lacking = pl.col(name).is_null() & pl.any_horizontal(pl.col(beside).is_not_null())
    return name, is_lacking, f"but every {why}. Fill it in on each row"


def unless(name: str, test: pl.Expr, cause: str) -> Fault:
    """Return the fault of a filled cell that fails a test."""
    return name, pl.col(name).is_not_null() & ~test.fill_null(False), f"which {cause}"


def grouped(name: str, marks: str) -> Fault:
    """Return the fault of a number in which one of the marks could mean either of two things."""
    is_grouped = pl.col(name).str.contains(rf"^-?[1-9]\d{{0,2}}[{marks}]\d{{3}}$")
    return name, is_grouped, "which could be thousands or a decimal. Write it as 1250 or as 1.25"


def any_number(cells: Cells, name: str, is_sound: pl.Expr, remedy: str) -> list[Fault]:
    """Return the faults of a column that may hold fractions."""
    unclear = [] if cells.decimal_commas else [grouped(name, ",")]
    return [*unclear, unless(name, is_sound, f"is not a number. {remedy}")]


def whole_number(cells: Cells, name: str, least: int, most: int, remedy: str) -> list[Fault]:
    """Return the faults of a column that counts something."""
    fits = number(name).is_between(least, most) & (number(name) % 1 == 0)
    cause = f"is not a whole number from {least} to {most:,}. {remedy}"
    return [grouped(name, "," if cells.knows_numbers else ".,"), unless(name, fits, cause)]
