"""Parquet."""

from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from plausibly.errors import InputError
from plausibly.inputs import InputTable
from plausibly.readers.cells import Cells, match_headers


def read_parquet(path: Path, table: InputTable) -> Cells:
    """Read the table's columns, each as text."""
    try:
        with pq.ParquetFile(path) as file:
            headers = file.schema_arrow.names
            positions, ignored = match_headers(path, headers, table)
            found = file.read([headers[position] for position in positions.values()])
        columns = {name: _plain(path, name, found[headers[at]]) for name, at in positions.items()}
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"{path} can't be read as Parquet. Write it again. ({error})") from error
    return Cells(path, pl.DataFrame(columns).with_row_index("at", 1), "row", ignored)


def _plain(path: Path, name: str, column: pa.ChunkedArray) -> pl.Series:
    if pa.types.is_nested(column.type):
        raise InputError(f"{path}: {name} is of type {column.type}. Give each value its own row.")
    if column.type == pa.uuid():
        return pl.Series([v and str(v) for v in column.to_pylist()], dtype=pl.String)
    if pa.types.is_floating(column.type):  # as pandas stores whole numbers that have gaps
        return pl.Series(column).cast(pl.String).str.strip_suffix(".0")
    return pl.Series(column.cast(pa.string()))
