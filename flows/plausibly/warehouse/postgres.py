"""Copies of the result views as tables in Postgres: which tables are ours, and making them.

No table is dropped or emptied, so grants, keys and views on them last. Readers see the old rows
until the one transaction commits.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from plausibly.environment import shown
from plausibly.errors import InputError
from plausibly.postgres import ask, transaction
from plausibly.warehouse.marts import SIGNATURE, marts
from plausibly.warehouse.postgres_rows import columns_of, renew_rows
from plausibly.warehouse.sql import identifier, literal, source

if TYPE_CHECKING:
    from adbc_driver_manager.dbapi import Cursor

_LONGEST_NAME = 63  # bytes; Postgres would cut a longer one
# A check that is always true. Unlike a comment, nobody has a reason to edit it.
_MARK = "published_by_plausibly"
_TYPES = {
    pa.string(): "text",
    pa.bool_(): "boolean",
    pa.int32(): "integer",
    pa.int64(): "bigint",
    pa.float32(): "real",
    pa.float64(): "double precision",
    pa.date32(): "date",
    pa.timestamp("us", "UTC"): "timestamptz",
}


class _Existing(NamedTuple):
    """What sql/postgres/objects.sql says of an object."""

    is_ours: bool
    needs_mark: bool
    needs_identity: bool


def renew_tables(address: str, schema: str, files: Mapping[str, Path], patience: float) -> None:
    """Give each view's table the rows of its Parquet file. Wait `patience` seconds for a lock."""
    if not 0 < len(schema.encode()) <= _LONGEST_NAME:
        raise InputError(
            f"The schema's name should have 1 to {_LONGEST_NAME} bytes. Choose another."
        )
    with transaction(address) as cursor:
        # Each statement must see what was committed while it waited for a lock.
        cursor.execute("set transaction isolation level read committed")
        cursor.execute(f"set local lock_timeout = {int(min(patience, 2e6) * 1000) + 1}")
        ask(cursor, "select pg_advisory_xact_lock(hashtext('plausibly.' || $1))::text", schema)
        # Asking for a schema that is there would need the right to make one.
        if not ask(cursor, "select 1 from pg_namespace where nspname = $1", schema):
            cursor.execute(f"create schema {identifier(schema)}")
        objects = ask(cursor, source("postgres/objects"), schema, _MARK, SIGNATURE)
        existing = {name: _Existing(*facts) for name, *facts in objects if name in files}
        if taken := [name for name, found in existing.items() if not found.is_ours]:
            raise InputError(
                f"{shown(address)} has {schema}.{taken[0]}, and Plausibly did not make it, so "
                "nothing was exported. Rename it, or name another schema."
            )
        for view, file in files.items():
            _prepare(cursor, schema, view, file, existing.get(view))
        renew_rows(cursor, schema, files)


def _prepare(cursor: "Cursor", schema: str, view: str, file: Path, found: _Existing | None) -> None:
    """Leave a marked table with the file's columns. A later release may add some."""
    table, mart = identifier(schema, view), marts()[view]
    if not found:
        cursor.execute(f"create table {table} ()")
        cursor.execute(f"comment on table {table} is {literal(f'{mart.grain} {SIGNATURE}')}")
    if not found or found.needs_mark:
        cursor.execute(f"alter table {table} add constraint {_MARK} check (true) no inherit")
    # Without one, Postgres refuses to update or delete in a table that it replicates.
    if not found or found.needs_identity:
        cursor.execute(f"alter table {table} replica identity full")
    present = columns_of(cursor, table)
    for field in (field for field in pq.read_schema(file) if field.name not in present):
        column = identifier(field.name)
        cursor.execute(f"alter table {table} add column {column} {_TYPES[field.type]}")
        cursor.execute(f"comment on column {table}.{column} is {literal(mart.columns[field.name])}")
