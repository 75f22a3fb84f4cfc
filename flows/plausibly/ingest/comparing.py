"""Setting incoming rows beside stored ones."""

from collections.abc import Iterable, Sequence

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.formats.table import trimmed
from plausibly.inputs import InputTable

# The id of a unit that only its file identifies: the file's origin, a number, and any pooled case.
NUMBERED = r"(?s)^(.*)#(\d+)(/[^/]*)?$"
# Edits change at most this share of a file's rows. Other data would differ in far more.
FEW = 0.02


class OverlapError(InputError):
    """A load could mean the same rows again or further ones, and a wrong guess would lose some."""

    def __init__(self, message: str, *, is_with_stored: bool = True) -> None:
        super().__init__(message)
        self.is_with_stored = is_with_stored  # and not among the files of one load


def comparable(table: InputTable, *frames: pl.DataFrame) -> list[pl.DataFrame]:
    """Give frames the same columns and types, with text trimmed and NULL for every blank."""
    names = table.columns_among(name for frame in frames for name in frame.columns)

    def column(frame: pl.DataFrame, name: str) -> pl.Expr:
        given = pl.col(name) if name in frame else pl.repeat(None, pl.len())
        if name == table.vector:
            return given.cast(pl.List(pl.Float32)).alias(name)
        if table.is_number(name):
            return given.cast(pl.Float64).alias(name)
        if table.types.get(name) == "timestamp":
            return given.cast(pl.Datetime).alias(name)
        return trimmed(given.cast(pl.String)).alias(name)

    return [frame.with_columns(column(frame, n) for n in names).select(names) for frame in frames]


def among(rows: pl.DataFrame, others: pl.DataFrame, on: Sequence[str]) -> pl.Series:
    """Return for each row whether one of the others agrees with it in these columns."""
    found = others.select(on).unique().with_columns(is_found=True)
    joined = rows.select(on).join(found, on, "left", nulls_equal=True, maintain_order="left")
    return joined["is_found"].is_not_null()


def filled(frame: pl.DataFrame, names: Iterable[str]) -> list[str]:
    """Return the names of the columns that hold any value."""
    return [name for name in names if frame[name].count()]


def origin_of(table: InputTable) -> pl.Expr:
    """Return the file that numbered a row's unit, or NULL if it has an id of its own."""
    if not table.numbered:
        return pl.repeat(None, pl.len(), dtype=pl.String)
    return pl.col(table.numbered).cast(pl.String).str.extract(NUMBERED)
