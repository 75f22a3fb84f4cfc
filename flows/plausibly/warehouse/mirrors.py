"""What the warehouse remembers of its sources."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from plausibly.inputs import InputTable
from plausibly.warehouse.catalog import find
from plausibly.warehouse.connection import Connection
from plausibly.warehouse.sql import value


class KeptPart(NamedTuple):
    """The checked rows of a file, or of one table in an archive."""

    name: str
    counted_in: str
    origin: str
    content: bytes


class Mirror(NamedTuple):
    """What the sources last put in an input table."""

    stamp: str
    table_hash: str
    filled: Sequence[str]
    content: bytes


def stamps(connection: Connection) -> dict[tuple[str, str], str]:
    """Return the stamp that each file of each source had when it was read."""
    rows = connection.execute("select source, file, stamp from _plausibly.source_parts").fetchall()
    return {(source, file): stamp for source, file, stamp in rows}


def keep_parts(
    connection: Connection, source: str, file: str, stamp: str, parts: Sequence[KeptPart]
) -> None:
    """Remember what a file gave. Forget its earlier parts first."""
    connection.executemany(
        "insert into _plausibly.source_parts values (?, ?, ?, ?, ?, ?, ?, ?)",
        [(source, file, stamp, position, *part) for position, part in enumerate(parts)],
    )


def forget_parts(connection: Connection, files: Collection[tuple[str, str]]) -> None:
    """Forget what some files gave. Each is named by its source's key and its own name."""
    if files:
        pairs = "[source, file] in (select unnest(?))"
        connection.execute(
            f"delete from _plausibly.source_parts where {pairs}", [[*map(list, files)]]
        )


def kept_parts(connection: Connection, source: str) -> list[KeptPart]:
    """Return what a source's files gave, in their order."""
    query = """
        select name, counted_in, origin, content from _plausibly.source_parts
        where source = ? order by string_split(file, '/'), position
    """
    return [KeptPart(*row) for row in connection.execute(query, [source]).fetchall()]


def last_mirror(connection: Connection, table: InputTable) -> Mirror | None:
    """Return what a table's sources last put there, if any has been mirrored."""
    query = "select stamp, table_hash, filled, content from _plausibly.mirrors where input = ?"
    return next((Mirror(*row) for row in connection.execute(query, [table.name]).fetchall()), None)


def keep_mirror(connection: Connection, table: InputTable, mirror: Mirror) -> None:
    """Remember a table's mirror in place of its last."""
    connection.execute("delete from _plausibly.mirrors where input = ?", [table.name])
    connection.execute(
        "insert into _plausibly.mirrors values (?, ?, ?, ?, ?)", [table.name, *mirror]
    )


def table_hash(connection: Connection, table: InputTable) -> str:
    """Return what changes if anything else writes to the table. So may a new DuckDB, harmlessly."""
    if not (found := find(connection, table.name)):
        return ""
    return str(value(connection.execute(f"select sum(hash(stored)) from {found.sql} as stored")))
