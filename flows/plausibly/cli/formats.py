"""A query's rows on stdout, as a table, CSV or JSON."""

import csv
import json
import math
import re
from decimal import Decimal
from types import SimpleNamespace

from rich.cells import cell_len

from plausibly.spreadsheets import FORMULA, PLAIN_NUMBER
from plausibly.wording import printable

Row = tuple[object, ...]


def print_table(columns: list[str], rows: list[Row]) -> None:
    """Print aligned columns. Numbers are rounded for the eye, and text is never cut."""
    lines = [[printable(name) for name in columns], *([_shown(v) for v in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    numeric = [any(_is_number(row[at]) for row in rows) for at in range(len(columns))]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        cells = []
        for cell, width, to_the_right in zip(line, widths, numeric, strict=True):
            padding = " " * (width - cell_len(cell))
            cells.append(padding + cell if to_the_right else cell + padding)
        print("  ".join(cells).rstrip())


def print_csv(columns: list[str], rows: list[Row]) -> None:
    """Print CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    # The writer quotes a carriage return only if its lines end in one, so that is cut off here.
    writer = csv.writer(SimpleNamespace(write=lambda line: print(line.removesuffix("\r\n"))))
    writer.writerow(map(_inert, columns))
    writer.writerows(map(_inert, row) for row in rows)


def print_json(columns: list[str], rows: list[Row]) -> None:
    """Print one array of objects. A repeated column name gets a number, so that none is lost."""
    keys: list[str] = []
    for name in columns:
        numbered = (f"{name}_{n}" if n else name for n in range(len(columns) + 1))
        keys.append(next(k for k in numbered if k not in keys and (k == name or k not in columns)))
    objects = (
        json.dumps(_plain(dict(zip(keys, row, strict=True))), ensure_ascii=False) for row in rows
    )
    print("[" + ",\n ".join(objects) + "]")


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4f}" if value == 0 or 5e-5 <= abs(value) < 1e15 else f"{value:.1e}"
    return "NULL" if value is None else printable(_as_text(value))


def _inert(value: object) -> object:
    if value is None or _is_number(value):
        return value
    text = _as_text(value)
    return "'" + text if re.match(FORMULA, text) and not re.fullmatch(PLAIN_NUMBER, text) else text


def _as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _plain(value: object) -> object:
    """Return a value as JSON can hold it."""
    match value:
        case dict():
            return {str(key): _plain(item) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
        case Decimal() if value == value.to_integral_value():
            return int(value)
        case float() | Decimal():
            return float(value) if math.isfinite(value) else None
        case None | int() | str():
            return value
        case _:
            return str(value)
