"""Looking up the tables and views that a warehouse holds."""

from dataclasses import astuple, dataclass
from pathlib import Path

import duckdb

from plausibly.errors import InputError
from plausibly.inputs import InputTable
from plausibly.warehouse.connection import Connection
from plausibly.warehouse.parts import staged_file
from plausibly.warehouse.scripts import identifier, literal, read_parquet, records

_FIND = """
select database_name, schema_name, name, is_view, comment
from (
    select database_name, schema_name, table_name as name, false as is_view, comment
    from duckdb_tables()
    union all
    select database_name, schema_name, view_name, true, comment from duckdb_views()
)
where
    database_name = current_database()
    and lower(schema_name || '.' || name) in (lower($1), 'main.' || lower($1))
"""


@dataclass(frozen=True)
class Relation:
    """A table or view."""

    database_name: str
    schema_name: str
    name: str
    is_view: bool
    comment: str | None

    @property
    def sql(self) -> str:
        """Its full name, quoted."""
        return identifier(self.database_name, self.schema_name, self.name)


def find(connection: Connection, name: str) -> Relation | None:
    """Find `schema.name`, or `name` in the schema main, in any letter case."""
    found = records(connection, _FIND, name)
    return Relation(**found[0]) if found else None


def lacked_columns(connection: Connection, relation: Relation, table: InputTable) -> list[str]:
    """Return the required columns that `relation` was made without. A view is not run for this."""
    query = (
        "select lower(column_name) from duckdb_columns() "
        "where database_name = ? and schema_name = ? and table_name = ?"
    )
    names = connection.execute(query, astuple(relation)[:3]).fetchall()
    return [column for column in table.required if (column,) not in names]


def column_types(
    connection: Connection, relation: Relation, table: InputTable, remedy: str
) -> dict[str, str]:
    """Return the type of each input column that `relation` has. It must have the required ones."""
    described = connection.execute(f"describe {relation.sql}").fetchall()
    types = {name.lower(): kind for name, kind, *_ in described}
    if missing := [column for column in table.required if column not in types]:
        raise InputError(
            f"{relation.schema_name}.{relation.name} has no column {', '.join(missing)}, so it "
            f"can't be the table of {table.name}. {remedy}"
        )
    return {column: types[column] for column in table.columns if column in types}


def copy_input(connection: Connection, table: InputTable, name: str, folder: Path) -> None:
    """Copy an input to `folder` as tidy text, NULL in any column it lacks: `given_<table>`."""
    option = table.option
    relation = None if name.lower() == "none" else find(connection, name)
    if not relation and name.lower() not in ("none", table.name):
        raise InputError(f"{option} is {name!r}, but the warehouse has no such table or view.")
    remedy = f"Name the right table with {option} NAME, or give {option} none."
    file = staged_file(folder, f"given_{table.name}")
    try:
        present = column_types(connection, relation, table, remedy) if relation else {}
        columns = ", ".join(
            f"tidy({identifier(column) if column in present else 'null'}) as {identifier(column)}"
            for column in table.columns
        )
        source = f"from {relation.sql}" if relation else "limit 0"
        connection.execute(f"copy (select {columns} {source}) to {literal(file)}")
    except (duckdb.ProgrammingError, duckdb.DataError) as error:
        raise InputError(f"{name} can't be read. Mend that view, or {option}. ({error})") from error
    connection.execute(f"create temp view given_{table.name} as from {read_parquet([file])}")
