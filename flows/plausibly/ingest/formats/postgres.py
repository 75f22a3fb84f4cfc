"""A table, a view or a query of Postgres."""

import hashlib
import re
from typing import TYPE_CHECKING

import pyarrow as pa

from plausibly.environment import expand, shown
from plausibly.errors import InputError
from plausibly.ingest.formats.file import File
from plausibly.postgres import ask, transaction
from plausibly.wording import quoted

if TYPE_CHECKING:
    from adbc_driver_manager.dbapi import Cursor

_PLAIN = pa.string(), pa.int16(), pa.int32(), pa.int64(), pa.float32(), pa.float64(), pa.bool_()
# Every type has a JSON form. In it an array is a list, and 7.00 can be told from the text "7.00".
_AS_TEXT = (
    "case jsonb_typeof({0}) when 'number' "
    "then trim_scale(({0} #>> '{{}}')::numeric)::text else {0} #>> '{{}}' end"
)
# The type json takes two escapes that jsonb and text refuse: a NUL, and half of a surrogate pair.
# Escaped backslashes are first spelled another way, so that none is taken for an escape's start.
_AS_JSONB = (
    r"regexp_replace(replace(to_json({0})::text, $$\\$$, $$\u005c$$), "
    r"$$\\u0000|\\ud[89ab]..(?!\\ud[c-f])|(?<!\\ud[89ab]..)\\ud[c-f]..$$, $$\\ufffd$$, 'gi')::jsonb"
)
# Postgres would write an instant in the connection's time zone, and so one id in several ways.
_IN_UTC = (
    "to_jsonb((to_jsonb({0} at time zone 'UTC') #>> '{{}}') "
    "|| case when isfinite({0}) then '+00:00' else '' end)"
)
_NAME_PART = re.compile(r'(?:^|\.)(?:"((?:[^"]|"")+)"(?=\.|$)|([^.]*))')


def fetch(address: str, table: str | None, query: str | None) -> tuple[File, pa.Table]:
    """Return all the rows, and what stands for their file. Nothing on the server can change."""
    if (table is None) == (query is None):
        raise InputError("Say what to read from Postgres, with either --table or --query.")
    with transaction(address) as cursor:
        cursor.execute("set transaction read only")
        if query is not None:
            rows, stem = f"(\n{query.strip().rstrip(';')}\n)", "query"
        elif found := _find(cursor, table or ""):
            rows, stem = found
        else:
            raise InputError(
                f"{shown(address)} has no table {quoted(table or '')}. Check its name."
            )
        fetched = _read(cursor, rows)
    # Another user, or another way to the same server, must replace the same rows.
    place = re.sub(r"^.*@|^\w+://|:\d+|\?.*", "", shown(expand(address)))
    what = table or f"query-{hashlib.sha256(rows.encode()).hexdigest()[:8]}"
    name = f"the table {table}" if table else "the query"
    return File(name, stem, "", f"postgresql/{place}/{what}", b""), fetched


def _find(cursor: "Cursor", table: str) -> tuple[str, str] | None:
    """Return a table's name for SQL, and its last part. It may be quoted as in SQL, or be bare."""
    parts = _NAME_PART.findall(table)
    if len(parts) == 3 and ask(cursor, "select current_database()::text")[0][0] in parts[0]:
        del parts[0]
    exact = [inside.replace('""', '"') or bare for inside, bare in parts]
    folded = [inside.replace('""', '"') or bare.strip().lower() for inside, bare in parts]
    for names in exact, folded, [table], table.split(".", 1):
        if len(names) <= 2 and all(names):
            spelled = ".".join('"' + name.replace('"', '""') + '"' for name in names)
            if found := ask(cursor, "select to_regclass($1)::text", spelled)[0][0]:
                return found, exact[-1] if names is folded else names[-1]
    return None


def _read(cursor: "Cursor", rows: str) -> pa.Table:
    cursor.execute(f"select * from {rows} as given limit 0")
    fields = cursor.fetch_arrow_table().schema
    names = [f"c{position}" for position in range(len(fields))]
    inner, outer = names.copy(), names.copy()
    for position, (name, field) in enumerate(zip(names, fields, strict=True)):
        if field.type not in _PLAIN or field.metadata:
            is_instant = pa.types.is_timestamp(field.type) and field.type.tz
            inner[position] = f"{(_IN_UTC if is_instant else _AS_JSONB).format(name)} as {name}"
            outer[position] = _AS_TEXT.format(name)
    # The offset keeps Postgres from converting a value again at each mention of it.
    converted = f"select {', '.join(inner)} from {rows} as given({', '.join(names)}) offset 0"
    cursor.execute(f"select {', '.join(outer)} from ({converted}) as converted")
    return cursor.fetch_arrow_table().rename_columns(fields.names)
