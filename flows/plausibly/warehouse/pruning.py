"""Deleting what only older runs and former sources need."""

from collections.abc import Sequence

from plausibly.warehouse.connection import Connection
from plausibly.warehouse.history import History
from plausibly.warehouse.sql import identifier, identifiers, run, value


def count_runs(connection: Connection, analysis: str) -> int:
    """Return how many runs an analysis has, failed ones too."""
    query = "select count(*) from _plausibly.runs where analysis = ?"
    return int(value(connection.execute(query, [analysis])))


def forget_runs(
    connection: Connection, histories: Sequence[History], analysis: str, first_kept: int | None
) -> None:
    """Forget the runs before `first_kept`, or with None all, and the rows that only they show."""
    past = {"analysis": analysis, "first_kept": first_kept}
    for history in histories:
        table, key = identifier(history.name), identifiers(history.key)
        for details in identifiers(history.details):
            run(connection, "history/prune_details", table=table, details=details, key=key, **past)
        run(connection, "history/prune_rows", table=table, **past)
    run(connection, "history/retire_runs", **past)
    run(connection, "history/prune_runs")


def forget_sources(connection: Connection, *, are_any_named: bool) -> None:
    """Forget the copies of former sources. A run sees to that only while others are named."""
    if not are_any_named:
        connection.execute("delete from _plausibly.source_parts")
    run(connection, "history/prune_mirrors")
