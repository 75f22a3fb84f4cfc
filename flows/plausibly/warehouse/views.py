"""An analysis's result views. Each is a file in sql/views/, whose header holds its comments."""

import re

from plausibly.errors import InputError
from plausibly.warehouse.connection import Connection
from plausibly.warehouse.relations import find
from plausibly.warehouse.scripts import SQL, identifier, literal, script, value

VIEWS = sorted(path.stem for path in (SQL / "views").glob("*.sql"))

# Ends the comment of each view that Plausibly made. It replaces no other.
_SIGNATURE = "Published by Plausibly."


def check_names(connection: Connection, analysis: str) -> None:
    """Fail if the analysis's views would replace something that Plausibly did not make."""
    if analysis == value(connection, "select lower(current_database())"):
        raise InputError(
            f"The analysis and the warehouse's file are both called {analysis}, which DuckDB "
            "can't tell apart. Choose another name with --analysis."
        )
    for view in VIEWS:
        found = find(connection, f"{analysis}.{view}")
        if found and not (found.is_view and (found.comment or "").endswith(_SIGNATURE)):
            raise InputError(
                f"{analysis}.{view} exists, and Plausibly did not make it. Rename it, or publish "
                "to another schema with --analysis NAME."
            )


def create_views(connection: Connection, analysis: str) -> None:
    """Create or renew the analysis's views."""
    check_names(connection, analysis)
    connection.execute(f"create schema if not exists {identifier(analysis)}")
    latest_run = script("steps/latest_run", analysis=literal(analysis))
    for view in VIEWS:
        text = script(f"views/{view}", analysis=literal(analysis), latest_run=f"({latest_run})")
        name = identifier(analysis, view)
        grain = text.partition("\n")[0].removeprefix("-- ")
        connection.execute(f"create or replace view {name} as\n{text}")
        connection.execute(f"comment on view {name} is {literal(f'{grain} {_SIGNATURE}')}")
        for column, comment in re.findall(r"^--   (\w+): (.+)$", text, re.MULTILINE):
            connection.execute(f"comment on column {name}.{column} is {literal(comment)}")
