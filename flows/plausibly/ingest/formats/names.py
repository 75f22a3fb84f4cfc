"""A bare list of labels, one a line. Other files can refer to them by number, from 0."""

from collections import Counter
from itertools import islice
from pathlib import Path

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells
from plausibly.ingest.formats.delimited import find_table, read_delimited
from plausibly.ingest.formats.file import File
from plausibly.ingest.formats.table import Table, trimmed
from plausibly.ingest.headers import TOP
from plausibly.ingest.reading import Reading
from plausibly.ingest.tables import LABELS
from plausibly.wording import quoted


def read_names(path: Path, encoding: str) -> list[str]:
    """Return the labels of --label-names. A header or a gap would shift their numbers."""
    file = File.at(path, Path())
    if _is_table(file, Reading.of(LABELS, encoding=encoding)):
        raise InputError(
            f"{file.name} is a table, but --label-names takes one label a line, with no header."
        )
    names = [line.strip() for line in read_lines(file, encoding)["text"]]
    while names and not names[-1]:
        names.pop()
    if "" in names or not names:
        line = [*names, ""].index("") + 1
        raise InputError(f"{file.name}, line {line} is blank. Write one label on each line.")
    if twice := [name for name, n in Counter(names).items() if n > 1]:
        raise InputError(f"{file.name} has {quoted(twice[0])} twice. Tell the two apart.")
    return names


def read_text(file: File, reading: Reading) -> Table | Cells:
    """Read a .txt file: a table or, where labels alone are wanted, perhaps a bare list."""
    may_be_bare = reading.table.required == ("label",) and not (reading.column or reading.where)
    if not may_be_bare or _is_table(file, reading):
        return read_delimited(file, reading)
    lines = read_lines(file, reading.encoding)[reading.skip_rows :]
    frame = lines.select("at", label=trimmed(pl.col("text"))).drop_nulls()
    return Cells(file, reading, "line", frame, notes=[f"Read each line of {file.name} as a label."])


def read_lines(file: File, encoding: str) -> pl.DataFrame:
    """Return each line's number `at` and its `text`."""
    with file.open_text(encoding) as content:
        texts = pl.Series("text", [line.rstrip("\r\n") for line in content], pl.String)
    return texts.to_frame().with_row_index("at", 1)


def _is_table(file: File, reading: Reading) -> bool:
    with file.open_text(reading.encoding) as content:
        top = list(islice(content, TOP))
        (has_header, *_), _, _ = find_table(top, ",", reading)
    return bool(has_header) or any("\t" in line.strip() for line in top)
