"""Which module reads a file."""

from collections.abc import Callable

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells
from plausibly.ingest.formats.arrow import read_parquet
from plausibly.ingest.formats.delimited import read_delimited
from plausibly.ingest.formats.file import File
from plausibly.ingest.formats.json_files import read_json, read_json_lines
from plausibly.ingest.formats.names import read_text
from plausibly.ingest.formats.preflib import PREFLIB, read_preflib
from plausibly.ingest.formats.table import Table
from plausibly.ingest.formats.workbook import read_workbook
from plausibly.ingest.reading import Reading
from plausibly.ingest.tools import TOOLS, named_tool
from plausibly.wording import quoted

READERS: dict[str, Callable[[File, Reading], Table | Cells]] = {
    **dict.fromkeys(["csv", "tsv"], read_delimited),
    "txt": read_text,
    **dict.fromkeys(["xlsx", "xlsm"], read_workbook),
    **dict.fromkeys(["parquet", "pq"], read_parquet),
    "json": read_json,
    **dict.fromkeys(["jsonl", "ndjson", "manifest"], read_json_lines),
    **dict.fromkeys(PREFLIB, read_preflib),
}
_UNREAD = ("xls", "xlsb", "ods", "numbers", "zip", "tar", "tgz", "bz2", "xz", "zst", "feather")


def named_format(reading: Reading) -> str | None:
    """Return the suffix that --format gives. A tool's name leaves each file its own."""
    if not reading.format or named_tool(reading):
        return None
    if reading.format.lower().removesuffix(".gz").lstrip(".") not in READERS:
        known = ", ".join([*READERS, *(tool.name for tool in TOOLS)])
        raise InputError(
            f"--format is {quoted(reading.format)}. Use {known}; add .gz to a suffix for gzip."
        )
    return reading.format


def open_table(file: File, reading: Reading) -> Table | Cells:
    """Open a file by its suffix. With an unknown one it is CSV, or if a tool wrote it, JSON."""
    if file.format in _UNREAD:
        raise InputError(
            f"{file.name} is in a format that Plausibly doesn't read. Unpack it, or save the "
            "table as CSV, xlsx, Parquet or JSON."
        )
    usual = read_json if named_tool(reading) else read_delimited
    return (reading.layout.read or READERS.get(file.format, usual))(file, reading)
