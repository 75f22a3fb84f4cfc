"""What the report shows. Each table is a file in sql/report/, which sets its own length."""

from dataclasses import dataclass
from typing import Any

from plausibly.errors import InputError
from plausibly.warehouse.connection import Warehouse
from plausibly.warehouse.migrations import as_if_current
from plausibly.warehouse.runs import Run, last_runs
from plausibly.warehouse.scripts import records, set_variables
from plausibly.warehouse.views import filled

_TABLES = (
    *("totals", "queue", "changes", "spread", "cases"),
    *("models", "classes", "readers", "rejects", "unconverged"),
)


@dataclass(frozen=True)
class Findings:
    """An analysis's latest published run, and the runs around it."""

    analysis: str
    run: Run
    previous: Run | None
    failure: Run | None  # the latest run, if that failed
    tables: dict[str, list[dict[str, Any]]]


def read_findings(warehouse: Warehouse, analysis: str) -> Findings:
    """Read them, and change nothing."""
    with as_if_current(warehouse) as connection:
        if not (published := last_runs(connection, analysis, 2, "published")):
            raise InputError(
                f"The analysis {analysis} has published nothing to report. Use `plausibly run`, or "
                "name another with --analysis."
            )
        (latest,) = last_runs(connection, analysis, 1)
        set_variables(connection, previous_run=published[-1].run_id)
        connection.execute(filled("report/prepare", analysis))
        tables = {name: records(connection, filled(f"report/{name}", analysis)) for name in _TABLES}
    run, previous, *_ = *published, None
    return Findings(analysis, run, previous, latest if latest != run else None, tables)
