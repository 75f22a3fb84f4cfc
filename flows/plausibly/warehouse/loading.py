"""Writing checked rows into an input table, which may be one that a team's ETL made."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

import duckdb

from plausibly.errors import InputError
from plausibly.inputs import Blanked, InputTable
from plausibly.warehouse.catalog import Found, column_types, find
from plausibly.warehouse.connection import Connection
from plausibly.warehouse.migrations import level
from plausibly.warehouse.sql import (
    Relation,
    Sql,
    execute,
    identifier,
    identifiers,
    is_empty,
    literal,
    query,
    read_parquet,
    run,
    value,
)
from plausibly.wording import quoted

if TYPE_CHECKING:
    import polars as pl

# DuckDB's. It compresses rows that come in whole groups once, and others again as it merges them.
_ROW_GROUP = 122_880


class UnitCounts(NamedTuple):
    """The units that were new, that replaced stored ones, and that went."""

    added: int
    replaced: int
    removed: int
    was_empty: bool  # the table, beforehand


def create_inputs(connection: Connection, tables: Iterable[InputTable]) -> None:
    """Make the input tables that are not there yet."""
    level(connection)
    for table in tables:
        names = (name for name in table.columns if name not in table.late)
        columns = {identifier(name): Sql(table.types.get(name, "varchar")) for name in names}
        run(connection, "loading/create", table=identifier("main", table.name), columns=columns)


def store(
    connection: Connection,
    table: InputTable,
    rows: "pl.DataFrame",
    origins: Sequence[str] = (),
    *,
    replace: bool = False,
) -> UnitCounts:
    """Store `rows` in place of the stored rows of the same units, or with `replace` of all.

    A stored unit that one of the `origins` numbered came from an earlier version of the
    same file. It goes even if no row replaces it, so long as any other first column comes in.
    """
    target = _target(connection, table)
    was_empty = is_empty(connection, target.sql)
    rows = rows.select(column for column in rows if column.name in table.unit or column.count())
    with _as_table(rows) as incoming:
        values = _without_blanks(incoming, rows)
        columns = _fit_columns(connection, target, table, values)
        unit = _unit(table.unit, columns)

        def apply(file: str, **arguments: object) -> int:
            tables = {"table": target.sql, "incoming": incoming, "unit": unit}
            return int(value(run(connection, f"loading/{file}", **tables, **arguments)))

        is_numbered = origins and table.numbered in columns
        going = {
            "replace": replace,
            "origins": list(origins),
            "numbered": identifier(str(table.numbered)) if is_numbered else None,
            "group": None if table.unit[0] == table.numbered else identifier(table.unit[0]),
        }
        replaced = 0 if was_empty else apply("count", replace=False, numbered=None)
        removed = 0 if was_empty else apply("count", **going) - replaced
        given = [name for name in columns if name in rows.columns]
        is_merging = table.merges and not replace
        try:
            if is_merging:
                for name in (name for name in given if name not in table.unit):
                    blank = Sql("null" if name == table.vector else "''")
                    apply("merge", column=identifier(name), blank=blank)
            elif not was_empty:
                apply("delete", **going)
            some_stay = Sql("true") if is_merging else None
            apply("insert", columns=identifiers(given), values=values, some_stay=some_stay)
        except duckdb.ConstraintException as error:
            raise InputError(
                f"The table {table.name} refuses these rows. Mend them or its constraint. ({error})"
            ) from error
        key = ", ".join(identifiers(table.unit))
        n_units = value(connection.execute(f"select count(distinct hash({key})) from {incoming}"))
    return UnitCounts(n_units - replaced, replaced, removed, was_empty)


def stored_rows(
    connection: Connection, table: InputTable, rows: "pl.DataFrame", origins: Sequence[str] = ()
) -> "pl.DataFrame":
    """Return the stored rows that these rows, from files of these origins, could meet or repeat."""
    target, key = _target(connection, table), table.unit[0]
    names = list(_column_types(connection, target, table))
    if key not in names or is_empty(connection, target.sql):
        return rows.clear()
    others = {name: Sql(table.types[name]) for name in names if name in table.types}
    others |= {name: Sql("double") for name in names if table.is_number(name)}
    with _as_table(rows.select(key).unique()) as incoming:
        rows_met = query(
            "loading/stored",
            table=target.sql,
            incoming=incoming,
            key=identifier(key),
            texts=identifiers(name for name in names if name not in others),
            others={identifier(name): kind for name, kind in others.items()},
            numbered=identifier(str(table.numbered)) if table.numbered in names else None,
            origins=list(origins),
            of_any_file=key == table.numbered,
        )
        return _as_frame(connection, rows_met)


def clear_blanked(connection: Connection, table: InputTable, blanked: Blanked) -> None:
    """Clear what an earlier load stored for a value, and this one takes for a blank."""
    target = _target(connection, table)
    columns = list(column_types(connection, target, table, ""))
    ids = blanked.ids
    with nullcontext() if ids is None else _as_table(ids) as incoming:
        unit = _unit([] if ids is None else ids.columns, columns)
        given = {"table": target.sql, "incoming": incoming, "unit": unit, "values": blanked.values}
        if not table.merges:
            run(connection, "loading/blank_rows", columns=identifiers(table.answer), **given)
        for name in table.optional if table.merges else ():
            if name in columns and not name.endswith("_id") and name != table.vector:
                run(connection, "loading/blank_cells", column=identifier(name), **given)


def withdraw(
    connection: Connection, table: InputTable, cells: "pl.DataFrame", units: "pl.DataFrame"
) -> None:
    """Clear the cells that are not NULL in `cells`, and remove the `units`."""
    target = _target(connection, table)
    columns = list(column_types(connection, target, table, ""))
    cleared = [name for name in table.optional if name in columns and cells[name].count()]
    given = {"table": target.sql, "unit": _unit(table.unit, columns)}
    with _as_table(cells) as incoming:
        for name in cleared:  # each value is its own blank
            column = {"column": identifier(name), "blank": identifier("incoming", name)}
            run(connection, "loading/merge", incoming=incoming, **column, **given)
    with _as_table(units) as incoming:
        run(connection, "loading/delete", incoming=incoming, replace=False, numbered=None, **given)


def _target(connection: Connection, table: InputTable) -> Found:
    create_inputs(connection, [table])
    target = find(connection, table.name)
    if not target or target.is_view:
        raise InputError(f"{table.name} is a view. Load its own tables, or use another --db.")
    return target


def _column_types(connection: Connection, target: Found, table: InputTable) -> dict[str, str]:
    remedy = f"Rename it, use another --db, or fill another table and run with --{table.kind} NAME."
    return column_types(connection, target, table, remedy)


def _unit(names: Sequence[str], stored: Sequence[str]) -> dict[Sql, Sql]:
    return {identifier(n): identifier("stored", n) if n in stored else Sql("null") for n in names}


@contextmanager
def _as_table(rows: "pl.DataFrame") -> Iterator[Sql]:
    """From a file DuckDB reads a few rows at a time. It would copy a frame whole."""
    has_lists = any(kind.is_nested() for kind in rows.dtypes)
    with TemporaryDirectory(prefix="plausibly-") as folder:
        with (path := Path(folder, "rows.parquet")).open("wb") as file:
            rows.write_parquet(
                file,
                compression="lz4",
                statistics=False,
                row_group_size=2**14 if has_lists else 2 * _ROW_GROUP,
            )
        yield Sql(f"(from {read_parquet([path])})")


def _as_frame(connection: Connection, rows: Relation) -> "pl.DataFrame":
    import polars as pl

    with TemporaryDirectory(prefix="plausibly-") as folder:
        path = Path(folder, "rows.parquet")
        execute(connection, f"copy {rows} to {literal(path)} (format parquet)", rows.parameters)
        with path.open("rb") as file:
            return pl.read_parquet(file)


def _without_blanks(incoming: Sql, rows: "pl.DataFrame") -> Sql:
    texts = identifiers(
        column.name
        for column in rows
        if not (column.dtype.is_numeric() or column.dtype.is_nested() or column.dtype.is_temporal())
    )
    cleared = ", ".join(f"nullif({name}::varchar, '') as {name}" for name in texts)
    return Sql(f"(select * replace ({cleared}) from {incoming})")


def _fit_columns(
    connection: Connection, target: Found, table: InputTable, values: Sql
) -> list[str]:
    """Add the optional columns that the rows need, and refuse values that a column would alter."""
    types = _column_types(connection, target, table)
    for name, kind, *_ in connection.execute(f"describe from {values}").fetchall():
        column = identifier(name)
        if name not in types:
            if value(connection.execute(f"select count({column}) from {values}")):
                connection.execute(f"alter table {target.sql} add column {column} {kind}")
                types[name] = kind
        elif types[name] != kind:
            changes = f"try_cast({column} as {types[name]})::{kind} is distinct from {column}"
            first = connection.execute(f"select min({column}) from {values} where {changes}")
            if (altered := value(first)) is not None:
                raise InputError(
                    f"{table.name}.{name} is of type {types[name]}, which can't hold "
                    f"{quoted(str(altered))} exactly. In a DuckDB client, run: "
                    f"alter table {table.name} alter {name} type {kind}"
                )
    return list(types)
