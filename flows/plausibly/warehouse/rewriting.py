"""Writing the warehouse anew. A deleted row's bytes stay in a DuckDB file, and a copy has none.

The copy is made in the work folder while the warehouse is held, and one rename puts it in place.
"""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from graphlib import TopologicalSorter
from pathlib import Path
from typing import NamedTuple

import duckdb

from plausibly.errors import StorageError
from plausibly.files import remove, restrict
from plausibly.warehouse.connection import NO_DOWNLOADS, Connection, Warehouse
from plausibly.warehouse.faults import explaining
from plausibly.warehouse.sql import identifier, identifiers, literal, run, value

_COPY = "_plausibly_copy"


class _Table(NamedTuple):
    """A row of sql/rewriting/tables.sql."""

    path: list[str]
    columns: list[str]
    foreign_keys: list[
        tuple[str, list[str], list[str]]
    ]  # the parent, the columns, and the parent's


def rewrite(warehouse: Warehouse) -> None:
    """Replace the file by one with the same content and permissions. The caller has the turn."""
    path, folder = warehouse.path.resolve(), warehouse.work / "spill-copy"
    # Under the same name, since a view may call a table by its database.
    copy = folder / path.name
    try:
        with ExitStack() as held_longer, warehouse.open() as connection:
            for left in warehouse.work.glob("spill-*"):  # by processes that were killed
                remove(left)
            folder.mkdir(mode=0o700)
            connection.commit()
            with explaining(path):
                connection.execute("checkpoint")  # so that no log is left for the copy to replay
                _copy_database(connection, copy)
            with copy.open("rb+") as file:
                os.fsync(file.fileno())
            # No writer may open the new file before the old is closed, which removes their log.
            reader = held_longer.enter_context(duckdb.connect(copy, read_only=True))
            reader.execute(NO_DOWNLOADS)
            _refuse_differences(connection, reader)
            _copy_permissions(path, copy)
            connection.begin()
            copy.replace(path)
    except (duckdb.Error, OSError) as error:
        if isinstance(error, TimeoutError):
            raise
        raise StorageError(
            f"The runs are pruned, but {warehouse.path} can't be written anew, so deleted rows are "
            "still in its bytes. Nothing else has changed. Mend the cause, see that its disk has "
            f"room for a copy, and prune again. ({error})"
        ) from error
    finally:
        remove(folder)


def _copy_database(connection: Connection, copy: Path) -> None:
    """Copy table by table, as DuckDB's own copy would fail on a table that refers to itself."""
    original, version, block_size = connection.execute("""
        select database_name, rtrim(tags['storage_version'], '+'), block_size
        from duckdb_databases() inner join pragma_database_size() using (database_name)
        where database_name = current_database()
    """).fetchall()[0]
    options = f"type duckdb, storage_version {literal(version)}, block_size {block_size}"
    connection.execute(f"attach {literal(copy)} as {_COPY} ({options})")
    connection.execute(f"copy from database {identifier(original)} to {_COPY} (schema)")
    tables = [
        _Table(*row) for row in run(connection, "rewriting/tables", database=original).fetchall()
    ]
    for table in _parents_first(tables):
        _copy_rows(connection, original, table)
    _copy_triggers(connection, original)
    connection.execute(f"checkpoint {_COPY}")  # detaching would keep quiet about a failure
    connection.execute(f"detach {_COPY}")


def _parents_first(tables: Sequence[_Table]) -> list[_Table]:
    """Order tables by their foreign keys, which DuckDB allows only within a schema."""
    by_name = {(*table.path[:-1], table.path[-1].lower()): table for table in tables}
    parents = {
        name: {(*name[:-1], parent.lower()) for parent, _, _ in table.foreign_keys} - {name}
        for name, table in by_name.items()
    }
    return [by_name[name] for name in TopologicalSorter(parents).static_order() if name in by_name]


def _copy_rows(connection: Connection, original: str, table: _Table) -> None:
    old, new = identifier(original, *table.path), identifier(_COPY, *table.path)
    columns = ", ".join(identifiers(table.columns))
    insert = f"insert into {new} ({columns}) select {columns} from {old} as child"
    to_itself = [key for key in table.foreign_keys if key[0].lower() == table.path[-1].lower()]
    if not to_itself:
        connection.execute(insert)
        return
    # A row can enter only after its parent's statement, so they go in a generation at a time.
    connection.execute(f"create temp table waiting as select rowid as id from {old}")
    is_ready = "child.rowid in (from temp.waiting)"
    for _, referring, referred in to_itself:
        pairs = zip(identifiers(referring), identifiers(referred), strict=True)
        same = " and ".join(f"child.{column} = parent.{key}" for column, key in pairs)
        is_waiting = "parent.rowid in (from temp.waiting)"
        is_ready += f" and not exists (from {old} as parent where {is_waiting} and {same})"
    while value(connection.execute(f"{insert} where {is_ready}")):
        ready = f"select child.rowid from {old} as child where {is_ready}"
        connection.execute(f"delete from temp.waiting where id in ({ready})")
    # Any that are left form a cycle, and DuckDB then says so.
    connection.execute(
        f"{insert} where child.rowid in (from temp.waiting); drop table temp.waiting"
    )


def _copy_triggers(connection: Connection, original: str) -> None:
    """DuckDB's copy of the schema leaves the triggers out."""
    triggers = "select schema_name, sql from duckdb_triggers() where database_name = ?"
    for schema, statement in connection.execute(triggers, [original]).fetchall():
        connection.execute(f"use {identifier(_COPY, schema)}")
        connection.execute(statement)
    connection.execute(f"use {identifier(original)}")


def _refuse_differences(original: Connection, copy: Connection) -> None:
    old, new = (Counter(run(db, "rewriting/definitions").fetchall()) for db in (original, copy))
    for name, *_ in old - new:
        raise StorageError(
            f"DuckDB can't copy {name} as it is. Drop that, and make it again after."
        )


def _copy_permissions(original: Path, copy: Path) -> None:
    """Neither file is opened here, as that would drop DuckDB's lock on it."""
    wanted = original.stat()
    with suppress(OSError):  # only root can give a file away
        os.chown(copy, wanted.st_uid, -1)
    restrict(copy, wanted.st_mode, wanted.st_gid, original)
    if copy.stat().st_gid != wanted.st_gid:
        return
    with suppress(OSError, AttributeError):  # Linux keeps access control lists in these
        for name in {*os.listxattr(copy)} - {*os.listxattr(original)}:
            os.removexattr(copy, name)
        for name in os.listxattr(original):
            os.setxattr(copy, name, os.getxattr(original, name))
    with suppress(PermissionError):  # a disk without modes
        copy.chmod(wanted.st_mode)
