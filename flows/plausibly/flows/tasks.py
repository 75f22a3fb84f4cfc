"""The steps as Prefect tasks, and the workers that the sampling ones run on."""

from contextlib import AbstractContextManager, nullcontext
from importlib.util import find_spec
from typing import Any

from prefect import State, task
from prefect.cache_policies import NO_CACHE

from plausibly.errors import BusyError, InputError
from plausibly.steps.attempt import Attempt
from plausibly.steps.check import check as check_step
from plausibly.steps.device import choose_device
from plausibly.steps.export import export as export_step
from plausibly.steps.jobs import Workers
from plausibly.steps.label import label as label_step
from plausibly.steps.publish import publish as publish_step
from plausibly.steps.pull import pull as pull_step
from plausibly.steps.sample import sample as sample_step

RETRY_SECONDS = [2.0, 10.0]


def _is_passing(task: object, task_run: object, state: State[Any]) -> bool:
    """A fault of the disk may pass. Bad input won't, and a lock has been waited for already."""
    error = state.result(raise_on_failure=False)
    return isinstance(error, OSError) and not isinstance(error, BusyError)


# A step's result describes this run's work folder, so it must never serve another run.
_step = task(cache_policy=NO_CACHE, persist_result=False, retries=0)
_RETRIED: dict[str, Any] = {
    "retries": len(RETRY_SECONDS),
    "retry_delay_seconds": RETRY_SECONDS,
    "retry_condition_fn": _is_passing,
}

pull = _step(pull_step).with_options(task_run_name="pull", **_RETRIED)
check = _step(check_step).with_options(task_run_name="check")
sample = _step(sample_step).with_options(task_run_name="{work.name}")
label = _step(label_step).with_options(task_run_name="{work.name}")
publish = _step(publish_step).with_options(task_run_name="publish", **_RETRIED)
export = _step(export_step).with_options(task_run_name="export", **_RETRIED)


def workers_for(attempt: Attempt) -> AbstractContextManager[Workers]:
    """Return this process, or the Dask cluster that the settings ask for."""
    settings = attempt.settings
    if not (settings.scheduler or settings.workers):
        return nullcontext(Workers(settings, choose_device(settings.device)))
    if not find_spec("prefect_dask"):
        raise InputError(
            f"--{'workers' if settings.workers else 'scheduler'} needs Dask. Install Plausibly "
            "with its extra dask, as in `pip install '.[dask]'` in its checkout."
        )
    from plausibly.flows.cluster import cluster

    return cluster(settings, patience=attempt.warehouse.lock_timeout)
