"""Taking deleted records out of a stored learning, which may outlive them."""

import secrets

from plausibly.warehouse.sql import identifier, run
from plausibly.warehouse.staging import Staging


def forget_rows(staging: Staging, table: str, column: str, *, unless_in: str) -> None:
    """Delete the rows of a history table whose id in the column is no longer in another."""
    names = {"table": table, "id": column, "input": unless_in}
    run(staging.connection, "history/forget/rows", **{k: identifier(v) for k, v in names.items()})


def forget_readers(staging: Staging, table: str, *, unless_in: str) -> None:
    """Give random ids to the readers of a history table who are no longer in another."""
    tables = {"table": identifier(table), "input": identifier(unless_in)}
    run(staging.connection, "history/forget/readers", salt=secrets.token_hex(), **tables)
