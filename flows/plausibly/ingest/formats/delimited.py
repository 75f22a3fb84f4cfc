"""CSV and TSV. Arrow reads every cell as text, so that `007` and `NA` stay what they are."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from operator import itemgetter
from typing import IO

import polars as pl
import pyarrow as pa
import pyarrow.csv as arrow

from plausibly.errors import InputError
from plausibly.ingest.formats.file import File
from plausibly.ingest.formats.lines import under_header
from plausibly.ingest.formats.table import Table, numbered, refuse_too_many
from plausibly.ingest.headers import TOP, Fit, find_header
from plausibly.ingest.reading import Reading

_DELIMITERS = ",;\t|"
_LONGEST_CELL = 2**26
# Only the start of a line is looked at for the header, so that an enormous one is refused quickly.
_LINE_START = 2**18
_FIRST_BLOCK, _BLOCK = 2**18, 2**23  # characters
_OPEN_QUOTE = r'"(?>[^"]++|"")*+'
_LINE_END = r"\r\n|\r|\n"
_STRAY_QUOTE = (
    "Look for a stray or unclosed quote; inside a quoted cell, write a quote twice. If the file is "
    "not CSV, name its --format."
)


def read_delimited(file: File, reading: Reading) -> Table:
    """Find the header and the delimiter, and get ready to read the rows."""
    with file.open_text(reading.encoding) as text:
        top = list(islice(text, TOP))
        _, above, delimiter = find_table(top, "\t" if file.format == "tsv" else ",", reading)
    with file.open_text(reading.encoding) as text:
        if reading.no_header:
            start = above = int(bool(top) and top[0].startswith("sep="))
            headers = numbered(_width(top, text, delimiter))
        else:
            headers, n_lines = _header(file.name, islice(text, above, None), delimiter, above)
            start = above + n_lines
    warnings: set[str] = set()

    def rows() -> Iterator[pl.DataFrame]:
        with file.open_text(reading.encoding) as text:
            list(islice(text, start))
            for line, block in _whole_rows(file.name, text, delimiter, start + 1):
                frame = _parse(file.name, block, delimiter, len(headers), line)
                if delimiter == "\t" and '"' in block:
                    warnings.update(_warn_of_swallowed_rows(file.name, frame))
                keeps_blank_rows = reading.layout.has_a_row_a_case
                yield _without_empty_lines(frame, block, line) if keeps_blank_rows else frame

    table = under_header(file.name, "line", above, headers, rows, reading)
    return replace(table, warnings=warnings, decimal_commas=delimiter == ";")


def find_table(top: list[str], usual: str, reading: Reading) -> tuple[Fit, int, str]:
    """Return the best header among a file's first lines: its fit, the lines above, its delimiter.

    Where names don't settle the delimiter, the one that splits most rows like the header does.
    """
    if any("\0" in line for line in top):
        raise UnicodeError

    def attempt(delimiter: str) -> tuple[tuple[Fit, int, int], int, str]:
        records = _records(top, delimiter)
        fit, index = find_header(rows := [*records.values()], reading)
        alike = [len(row) for row in rows if len(row) == len(rows[index]) > 1]
        return (fit, len(alike), sum(alike)), [*records, 0][index], delimiter

    csv.field_size_limit(_LONGEST_CELL)
    attempts = map(attempt, dict.fromkeys(usual + _DELIMITERS))
    (fit, *_), above, delimiter = max(attempts, key=itemgetter(0))
    return fit, above, delimiter


def _records(top: Sequence[str], delimiter: str) -> dict[int, list[str]]:
    """Return the rows of some lines, each by its first line. A quoted cell may span several.

    A line whose quotes are unsound, as a title's may be, is a row by itself.
    """
    lines, rows, start = [line[:_LINE_START] for line in top], {}, 0
    while start < len(lines):
        reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            rows[start], n_lines = next(reader), reader.line_num
        except csv.Error:
            rows[start], n_lines = _cells(lines[start], delimiter), 1
        start += n_lines
    return rows


def _cells(row: str, delimiter: str) -> list[str]:
    return next(csv.reader([row], delimiter=delimiter, skipinitialspace=True), [])


def _header(name: str, lines: Iterator[str], delimiter: str, above: int) -> tuple[list[str], int]:
    """Return the first row that is not blank, and how many lines it took to read."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return next((row for row in reader if "".join(row).strip()), [""]), reader.line_num
    except csv.Error as error:
        raise InputError(f"{name}, line {above + 1}: {error}. {_STRAY_QUOTE}") from None


def _width(top: Sequence[str], text: IO[str], delimiter: str) -> int:
    """Return the cells in the longest row, as ballots with no header differ in length."""
    plain = max((line.count(delimiter) + 1 for line in text if '"' not in line), default=1)
    return max([plain, *map(len, _records(top, delimiter).values())])


def _whole_rows(name: str, text: IO[str], delimiter: str, line: int) -> Iterator[tuple[int, str]]:
    """Yield blocks that end where a row does, each with its first line.

    Arrow would let a stray quote swallow the rows after it, so quotes are looked over here.
    """
    inside = rf"[^{delimiter}\r\n]"
    indented = re.compile(rf'(?<!{inside}) *+({_OPEN_QUOTE}"?)')
    sound = re.compile(rf'(?>[^"]++|(?<!{inside}){_OPEN_QUOTE}" *+(?!{inside})|(?<={inside})")*+')
    is_open = re.compile(_OPEN_QUOTE).fullmatch
    pieces: list[str] = []
    size = _FIRST_BLOCK
    rest = ""  # of a block that ended inside a quoted cell, from that cell's quote on
    while rest := rest + (more := text.read(size) + text.readline()):
        rest = indented.sub(r"\1", rest) if ' "' in rest else rest
        end = sound.match(rest).end() if '"' in rest else len(rest)  # type: ignore[union-attr]
        pieces.append(rest[:end])
        rest = rest[end:]
        if not rest:
            yield line, (block := "".join(pieces))
            line, pieces, size = line + _n_lines(block), [], _BLOCK
        elif more and len(rest) < _LONGEST_CELL and is_open(rest):
            size = len(rest) // 8  # little more than the next line, so that a block soon ends
        else:
            raise InputError(
                f"{name}, line {line + _n_lines(''.join(pieces))}: a quoted cell does not end at a "
                f"delimiter. {_STRAY_QUOTE}"
            )


def _n_lines(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)


def _parse(name: str, block: str, delimiter: str, width: int, line: int) -> pl.DataFrame:
    """Return a block's rows. Arrow sets the ragged ones aside, and reads them once evened."""
    ragged: list[arrow.InvalidRow] = []
    names = [str(position) for position in range(width)]

    def read(text: str) -> pl.DataFrame:
        content = text.encode()
        parsed = arrow.read_csv(
            pa.BufferReader(content),
            arrow.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
            arrow.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=lambda row: ragged.append(row) or "skip",  # type: ignore[func-returns-value]
            ),
            arrow.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
        return pl.DataFrame(parsed)

    refuse_too_many(name, _n_lines(block), width)
    frame = read(block.lstrip("\ufeff") or "\n")
    if ragged:
        texts, widths, lasts = zip(*(_evened(row, delimiter) for row in ragged), strict=True)
        numbers = pl.Series([row.number for row in ragged])
        others = pl.int_range(1, len(frame) + len(ragged) + 1, eager=True)
        evened = read("".join(texts)).with_columns(
            at=numbers, width=pl.Series(widths), last=pl.Series(lasts, dtype=pl.String)
        )
        frame = frame.with_columns(at=others.filter(~others.is_in(numbers.implode())))
        frame = pl.concat([frame, evened], how="diagonal").sort("at")
    at = pl.int_range(line, line + pl.len())
    if _n_lines(block) + (block[-1] not in "\r\n") > len(frame):
        breaks = pl.sum_horizontal(pl.col(names).str.count_matches(_LINE_END))
        at += breaks.cum_sum() - breaks
    return frame.with_columns(at=at)


def _evened(row: arrow.InvalidRow, delimiter: str) -> tuple[str, int, str | None]:
    """Return a row with as many cells as the header, how many it has, and the one to show."""
    cells, width = _cells(row.text, delimiter), row.expected_columns
    extra = next((at for at in range(width, len(cells)) if cells[at].strip()), None)
    n_cells = min(len(cells), width) if extra is None else extra + 1
    quoted = ['"' + cell.replace('"', '""') + '"' for cell in (cells + [""] * width)[:width]]
    last = cells[n_cells - 1] if "".join(cells).strip() else None
    return delimiter.join(quoted) + "\n", n_cells if last is not None else width, last


def _without_empty_lines(frame: pl.DataFrame, block: str, line: int) -> pl.DataFrame:
    lines = enumerate(re.split(_LINE_END, block), start=line)
    return frame.filter(~pl.col("at").is_in([at for at, text in lines if not text.strip(" ")]))


def _warn_of_swallowed_rows(name: str, frame: pl.DataFrame) -> list[str]:
    cells = pl.col(pl.String)
    found = frame.filter(pl.any_horizontal(cells.str.contains("\t") & cells.str.contains("\n")))
    return [
        f"{name}, line {at}: a quote opens a cell that runs on over lines and tabs. If those are "
        "rows, save the file as CSV."
        for at in found["at"].head(1)
    ]
