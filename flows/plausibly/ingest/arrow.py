"""Tables whose columns have types: Parquet files, and data frames."""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells
from plausibly.ingest.headers import match_headers
from plausibly.ingest.reading import Reading
from plausibly.ingest.source import Source
from plausibly.wording import quoted

# A small file can claim any number of rows.
MAX_ROWS = 100_000_000


def read_parquet(source: Source, reading: Reading) -> Cells:
    """Read the wanted columns, and no others."""
    try:
        with source.open() as binary, pq.ParquetFile(binary) as file:
            headers, n_rows = file.schema_arrow.names, file.metadata.num_rows
            if n_rows > MAX_ROWS:
                raise InputError(f"{source.name} has more than {MAX_ROWS:,} rows. Split it.")
            return _gather(
                source.name, headers, n_rows, lambda at: file.read([headers[at]])[0], reading
            )
    except (pa.ArrowException, pl.exceptions.PolarsError, OSError, UnicodeError) as error:
        raise InputError(
            f"{source.name} can't be read as Parquet. Write it again. ({error})"
        ) from error


def read_frame(name: str, frame: Any, reading: Reading) -> Cells:  # noqa: ANN401
    """Read a Polars, pandas or Arrow table. The named levels of a pandas index are columns."""
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if "pandas" in sys.modules and isinstance(frame, sys.modules["pandas"].DataFrame):
        levels = [level for level in frame.index.names if level and level not in frame.columns]
        frame = frame.reset_index(levels) if levels else frame
        headers = [str(header) for header in frame.columns]
        return _gather(name, headers, len(frame), lambda at: _of_pandas(frame.iloc[:, at]), reading)
    if not hasattr(frame, "__arrow_c_stream__") or isinstance(frame, pl.Series):
        raise InputError(
            f"{name} is a {type(frame).__name__}. Give a Polars, pandas or Arrow table."
        )
    if isinstance(frame, pl.DataFrame):
        frame = frame.with_columns(
            pl.Series(its.name, _of_objects(its)) for its in frame if its.dtype == pl.Object
        )
    table = pa.table(frame)
    return _gather(name, table.column_names, len(table), table.column, reading)


def _of_pandas(column: Any) -> pa.ChunkedArray:  # noqa: ANN401
    if isinstance(column.dtype, np.dtype) and column.dtype.kind != "O":
        return pa.chunked_array([pa.array(column, from_pandas=True)])
    return _of_objects(column.astype(object).where(column.notna(), None))


def _of_objects(values: Iterable[object]) -> pa.ChunkedArray:
    """Convert one by one, since Arrow refuses a column that mixes numbers and text."""
    texts = []
    for value in values:
        if isinstance(value, list | tuple | set | dict | np.ndarray):
            return pa.chunked_array([], pa.list_(pa.string()))  # to be refused, as any list is
        if isinstance(value, Decimal):
            value = _of_decimal(value)
        is_float = isinstance(value, float | np.floating)
        texts.append(None if value is None else str(value).removesuffix(".0" * is_float))
    return pa.chunked_array([texts], pa.large_string())


def _of_decimal(number: Decimal) -> str:
    """Drop the zeros that a database's scale adds, so that the id 7 is not 7.0000000000."""
    text = f"{number:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def _gather(
    name: str,
    headers: Sequence[str],
    n_rows: int,
    read: Callable[[int], pa.ChunkedArray],
    reading: Reading,
) -> Cells:
    columns, skip = match_headers(name, headers, reading), reading.skip_rows
    at = pl.int_range(1, n_rows + 1, eager=True)[skip:]
    cells = Cells.gather(
        name, "row", columns, at, lambda n: _text(name, headers[n], read(n))[skip:]
    )
    return replace(cells, knows_numbers=True)


def _text(name: str, header: str, column: pa.ChunkedArray) -> pl.Series:
    if pa.types.is_nested(column.type):
        raise InputError(
            f"{name}: {quoted(header)} is of type {column.type}. Give each value its own row."
        )
    if column.type == pa.uuid():
        return pl.Series([v and str(v) for v in column.to_pylist()], dtype=pl.String)
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_decimal(column.type):
        column = _of_objects(column.to_pylist())
    if pa.types.is_floating(column.type):  # as pandas stores whole numbers that have gaps
        return pl.Series(column).fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return pl.Series(column.cast(pa.large_string()))
