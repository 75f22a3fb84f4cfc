"""Pull: stage the input, and fix the batches before any is sampled."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from plausibly.models.registry import MODELS
from plausibly.pipeline.attempt import Attempt
from plausibly.pipeline.findings import Findings, fingerprint_run, found_before
from plausibly.pipeline.stage import Stage, open_staging, stage_models
from plausibly.pipeline.workers import Workers
from plausibly.runs import Run
from plausibly.warehouse.exports import check_destination
from plausibly.warehouse.marts import check_analysis_name
from plausibly.warehouse.migrations import migrate
from plausibly.warehouse.runs import last_published
from plausibly.warehouse.saved import Saved

if TYPE_CHECKING:
    from plausibly.pipeline.batches import Step


@dataclass(frozen=True)
class Plan:
    """What a run has to do. It has no stages if the last run has dealt with this very input."""

    findings: Findings
    device: str | None
    previous: Run | None
    stages: Sequence[Stage] = ()
    steps: Sequence["Step"] = ()
    rejects: Saved | None = None


def pull(attempt: Attempt, workers: Workers) -> Plan:
    """Write all that the run needs to the work folder, and close the warehouse again."""
    warehouse, settings = attempt.warehouse, attempt.settings
    if settings.export:
        check_destination(warehouse, settings.export, settings.export_format)
    with warehouse.open() as connection:
        migrate(connection)
        check_analysis_name(connection, settings.analysis)
        staging = open_staging(connection, settings, attempt.staged)
        fingerprint = fingerprint_run(staging, settings)
        previous = last_published(connection, settings.analysis)
        before = None if settings.full else found_before(staging, fingerprint)
        if previous and before and before.are_lasting:
            return Plan(before, previous.device, previous)

        workers.wake()
        stages = stage_models(staging, settings)
        skipped = [model for model in MODELS if model not in settings.models]
        rejects = staging.save(
            "staging/rejects",
            staged=[rejects.rows for _, staged in stages for rejects in staged.all_rejects],
            skipped=[kind for model in skipped for kind in model.reject_kinds],
        )
        from plausibly.pipeline.batches import plan_steps  # which loads Polars

        findings = Findings.of(stages, fingerprint, is_repeat=bool(before))
        device = workers.device()
        steps = plan_steps(attempt, staging, stages, device)
        return Plan(findings, device, previous, stages, steps, rejects)
