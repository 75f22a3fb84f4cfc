"""A bare list of labels, one a line. Other files can refer to them by number, from 0."""

from collections import Counter
from itertools import islice

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells
from plausibly.ingest.delimited import find_table, read_delimited
from plausibly.ingest.headers import TOP
from plausibly.ingest.reading import Reading
from plausibly.ingest.source import Source
from plausibly.ingest.tables import LABELS
from plausibly.wording import quoted


def read_names(source: Source, encoding: str) -> list[str]:
    """Return the labels of --label-names. A header or a gap would shift their numbers."""
    if _is_table(source, Reading(LABELS, encoding=encoding)):
        raise InputError(
            f"{source.name} is a table, but --label-names takes one label a line, with no header."
        )
    names = _lines(source, encoding)
    if "" in names or not names:
        line = [*names, ""].index("") + 1
        raise InputError(f"{source.name}, line {line} is blank. Write one label on each line.")
    if twice := [name for name, n in Counter(names).items() if n > 1]:
        raise InputError(f"{source.name} has {quoted(twice[0])} twice. Tell the two apart.")
    return names


def read_text(source: Source, reading: Reading) -> Cells:
    """Read a .txt file: a table, or for the catalogue perhaps a bare list."""
    if reading.table is not LABELS or reading.column or _is_table(source, reading):
        return read_delimited(source, reading)
    frame = pl.DataFrame({"label": _lines(source, reading.encoding)}, {"label": pl.String})
    frame = frame.with_row_index("at", 1)[reading.skip_rows :].filter(pl.col("label") != "")
    return Cells(source.name, "line", frame, notes=[f"Read each line of {source.name} as a label."])


def _is_table(source: Source, reading: Reading) -> bool:
    with source.open_text(reading.encoding) as file:
        top = list(islice(file, TOP))
        (has_header, *_), _, _ = find_table(top, ",", reading)
    return bool(has_header) or any("\t" in line.strip() for line in top)


def _lines(source: Source, encoding: str) -> list[str]:
    with source.open_text(encoding) as file:
        lines = [line.strip() for line in file]
    while lines and not lines[-1]:
        lines.pop()
    return lines
