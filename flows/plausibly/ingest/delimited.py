"""CSV and TSV. Every cell is read as text, so that `007` and `NA` stay what they are."""

import csv
import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from operator import itemgetter

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells
from plausibly.ingest.headers import TOP, Fit, find_header
from plausibly.ingest.lines import Record, read_records
from plausibly.ingest.reading import Reading
from plausibly.ingest.source import Source

log = logging.getLogger(__name__)

_DELIMITERS = ",;\t|"
_LONGEST_CELL = 2**26
# Only the start of a line is looked at for the header, so that an enormous one is refused quickly.
_LINE_START = 2**18


def read_delimited(source: Source, reading: Reading) -> Cells:
    """Read the rows under the header."""
    with source.open_text(reading.encoding) as file:
        top = list(islice(file, TOP))
        _, skip, delimiter = find_table(top, "\t" if source.format == "tsv" else ",", reading)
        records = _records(source.name, chain(top[skip:], file), delimiter, skip)
        cells = read_records(source.name, "line", records, reading)
    return replace(cells, decimal_commas=delimiter == ";")


def find_table(top: list[str], usual: str, reading: Reading) -> tuple[Fit, int, str]:
    """Return the best header among a file's first lines: its fit, its index and its delimiter.

    Where names don't settle the delimiter, the one that splits most rows like the header does.
    """
    if any("\0" in line for line in top):
        raise UnicodeError

    def attempt(delimiter: str) -> tuple[tuple[Fit, int], int, str]:
        rows = [
            next(csv.reader([line[:_LINE_START]], delimiter=delimiter, skipinitialspace=True), [])
            for line in top
        ]
        fit, index = find_header(rows, reading)
        splits = sum(len(row) - 1 for row in rows if len(row) == len(rows[index]))
        return (fit, splits), index, delimiter

    csv.field_size_limit(_LONGEST_CELL)
    attempts = map(attempt, dict.fromkeys(usual + _DELIMITERS))
    (fit, _), index, delimiter = max(attempts, key=itemgetter(0))
    return fit, index, delimiter


def _records(name: str, lines: Iterable[str], delimiter: str, skipped: int) -> Iterator[Record]:
    """Yield each record, with the line on which it starts."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        for cells in reader:
            spans_lines = skipped + reader.line_num > line
            if spans_lines and delimiter == "\t" and any("\t" in c and "\n" in c for c in cells):
                log.warning(
                    "%s, line %d: a quote opens a cell that runs on to line %d, over tabs. If "
                    "those are rows, save the file as CSV.",
                    *(name, line, skipped + reader.line_num),
                )
            yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {line}: {error}. Look for a stray or unclosed quote; inside a quoted "
            "cell, write a quote twice. If the file is not CSV, name its --format."
        ) from None
