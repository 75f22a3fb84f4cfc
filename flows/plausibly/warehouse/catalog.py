"""Looking up the tables and views that a warehouse holds."""

from dataclasses import astuple, dataclass

import duckdb

from plausibly.errors import InputError
from plausibly.inputs import InputTable
from plausibly.warehouse.connection import Connection
from plausibly.warehouse.sql import Sql, identifier, records, run, value


@dataclass(frozen=True)
class Found:
    """A table or view."""

    database_name: str
    schema_name: str
    name: str
    is_view: bool
    comment: str | None

    @property
    def sql(self) -> Sql:
        """The full name, quoted."""
        return identifier(self.database_name, self.schema_name, self.name)


def find(connection: Connection, name: str) -> Found | None:
    """Find `schema.name`, or `name` in the schema main, in any letter case."""
    found = records(run(connection, "catalog/find", name=name))
    return Found(**found[0]) if found else None


def lacked_columns(connection: Connection, found: Found, table: InputTable) -> list[str]:
    """Return the required columns that a table or view lacks. A view is not run for this."""
    query = (
        "select lower(column_name) from duckdb_columns() "
        "where database_name = ? and schema_name = ? and table_name = ?"
    )
    names = connection.execute(query, astuple(found)[:3]).fetchall()
    return [column for column in table.required if (column,) not in names]


def column_types(
    connection: Connection, found: Found, table: InputTable, remedy: str
) -> dict[str, str]:
    """Return the type of each input column of a table or view. Fail if it lacks a required one."""
    described = connection.execute(f"describe {found.sql}").fetchall()
    types = {name.lower(): kind for name, kind, *_ in described}
    if missing := [column for column in table.required if column not in types]:
        raise InputError(
            f"{found.schema_name}.{found.name} has no column {', '.join(missing)}, so it "
            f"can't be the table of {table.name}. {remedy}"
        )
    return {column: types[column] for column in table.columns_among(types) if column in types}


def holds_others(connection: Connection, name: str, column: str, pattern: str) -> bool:
    """Return whether a table of this name lacks the column, or has a value unlike the pattern."""
    if not (found := find(connection, name)):
        return False
    unlike = f"({identifier(column)}::varchar similar to ?) is not true"
    try:
        return bool(
            value(connection.execute(f"select count_if({unlike}) from {found.sql}", [pattern]))
        )
    except duckdb.BinderException:
        return True
