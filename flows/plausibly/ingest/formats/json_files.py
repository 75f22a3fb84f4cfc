"""JSON and JSON Lines."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from typing import IO, Any

import pyarrow as pa
import pyarrow.json as arrow

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells
from plausibly.ingest.formats.arrow import read_frame
from plausibly.ingest.formats.file import File
from plausibly.ingest.formats.records import parse_json, tabulate
from plausibly.ingest.formats.selectors import read_selectors
from plausibly.ingest.formats.table import Records, Table, refuse_too_many
from plausibly.ingest.reading import Reading

# Parsed whole, text takes up to twenty times its size. In JSON Lines this bounds a line.
MAX_CHARACTERS = 2**27
_FIRST_BLOCK, _BLOCK = 2**20, 2**22  # characters
_ROWS_AT_ONCE = 65_536
# Between values that follow one another, as jq writes them. Strings are passed over.
_GAP = re.compile(r'("(?>[^"\\]++|\\.)*+"?)|(?<=[}\]])(?=\s*[{\[])')
_NOT_LINES = re.compile(r"\s*(\[\s*\{|\{ *[\r\n])")
# Under these keys are the answers of a single task, which a labelling tool saved by itself.
_OF_A_TASK = {"annotations", "completions", "answers", "humanAnswers", "result", "responses"}


def read_json(file: File, reading: Reading) -> Table | Cells:
    """Read a list of objects, an object of columns, or the dermatology study's selectors."""
    with file.open_text(reading.encoding) as text:
        values = _parse(file.name, text.read(MAX_CHARACTERS + 1), 1)
    rows = _rows(values[0], reading) if len(values) == 1 else values
    if "rank" in reading.table.answer and rows and all(isinstance(row, list) for row in rows):
        return read_selectors(file, rows, reading)

    def records() -> Iterator[Records]:
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            at = range(start + 1, min(start + _ROWS_AT_ONCE, len(rows)) + 1)
            yield _objects(f"{file.name}, record", at, rows[start : start + _ROWS_AT_ONCE])

    return tabulate(file.name, "record", records, reading.skip_rows)


def read_json_lines(file: File, reading: Reading) -> Table | Cells:
    """Read an object a line, or a list of objects or indented ones that were saved so."""
    with file.open_text(reading.encoding) as text:
        if _NOT_LINES.match(text.read(_FIRST_BLOCK)):
            return read_json(file, reading)

    def records() -> Iterator[Records]:
        line = 1
        with file.open_text(reading.encoding) as text:
            for lines in map(bytes.splitlines, _blocks(text)):
                at, rows = _parse_lines(file.name, lines, line)
                if rows:
                    yield _objects(f"{file.name}, line", at, rows)
                line += len(lines)

    _, first = next(records(), ((), [{}]))
    with file.open_text(reading.encoding) as text:
        columns = _as_columns(file.name, _blocks(text), first)
    if columns is None:
        return tabulate(file.name, "line", records, reading.skip_rows)
    table = read_frame(file.name, columns, replace(reading, no_header=False))
    return replace(table, counted_in="line", nested=records, knows_numbers=False)


def _blocks(text: IO[str]) -> Iterator[bytes]:
    size = _FIRST_BLOCK
    while block := text.read(size) + text.readline(MAX_CHARACTERS):
        yield block.encode()
        size = _BLOCK


def _as_columns(
    name: str, blocks: Iterator[bytes], first: Sequence[dict[str, Any]]
) -> pa.Table | None:
    """Parse lines with no Python object for each, if all are as flat and regular as the first.

    That takes text and whole numbers alone, since Arrow would not keep the digits of the others.
    """
    kinds = {key: {type(row.get(key)) for row in first} - {type(None)} for key in first[0]}
    if not kinds or not all(kind <= {str} or kind == {int} for kind in kinds.values()):
        return None
    types = {key: pa.int64() if int in kind else pa.string() for key, kind in kinds.items()}
    strictly = arrow.ParseOptions(pa.schema(types), unexpected_field_behavior="error")
    tables, has_ended = [], False
    for block in blocks:
        lines = block.rstrip()
        n_lines = lines.count(b"\n") + 1
        refuse_too_many(name, n_lines, len(types))
        # A row's number must be its line's. And a line of `null` can crash an older Arrow.
        if has_ended or lines.startswith(b"{") + lines.count(b"\n{") != n_lines:
            return None
        try:  # Arrow's own pool would keep the memory afterwards
            table = arrow.read_json(pa.BufferReader(lines), None, strictly, pa.system_memory_pool())
            table.validate(full=True)
        except pa.ArrowException:
            return None
        if len(table) != n_lines:
            return None
        tables.append(table)
        has_ended = block.count(b"\n", len(lines)) > 1
    return pa.concat_tables(tables)


def _parse_lines(name: str, lines: list[bytes], first: int) -> tuple[list[int], list[Any]]:
    is_filled = list(map(bytes.strip, lines))
    at = list(compress(range(first, first + len(lines)), is_filled))
    try:
        rows = parse_json(b"[%b]" % b"\n,".join(compress(lines, is_filled)))
    except ValueError:
        rows = []
    if len(rows) == len(at):
        return at, rows
    # Some line is at fault, or has several values.
    found = [(n, row) for n in at for row in _parse(name, lines[n - first].decode(), n)]
    return [n for n, _ in found], [row for _, row in found]


def _parse(name: str, text: str, first_line: int) -> list[Any]:
    """Return the values that follow one another in `text`."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"{name} has more than {MAX_CHARACTERS:,} characters of JSON in one piece, which is "
            "the limit. Save it as JSON Lines, with the suffix .jsonl."
        )
    if "\0" in text:
        raise UnicodeError
    try:
        try:
            return [parse_json(text.rstrip().encode())] if text.strip() else []
        except ValueError as error:
            if not str(error).startswith("trailing characters"):
                raise
            return list(parse_json(f"[{_GAP.sub(lambda gap: gap[1] or ',', text)}]".encode()))
    except ValueError as error:
        cause, _, place = str(error).rpartition(" at line ")
        line = first_line - 1 + int(place.split()[0])
        raise InputError(f"{name}, line {line}: {_explain(cause)}") from None


def _explain(cause: str) -> str:
    if cause.startswith("recursion"):
        return "it is nested more than 200 deep, which is the limit. Flatten it."
    if key := cause.partition("duplicate key ")[2]:
        return f"an object has {key} twice. Keep one."
    return f"this is not JSON. Mend it, or name its --format. ({cause})"


def _objects(place: str, at: Sequence[int], rows: list[Any]) -> Records:
    if set(map(type, rows)) != {dict}:
        first = next(n for n, row in zip(at, rows, strict=True) if not isinstance(row, dict))
        raise InputError(
            f'{place} {first} is not an object. Write each row as one, such as {{"label": "Flu"}}.'
        )
    return at, rows


def _rows(value: object, reading: Reading) -> list[Any]:
    """Return the rows of a document, in the forms that pandas, R and most services write."""
    match value:
        case list():
            return value
        case {"columns": list(names), "data": list(data)} if all(
            isinstance(row, list) and len(row) == len(names) for row in data
        ):
            return [dict(zip(map(str, names), row, strict=True)) for row in data]
        case dict() if not _is_one_record(value, reading):
            tables = [rows for rows in value.values() if _first_object(rows) is not None]
            if len(tables) == 1:
                return list(tables[0])
            if all(isinstance(row, dict) and _is_record(row, reading) for row in value.values()):
                return [{"id": key} | row for key, row in value.items()]
            if all(isinstance(column, list | dict) for column in value.values()):
                return _transposed(value) or [value]
    return [value]


def _is_one_record(value: dict[str, Any], reading: Reading) -> bool:
    """Whether an object's list of objects is one task's answers, or the options lead into that."""
    marks = {"result", "answerContent", "from_name", "values"}
    is_task = any(marks & {*(_first_object(value.get(key)) or ())} for key in _OF_A_TASK)
    return is_task or any(f"{key}[" in path for key in value for path in reading.column.values())


def _first_object(value: object) -> dict[str, Any] | None:
    return value[0] if isinstance(value, list) and value and isinstance(value[0], dict) else None


def _is_record(row: dict[str, Any], reading: Reading) -> bool:
    """Whether an object is a row under its id, and not a column under its name."""
    named = {re.split(r"[.\[]", path)[0] for path in (*reading.column.values(), *reading.use)}
    return bool(row.keys() & {*reading.layout.required, *named})


def _transposed(columns: dict[str, Any]) -> list[Any]:
    rows: dict[object, dict[str, object]] = defaultdict(dict)
    for key, column in columns.items():
        for index, cell in column.items() if isinstance(column, dict) else enumerate(column):
            rows[index][key] = cell
    return list(rows.values()) if len({len(row) for row in rows.values()}) == 1 else []
