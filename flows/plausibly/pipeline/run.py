"""The order of a run. Prefect and --direct differ only in the `Runner` that they give it."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import TypeVar

from plausibly.ingest.sources import Source
from plausibly.models.protocol import Summary
from plausibly.pipeline.attempt import Attempt, attempt_run
from plausibly.pipeline.check import check
from plausibly.pipeline.export import export
from plausibly.pipeline.process import return_memory
from plausibly.pipeline.publish import publish
from plausibly.pipeline.pull import pull
from plausibly.pipeline.workers import Progress, Workers, this_process
from plausibly.runs import Run
from plausibly.settings import Settings, read_sources
from plausibly.warehouse.connection import Warehouse

Result = TypeVar("Result")


class Runner:
    """Runs a pipeline's tasks. By itself it calls them, in this process."""

    def call(self, name: str, function: Callable[[], Result], *, retry: bool = False) -> Result:
        """Do one task. With `retry`, it is worth trying again after a fault of disk or network."""
        return function()

    def workers(self, attempt: Attempt) -> AbstractContextManager[Workers]:
        """Provide whoever samples."""
        return this_process(attempt.settings.device)


def prepare(warehouse: Warehouse, settings: Settings) -> list[Source]:
    """Return the sources to mirror. Without any, the warehouse must be there already."""
    if sources := [] if settings.skip_sources else read_sources(warehouse.path):
        warehouse.create()
    warehouse.require()
    return sources


def run_pipeline(
    warehouse: Warehouse, settings: Settings, runner: Runner, progress: Progress | None = None
) -> tuple[Run, list[Summary]]:
    """Mirror, pull, check, sample, publish and export. Return the run, and what is published."""
    sources = prepare(warehouse, settings)
    with attempt_run(warehouse, settings) as attempt:
        if sources:
            from plausibly.pipeline.mirror import mirror

            runner.call("mirror", partial(mirror, attempt, sources), retry=True)
        with runner.workers(attempt) as workers:
            plan = runner.call("pull", partial(pull, attempt, workers), retry=True)
            runner.call("check", partial(check, plan, settings))
            for step in plan.steps:
                workers.do(step.jobs, runner.call, progress)
                return_memory()
        published = runner.call("publish", partial(publish, attempt, plan), retry=True)
        if settings.export:
            runner.call("export", partial(export, attempt, settings.export), retry=True)
    return published
