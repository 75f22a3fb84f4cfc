"""What every format gives: headers, and blocks of rows as text."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any

import polars as pl

from plausibly.errors import InputError
from plausibly.wording import quoted

# Some rows as they were written, nested values and all, and their line or row numbers.
Records = tuple[Sequence[int], Sequence[dict[str, Any]]]

# The most cells in a sheet, or in the columns of a wide layout. Blank ones count.
MAX_CELLS = 50_000_000
# What a table is like is judged from so many rows.
SAMPLE = 1000


@dataclass(frozen=True)
class Table:
    """A table that is read only as far as it is asked for.

    `blocks` takes positions in `headers`, and yields frames with those columns, called "0", "3" and
    so on: trimmed text, NULL where blank. `at` is each row's line or row number. A block has
    further columns where it has something to report:

    - `width` and `last`: how many cells a ragged row has, and the one that shows it;
    - `is_header`: the row repeats the header;
    - "3 nested": the cell was a list or an object, and is now its JSON.
    """

    name: str
    counted_in: str  # what `at` counts
    headers: Sequence[str]
    blocks: Callable[[Sequence[int]], Iterable[pl.DataFrame]]
    nested: Callable[[], Iterable[Records]] | None = None  # for a format that can nest
    # What a wide layout calls a column in place of its header. Blank if it holds no answers.
    titles: Mapping[int, str] = field(default_factory=dict)
    above: int = 0  # lines before the header
    under: int = 0  # rows to drop after it
    notes: Sequence[str] = ()  # what the user should know of how it was read
    warnings: set[str] = field(default_factory=set)  # which reading the blocks adds to
    sheet: str | None = None  # if the file has several
    decimal_commas: bool = False  # so the rank 1,250 is one and a quarter
    knows_numbers: bool = False  # so 2.000 is two, and never two thousand

    def place(self, at: int) -> str:
        """Name a row, for a message."""
        return f"{self.name}, {self.counted_in} {at}"

    def read(self, positions: Sequence[int]) -> Iterator[pl.DataFrame]:
        """Yield the blocks of these columns, but for the rows to drop."""
        under = self.under
        for block in self.blocks(positions):
            if len(block) > under:
                yield block[under:]
            under = max(under - len(block), 0)

    @cached_property
    def sample(self) -> list[pl.Series]:
        """The first rows of each column."""
        positions = range(len(self.headers))
        block = next(self.read(positions), None)
        if block is None:
            return [pl.Series(dtype=pl.String) for _ in positions]
        return [block[str(position)].head(SAMPLE) for position in positions]

    def records(self) -> Iterable[Records]:
        """Yield the rows in blocks, each row by header."""
        if self.nested:
            yield from self.nested()
            return
        names = [str(position) for position in range(len(self.headers))]
        for block in self.read(range(len(names))):
            self.refuse_long_rows(block)
            block = block.filter(~pl.col("is_header")) if "is_header" in block else block
            if rows := block.select(names).rows():
                yield [*block["at"]], [dict(zip(self.headers, row, strict=True)) for row in rows]

    def refuse_long_rows(self, block: pl.DataFrame) -> None:
        """Fail on a row that has a cell beyond the last header."""
        if "width" in block and len(long := block.filter(pl.col("width") > len(self.headers))):
            at, width, last = long.select("at", "width", "last").row(0)
            raise InputError(
                f"{self.place(at)}: {quoted(last)} is in column {width}, but the header has "
                f"{len(self.headers)}. Put quotes around a cell that holds the delimiter, or give "
                "every column a header."
            )

    def each_record(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Return the `records` one by one, each with its line or row number."""
        return (pair for at, rows in self.records() for pair in zip(at, rows, strict=True))

    def shortened(self) -> "Table":
        """Return only the first block, to try options on."""
        nested = self.nested
        return replace(
            self,
            blocks=lambda positions: islice(self.blocks(positions), 1),
            nested=nested and (lambda: islice(nested(), 1)),
        )


def trimmed(text: pl.Expr) -> pl.Expr:
    """Return text as a block holds it."""
    text = text.str.strip_chars()
    return pl.when(text != "").then(text)


def numbered(n_columns: int) -> list[str]:
    """Return the headers of a table that has none."""
    return [str(number + 1) for number in range(n_columns)]


def refuse_too_many(name: str, rows: int, columns: int) -> None:
    """Fail on a table that would fill the memory."""
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{name} spans {rows:,} rows and {columns:,} columns, and the limit is {MAX_CELLS:,} "
            "cells. Remove any stray cells, split it, or save it as CSV in the long layout."
        )
