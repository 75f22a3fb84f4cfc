"""Tables whose columns have types: Parquet files, and data frames."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from plausibly.errors import InputError
from plausibly.ingest.formats.file import File
from plausibly.ingest.formats.records import as_cells, tabulate
from plausibly.ingest.formats.table import SAMPLE, Records, Table, numbered, trimmed
from plausibly.ingest.reading import Reading

# A small file can claim any number of rows.
MAX_ROWS = 100_000_000
_CELLS_AT_ONCE, _VECTORS_AT_ONCE = 2**20, 2**12

Column: TypeAlias = pa.Array | pa.ChunkedArray | list[object]
# Takes positions and a number of rows, and yields those columns, so many rows at a time.
Batches = Callable[[Sequence[int], int], Iterator[Sequence[Column]]]


def read_parquet(file: File, reading: Reading) -> Table:
    """Get ready to read the wanted columns, and no others."""
    with _opened(file) as parquet:
        headers = parquet.schema_arrow.names
        if parquet.metadata.num_rows > MAX_ROWS:
            raise InputError(f"{file.name} has more than {MAX_ROWS:,} rows. Split it.")

    def batches(positions: Sequence[int], n_rows: int) -> Iterator[Sequence[Column]]:
        names = [headers[position] for position in positions]
        with _opened(file) as parquet:
            for batch in parquet.iter_batches(n_rows, columns=names, use_threads=False):
                batch.validate(full=True)
                yield [batch.column(batch.schema.names.index(name)) for name in names]

    return _typed_table(file.name, headers, batches, reading)


def read_frame(name: str, frame: Any, reading: Reading) -> Table:  # noqa: ANN401
    """Read a Polars, pandas or Arrow table, or a list of dicts.

    The named levels of a pandas index are columns.
    """
    if isinstance(frame, list) and frame and all(isinstance(row, dict) for row in frame):
        rows = [{str(key): value for key, value in row.items()} for row in frame]
        return tabulate(name, "row", lambda: [(range(1, len(rows) + 1), rows)], reading.skip_rows)
    headers, n_rows, column = _columns(name, frame)

    def batches(positions: Sequence[int], size: int) -> Iterator[Sequence[Column]]:
        for start in range(0, n_rows, size):
            yield [column(position, slice(start, start + size)) for position in positions]

    return _typed_table(name, headers, batches, reading)


def _typed_table(name: str, headers: Sequence[str], batches: Batches, reading: Reading) -> Table:
    """Make a table of columns that may be of any type."""
    headers = numbered(len(headers)) if reading.no_header else headers

    def counted(positions: Sequence[int], size: int) -> Iterator[tuple[range, Sequence[Column]]]:
        start = 1
        for columns in batches(positions, size) if positions else ():
            yield range(start, start := start + len(columns[0])), columns

    def blocks(positions: Sequence[int]) -> Iterator[pl.DataFrame]:
        size = max(_CELLS_AT_ONCE // len(headers or [0]), SAMPLE)
        size = min(size, _VECTORS_AT_ONCE) if reading.table.vector else size
        for at, columns in counted(positions, size):
            texts = chain.from_iterable(map(_text, map(str, positions), columns))
            yield pl.DataFrame([pl.Series("at", at), *texts])

    def records() -> Iterator[Records]:
        for at, columns in counted(range(len(headers)), SAMPLE):
            values = [c if isinstance(c, list) else _objects(c) for c in columns]
            yield at, [dict(zip(headers, row, strict=True)) for row in zip(*values, strict=True)]

    return Table(name, "row", headers, blocks, records, under=reading.skip_rows, knows_numbers=True)


@contextmanager
def _opened(file: File) -> Iterator[pq.ParquetFile]:
    try:
        with file.open() as binary, pq.ParquetFile(binary) as parquet:
            yield parquet
    except (pa.ArrowException, OSError, UnicodeError) as error:
        message = f"{file.name} can't be read as Parquet. Write it again. ({error})"
        raise InputError(message) from error


def _columns(name: str, frame: Any) -> tuple[list[str], int, Callable[[int, slice], Column]]:  # noqa: ANN401
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if "pandas" in sys.modules and isinstance(frame, sys.modules["pandas"].DataFrame):
        levels = [level for level in frame.index.names if level and level not in frame.columns]
        frame = frame.reset_index(levels) if levels else frame
        headers = [str(header) for header in frame.columns]
        return headers, len(frame), lambda at, rows: _of_pandas(frame.iloc[rows, at])
    if isinstance(frame, pl.DataFrame):
        return frame.columns, len(frame), lambda at, rows: _of_polars(frame.to_series(at)[rows])
    if not hasattr(frame, "__arrow_c_stream__") or isinstance(frame, pl.Series):
        raise InputError(
            f"{name} is a {type(frame).__name__}. Give a Polars, pandas or Arrow table."
        )
    table = pa.table(frame)
    return table.column_names, len(table), lambda at, rows: table.column(at)[rows]


def _of_pandas(column: Any) -> Column:  # noqa: ANN401
    if isinstance(column.dtype, np.dtype) and column.dtype.kind != "O":
        return pa.array(column, from_pandas=True)
    return _spelt(column.astype(object).where(column.notna(), None))


def _of_polars(column: pl.Series) -> Column:
    return _spelt(column) if column.dtype == pl.Object else column.to_arrow()


def _spelt(values: Any) -> list[object]:  # noqa: ANN401
    """Python objects stay so, since Arrow refuses a column that mixes numbers and text."""

    def spelt(value: object) -> object:
        if isinstance(value, datetime) and value.tzinfo:
            return value.astimezone(UTC)
        return str(value) if isinstance(value, bool) else value

    return [spelt(value) for value in values]


def _objects(column: pa.Array) -> list[object]:
    if pa.types.is_temporal(column.type) and not pa.types.is_interval(column.type):
        column = _in_utc(column).cast(pa.large_string())  # Python's dates don't reach as far
    return list(column.to_pylist(maps_as_pydicts="lossy"))


def _in_utc(column: pa.Array) -> pa.Array:
    """One instant is one id, in whatever time zone it comes."""
    has_zone = pa.types.is_timestamp(column.type) and column.type.tz
    return column.cast(pa.timestamp(column.type.unit, "UTC")) if has_zone else column


def _text(name: str, column: Column) -> list[pl.Series]:
    if isinstance(column, list):
        return as_cells(name, column)
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    column = _in_utc(column)
    if pa.types.is_integer(column.type):
        return [pl.Series(name, column).cast(pl.String)]
    if pa.types.is_floating(column.type):  # as pandas stores whole numbers that have gaps
        return [pl.Series(name, column).fill_nan(None).cast(pl.String).str.strip_suffix(".0")]
    if pa.types.is_floating(getattr(column.type, "value_type", pa.null())):
        lists = pl.Series(name, column).cast(pl.List(pl.String))
        numbers = lists.list.eval(pl.element().fill_null("null"))
        is_nested = numbers.is_not_null().alias(f"{name} nested")
        return [("[" + numbers.list.join(",") + "]").alias(name), is_nested]
    if column.type == pa.uuid() or pa.types.is_decimal(column.type):
        return as_cells(name, _objects(column))
    try:
        texts = pl.Series(name, column.cast(pa.large_string()))
    except pa.ArrowException:  # lists, objects and bytes
        return as_cells(name, _objects(column))
    return [texts.to_frame().select(trimmed(pl.col(name))).to_series()]
