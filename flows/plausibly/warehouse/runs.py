"""The record of runs."""

from dataclasses import asdict, fields

from plausibly.runs import Run
from plausibly.warehouse.connection import Connection
from plausibly.warehouse.sql import records, value

# As a pattern, since a warehouse that is only read may lack the later ones.
_COLUMNS = f"columns('^({'|'.join(field.name for field in fields(Run))})$')"


def next_run_id(connection: Connection) -> int:
    """Return the id for the next run. Only one process writes, so it stays free."""
    ids = "select run_id from _plausibly.runs union all select run_id from _plausibly.pruned_runs"
    return int(value(connection.execute(f"select coalesce(max(run_id), 0) + 1 from ({ids})")))


def enter_run(
    connection: Connection, run: Run, analysis: str, attempt: str, findings: str | None = None
) -> None:
    """Add a run to the record, with what it leaves for the next."""
    row = asdict(run) | {"analysis": analysis, "attempt": attempt, "findings": findings}
    places = ", ".join(f"${column}" for column in row)
    connection.execute(f"insert into _plausibly.runs ({', '.join(row)}) values ({places})", row)


def find_run(connection: Connection, attempt: str) -> Run | None:
    """Return this attempt's run, if the record has it."""
    query = f"select {_COLUMNS} from _plausibly.runs where attempt = ?"
    found = records(connection.execute(query, [attempt]))
    return Run(**found[0]) if found else None


def last_findings(connection: Connection, analysis: str) -> str | None:
    """Return what the analysis's last published run left for the next."""
    query = """
        select last(findings order by run_id) from _plausibly.runs
        where analysis = ? and status = 'published'
    """
    findings: str | None = value(connection.execute(query, [analysis]))
    return findings


def last_published(connection: Connection, analysis: str) -> Run | None:
    """Return the run whose results the analysis shows."""
    return next(iter(last_runs(connection, analysis, 1, "published")), None)


def last_runs(
    connection: Connection, analysis: str, n: int, status: str | None = None
) -> list[Run]:
    """Return the analysis's last runs, newest first."""
    query = f"""
        select {_COLUMNS} from _plausibly.runs
        where analysis = ? and status = coalesce(?, status) order by run_id desc limit ?
    """
    return [Run(**row) for row in records(connection.execute(query, [analysis, status, n]))]
