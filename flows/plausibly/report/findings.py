"""What the report shows. Each table is a file in sql/report/, which sets its own length."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from plausibly.errors import InputError
from plausibly.runs import Run
from plausibly.warehouse.connection import Warehouse
from plausibly.warehouse.migrations import as_if_current
from plausibly.warehouse.runs import last_runs
from plausibly.warehouse.sql import records, run
from plausibly.warehouse.staging import Staging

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
    """Read them, and change nothing.

    The marts' queries stand in for the views, since an earlier release published fewer, and a
    table of such a name may be the team's.
    """
    with as_if_current(warehouse) as connection, TemporaryDirectory(prefix="plausibly-") as folder:
        if not (published := last_runs(connection, analysis, 2, "published")):
            raise InputError(
                f"The analysis {analysis} has published nothing to report. Use `plausibly run`, or "
                "name another with --analysis."
            )
        (latest,) = last_runs(connection, analysis, 1)
        staging = Staging(connection, analysis, Path(folder))
        shared = {
            "standings": staging.save("intermediate/standings"),
            "queue": staging.save("marts/review_queue"),
            "changes": staging.save("report/all_changes", previous_run=published[-1].run_id),
        }
        tables = {
            name: records(run(connection, f"report/{name}", analysis=analysis, **shared))
            for name in _TABLES
        }
    shown, previous, *_ = *published, None
    return Findings(analysis, shown, previous, latest if latest != shown else None, tables)
