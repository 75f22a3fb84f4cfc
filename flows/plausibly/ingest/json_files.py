"""JSON and JSON Lines. Numbers keep the digits that were written."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells
from plausibly.ingest.headers import match_headers
from plausibly.ingest.reading import Reading
from plausibly.ingest.selectors import read_selectors
from plausibly.ingest.source import Source
from plausibly.ingest.tables import RANKINGS
from plausibly.wording import quoted

MAX_DEPTH = 100
MAX_KEYS = 20_000
# Parsed whole, text takes up to twenty times its size. In JSON Lines this bounds a line.
MAX_CHARACTERS = 2**27
_ROWS_AT_ONCE = 65_536
_SPACE = re.compile(r"\s*")


def read_json(source: Source, reading: Reading) -> Cells:
    """Read a list of objects, an object of columns, or the dermatology study's selectors."""
    with source.open_text(reading.encoding) as file:
        values = list(_parse(source.name, file.read(MAX_CHARACTERS + 1), 1))
        rows = _rows(values[0]) if len(values) == 1 else values
        if reading.table is RANKINGS and rows and all(isinstance(row, list) for row in rows):
            return read_selectors(source, rows, reading)
        return _gather(source.name, "record", enumerate(rows, start=1), reading)


def read_json_lines(source: Source, reading: Reading) -> Cells:
    """Read an object a line."""
    with source.open_text(reading.encoding) as file:
        lines = enumerate(iter(lambda: file.readline(MAX_CHARACTERS + 1), ""), start=1)
        rows = ((at, row) for at, line in lines for row in _parse(source.name, line, at))
        return _gather(source.name, "line", rows, reading)


def _object(members: list[tuple[str, object]]) -> dict[str, object]:
    found = dict(members)
    if len(found) < len(members):
        seen: set[str] = set()
        raise KeyError(next(key for key, _ in members if key in seen or seen.add(key)))  # type: ignore[func-returns-value]
    return found


_DECODER = json.JSONDecoder(
    object_pairs_hook=_object,
    parse_int=str,
    parse_float=lambda digits: digits.removesuffix(".0"),  # as pandas writes ids that have gaps
    parse_constant=lambda name: None if name == "NaN" else name,
)


def _parse(name: str, text: str, first_line: int) -> Iterator[Any]:
    """Yield the values that follow one another in `text`."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"{name} has more than {MAX_CHARACTERS:,} characters of JSON in one piece, which is "
            "the limit. Save it as JSON Lines, with the suffix .jsonl."
        )
    if "\0" in text:
        raise UnicodeError
    at = 0

    def fault(cause: str) -> InputError:
        return InputError(f"{name}, line {first_line + text.count(chr(10), 0, at)}: {cause}")

    too_deep = f"it is nested more than {MAX_DEPTH} deep, which is the limit. Flatten it."
    while (at := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, end = _DECODER.raw_decode(text, at)
        except json.JSONDecodeError as error:
            at = min(error.pos, len(text.rstrip()))
            raise fault(f"this is not JSON. Mend it, or name its --format. ({error.msg})") from None
        except KeyError as error:
            raise fault(f"an object has {quoted(error.args[0])} twice. Keep one.") from None
        except RecursionError:
            raise fault(too_deep) from None
        if end - at > 2 * MAX_DEPTH and _is_too_deep(value):
            raise fault(too_deep)
        at = end
        yield value


def _is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        inner = (
            v.values() if isinstance(v, dict) else v for v in level if isinstance(v, dict | list)
        )
        if not (level := [v for v in chain.from_iterable(inner) if isinstance(v, dict | list)]):
            return False
    return True


def _rows(value: object) -> list[Any]:
    """Return the rows of a document, in the forms that pandas, R and most services write."""
    match value:
        case list():
            return value
        case {"columns": list(names), "data": list(data)} if all(
            isinstance(row, list) and len(row) == len(names) for row in data
        ):
            return [dict(zip(map(str, names), row, strict=True)) for row in data]
        case dict():
            tables = [
                v for v in value.values() if isinstance(v, list) and v and isinstance(v[0], dict)
            ]
            if len(tables) == 1:
                return tables[0]
            if all(isinstance(column, list | dict) for column in value.values()):
                rows: dict[object, dict[str, object]] = defaultdict(dict)
                for key, column in value.items():
                    for index, cell in (
                        column.items() if isinstance(column, dict) else enumerate(column)
                    ):
                        rows[index][key] = cell
                if len({len(row) for row in rows.values()}) == 1:
                    return list(rows.values())
    return [value]


def _gather(
    name: str, counted_in: str, rows: Iterable[tuple[int, object]], reading: Reading
) -> Cells:
    """Keep each key's values with the rows that have it, since any row may bring a new key."""
    rows = islice(rows, reading.skip_rows, None)
    places: list[int] = []
    found: dict[str, list[pl.DataFrame]] = defaultdict(list)
    nested: dict[str, int] = {}
    schema = {"row": pl.UInt32, "text": pl.String}
    while block := list(islice(rows, _ROWS_AT_ONCE)):
        values: dict[str, list[tuple[int, str | None]]] = defaultdict(list)
        for at, row in block:
            if not isinstance(row, dict):
                raise InputError(
                    f"{name}, {counted_in} {at} is not an object. Write each row as one, such as "
                    '{"label": "Flu"}.'
                )
            for key, value in row.items():
                if isinstance(value, dict | list):
                    nested.setdefault(key, at)
                    value = None
                values[key].append(
                    (len(places), json.dumps(value) if type(value) is bool else value)
                )
            places.append(at)
        if len(found.keys() | values.keys()) > MAX_KEYS:
            raise InputError(f"{name} has more than {MAX_KEYS:,} keys. Give it the long layout.")
        for key, cells in values.items():
            found[key].append(
                pl.DataFrame(dict(zip(schema, zip(*cells, strict=True), strict=True)), schema)
            )
    keys = list(found)

    def read(position: int) -> pl.Series:
        if (key := keys[position]) in nested:
            raise InputError(
                f"{name}, {counted_in} {nested[key]}: {quoted(key)} is a list or an object. Give "
                "each value its own row."
            )
        cells = pl.concat(found[key])
        blank = pl.repeat(None, len(places), dtype=pl.String, eager=True)
        return blank.scatter(cells["row"], cells["text"])

    columns = match_headers(name, keys, reading)
    return Cells.gather(name, counted_in, columns, pl.Series(places, dtype=pl.Int64), read)
