"""From files to rows that are fit to store."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from plausibly.errors import InputError
from plausibly.inputs import DOCUMENTS, LABELS, InputTable
from plausibly.readers.cells import Cells
from plausibly.readers.checks import check_cells
from plausibly.readers.delimited import read_delimited
from plausibly.readers.parquet import read_parquet
from plausibly.wording import quoted


@dataclass(frozen=True)
class Rows:
    """Checked rows, with what was left behind."""

    frame: pl.DataFrame
    blank: int  # rows that lack one of the table's `answer` columns
    duplicates: int
    ignored: list[str]  # headers


def read_files(paths: Sequence[Path], table: InputTable, encoding: str) -> Rows:
    """Read files as the parts of one table."""
    files = [_read(path, table, encoding) for path in paths]
    every = pl.concat(
        check_cells(cells, table).with_columns(file=n) for n, cells in enumerate(files)
    )
    answered = every.drop_nulls(table.answer)
    distinct = answered.unique(pl.exclude("at", "file"), keep="first", maintain_order=True)
    if distinct.is_empty():
        names = ", ".join(map(str, paths))
        needed = " and ".join(f"a {name}" for name in table.answer)
        raise InputError(f"There are no {table.name} in {names}: no row has {needed}. Add some.")
    merged = _one_row_each(files, distinct, table) if table in (LABELS, DOCUMENTS) else distinct
    return Rows(
        frame=merged.select(table.columns),
        blank=len(every) - len(answered),
        duplicates=len(answered) - len(distinct),
        ignored=list(dict.fromkeys(header for cells in files for header in cells.ignored)),
    )


def _read(path: Path, table: InputTable, encoding: str) -> Cells:
    if not path.exists():
        raise InputError(f"There is no file {path}. Check its name.")
    suffix = path.suffix.lower()
    if suffix in (".parquet", ".pq"):
        return read_parquet(path, table)
    if path.is_dir() or suffix in (".xlsx", ".xls", ".ods", ".json", ".jsonl", ".gz", ".zip"):
        raise InputError(f"{path} is not a CSV or Parquet file. Save the table as one of those.")
    return read_delimited(path, table, encoding)


def _one_row_each(files: Sequence[Cells], rows: pl.DataFrame, table: InputTable) -> pl.DataFrame:
    """Merge the rows of each label or document. They must not contradict each other."""
    (key,) = table.unit
    for name in table.optional:
        values = rows.filter(pl.col(name) != "").unique(
            [key, name], keep="first", maintain_order=True
        )
        repeated = values.filter(pl.col(key).is_duplicated())
        if len(repeated):
            which = repeated[key][0]
            first, second, *_ = repeated.filter(pl.col(key) == which).select("file", "at").rows()
            raise InputError(
                f"{files[second[0]].place(second[1])}: {table.noun} {quoted(which)} has another "
                f"{name} than in {files[first[0]].place(first[1])}. Keep one of the rows."
            )
    return rows.group_by(key, maintain_order=True).agg(pl.col(table.optional).max())
