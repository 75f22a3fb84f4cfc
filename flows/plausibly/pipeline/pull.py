"""Pull: stage the input, and fix the batches before any is sampled."""

from collections.abc import Callable
from dataclasses import dataclass

from plausibly.models.protocol import Device
from plausibly.models.registry import MODELS
from plausibly.pipeline.attempt import Attempt
from plausibly.pipeline.batches import Step, plan_steps
from plausibly.pipeline.stage import Stage, open_staging, stage_models
from plausibly.runs import Run
from plausibly.warehouse.exports import check_destination
from plausibly.warehouse.marts import check_analysis_name
from plausibly.warehouse.migrations import migrate
from plausibly.warehouse.runs import last_published
from plausibly.warehouse.saved import Saved


@dataclass(frozen=True)
class Plan:
    """What a run has to do."""

    stages: list[Stage]
    steps: list[Step]
    rejects: Saved
    device: Device
    previous: Run | None


def pull(attempt: Attempt, find_device: Callable[[], Device]) -> Plan:
    """Write all that the run needs to the work folder, and close the warehouse again.

    The device is asked for late, so that JAX can load meanwhile.
    """
    warehouse, settings = attempt.warehouse, attempt.settings
    if settings.export:
        check_destination(warehouse, settings.export, settings.export_format)
    with warehouse.open() as connection:
        migrate(connection)
        check_analysis_name(connection, settings.analysis)
        staging = open_staging(connection, settings, attempt.staged)
        stages = stage_models(staging, settings)
        skipped = [model for model in MODELS if model not in settings.models]
        rejects = staging.save(
            "staging/rejects",
            staged=[rejects.rows for _, staged in stages for rejects in staged.all_rejects],
            skipped=[kind for model in skipped for kind in model.reject_kinds],
        )
        previous, device = last_published(connection, settings.analysis), find_device()
        return Plan(stages, plan_steps(attempt, staging, stages, device), rejects, device, previous)
