"""From a file's cells to segments, whether it holds only those, or rankings or ratings too."""

from dataclasses import replace
from functools import partial

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells
from plausibly.ingest.checks import check_cells, needed
from plausibly.ingest.contradictions import one_row_each
from plausibly.ingest.headers import USUAL
from plausibly.ingest.lists import split_labels
from plausibly.ingest.protocol import Kind, Layout
from plausibly.ingest.reading import Reading
from plausibly.ingest.tables import SEGMENTS
from plausibly.wording import counted, quoted

COLUMNS = "segment", "cluster"


def set_aside(cells: Cells, frame: pl.DataFrame) -> pl.DataFrame:
    """Return a file's answers without their segments, which go `beside` its cells."""
    reading = cells.reading
    if not (names := [name for name in COLUMNS if reading.column.get(name)]):
        return frame.drop(COLUMNS, strict=False)
    if "segment" not in names:
        raise InputError("A cluster is stored with a segment. Give --column segment=HEADER too.")
    if reading.case or "case_id" not in (cells.headers if cells.table else cells.frame):
        raise InputError(
            f"{cells.name}: segments need a column that names the cases. Give --column "
            "case_id=HEADER, and no --case."
        )
    key = ["case_id", *names]
    rows = frame.select("at", *key, pl.col("^(content|stamp)$")).drop_nulls("case_id")
    rows = rows.unique(key, keep="first", maintain_order=True).cast({pl.Categorical: pl.String})
    _refuse_merged_cases(cells, rows.drop_nulls("segment"))
    own = Reading.of(SEGMENTS, missing=reading.missing)
    headers = {name: reading.column[name] for name in names}
    cells.beside.append(Cells(cells.file, own, cells.counted_in, rows, headers=headers))
    return frame.drop(COLUMNS, strict=False)


def _refuse_merged_cases(cells: Cells, rows: pl.DataFrame) -> None:
    """Rows that have one id and two segments are about two things, such as systems' answers."""
    counts = rows.group_by("case_id").agg(pl.col("segment").n_unique())["segment"]
    if (n := int((counts > 1).sum())) > len(counts) / 10:
        column = cells.reading.column
        case = column.get("case_id") or cells.headers.get("case_id", "case_id")
        cells.stop(
            f"{cells.name}: rows of {counted(n, 'case')} differ in {quoted(column['segment'])}. "
            "If they are about different things, join that column to the id with a comma.",
            column={"case_id": f"{case},{column['segment']}"},
        )


def _check(cells: Cells) -> pl.DataFrame:
    frame = check_cells(cells, needed("case_id", "segment needs a case", beside=("segment",)))
    return split_labels(frame, "segment", cells.reading).drop("place")


KIND = Kind(
    SEGMENTS,
    [replace(Layout.long(SEGMENTS), usual=USUAL | {"segment": ("system", "model", "slice")})],
    options=["split"],
    check=_check,
    merge=partial(one_row_each, SEGMENTS.unit, SEGMENTS),
)
