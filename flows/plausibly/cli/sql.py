"""plausibly sql"""

import sys
from typing import Annotated, Literal

from cyclopts import Parameter

from plausibly.cli.formats import print_csv, print_json, print_table
from plausibly.cli.options import Db, LockTimeout
from plausibly.warehouse.connection import LOCK_TIMEOUT, Warehouse
from plausibly.warehouse.queries import ask, forbid_changes


def sql(
    query: Annotated[
        str,
        Parameter(help="The query, in DuckDB's SQL, or - for stdin.", allow_leading_hyphen=True),
    ],
    /,
    *,
    format: Annotated[
        Literal["table", "csv", "json"], Parameter(help="Only a table rounds its numbers.")
    ] = "table",
    db: Db = None,
    lock_timeout: LockTimeout = LOCK_TIMEOUT,
) -> None:
    """Ask the warehouse a question. It is opened read-only."""
    show = {"table": print_table, "csv": print_csv, "json": print_json}[format]
    query = sys.stdin.read() if query == "-" else query
    with Warehouse.at(db, lock_timeout).open(read_only=True) as connection:
        forbid_changes(connection)
        columns, rows = ask(connection, query)
    # Printed with the file closed, so that a pager can't keep a run waiting.
    show(columns, rows)
