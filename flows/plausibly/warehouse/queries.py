"""A user's own query."""

import re

import duckdb

from plausibly.errors import InputError
from plausibly.warehouse.connection import Connection
from plausibly.warehouse.views import VIEWS


def ask(connection: Connection, query: str) -> tuple[list[str], list[tuple[object, ...]]]:
    """Return a query's column names and rows. Whatever is wrong with it is an `InputError`."""
    try:
        if not connection.extract_statements(query):
            raise InputError('The query is empty. Try: plausibly sql "from case_labels"')
        result = connection.execute(query)
        return [name for name, *_ in result.description], result.fetchall()
    except duckdb.Error as error:
        raise _explain(error) from error


def _explain(error: duckdb.Error) -> InputError:
    missing = re.search(r'Table with name "?(\w+)"? does not exist', str(error))
    if missing and missing[1].lower() in VIEWS:
        return InputError(f"There is no view {missing[1]} there yet. `plausibly run` publishes it.")
    if "read-only mode" in str(error):
        return InputError("`plausibly sql` only reads. Use `plausibly load` or a DuckDB client.")
    return InputError(str(error))
