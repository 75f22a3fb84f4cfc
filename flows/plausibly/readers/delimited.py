"""CSV and TSV. Every cell is read as text, so that `007` and `NA` stay what they are."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import polars as pl

from plausibly.errors import InputError
from plausibly.inputs import InputTable
from plausibly.readers.cells import Cells, column_name, match_headers
from plausibly.wording import quoted

_DELIMITERS = ",;\t|"
_TITLE_LINES = 50
_ROWS_AT_ONCE = 65_536
_LONGEST_CELL = 2**26


def read_delimited(path: Path, table: InputTable, encoding: str) -> Cells:
    """Read the rows under the header, which is the first line with the table's columns."""
    csv.field_size_limit(_LONGEST_CELL)
    try:
        with path.open(encoding=encoding, newline="") as file:
            top = list(islice(file, _TITLE_LINES))
            if any("\0" in line for line in top):
                raise UnicodeError
            skip, delimiter = _find_header(top, table)
            records = _records(path, chain(top[skip:], file), delimiter, skip)
            _, headers = next(records, (0, []))
            positions, ignored = match_headers(path, headers, table)
            rows = _rows(path, records, headers, positions, table)
            schema = {"at": pl.Int64} | dict.fromkeys(positions, pl.String)
            frames = [pl.DataFrame(schema=schema)]
            while block := list(islice(rows, _ROWS_AT_ONCE)):
                frames.append(pl.DataFrame(block, schema, orient="row"))
    except UnicodeError:
        raise InputError(
            f"{path} is not {encoding.removesuffix('-sig').upper()} text. Save it as UTF-8 CSV, or "
            "name its encoding, as in --encoding cp1252 or --encoding utf-16."
        ) from None
    except LookupError:
        raise InputError(f"--encoding {encoding} is unknown. Try cp1252 or utf-16.") from None
    return Cells(path, pl.concat(frames), "line", ignored)


def _find_header(top: list[str], table: InputTable) -> tuple[int, str]:
    """Return the line and delimiter that give the most of the table's columns, earliest first."""

    def fit(candidate: tuple[int, str]) -> tuple[int, int, bool]:
        line, delimiter = candidate
        names = {column_name(cell.strip().strip('"')) for cell in top[line].split(delimiter)}
        return (
            len(names & {*table.required}),
            len(names & {*table.columns}),
            bool(top[line].strip()),
        )

    candidates = [(line, delimiter) for line in range(len(top)) for delimiter in _DELIMITERS]
    return max(candidates, key=fit, default=(0, ","))


def _records(
    path: Path, lines: Iterable[str], delimiter: str, skipped: int
) -> Iterator[tuple[int, list[str]]]:
    """Yield each record that isn't blank, with the line on which it starts."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: {error}. Look for a stray or unclosed quote; inside a quoted "
            "cell, write a quote twice."
        ) from None


def _rows(
    path: Path,
    records: Iterable[tuple[int, list[str]]],
    headers: list[str],
    positions: dict[str, int],
    table: InputTable,
) -> Iterator[tuple[object, ...]]:
    width = len(headers)
    # A row that stops before its text is the rest of a text whose line break was not quoted.
    needed = [name for name in positions if name in table.required or name == "text"]
    for line, cells in records:
        if len(cells) != width:
            if extra := next((cell for cell in cells[width:] if cell.strip()), None):
                raise InputError(
                    f"{path}, line {line}: {quoted(extra)} is in column "
                    f"{cells.index(extra, width) + 1}, but the header has {width}. Put quotes "
                    "around a cell that holds the delimiter."
                )
            if lacking := [name for name in needed if positions[name] >= len(cells)]:
                raise InputError(
                    f"{path}, line {line}: the row ends at {quoted(cells[-1])}, before the column "
                    f"{lacking[0]}. Complete it or remove it."
                )
            cells += [""] * width
        if cells != headers:  # files joined end to end repeat it
            yield line, *[cells[position] for position in positions.values()]
