"""The main flow: the pipeline, with Prefect to run its tasks."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from prefect import flow

from plausibly.orchestration.reporting import announce, logs_to_prefect
from plausibly.orchestration.runner import PrefectRunner, callers_progress
from plausibly.pipeline.run import run_pipeline
from plausibly.runs import Run
from plausibly.settings import Settings, read_settings
from plausibly.warehouse.connection import LOCK_TIMEOUT, Warehouse

Function = TypeVar("Function", bound=Callable[..., Run])


def _with_every_option(function: Function) -> Function:
    """Spell `**options` out, so that Prefect checks each, and its forms show it."""
    signature = inspect.signature(function)
    db, lock_timeout, _ = signature.parameters.values()
    types: dict[str, Any] = {n: field.annotation for n, field in Settings.model_fields.items()}
    options = [
        inspect.Parameter(name, lock_timeout.kind, default=None, annotation=kind | None)
        for name, kind in (types | {"export": str | Path}).items()
    ]
    signature = signature.replace(parameters=[db, *options, lock_timeout])
    function.__signature__ = signature  # type: ignore[attr-defined]
    function.__annotations__ = {name: its.annotation for name, its in signature.parameters.items()}
    return function


@flow(name="plausibly-refresh")
@_with_every_option
def refresh(
    db: str | Path | None = None, *, lock_timeout: float = LOCK_TIMEOUT, **options: object
) -> Run:
    """Fit what has changed in the warehouse `db`, and publish the result views.

    The options are those of `plausibly run`. One left as None comes from plausibly.toml beside
    the warehouse, or else has its default. Returns the run's row of `runs`.
    """
    warehouse = Warehouse.at(db, lock_timeout)
    settings = read_settings(warehouse.path, options)
    with logs_to_prefect():
        run, summaries = run_pipeline(warehouse, settings, PrefectRunner(), callers_progress())
    announce(run, summaries, warehouse, settings.analysis)
    return run
