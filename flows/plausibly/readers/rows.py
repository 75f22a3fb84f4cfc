"""From files to rows that are fit to store. A row that can't be read refuses its file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from plausibly.errors import InputError
from plausibly.inputs import MAX_WEIGHT, RANKINGS, InputTable
from plausibly.readers.cells import Cells
from plausibly.readers.delimited import read_delimited
from plausibly.readers.parquet import read_parquet
from plausibly.wording import counted, quoted


@dataclass(frozen=True)
class Rows:
    """Checked rows, with what was left behind."""

    frame: pl.DataFrame
    blank: int  # rows with no label, or no rank
    duplicates: int
    ignored: list[str]  # headers


def read_files(paths: Sequence[Path], table: InputTable, encoding: str) -> Rows:
    """Read files as the parts of one table."""
    files = [_read(path, table, encoding) for path in paths]
    parts = [_check_rankings(cells) if table is RANKINGS else _texts(cells) for cells in files]
    every = pl.concat([part.with_columns(file=n) for n, part in enumerate(parts)], how="diagonal")
    answered = every.drop_nulls([name for name in ("label", "rank") if name in every.columns])
    distinct = answered.unique(pl.exclude("at", "file"), keep="first", maintain_order=True)
    if distinct.is_empty():
        names = ", ".join(map(str, paths))
        needed = "a label and a rank" if table is RANKINGS else "a label"
        raise InputError(f"There are no {table.name} in {names}: no row has {needed}. Add some.")
    if table is not RANKINGS:
        _refuse_conflicts(files, distinct)
    return Rows(
        frame=distinct.select(
            name if name in distinct.columns else pl.lit(None, pl.String).alias(name)
            for name in table.columns
        ),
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


def _text(name: str) -> pl.Expr:
    return pl.col(name).str.strip_chars().replace("", None)


def _texts(cells: Cells) -> pl.DataFrame:
    return cells.frame.select(pl.col("at").cast(pl.Int64), *map(_text, cells.frame.columns[1:]))


def _check_rankings(cells: Cells) -> pl.DataFrame:
    frame = _texts(cells)
    frame = frame.with_columns(
        pl.lit(None, pl.String).alias(name) for name in RANKINGS.optional if name not in frame
    )
    rank, weight = (
        pl.col(name).str.normalize("NFKC").str.replace(",", ".").cast(pl.Float64, strict=False)
        for name in ("rank", "weight")
    )
    omitted = pl.col("omitted").str.to_lowercase()

    def grouped(name: str, marks: str) -> pl.Expr:
        is_typed = cells.counted_in == "line"  # Parquet knows its numbers
        return pl.col(name).str.contains(rf"^-?[1-9]\d{{0,2}}[{marks}]\d{{3}}$") & is_typed

    ambiguous = "which could be thousands or a decimal. Write it without the separator"
    faults = [
        (
            "case_id",
            pl.col("case_id").is_null() & pl.col("label").is_not_null(),
            "but every ranking needs a case. Fill it in on each row",
        ),
        ("rank", grouped("rank", ","), ambiguous),
        (
            "rank",
            _fails("rank", rank.is_finite()),
            "which is not a number. Use 1 for the best label",
        ),
        ("weight", grouped("weight", ".,"), ambiguous),
        (
            "weight",
            _fails("weight", weight.is_between(1, MAX_WEIGHT) & (weight % 1 == 0)),
            f"which is not a whole number from 1 to {MAX_WEIGHT:,}. Give the number of readers",
        ),
        (
            "omitted",
            _fails("omitted", omitted.is_in(["below", "unseen"])),
            "which is unknown. Use below or unseen",
        ),
    ]
    fault = pl.coalesce(pl.when(test).then(n) for n, (_, test, _) in enumerate(faults))
    faulty = frame.with_columns(fault=fault).drop_nulls("fault")
    if len(faulty):
        row = faulty.row(0, named=True)
        name, _, cause = faults[row["fault"]]
        more = f" {counted(len(faulty), 'row')} can't be read in all." if len(faulty) > 1 else ""
        shown = quoted(row[name]) if row[name] else "blank"
        raise InputError(f"{_place(cells, row['at'])}: {name} is {shown}, {cause}.{more}")
    return frame.with_columns(
        rank, weight.cast(pl.Int64), omitted, pl.col("round").str.replace(r"^(\d+)[.,]0$", "$1")
    )


def _fails(name: str, test: pl.Expr) -> pl.Expr:
    return pl.col(name).is_not_null() & ~test.fill_null(False)


def _refuse_conflicts(files: Sequence[Cells], labels: pl.DataFrame) -> None:
    repeated = labels.filter(pl.col("label").is_duplicated())
    if len(repeated):
        label = repeated["label"][0]
        first, second, *_ = repeated.filter(label=label).select("file", "at").rows()
        raise InputError(
            f"{_place(files[second[0]], second[1])}: label {quoted(label)} has another description "
            f"or category than in {_place(files[first[0]], first[1])}. Keep one of the rows."
        )


def _place(cells: Cells, at: int) -> str:
    return f"{cells.path}, {cells.counted_in} {at}"
