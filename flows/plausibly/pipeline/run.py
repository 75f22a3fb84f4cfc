"""The order of a run. Prefect and --direct differ only in the `Runner` that they give it."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import TypeVar

from plausibly.models.protocol import Summary
from plausibly.pipeline.attempt import Attempt, attempt_run
from plausibly.pipeline.check import check
from plausibly.pipeline.export import export
from plausibly.pipeline.publish import publish
from plausibly.pipeline.pull import pull
from plausibly.pipeline.workers import Progress, Workers, this_process
from plausibly.runs import Run
from plausibly.settings import Settings
from plausibly.warehouse.connection import Warehouse

Result = TypeVar("Result")


class Runner:
    """Runs a pipeline's tasks. By itself it calls them, in this process."""

    def call(self, name: str, function: Callable[[], Result], *, retry: bool = False) -> Result:
        """Do one task. With `retry`, it is worth trying again after a fault of the disk."""
        return function()

    def workers(self, attempt: Attempt) -> AbstractContextManager[Workers]:
        """Provide whoever samples."""
        return this_process(attempt.settings.device, self.call)


def run_pipeline(
    warehouse: Warehouse, settings: Settings, runner: Runner, progress: Progress | None = None
) -> tuple[Run, list[Summary]]:
    """Pull, check, sample, publish and export. Return the run, and what now stands published."""
    with attempt_run(warehouse, settings) as attempt:
        with runner.workers(attempt) as workers:
            plan = runner.call("pull", partial(pull, attempt, workers.device), retry=True)
            runner.call("check", partial(check, plan, settings))
            for step in plan.steps:
                workers.do(step.jobs, progress)
        published = runner.call("publish", partial(publish, attempt, plan), retry=True)
        if settings.export:
            runner.call("export", partial(export, attempt, settings.export), retry=True)
    return published
