"""Writing checked rows into an input table, which may be one that a team's ETL made."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import duckdb

from plausibly.errors import InputError
from plausibly.inputs import InputTable
from plausibly.warehouse.catalog import Found, column_types, find
from plausibly.warehouse.connection import Connection
from plausibly.warehouse.migrations import level
from plausibly.warehouse.sql import Sql, identifier, identifiers, run, value
from plausibly.wording import quoted

if TYPE_CHECKING:
    import polars as pl

_ROWS, _VALUES = Sql("incoming_rows"), Sql("incoming_values")


class Stored(NamedTuple):
    """The units that were new, that replaced stored ones, and that went."""

    added: int
    replaced: int
    removed: int


def create_inputs(connection: Connection, tables: Iterable[InputTable]) -> None:
    """Make those of the input tables that are not there."""
    level(connection)
    for table in tables:
        columns = {identifier(n): Sql(table.types.get(n, "varchar")) for n in table.columns}
        run(connection, "loading/create", table=identifier("main", table.name), columns=columns)


def store(
    connection: Connection,
    table: InputTable,
    rows: "pl.DataFrame",
    origins: Sequence[str] = (),
    *,
    replace: bool = False,
) -> Stored:
    """Store `rows` in place of the stored rows of the same units, or with `replace` of all.

    A stored round that begins with one of the `origins` was numbered by an earlier version of the
    same file. Such units go if their first column comes in, whether or not a row replaces them.
    """
    create_inputs(connection, [table])
    target = find(connection, table.name)
    if not target or target.is_view:
        raise InputError(f"{table.name} is a view. Load its own tables, or use another --db.")
    connection.register(_ROWS, rows)
    connection.register(_VALUES, _without_blanks(rows))
    columns = _fit_columns(connection, target, table)
    unit = {
        identifier(name): identifier("stored", name) if name in columns else Sql("null")
        for name in table.unit
    }

    def apply(file: str, **arguments: object) -> int:
        tables = {"table": target.sql, "incoming": _ROWS, "unit": unit}
        return int(value(run(connection, f"loading/{file}", **tables, **arguments)))

    outdated = list(origins) if "round" in columns else []
    going = {"replace": replace, "origins": outdated}
    going |= {"group": identifier(table.unit[0]) if outdated else None}
    replaced = apply("count", replace=False, group=None)
    removed = apply("count", **going) - replaced
    given = [name for name in columns if name in rows.columns]
    try:
        if table.merges and not replace:
            for column in identifiers(name for name in given if name not in table.unit):
                apply("merge", column=column)
        else:
            apply("delete", **going)
        apply("insert", columns=identifiers(given), values=_VALUES)
    except duckdb.ConstraintException as error:
        raise InputError(
            f"The table {table.name} refuses these rows. Mend them, or its constraint. ({error})"
        ) from error
    return Stored(rows.n_unique(list(table.unit)) - replaced, replaced, removed)


def _without_blanks(rows: "pl.DataFrame") -> "pl.DataFrame":
    return rows.with_columns(
        column.replace("", None) for column in rows if not column.dtype.is_numeric()
    )


def _fit_columns(connection: Connection, target: Found, table: InputTable) -> list[str]:
    """Add the optional columns that the rows need, and refuse values that a column would alter."""
    remedy = f"Rename it, use another --db, or fill another table and run with --{table.kind} NAME."
    types = column_types(connection, target, table, remedy)
    for name, kind, *_ in connection.execute(f"describe {_VALUES}").fetchall():
        column = identifier(name)
        if name not in types:
            if value(connection.execute(f"select count({column}) from {_VALUES}")):
                connection.execute(f"alter table {target.sql} add column {column} {kind}")
                types[name] = kind
        elif types[name] != kind:
            changes = f"try_cast({column} as {types[name]})::{kind} is distinct from {column}"
            first = connection.execute(f"select min({column}) from {_VALUES} where {changes}")
            if (altered := value(first)) is not None:
                raise InputError(
                    f"{table.name}.{name} is of type {types[name]}, which can't hold "
                    f"{quoted(str(altered))} exactly. In a DuckDB client, run: "
                    f"alter table {table.name} alter {name} type {kind}"
                )
    return list(types)
