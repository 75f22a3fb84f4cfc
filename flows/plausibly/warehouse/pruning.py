"""Forgetting an analysis's older runs."""

from collections.abc import Callable, Sequence

from plausibly.runs import Run
from plausibly.warehouse.connection import Connection, Warehouse
from plausibly.warehouse.history import History
from plausibly.warehouse.marts import drop_marts, drop_schema
from plausibly.warehouse.migrations import migrate
from plausibly.warehouse.runs import last_runs
from plausibly.warehouse.sql import identifier, identifiers, run, value


def prune_runs(
    warehouse: Warehouse,
    analysis: str,
    keep: int,
    history: Sequence[History],
    trim: Callable[[Connection, Sequence[Run]], None],
) -> tuple[int, int]:
    """Keep the last `keep` published runs. Return how many runs went, and how many stay.

    Failed runs go with the published ones before them. Keeping none removes the views too.
    A result that stays may have parts that no kept run shows. `trim` removes those, and is given
    the kept runs, newest first.
    """
    count = "select count(*) from _plausibly.runs where analysis = ?"
    with warehouse.open() as connection:
        migrate(connection)
        if not (before := value(connection.execute(count, [analysis]))):
            return 0, 0
        kept = last_runs(connection, analysis, min(keep, before), "published")
        if len(kept) == keep:
            _forget(connection, history, analysis, kept[-1].run_id if kept else None)
        if kept:
            trim(connection, kept)
        if not keep:
            drop_marts(connection, analysis)
        after = value(connection.execute(count, [analysis]))
    if not keep:
        with warehouse.open() as connection:
            drop_schema(connection, analysis)
    return before - after, after


def prune_sources(warehouse: Warehouse, *, are_any_named: bool) -> None:
    """Forget the copies of former sources. A run sees to that only while others are named."""
    with warehouse.open() as connection:
        if not are_any_named:
            connection.execute("delete from _plausibly.source_parts")
        run(connection, "history/prune_mirrors")


def _forget(
    connection: Connection, history: Sequence[History], analysis: str, first_kept: int | None
) -> None:
    past = {"analysis": analysis, "first_kept": first_kept}
    for its in history:
        table, key = identifier(its.name), identifiers(its.key)
        for details in identifiers(its.details):
            run(connection, "history/prune_details", table=table, details=details, key=key, **past)
        run(connection, "history/prune_rows", table=table, **past)
    run(connection, "history/retire_runs", **past)
    run(connection, "history/prune_runs")
