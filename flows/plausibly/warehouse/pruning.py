"""Forgetting an analysis's older runs."""

from plausibly.errors import InputError
from plausibly.warehouse.connection import Warehouse
from plausibly.warehouse.migrations import migrate
from plausibly.warehouse.runs import last_runs
from plausibly.warehouse.scripts import script, set_variables, value
from plausibly.warehouse.views import drop_schema, drop_views


def prune_runs(warehouse: Warehouse, analysis: str, keep: int) -> tuple[int, int]:
    """Keep the last `keep` published runs. Return how many runs went, and how many stay.

    Failed runs go with the published ones before them. Keeping none removes the views too.
    """
    count = "select count(*) from _plausibly.runs where analysis = ?"
    with warehouse.open() as connection:
        migrate(connection)
        if not (before := value(connection, count, analysis)):
            raise InputError(f"The analysis {analysis} has no runs. Name another with --analysis.")
        kept = last_runs(connection, analysis, min(keep, before), "published")
        if len(kept) == keep:
            set_variables(
                connection, analysis=analysis, first_kept=kept[-1].run_id if kept else None
            )
            connection.execute(script("steps/prune"))
        if not keep:
            drop_views(connection, analysis)
        after = value(connection, count, analysis)
    if not keep:
        with warehouse.open() as connection:
            drop_schema(connection, analysis)
    return before - after, after
