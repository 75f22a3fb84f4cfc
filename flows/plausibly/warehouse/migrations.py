"""The private schema `_plausibly`, brought up to date by numbered migrations."""

from collections.abc import Iterator
from contextlib import contextmanager

from plausibly.errors import InputError
from plausibly.warehouse.catalog import find
from plausibly.warehouse.connection import Connection, Warehouse
from plausibly.warehouse.sql import SQL, run, source, value

MIGRATIONS = sorted(path.stem for path in (SQL / "migrations").glob("*.sql"))


def level(connection: Connection) -> int:
    """Return how many migrations the warehouse has had. Refuse one from a newer release."""
    if not find(connection, "_plausibly.migrations"):
        return 0
    applied: int = value(connection.execute("select max(level) from _plausibly.migrations")) or 0
    if applied > len(MIGRATIONS):
        raise InputError(
            f"This warehouse was written by a newer Plausibly: its format is {applied}, and this "
            f"release knows {len(MIGRATIONS)}. Upgrade Plausibly."
        )
    return applied


@contextmanager
def as_if_current(warehouse: Warehouse) -> Iterator[Connection]:
    """Connect to read. Migrations that the warehouse lacks are applied only for this look."""
    with warehouse.open(read_only=True) as connection:
        if level(connection) == len(MIGRATIONS):
            yield connection
            return
    with warehouse.open() as connection:
        migrate(connection)
        yield connection
        connection.execute("rollback; begin")


def migrate(connection: Connection) -> None:
    """Apply the migrations that the warehouse lacks."""
    applied = level(connection)
    if not applied and not find(connection, "_plausibly.migrations"):
        taken = "schema_name = '_plausibly' and database_name = current_database()"
        if connection.execute(f"from duckdb_schemas() where {taken}").fetchall():
            raise InputError(
                "The warehouse has a schema _plausibly that Plausibly did not make. Rename it, "
                "or use another warehouse with --db."
            )
        connection.execute("create schema _plausibly")
        run(connection, "catalog/ledger")
    for number, name in enumerate(MIGRATIONS[applied:], start=applied + 1):
        connection.execute(source(f"migrations/{name}"))
        connection.execute("insert into _plausibly.migrations values (?, ?, now())", [number, name])
