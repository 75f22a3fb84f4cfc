"""From files to rows that are fit to store."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.arrow import read_frame, read_parquet
from plausibly.ingest.cells import Cells
from plausibly.ingest.checks import check_cells
from plausibly.ingest.delimited import read_delimited
from plausibly.ingest.json_files import read_json, read_json_lines
from plausibly.ingest.matrix import read_matrix
from plausibly.ingest.names import read_text
from plausibly.ingest.predictions import arrange_predictions
from plausibly.ingest.preflib import read_preflib
from plausibly.ingest.rankings import arrange, settle
from plausibly.ingest.reading import Reading
from plausibly.ingest.source import Source
from plausibly.ingest.tables import DOCUMENTS, GOLD, LABELS, PREDICTIONS, RANKINGS
from plausibly.ingest.workbook import read_workbook
from plausibly.inputs import InputTable
from plausibly.wording import counted, listed, quoted

# By suffix. A file with any other is read as CSV.
READERS: dict[str, Callable[[Source, Reading], Cells]] = {
    **dict.fromkeys(["csv", "tsv"], read_delimited),
    "txt": read_text,
    **dict.fromkeys(["xlsx", "xlsm"], read_workbook),
    **dict.fromkeys(["parquet", "pq"], read_parquet),
    "json": read_json,
    **dict.fromkeys(["jsonl", "ndjson"], read_json_lines),
    **dict.fromkeys(["soc", "soi", "toc", "toi"], read_preflib),
}
_NOTES = 12
_UNREAD = ("xls", "xlsb", "ods", "numbers", "zip", "tar", "tgz", "bz2", "xz", "zst", "feather")


@dataclass(frozen=True)
class Rows:
    """Checked rows, with what was left behind."""

    table: InputTable
    frame: pl.DataFrame
    blank: int  # rows that lack one of the table's `answer` columns
    duplicates: int
    ignored: list[str]  # headers
    notes: list[str]
    origins: list[str]  # how the rounds begin of rankings that only their file identifies

    def describe(self) -> list[str]:
        """Say how they were read, and what was skipped or ignored."""
        lacking = " or ".join(f"no {name}" for name in self.table.answer)
        lines = [
            self.blank and f"Skipped {counted(self.blank, 'row')} with {lacking}.",
            self.duplicates and f"Skipped {counted(self.duplicates, 'duplicate row')}.",
            self.ignored
            and f"Ignored {counted(len(self.ignored), 'column')}: {listed(self.ignored)}.",
        ]
        notes = self.notes[:_NOTES] + ["And so on for the other files."] * (
            len(self.notes) > _NOTES
        )
        return notes + [line for line in lines if isinstance(line, str)]


class _File(NamedTuple):
    cells: Cells
    stem: str
    origin: str


def read_files(
    paths: Sequence[Path], reading: Reading, home: Path = Path(), format: str | None = None
) -> Rows:
    """Read files as the parts of one table. `home` is the warehouse's folder."""
    if format and format.lower().removesuffix(".gz").lstrip(".") not in READERS:
        raise InputError(
            f"--format is {quoted(format)}. Use {', '.join(READERS)}; add .gz for gzip."
        )
    files = {}
    for path in dict.fromkeys(paths):
        source = Source.at(path, home, format)
        if source.format in _UNREAD:
            raise InputError(
                f"{source.name} is in a format that Plausibly doesn't read. Unpack it, or save the "
                "table as CSV, xlsx, Parquet or JSON."
            )
        # The dermatology study's matrices are plain text, though called .json.
        read = READERS.get(source.format, read_delimited)
        cells = (read_matrix if reading.layout == "matrix" else read)(source, reading)
        origin = source.origin + (f"[{cells.sheet}]" if cells.sheet else "")
        files[origin] = _File(cells, source.stem, f"{origin}#")
    return _combine(list(files.values()), reading)


def read_table(name: str, frame: object, reading: Reading) -> Rows:
    """Read a data frame as if it were a file called `name`."""
    return _combine([_File(read_frame(name, frame, reading), name, "#")], reading)


def _combine(files: Sequence[_File], reading: Reading) -> Rows:
    table = reading.table
    files = [file._replace(cells=file.cells.blanking(reading.missing)) for file in files]
    checked = [_checked(file, reading) for file in files]
    read = [cells for cells, _ in checked]
    every = pl.concat(
        (frame.with_columns(file=n) for n, (_, frame) in enumerate(checked)), how="diagonal"
    )
    answered = every.drop_nulls(table.answer)
    if answered.is_empty():
        names = ", ".join(cells.name for cells in read)
        needed = " and ".join(f"a {name}" for name in table.answer)
        things = table.name if table.name.endswith("s") else f"{table.noun}s"
        raise InputError(f"There are no {things} in {names}: no row has {needed}. Add some.")
    if table is RANKINGS:
        answered = settle(answered, reading)
    distinct = answered.unique(table.columns, keep="first", maintain_order=True)
    if table is PREDICTIONS:
        _refuse_contradictions(read, distinct, ("label", "case_id", "model"), "score")
    if table is GOLD:
        _refuse_contradictions(read, distinct, GOLD.unit, "label")
    merged = _one_row_each(read, distinct, table) if table in (LABELS, DOCUMENTS) else distinct
    return Rows(
        table=table,
        frame=merged.select(table.columns),
        blank=len(every) - len(answered),
        duplicates=len(answered) - len(distinct),
        ignored=list(dict.fromkeys(header for cells in read for header in cells.ignored)),
        notes=list(dict.fromkeys(note for cells in read for note in cells.notes)),
        origins=[file.origin for file in files] if table is RANKINGS else [],
    )


def _checked(file: _File, reading: Reading) -> tuple[Cells, pl.DataFrame]:
    if reading.table is RANKINGS:
        return arrange(*file, reading)
    if reading.table is PREDICTIONS:
        return arrange_predictions(file.cells, file.stem, reading)
    return file.cells, check_cells(file.cells, reading.table)


def _one_row_each(files: Sequence[Cells], rows: pl.DataFrame, table: InputTable) -> pl.DataFrame:
    """Merge the rows of each label or document."""
    for name in table.optional:
        values = rows.filter(pl.col(name) != "")
        values = values.unique([*table.unit, name], keep="first", maintain_order=True)
        _refuse_contradictions(files, values, table.unit, name)
    return rows.group_by(table.unit, maintain_order=True).agg(pl.col(table.optional).max())


def _refuse_contradictions(
    files: Sequence[Cells], rows: pl.DataFrame, key: Sequence[str], name: str
) -> None:
    """Fail if a key comes twice, in rows that all differ in it or in the column `name`."""
    if rows.n_unique(key) < len(rows):
        repeated = rows.filter(pl.struct(key).is_duplicated())
        which = repeated.row(0, named=True)
        first, second, *_ = (
            repeated.filter(**{k: which[k] for k in key}).select("file", "at").rows()
        )
        what = ", ".join(f"{k.removesuffix('_id')} {quoted(which[k])}" for k in key)
        raise InputError(
            f"{files[second[0]].place(second[1])}: {what} has another {name} than in "
            f"{files[first[0]].place(first[1])}. Keep one of the rows."
        )
