"""What every format is parsed into."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.headers import Columns

# The most cells in a sheet, or in the columns of a wide layout. Blank ones count.
MAX_CELLS = 50_000_000


@dataclass(frozen=True)
class Cells:
    """A table's wanted columns as trimmed text, NULL where blank, and otherwise unchecked.

    `frame` has the named columns, and `at`: each row's line or row number. Where the table's
    shape says which rows make a ranking, `ranking` numbers those. `wide` has the choices or a
    grid's labels, each with its header.
    """

    name: str
    counted_in: str  # what `at` counts
    frame: pl.DataFrame
    wide: Sequence[tuple[str, pl.Series]] = ()
    headers: Mapping[str, str] = field(default_factory=dict)  # of the named columns
    ignored: Sequence[str] = ()  # the other headers
    notes: Sequence[str] = ()  # what the user should know of how it was read
    skipped: int = 0  # what --skip-rows would count before the first row
    sheet: str | None = None  # if the file has several
    decimal_commas: bool = False  # so the rank 1,250 is one and a quarter
    knows_numbers: bool = False  # so 2.000 is two, and never two thousand

    @classmethod
    def gather(
        cls,
        name: str,
        counted_in: str,
        columns: Columns,
        at: pl.Series,
        read: Callable[[int], pl.Series],
    ) -> "Cells":
        """Take the wanted columns from `read`, which returns the text at a position."""
        refuse_too_many(name, len(at), len(columns.wide))

        def column(position: int) -> pl.Series:
            return read(position).str.strip_chars().replace("", None)

        frame = pl.DataFrame(
            {"at": at.cast(pl.Int64)}
            | {
                named: _join(named, [*map(column, places)])
                for named, places in columns.named.items()
            }
        )
        wide = [(columns.headers[position], column(position)) for position in columns.wide]
        headers = {named: columns.headers[places[0]] for named, places in columns.named.items()}
        return cls(name, counted_in, frame, wide, headers, columns.ignored)

    def blanking(self, missing: Sequence[str]) -> "Cells":
        """Treat the cells that hold one of these values as blank."""
        if not missing:
            return self
        values = list({value.strip() for value in missing})
        frame = self.frame.with_columns(pl.col(pl.String).replace(values, None))
        wide = [(header, column.replace(values, None)) for header, column in self.wide]
        return replace(self, frame=frame, wide=wide)

    def place(self, at: int) -> str:
        """Name a row, for a message."""
        return f"{self.name}, {self.counted_in} {at}"


def refuse_too_many(name: str, rows: int, columns: int) -> None:
    """Fail on a table that would fill the memory."""
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{name} spans {rows:,} rows and {columns:,} columns, and the limit is {MAX_CELLS:,} "
            "cells. Remove any stray cells, split it, or save it as CSV in the long layout."
        )


def part_of_id(text: pl.Expr) -> pl.Expr:
    """Escape slashes, so that different parts never join into the same id."""
    return text.str.replace_many({"%": "%25", "/": "%2F"})


def _join(name: str, parts: list[pl.Series]) -> pl.Series:
    if len(parts) == 1:
        return parts[0]
    frame = pl.DataFrame({str(n): part for n, part in enumerate(parts)})
    if name.endswith("_id") or name == "round":
        joined = pl.concat_str(part_of_id(pl.all().fill_null("")), separator="/")
    else:
        joined = pl.concat_str(pl.all(), separator=" ", ignore_nulls=True)
    return frame.select(pl.when(pl.any_horizontal(pl.all().is_not_null())).then(joined)).to_series()
