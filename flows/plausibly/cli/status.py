"""plausibly status"""

from pathlib import Path
from tempfile import TemporaryDirectory

from plausibly.cli.options import Analysis, Db, LockTimeout
from plausibly.cli.run import print_results
from plausibly.errors import InputError
from plausibly.settings import Settings, read_settings
from plausibly.steps.attempt import running, start_records
from plausibly.summary import (
    describe_document_rejects,
    describe_prediction_rejects,
    describe_rejects,
    describe_run,
    describe_unconverged,
    nothing_to_fit,
)
from plausibly.warehouse.connection import LOCK_TIMEOUT, Connection, Warehouse
from plausibly.warehouse.documents import check_documents
from plausibly.warehouse.history import overview
from plausibly.warehouse.migrations import as_if_current
from plausibly.warehouse.predictions import check_predictions
from plausibly.warehouse.runs import Run, find_run, last_runs
from plausibly.warehouse.staging import check_inputs
from plausibly.wording import counted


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
        published = overview(connection, settings.analysis) if latest else None
        if latest:
            settings = Settings.model_validate_json(latest[0].settings)
        try:
            waiting = _describe_input(
                connection, settings.model_copy(update={"full": False, "only": None})
            )
        except InputError as error:
            if not runs:
                raise
            waiting = str(error)

    print(f"Last runs of the analysis {settings.analysis} in {warehouse.path}")
    print("\n".join(runs) or "  None yet.")
    if published:
        print(f"\nPublished by run {latest[0].run_id}")
        print_results(published)
        if published.unconverged:
            print(f"  {describe_unconverged(published)}")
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


def _describe_input(connection: Connection, settings: Settings) -> str:
    with TemporaryDirectory(prefix="plausibly-") as folder:
        tally = check_inputs(connection, settings, Path(folder))
        documents = check_documents(connection, settings)
        predictions = check_predictions(connection, Path(folder))
    lines = []
    if tally.rankings_used + tally.rankings_rejected + tally.cases_removed:
        usable = counted(tally.rankings_used, "ranking")
        lines += [
            f"{counted(tally.cases_to_fit, 'case')} waiting to be fitted, {tally.cases_reused:,} "
            f"unchanged, {tally.cases_removed:,} to be removed",
            f"{usable} usable, {tally.rankings_rejected:,} rejected",
            *describe_rejects(tally, 5).splitlines(),
        ]
    if documents.documents + documents.rejected + documents.removed:
        state = "waiting to be labelled" if documents.to_label(settings) else "unchanged"
        state = state if documents.can_learn(settings) else "with nothing to learn from"
        lines += [
            f"{counted(documents.documents, 'document')} {state}, {documents.rejected:,} rejected, "
            f"{documents.removed:,} to be removed",
            *describe_document_rejects(documents, 5).splitlines(),
        ]
    if predictions.models + predictions.rejected:
        lines += [
            f"Predictions by {counted(predictions.models, 'model')}, {predictions.rejected:,} "
            "rejected in whole or part",
            *describe_prediction_rejects(predictions, 5).splitlines(),
        ]
    if not lines:
        raise InputError(nothing_to_fit(settings))
    return "\n  ".join(lines)
