"""plausibly status"""

from plausibly.cli.options import Analysis, Db, LockTimeout
from plausibly.cli.run import print_results
from plausibly.errors import InputError
from plausibly.pipeline.attempt import running, start_records
from plausibly.pipeline.summary import describe_input, describe_run, summarise
from plausibly.runs import Run
from plausibly.settings import Settings, read_settings
from plausibly.warehouse.connection import LOCK_TIMEOUT, Connection, Warehouse
from plausibly.warehouse.migrations import as_if_current
from plausibly.warehouse.runs import find_run, last_runs
from plausibly.wording import legible


def status(
    *,
    analysis: Analysis = None,
    db: Db = None,
    lock_timeout: LockTimeout = LOCK_TIMEOUT,
) -> None:
    """Show the last runs, what waits to be fitted, rejects and unconverged cases."""
    warehouse = Warehouse.at(db, lock_timeout)
    settings = read_settings(warehouse.path, {"analysis": analysis})
    with as_if_current(warehouse) as connection:
        runs = _describe_runs(warehouse, connection, settings.analysis)
        latest = last_runs(connection, settings.analysis, 1, "published")
        if latest:
            settings = Settings.stored(latest[0].settings)
        summaries = summarise(connection, settings)
        try:
            whole = settings.model_copy(update={"full": False, "only": None})
            waiting = "\n  ".join(describe_input(connection, whole))
        except InputError as error:
            if not runs:
                raise
            waiting = legible(str(error))

    print(f"Last runs of the analysis {settings.analysis} in {warehouse.path}")
    print("\n".join(runs) or "  None yet.")
    if latest:
        print(f"\nPublished by run {latest[0].run_id}")
        print_results(summaries)
        for warning in (warning for summary in summaries for warning in summary.warnings):
            print(f"  {warning}")
    print(f"\nInput now{', under the options of that run' if latest else ''}\n  {waiting}")


def _describe_runs(warehouse: Warehouse, connection: Connection, analysis: str) -> list[str]:
    """Return a line for each of the last runs, with those that are not in `runs` yet."""

    def line(name: object, run: Run, outcome: str) -> str:
        return f"  {name:>3}  {run.started_at.astimezone():%Y-%m-%d %H:%M %Z}  {outcome}"

    lines = [line(r.run_id, r, describe_run(r)) for r in last_runs(connection, analysis, 5)]
    going = running(warehouse)
    for start in start_records(warehouse):
        if start.analysis == analysis and not find_run(connection, start.attempt):
            run = start.as_failure(0)
            lines.insert(0, line("", run, "running" if start == going else describe_run(run)))
    return lines
