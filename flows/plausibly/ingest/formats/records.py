"""Rows as Python objects, which JSON and nested columns give, and paths into them."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from fnmatch import fnmatchcase
from itertools import chain
from typing import Any

import jiter
import numpy as np
import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.formats.table import Records, Table, refuse_too_many, trimmed
from plausibly.ingest.headers import matching
from plausibly.ingest.reading import Reading

MAX_KEYS = 20_000
NESTED = dict, list, tuple, set, np.ndarray

_STEP = re.compile(r"\[(\d{0,9})\]|\.?([^.\[]+)")
_Reached = tuple[tuple[int, ...], str, Any]  # places in the lists on the way, a whole path, a value


def parse_json(content: bytes) -> Any:  # noqa: ANN401
    """Return the value. Numbers keep the digits that were written."""
    return jiter.from_json(content, catch_duplicate_keys=True, float_mode="lossless-float")


def decoded(value: Any) -> Any:  # noqa: ANN401
    """Return the list or object that a cell holds as JSON, or else the cell."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        with suppress(ValueError):
            return parse_json(value.encode())
    return value


def is_flat(values: Iterable[object]) -> bool:
    """Return whether none of the values is a list or an object."""
    return not any(isinstance(value, NESTED) for value in values)


def as_text(value: object) -> str | None:
    """Return a value as a cell."""
    match value:
        case str() | None:
            return value
        case bool():
            return json.dumps(value)
        case Decimal():  # a database's scale would make the id 7 into 7.0000000000
            return re.sub(r"\.0*$|(\.\d*[1-9])0+$", r"\1", f"{value:f}")
        case float() | np.floating() | jiter.LosslessFloat():  # pandas writes ids with gaps so
            return None if str(value).lower() == "nan" else str(value).removesuffix(".0")
        case list() if {*map(type, value)} == {jiter.LosslessFloat}:  # quicker, for embeddings
            return f"[{','.join(map(str, value))}]"
        case _ if isinstance(value, NESTED):
            return json.dumps(value, ensure_ascii=False, default=_as_json, skipkeys=True)
    return str(value)


def as_cells(name: str, values: Sequence[object]) -> list[pl.Series]:
    """Return a block's column, and after it the one that marks any nested values."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {int}:
        with suppress(TypeError, OverflowError):
            return [pl.Series(name, values, pl.Int64).cast(pl.String)]
    texts = pl.Series(name, values if kinds <= {str} else [*map(as_text, values)], pl.String)
    columns = [texts.to_frame().select(trimmed(pl.col(name))).to_series()]
    if any(issubclass(kind, NESTED) for kind in kinds):
        columns.append(pl.Series(f"{name} nested", [isinstance(v, NESTED) for v in values]))
    return columns


def tabulate(
    name: str, counted_in: str, records: Callable[[], Iterable[Records]], under: int = 0
) -> Table:
    """Make a table with a column for each key, which any row may be the first to bring."""
    keys: dict[str, None] = {}
    usual: list[str] = []  # those of the first row that are plain, which are read along the way
    kept: list[pl.DataFrame] = []

    def block(at: Sequence[int], rows: Sequence[dict[str, Any]], read: list[str]) -> pl.DataFrame:
        refuse_too_many(name, len(rows), len(read))
        places = {key: str(position) for position, key in enumerate(keys)}
        columns = (as_cells(places[key], [row.get(key) for row in rows]) for key in read)
        return pl.DataFrame([pl.Series("at", at, pl.Int64), *chain.from_iterable(columns)])

    for at, rows in records():
        keys |= dict.fromkeys(chain.from_iterable(rows))
        if len(keys) > MAX_KEYS:
            raise InputError(f"{name} has more than {MAX_KEYS:,} keys. Give it the long layout.")
        if not kept:
            usual = [key for key, value in rows[0].items() if not isinstance(value, NESTED)]
        kept.append(block(at, rows, usual))
    headers = list(keys)

    def blocks(positions: Sequence[int]) -> Iterable[pl.DataFrame]:
        wanted = [headers[position] for position in positions]
        return kept if {*wanted} <= {*usual} else (block(*batch, wanted) for batch in records())

    return Table(name, counted_in, headers, blocks, records, under=under)


def follow_paths(table: Table, reading: Reading) -> Table:
    """Give each path that the options name a column, and each item of a `[]` a row."""
    named = [*reading.column.values(), *reading.use, *reading.conditions]
    unknown = [option for option in named if not matching(option, table.headers)]
    parts = [part.strip() for option in unknown for part in option.split(",")]
    paths = [part for part in parts if _root(part) in table.headers and part not in table.headers]
    if not paths:
        return table
    roots = {*map(_root, paths)} - {*parts, *named}

    def records() -> Iterator[Records]:
        for places, rows in table.records():
            flat = []
            for at, row in zip(places, rows, strict=True):
                rest = {key: value for key, value in row.items() if key not in roots}
                flat += [(at, rest | cells) for cells in _rows(table.place(at), row, paths)]
            yield [at for at, _ in flat], [row for _, row in flat]

    flat = tabulate(table.name, table.counted_in, records)
    # The keys that a pattern such as votes.* finds are labels, or readers.
    starts = [re.split(r"[^.]*[*?]", path)[0] for path in paths if "*" in path or "?" in path]
    titles = {
        position: header.removeprefix(start)
        for position, header in enumerate(flat.headers)
        for start in starts
        if header.startswith(start)
    }
    under = table.under if table.nested else 0
    return replace(
        table, headers=flat.headers, blocks=flat.blocks, nested=records, titles=titles, under=under
    )


def value_at(record: object, path: str) -> Any:  # noqa: ANN401
    """Return the first value that a path leads to."""
    if isinstance(record, dict) and path in record:
        return record[path]
    return next((value for *_, value in _walk(record, path, (), "")), None)


def _root(path: str) -> str:
    return re.split(r"[.\[]", path)[0]


def _rows(place: str, record: dict[str, Any], paths: Sequence[str]) -> list[dict[str, Any]]:
    """Return a row for each innermost item. Lists that stand side by side are read in step."""
    cells: dict[tuple[int, ...], dict[str, Any]] = {(): {}}
    lengths = set()
    for path in paths:
        found = list(_walk(record, path, (), ""))
        if "[]" in path:
            lengths.add(len({places[0] for places, *_ in found if places}))
        for places, header, value in found:
            cells.setdefault(places, {}).update({} if value is None else {header: value})
    if len(lengths - {0}) > 1:
        raise InputError(f"{place}: the lists that the paths name differ in length. Name one list.")
    outer = {places[:depth] for places in cells for depth in range(len(places))}
    return [
        {k: v for n in range(len(places) + 1) for k, v in cells.get(places[:n], {}).items()}
        for places in sorted(cells.keys() - outer)
    ]


def _walk(value: object, path: str, places: tuple[int, ...], done: str) -> Iterator[_Reached]:
    if not (step := _STEP.match(path)):
        yield places, done + path, None if path else value
        return
    (index, key), rest, value = step.groups(), path[step.end() :], decoded(value)
    items = list(value) if isinstance(value, list | tuple | np.ndarray) else []
    if index == "" and items:
        for place, item in enumerate(items):
            yield from _walk(item, rest, (*places, place), f"{done}[]")
    elif index and int(index) < len(items):
        yield from _walk(items[int(index)], rest, places, done + step[0])
    elif key and isinstance(value, dict):
        is_pattern = "*" in key or "?" in key
        for name in [k for k in value if fnmatchcase(str(k), key)] if is_pattern else [key]:
            yield from _walk(value.get(name), rest, places, f"{done}.{name}" if done else name)
    else:
        yield places, done + path, None


def _as_json(value: object) -> object:
    return list(value) if isinstance(value, set | np.ndarray) else as_text(value)
