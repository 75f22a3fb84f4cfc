"""Publish: the results, the views and the run's record, in one transaction."""

import logging
from typing import Any

from plausibly.models.protocol import Summary
from plausibly.models.registry import MODELS, OUTPUTS
from plausibly.pipeline.attempt import Attempt
from plausibly.pipeline.pull import Plan
from plausibly.pipeline.summary import summarise
from plausibly.runs import Run
from plausibly.warehouse.history import REJECTS, Writer
from plausibly.warehouse.marts import create_marts
from plausibly.warehouse.runs import enter_run, find_run, next_run_id

log = logging.getLogger(__name__)


def publish(attempt: Attempt, plan: Plan) -> tuple[Run, list[Summary]]:
    """Make this run the analysis's latest. Return its row, and what now stands published."""
    analysis = attempt.settings.analysis
    with attempt.warehouse.open() as connection:
        # An earlier try may have failed only after its commit.
        if run := find_run(connection, attempt.start.attempt):
            summaries = summarise(connection, attempt.settings)
        else:
            writer = Writer(connection, analysis, next_run_id(connection))
            write_results(writer, plan)
            for name in create_marts(connection, analysis, OUTPUTS):
                log.warning(
                    "%s.%s exists, and Plausibly did not make it, so its own is not published. "
                    "Rename yours, or publish to another schema with --analysis NAME.",
                    *(analysis, name),
                )
            summaries = plan.findings.summaries or summarise(connection, attempt.settings)
            run = _record(attempt, plan, writer.run_id, summaries)
            findings = plan.findings.for_the_next_run(summaries).model_dump_json()
            enter_run(connection, run, analysis, attempt.start.attempt, findings)
    sampled = [step.model for step in plan.steps if step.jobs]
    for model, summary in zip(MODELS, summaries, strict=True):
        for warning in *summary.warnings, *(summary.caveats if model in sampled else ()):
            log.warning("%s", warning)
    return run, summaries


def write_results(writer: Writer, plan: Plan) -> None:
    """Bring history up to date."""
    if plan.rejects:
        writer.mirror(REJECTS.name, plan.rejects)
    for _, staged in plan.stages:
        for table, rows in {**staged.cleaned, **staged.notes}.items():
            writer.mirror(table, rows)
    for step in plan.steps:
        units = step.work.units
        writer.renew(units.history, units.rows, [job.target for job in step.jobs])


def _record(attempt: Attempt, plan: Plan, run_id: int, summaries: list[Summary]) -> Run:
    columns: dict[str, Any] = {}
    for record in *(s.record for s in summaries), plan.findings.record:
        columns |= record
    return Run(
        run_id=run_id,
        status="published",
        started_at=attempt.start.started_at,
        seconds=attempt.seconds,
        device=plan.device,
        settings=attempt.start.settings,
        version=attempt.start.version,
        **columns,
    )
