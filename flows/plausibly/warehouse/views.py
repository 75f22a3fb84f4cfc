"""An analysis's result views and macros. Each is a file in sql/, whose header has its comments.

In those files `${run}` is the run shown, `${held T}` picks the rows of the history table T that
held in that run, and `${V at R}` is the view V as of the run R. `${views/V}` and `${parts/P}` are
those files' queries, so that no view depends on another's name.
"""

import re
from contextlib import suppress
from typing import NamedTuple

import duckdb

from plausibly.errors import InputError
from plausibly.warehouse.connection import Connection
from plausibly.warehouse.history import CLEAR
from plausibly.warehouse.scripts import SQL, identifier, literal, script, value

VIEWS = sorted(path.stem for path in (SQL / "views").glob("*.sql"))
MACROS = sorted(path.stem for path in (SQL / "macros").glob("*.sql"))

# The first release left these names free, so a team's own object of such a name stops no run.
_OPTIONAL = {
    *("category_plausibilities", "model_comparisons", "model_scores", "reader_agreement"),
    *("review_queue", "prediction_sets", "prediction_set_scores"),
}

# Ends the comment of each view, macro or exported table that Plausibly made. It replaces no other.
SIGNATURE = "Published by Plausibly."


class _Object(NamedTuple):
    kind: str
    name: str
    is_ours: bool


def check_names(connection: Connection, analysis: str) -> list[str]:
    """Return the optional views and macros whose names a team has taken. Fail on any other."""
    if analysis == value(connection, "select lower(current_database())"):
        raise InputError(
            f"The analysis and the warehouse's file are both called {analysis}, which DuckDB "
            "can't tell apart. Choose another name with --analysis."
        )
    taken = [
        name
        for kind, name, is_ours in _objects(connection, analysis)
        if not is_ours and name in (MACROS if kind == "macro" else VIEWS)
    ]
    for name in taken:
        if name not in _OPTIONAL:
            raise InputError(
                f"{analysis}.{name} exists, and Plausibly did not make it. Rename it, or publish "
                "to another schema with --analysis NAME."
            )
    return taken


def create_views(connection: Connection, analysis: str) -> None:
    """Create or renew the analysis's views and macros."""
    taken = check_names(connection, analysis)
    schemas = "duckdb_schemas() where database_name = current_database() and lower(schema_name) = ?"
    if not value(connection, f"select count(*) from {schemas}", analysis):
        connection.execute(f"create schema {identifier(analysis)}")
        connection.execute("insert into _plausibly.schemas values (?)", [analysis])
    for view in sorted({*VIEWS} - {*taken}):
        name = identifier(analysis, view)
        connection.execute(f"create or replace view {name} as\n{filled(f'views/{view}', analysis)}")
        comment(connection, "view", name, f"views/{view}")
    for macro in sorted({*MACROS} - {*taken}):
        name, query = identifier(analysis, macro), filled(f"macros/{macro}", analysis)
        (parameters,) = re.findall(r"^-- Parameters: (.+)$", query, re.MULTILINE)
        connection.execute(f"create or replace macro {name}({parameters}) as table\n{query}")
        comment(connection, "macro table", name, f"macros/{macro}")


def drop_views(connection: Connection, analysis: str) -> None:
    """Drop the views and macros that Plausibly made for the analysis."""
    for kind, name, is_ours in _objects(connection, analysis):
        if is_ours and kind != "table":
            what = "macro table" if kind == "macro" else kind
            connection.execute(f"drop {what} {identifier(analysis, name)}")


def drop_schema(connection: Connection, analysis: str) -> None:
    """Drop the analysis's schema, if Plausibly made it and the team has put nothing there."""
    if value(connection, "delete from _plausibly.schemas where name = ?", analysis):
        with suppress(duckdb.DependencyException):  # this undoes the transaction, delete included
            connection.execute(f"drop schema if exists {identifier(analysis)}")


def comment(connection: Connection, kind: str, name: str, file: str) -> None:
    """Describe an object and its columns from the header of its file, and sign it."""
    header = (SQL / f"{file}.sql").read_text("utf-8").partition("\n\n")[0]
    grain = header.partition("\n")[0].removeprefix("-- ")
    statements = [f"comment on {kind} {name} is {literal(f'{grain} {SIGNATURE}')}"] + [
        f"comment on column {name}.{identifier(column)} is {literal(text)}"
        for column, text in re.findall(r"^--   (\w+): (.+)$", header, re.MULTILINE)
    ]
    connection.execute(";".join(statements))


def _objects(connection: Connection, analysis: str) -> list[_Object]:
    found = connection.execute(script("steps/objects"), [analysis, SIGNATURE]).fetchall()
    return [_Object(*row) for row in found]


def filled(file: str, analysis: str, wanted: str | None = None) -> str:
    """Fill a file's pieces for the latest run, or for the run that the parameter `wanted` has."""
    name = literal(analysis)
    finding = script(
        "parts/kept_run" if wanted else "parts/latest_run", analysis=name, wanted=wanted or ""
    )
    run = f"({finding})"

    def piece(found: re.Match[str]) -> str:
        match found[1].split():
            case ["held", table] if wanted:
                return (
                    f"{table}.analysis = {name} and {run} between {table}.since_run "
                    f"and coalesce({table}.until_run - 1, {2**31 - 1})"
                )
            case ["held", table]:
                return f"{table}.analysis = {name} and {table}.until_run is null"
            case [view, "at", parameter]:
                return f"(\n{filled(f'views/{view}', analysis, parameter)})"
            case [other] if "/" in other:
                return f"\n{filled(other, analysis, wanted)}"
            case _:
                return {"analysis": name, "run": run, "clear": str(CLEAR)}[found[1]]

    return re.sub(r"\$\{([\w /]+)\}", piece, (SQL / f"{file}.sql").read_text("utf-8"))
