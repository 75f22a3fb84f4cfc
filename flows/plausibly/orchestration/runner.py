"""The pipeline's tasks as Prefect tasks, and the workers that the sampling ones run on."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from prefect import State, task
from prefect.cache_policies import NO_CACHE

from plausibly.errors import BusyError, InputError
from plausibly.orchestration.discretion import redacting, restoring
from plausibly.pipeline.attempt import Attempt
from plausibly.pipeline.run import Result, Runner
from plausibly.pipeline.workers import Workers

RETRY_SECONDS = [2.0, 10.0]


@dataclass(frozen=True)
class PrefectRunner(Runner):
    """Shows each task in the flow run that it is in."""

    with_records: bool  # whether the errors that Prefect sees may quote them

    def call(self, name: str, function: Callable[[], Result], *, retry: bool = False) -> Result:
        @task(
            name=name.partition(" ")[0],
            task_run_name=name,
            retries=len(RETRY_SECONDS) if retry else 0,
            retry_delay_seconds=RETRY_SECONDS,
            retry_condition_fn=_is_passing,
            # A result describes this run's work folder, so it must never serve another run.
            cache_policy=NO_CACHE,
            persist_result=False,
        )
        def as_task() -> Result:
            with redacting(unless=self.with_records):
                return function()

        with restoring():
            result: Result = as_task()
        return result

    def workers(self, attempt: Attempt) -> AbstractContextManager[Workers]:
        settings = attempt.settings
        if not (settings.scheduler or settings.workers):
            return super().workers(attempt)
        if not find_spec("distributed"):
            raise InputError(
                f"--{'workers' if settings.workers else 'scheduler'} needs Dask. Install Plausibly "
                "with its extra dask, as in `pip install '.[dask]'` in its checkout."
            )
        from plausibly.orchestration.cluster import cluster

        return cluster(settings, patience=attempt.warehouse.lock_timeout)


def _is_passing(task: object, task_run: object, state: State[Any]) -> bool:
    """A fault of disk or network may pass. Bad input won't, and a lock has been waited for."""
    error = state.result(raise_on_failure=False)
    return isinstance(error, OSError) and not isinstance(error, BusyError)
