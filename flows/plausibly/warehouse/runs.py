"""The record of runs."""

from dataclasses import asdict, dataclass, fields
from datetime import datetime
from typing import Literal

from plausibly.warehouse.connection import Connection
from plausibly.warehouse.scripts import records, value


@dataclass(frozen=True, kw_only=True)
class Run:
    """A row of the view `runs`."""

    run_id: int
    status: Literal["published", "failed"]
    started_at: datetime
    seconds: float | None = None
    device: str | None = None
    settings: str  # JSON
    version: str
    cases_fitted: int | None = None
    cases_reused: int | None = None
    cases_removed: int | None = None
    rankings_rejected: int | None = None
    documents_labelled: int | None = None
    estimated_accuracy: float | None = None
    error: str | None = None


def next_run_id(connection: Connection) -> int:
    """Return the id for the next run. Only one process writes, so it stays free."""
    return int(value(connection, "select coalesce(max(run_id), 0) + 1 from _plausibly.runs"))


def enter_run(connection: Connection, run: Run, analysis: str, attempt: str) -> None:
    """Add a run to the record."""
    row = asdict(run) | {"analysis": analysis, "attempt": attempt}
    places = ", ".join(f"${column}" for column in row)
    connection.execute(f"insert into _plausibly.runs ({', '.join(row)}) values ({places})", row)


def is_entered(connection: Connection, attempt: str) -> bool:
    """Return whether the record has this attempt."""
    query = "select count(*) from _plausibly.runs where attempt = ?"
    return bool(value(connection, query, attempt))


def last_runs(
    connection: Connection, analysis: str, n: int, status: str | None = None
) -> list[Run]:
    """Return the analysis's last runs, newest first."""
    query = f"""
        select {", ".join(field.name for field in fields(Run))} from _plausibly.runs
        where analysis = ? and status = coalesce(?, status) order by run_id desc limit ?
    """
    return [Run(**row) for row in records(connection, query, analysis, status, n)]
