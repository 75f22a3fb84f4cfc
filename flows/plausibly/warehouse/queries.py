"""A user's own query."""

import re

import duckdb

from plausibly.errors import FIRST_QUERY, InputError
from plausibly.warehouse.connection import Connection
from plausibly.warehouse.marts import marts


def ask(connection: Connection, query: str) -> tuple[list[str], list[tuple[object, ...]]]:
    """Return a query's column names and rows. Whatever is wrong with it is an `InputError`."""
    try:
        if not connection.extract_statements(query):
            raise InputError(f"The query is empty. Try: {FIRST_QUERY}")
        result = connection.execute(query)
        return [name for name, *_ in result.description], result.fetchall()
    except duckdb.Error as error:
        raise _explain(error) from error


def _explain(error: duckdb.Error) -> InputError:
    missing = re.search(r'Table (?:Function )?with name "?(\w+)"? does not exist', str(error))
    if missing and (mart := marts().get(missing[1].lower())):
        return InputError(
            f"There is no {mart.kind} {mart.name} there yet. `plausibly run` makes it."
        )
    if "read-only mode" in str(error):
        return InputError("`plausibly sql` only reads. Use `plausibly load` or a DuckDB client.")
    return InputError(str(error))
