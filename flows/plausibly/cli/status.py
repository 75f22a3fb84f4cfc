"""plausibly status"""

import json
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from plausibly.cli.options import Analysis, Db, LockTimeout
from plausibly.cli.run import print_results
from plausibly.errors import InputError
from plausibly.models.protocol import Summary
from plausibly.pipeline.attempt import running, start_records
from plausibly.pipeline.stage import Stage
from plausibly.pipeline.summary import describe_input, describe_run, look_at_input, summarise
from plausibly.runs import Run
from plausibly.settings import Settings, read_settings
from plausibly.warehouse.connection import LOCK_TIMEOUT, Warehouse
from plausibly.warehouse.migrations import as_if_current
from plausibly.warehouse.runs import find_run, last_published, last_runs
from plausibly.wording import legible


@dataclass(frozen=True)
class _Status:
    analysis: str
    runs: list[Run]  # newest first. One that is not on record yet has the id 0.
    going: Run | None  # which of them is running
    published: Run | None
    summaries: list[Summary]
    stages: list[Stage]
    waiting: list[str]
    fault: str | None  # why a run could not read the input now


def status(
    *,
    format: Literal["text", "json"] = "text",
    analysis: Analysis = None,
    db: Db = None,
    lock_timeout: LockTimeout = LOCK_TIMEOUT,
) -> None:
    """Show the last runs, what waits to be fitted, rejects and unconverged cases.

    Args:
        format: json gives one object, for a monitor.
    """
    warehouse = Warehouse.at(db, lock_timeout)
    found = _read(warehouse, read_settings(warehouse.path, {"analysis": analysis}))
    if format == "json":
        print(json.dumps(_as_json(warehouse, found), ensure_ascii=False, indent=2))
    else:
        _print(warehouse, found)


def _read(warehouse: Warehouse, settings: Settings) -> _Status:
    analysis, going, start_going = settings.analysis, None, running(warehouse)
    with as_if_current(warehouse) as connection:
        runs = last_runs(connection, analysis, 5)
        for start in start_records(warehouse):
            if start.analysis == analysis and not find_run(connection, start.attempt):
                runs.insert(0, start.as_failure(0))
                going = runs[0] if start == start_going else going
        latest = last_published(connection, analysis)
        settings = Settings.stored(latest.settings) if latest else settings
        summaries = summarise(connection, settings)
        stages, waiting, fault = [], [], None
        try:
            whole = settings.model_copy(update={"full": False, "only": None})
            stages = look_at_input(connection, whole)
            waiting = describe_input(stages, whole)
        except InputError as error:
            if not runs:
                raise
            fault = str(error)
    return _Status(analysis, runs, going, latest, summaries, stages, waiting, fault)


def _print(warehouse: Warehouse, found: _Status) -> None:
    print(f"Last runs of the analysis {found.analysis} in {warehouse.path}")
    for run in found.runs:
        outcome = "running" if run is found.going else describe_run(run)
        print(
            f"  {run.run_id or '':>3}  {run.started_at.astimezone():%Y-%m-%d %H:%M %Z}  {outcome}"
        )
    if not found.runs:
        print("  None yet.")
    if found.published:
        print(f"\nPublished by run {found.published.run_id}")
        print_results(found.summaries)
        for warning in (warning for summary in found.summaries for warning in summary.warnings):
            print(f"  {warning}")
    print(f"\nInput now{', under the options of that run' if found.published else ''}")
    for line in [legible(found.fault)] if found.fault else found.waiting:
        print(f"  {line}")


def _as_json(warehouse: Warehouse, found: _Status) -> dict[str, Any]:
    def of_run(run: Run) -> dict[str, Any]:
        running = {"status": "running", "error": None} if run is found.going else {}
        times = {"started_at": run.started_at.astimezone(UTC).isoformat()}
        return (
            asdict(run)
            | times
            | running
            | {"run_id": run.run_id or None, "settings": json.loads(run.settings)}
        )

    ended = next((run for run in found.runs if run is not found.going), None)
    published = found.published
    return {
        "analysis": found.analysis,
        "warehouse": str(warehouse.path.absolute()),
        "ok": bool(ended and ended.status == "published" and not found.fault),
        "running": found.going is not None,
        "age_seconds": published
        and round((datetime.now(UTC) - published.started_at).total_seconds()),
        "published": published and of_run(published),
        "runs": [of_run(run) for run in found.runs],
        "unconverged": sum(summary.unconverged for summary in found.summaries),
        "results": [{"count": n, "of": what} for s in found.summaries for n, what in s.lines],
        "warnings": [warning for summary in found.summaries for warning in summary.warnings],
        "input": {
            model.inputs[0].name: {
                "used": staged.used,
                "rejected": sum(rejects.n for rejects in staged.all_rejects),
                "waiting": staged.waiting,
                "removed": staged.losses.removed,
            }
            for model, staged in found.stages
        },
        "input_error": found.fault,
    }
