"""Writing checked rows into an input table, which may be one that a team's ETL made."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

import duckdb

from plausibly.errors import InputError
from plausibly.inputs import DOCUMENTS, LABELS, PREDICTIONS, RANKINGS, InputTable
from plausibly.warehouse.connection import Connection
from plausibly.warehouse.migrations import level
from plausibly.warehouse.relations import Relation, column_types, copy_input, find
from plausibly.warehouse.scripts import identifier, script, set_variables, value
from plausibly.warehouse.staging import match_labels
from plausibly.wording import quoted

if TYPE_CHECKING:
    import polars as pl


class Stored(NamedTuple):
    """Rankings, labels or documents that were new, that replaced stored ones, and that went."""

    added: int
    replaced: int
    removed: int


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
    same file. In the incoming cases such rankings go, whether or not a row replaces them.
    """
    level(connection)
    connection.execute(script("inputs/predictions" if table is PREDICTIONS else "inputs/tables"))
    connection.execute(script("inputs/text"))
    target = find(connection, table.name)
    if not target or target.is_view:
        raise InputError(f"{table.name} is a view. Load its own tables, or use another --db.")
    connection.register("incoming", rows)
    connection.register("incoming_values", _without_blanks(rows))
    columns = _make_room(connection, target, table)

    stored_unit = [f"tidy(stored.{name})" if name in columns else "null" for name in table.unit]
    same_unit = " and ".join(
        f"{stored} is not distinct from incoming.{name}"
        for stored, name in zip(stored_unit, table.unit, strict=True)
    )
    count = f"select count(distinct row({', '.join(stored_unit)})) from {target.sql} as stored"
    is_replaced = f"exists (from incoming where {same_unit})"
    replaced = value(connection, f"{count} where {is_replaced}")
    goes = "true" if replace else is_replaced
    if origins and "round" in columns:
        set_variables(connection, origins=list(origins))
        goes += f" or {script('inputs/is_outdated')}"
    removed = value(connection, f"{count} where {goes}") - replaced
    given = [name for name in columns if name in rows.columns]
    try:
        if table is DOCUMENTS and not replace:
            _merge(connection, target, given, same_unit)
        else:
            connection.execute(f"delete from {target.sql} as stored where {goes}")
        connection.execute(
            f"insert into {target.sql} by name select {', '.join(given)} from incoming_values "
            f"as incoming where not exists (from {target.sql} as stored where {same_unit})"
        )
    except duckdb.ConstraintException as error:
        raise InputError(
            f"The table {table.name} refuses these rows. Mend them, or its constraint. ({error})"
        ) from error
    return Stored(rows.n_unique(list(table.unit)) - replaced, replaced, removed)


def _without_blanks(rows: "pl.DataFrame") -> "pl.DataFrame":
    return rows.with_columns(
        column.replace("", None) for column in rows if not column.dtype.is_numeric()
    )


def _merge(connection: Connection, target: Relation, columns: list[str], same_unit: str) -> None:
    """Update stored rows in place. NULL keeps a value, and the empty text clears it."""
    for name in columns:
        if name not in DOCUMENTS.unit:
            connection.execute(
                f"update {target.sql} as stored set {name} = nullif(incoming.{name}, '') "
                f"from incoming where {same_unit} and incoming.{name} is not null"
            )


def _make_room(connection: Connection, target: Relation, table: InputTable) -> list[str]:
    """Add the optional columns that the rows need, and refuse values that a column would alter."""
    remedy = f"Rename it, use another --db, or fill another table and run with {table.option} NAME."
    types = column_types(connection, target, table, remedy)
    for name, kind, *_ in connection.execute("describe incoming_values").fetchall():
        column = identifier(name)
        if name not in types:
            if value(connection, f"select count({column}) from incoming_values"):
                connection.execute(f"alter table {target.sql} add column {column} {kind}")
                types[name] = kind
        elif types[name] != kind:
            changes = f"try_cast({column} as {types[name]})::{kind} is distinct from {column}"
            altered = value(
                connection, f"select min({column}) from incoming_values where {changes}"
            )
            if altered is not None:
                raise InputError(
                    f"{table.name}.{name} is of type {types[name]}, which can't hold "
                    f"{quoted(str(altered))} exactly. In a DuckDB client, run: "
                    f"alter table {table.name} alter {name} type {kind}"
                )
    return list(types)


def outside_catalogue(connection: Connection) -> tuple[int, list[str]]:
    """Return how many stored rankings list a label that the catalogue lacks, and those labels."""
    connection.execute(script("inputs/text"))
    with TemporaryDirectory(prefix="plausibly-") as folder:
        try:
            for table in RANKINGS, LABELS:
                copy_input(connection, table, table.name, Path(folder))
        except InputError:  # some other table is called rankings
            return 0, []
        match_labels(connection)
        ((rankings, spellings),) = connection.execute(script("steps/outside")).fetchall()
    return rankings, spellings


def holds_other_rows(connection: Connection, prefix: str, labels: list[str]) -> bool:
    """Return whether any id lacks the prefix, or any label is outside the list."""
    case, document = (
        (f"starts_with({name}::varchar, ?) is not true", prefix)
        for name in ("case_id", "document_id")
    )
    checks: dict[str, tuple[str, object]] = {
        "labels": ("list_contains(?, label::varchar) is not true", labels),
        **dict.fromkeys(["rankings", "predictions", "_plausibly.fits"], case),
        **dict.fromkeys(["documents", "word_counts", "_plausibly.documents"], document),
    }
    try:
        return any(
            value(connection, f"select count(*) from {found.sql} where {is_other}", ours)
            for name, (is_other, ours) in checks.items()
            if (found := find(connection, name))
        )
    except duckdb.BinderException:  # an unrelated table of the same name
        return True
