"""An analysis's result views and table macros. Each is a file in sql/marts/.

The file's header declares it. The first line says what a row is, and an indented line describes
each column. A view has the run's id and then those columns, whatever else its query selects, and
the ones marked `(key)` tell its rows apart. `Parameters:` makes it a macro, and `Exported: no`
keeps a view out of exports.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import duckdb

from plausibly.errors import InputError
from plausibly.version import code_digest
from plausibly.warehouse.connection import Connection
from plausibly.warehouse.sql import SQL, Sql, header, identifier, literal, render, run, value

# Ends the comment of each view, macro or exported table that Plausibly made. It replaces no other.
SIGNATURE = "Published by Plausibly."


@dataclass(frozen=True)
class Mart:
    """A view or macro, as its header declares it."""

    name: str
    grain: str
    columns: dict[str, str]
    key: list[str]
    parameters: str | None
    is_exported: bool

    @property
    def kind(self) -> str:
        """Either view or macro."""
        return "macro" if self.parameters else "view"

    def describe(self, connection: Connection, kind: str, name: str) -> None:
        """Give the object that was made from this file its comments, and sign it."""
        columns = {} if self.parameters else self.columns
        if kind == "table":  # a copy of an earlier release's view may lack a column
            columns = {column: columns[column] for column in connection.sql(f"from {name}").columns}
        statements = [f"comment on {kind} {name} is {literal(f'{self.grain} {SIGNATURE}')}"] + [
            f"comment on column {name}.{identifier(column)} is {literal(text)}"
            for column, text in columns.items()
        ]
        connection.execute(";".join(statements))


@cache
def marts() -> dict[str, Mart]:
    """Return every mart, by name."""
    return {path.stem: _read(path.stem) for path in sorted((SQL / "marts").glob("*.sql"))}


def check_analysis_name(connection: Connection, analysis: str) -> None:
    """Refuse an analysis whose schema would have the name of the warehouse's file."""
    if analysis == value(connection.execute("select lower(current_database())")):
        raise InputError(
            f"The analysis and the warehouse's file are both called {analysis}, which DuckDB "
            "can't tell apart. Choose another name with --analysis."
        )


def create_marts(connection: Connection, analysis: str, names: Sequence[str]) -> list[str]:
    """Make the views and macros that are missing or out of date. None depends on another's name.

    Return the names that a team has taken, which are left alone.
    """
    check_analysis_name(connection, analysis)
    is_signed = {
        name: signed
        for kind, name, signed in _objects(connection, analysis)
        if name in names and (kind == "macro") == (marts()[name].kind == "macro")
    }
    taken = [name for name, signed in is_signed.items() if not signed]
    schemas = "duckdb_schemas() where database_name = current_database() and lower(schema_name) = ?"
    if not connection.execute(f"from {schemas}", [analysis]).fetchall():
        connection.execute(f"create schema {identifier(analysis)}")
        connection.execute("insert into _plausibly.schemas values (?)", [analysis])
    wanted = [marts()[name] for name in names if name not in taken]
    made = connection.execute(
        "select source_hash from _plausibly.marts where analysis = ?", [analysis]
    )
    if made.fetchall() == [(code_digest(),)]:
        wanted = [mart for mart in wanted if mart.name not in is_signed]
    else:
        connection.execute("delete from _plausibly.marts where analysis = ?", [analysis])
        connection.execute("insert into _plausibly.marts values (?, ?)", [analysis, code_digest()])
    for mart in wanted:
        name = identifier(analysis, mart.name)
        file, kind, head = "intermediate/view", "view", f"view {name} as"
        if mart.parameters:
            file, kind = f"marts/{mart.name}", "macro table"
            head = f"macro {name}({mart.parameters}) as table"
        body, _ = render(file, name=Sql(mart.name), analysis=literal(analysis))
        connection.execute(f"create or replace {head}\n{body}")
        mart.describe(connection, kind, name)
    return taken


def drop_marts(connection: Connection, analysis: str) -> None:
    """Drop the views and macros that Plausibly made for the analysis."""
    connection.execute("delete from _plausibly.marts where analysis = ?", [analysis])
    for kind, name, is_signed in _objects(connection, analysis):
        if is_signed and kind != "table":
            what = "macro table" if kind == "macro" else kind
            connection.execute(f"drop {what} {identifier(analysis, name)}")


def drop_schema(connection: Connection, analysis: str) -> None:
    """Drop the analysis's schema, if Plausibly made it and the team has put nothing there."""
    if value(connection.execute("delete from _plausibly.schemas where name = ?", [analysis])):
        with suppress(duckdb.DependencyException):  # this undoes the transaction, delete included
            connection.execute(f"drop schema if exists {identifier(analysis)}")


def _read(name: str) -> Mart:
    grain, facts, columns, key = header(f"marts/{name}")
    if parameters := facts.get("Parameters"):
        return Mart(name, grain, columns, key, parameters, is_exported=False)
    columns = {"run_id": "The latest published run."} | columns
    return Mart(name, grain, columns, key, None, is_exported=facts.get("Exported") != "no")


def _objects(connection: Connection, analysis: str) -> list[tuple[str, str, bool]]:
    return run(connection, "catalog/objects", analysis=analysis, signature=SIGNATURE).fetchall()
