"""Counting how the columns of a table's first rows group them, to tell which are its ids."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain

import polars as pl

from plausibly.ingest.formats.table import Table
from plausibly.ingest.headers import called, matching
from plausibly.ingest.reading import Reading
from plausibly.ingest.sample import CASE, ID, SampledColumn, sample_of

TRIED_ROWS = 100_000  # enough to meet a case again, in a file that is sorted by reader
_MOST_COLUMNS = 80  # that are tried

Headers = tuple[str, ...]  # that are read as one column. With none, the file lacks that column.


class Trial:
    """A table's first rows. Some names' headers are `given`, and the other columns are `free`."""

    def __init__(
        self, table: Table, reading: Reading, names: Sequence[str], most_rows: int
    ) -> None:
        self.table, self.reading, self.most_rows = table, reading, most_rows
        self.given = {name: self._given(name) for name in names}
        taken = {*chain(*filter(None, self.given.values()))}
        self.free = {
            column.header: column
            for column in sample_of(table, reading, _MOST_COLUMNS)
            if column.texts and column.header and column.header not in taken
        }
        # A load may have taken a column that is not free, such as one of dates called item.
        words = {"id", *chain(*reading.layout.usual.values())}
        usual = [at for w in words for name in (w, f"{w}_id") for at in called(name, table.headers)]
        self.headers = {*self.free, *taken, *(table.headers[at] for at in usual)}
        self.counts: dict[frozenset[str], int] = {}

    @property
    def filled(self) -> list[SampledColumn]:
        """The free columns that have a text in most rows."""
        return [c for c in self.free.values() if 2 * len(c.texts) > len(c.cells)]

    @cached_property
    def rows(self) -> pl.DataFrame:
        """The rows that --where keeps, with a number for each text."""
        headers, blocks = self.table.headers, list[pl.DataFrame]()
        names = self.names(self.headers)
        tests = {at: v for h, v in self.reading.conditions.items() for at in called(h, headers)}
        for block in self.table.read(sorted({*map(int, names), *tests})):
            block = block.filter(True, *(pl.col(str(at)).is_in(v) for at, v in tests.items()))
            blocks.append(block.select(pl.col(names).hash()))
            if sum(map(len, blocks)) >= self.most_rows:
                break
        return pl.concat(blocks).head(self.most_rows) if blocks else pl.DataFrame(schema=names)

    def recurs(self, headers: Headers) -> bool:
        """Whether the values of some columns come again and again."""
        return self.n(headers) <= 0.8 * len(self.rows)

    def names_case(self, case: Headers) -> bool:
        """Whether a column is like a case's id or text."""
        if not (column := self.free.get(case[0]) if case else None):
            return bool(case)
        key = last_key(column.header)
        return bool(ID.search(key) or CASE.search(key) or column.length > 20)

    def n(self, *columns: Headers) -> int:
        """Count the different values that some columns have together."""
        key = frozenset(header for headers in columns for header in headers)
        if key not in self.counts:
            self.counts[key] = self.rows.n_unique(self.names(key)) if key else 1
        return self.counts[key]

    def _given(self, name: str) -> Headers | None:
        """Return the headers that an option or the column's own name settles."""
        headers, option = self.table.headers, self.reading.column.get(name)
        found = called(name, headers) if option is None else matching(option, headers)
        is_settled = found or option is not None or (name == "case_id" and self.reading.case)
        return tuple(headers[at] for at in found) if is_settled else None

    def names(self, headers: Iterable[str]) -> list[str]:
        """Return what `rows` calls some columns."""
        return [str(self.table.headers.index(header)) for header in headers]


def last_key(header: str) -> str:
    """Return the end of a path into a list, such as answers[].by."""
    return header.rpartition("].")[2]
