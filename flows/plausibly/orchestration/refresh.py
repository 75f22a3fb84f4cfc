"""The main flow: the pipeline, with Prefect to run its tasks."""

import inspect
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from prefect import Flow
from prefect.context import FlowRunContext
from prefect.exceptions import CancelledRun
from prefect.states import Cancelled

from plausibly.environment import conceal
from plausibly.orchestration.cancelling import showing, until_cancelled
from plausibly.orchestration.defaults import without_stray_login
from plausibly.orchestration.discretion import redacting, restoring
from plausibly.orchestration.reporting import announce, logs_to_prefect
from plausibly.orchestration.runner import PrefectRunner
from plausibly.orchestration.server import reach_server
from plausibly.pipeline.process import own_process
from plausibly.pipeline.run import run_pipeline
from plausibly.pipeline.workers import Progress
from plausibly.runs import Run
from plausibly.settings import Settings, read_settings
from plausibly.warehouse.connection import LOCK_TIMEOUT, Warehouse

Function = TypeVar("Function", bound=Callable[..., Run])


def _with_every_option(function: Function) -> Function:
    """Spell `**options` out, so that Prefect validates each, and its forms show it."""
    signature = inspect.signature(function)
    db, lock_timeout, _ = signature.parameters.values()
    types: dict[str, Any] = {n: field.annotation for n, field in Settings.model_fields.items()}
    options = [
        inspect.Parameter(name, lock_timeout.kind, default=None, annotation=kind | None)
        for name, kind in (types | {"export": str | Path}).items()
    ]
    signature = signature.replace(parameters=[db, *options, lock_timeout])
    function.__signature__ = signature  # type: ignore[attr-defined]
    function.__annotations__ = {p.name: p.annotation for p in signature.parameters.values()}
    return function


class _Flow(Flow[..., Run]):
    """When called, it first says where it reports, and gives its caller the whole of an error."""

    def __call__(self, *arguments: Any, **options: Any) -> Any:  # noqa: ANN401
        if isinstance(export := options.get("export"), str):  # parameters go to the server
            options["export"] = conceal(export)
        # A flow around this one would send the error to Prefect in its turn.
        errors = nullcontext() if FlowRunContext.get() else restoring()
        with without_stray_login(), reach_server(), errors:
            return super().__call__(*arguments, **options)


@partial(_Flow, name="plausibly-refresh", persist_result=False)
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
    context = FlowRunContext.get()
    if context and context.flow_run and context.flow_run.deployment_id:  # so the process is ours
        own_process()
    runner = PrefectRunner(settings.log_records)
    with redacting(unless=settings.log_records), logs_to_prefect(with_records=settings.log_records):
        try:
            run, summaries = run_pipeline(warehouse, settings, runner, until_cancelled())
        except InterruptedError as error:
            return Cancelled(message=str(error))  # type: ignore[return-value]
    announce(run, summaries, warehouse, settings.analysis)
    return run


def run_as_flow(warehouse: Warehouse, settings: Settings, progress: Progress | None) -> Run:
    """Call `refresh` for the command line."""
    options = settings.model_dump(exclude_unset=True)
    try:
        with showing(progress):
            run: Run = refresh(warehouse.path, lock_timeout=warehouse.lock_timeout, **options)
    except CancelledRun as error:
        raise InterruptedError(error) from error
    return run
