"""The main flow. It only wires the steps together."""

from pathlib import Path

from prefect import flow

from plausibly.files import ExportFormat
from plausibly.flows import tasks
from plausibly.flows.reporting import announce, logs_to_prefect
from plausibly.inputs import Omitted
from plausibly.settings import Device, Half, Settings, Unlisted, read_settings
from plausibly.steps.attempt import attempt_run
from plausibly.warehouse.connection import LOCK_TIMEOUT, Warehouse
from plausibly.warehouse.runs import Run


@flow(name="plausibly-refresh")
def refresh(
    db: str | Path | None = None,
    *,
    analysis: str | None = None,
    reliability: int | None = None,
    omitted: Omitted | None = None,
    unlisted: Unlisted | None = None,
    prior_shape: float | None = None,
    seed: int | None = None,
    chains: int | None = None,
    warmup: int | None = None,
    draws: int | None = None,
    keep_draws: int | None = None,
    classes: int | None = None,
    textbook: bool | None = None,
    word_prior: float | None = None,
    class_prior: float | None = None,
    sweeps: int | None = None,
    only: Half | None = None,
    rankings: str | None = None,
    labels: str | None = None,
    documents: str | None = None,
    word_counts: str | None = None,
    predictions: str | None = None,
    device: Device | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
    export: str | Path | None = None,
    export_format: ExportFormat | None = None,
    full: bool | None = None,
    max_loss: float | None = None,
    strict: bool | None = None,
    lock_timeout: float = LOCK_TIMEOUT,
) -> Run:
    """Fit the changed cases and documents in the warehouse `db`, and publish the result views.

    The options are those of `plausibly run`. One left as None comes from plausibly.toml beside
    the warehouse, or else has its default. Returns the run's row of `runs`.
    """
    options = {name: value for name, value in locals().items() if name in Settings.model_fields}
    warehouse = Warehouse.at(db, lock_timeout)
    settings = read_settings(warehouse.path, options)
    with logs_to_prefect(), attempt_run(warehouse, settings) as attempt:
        with tasks.workers_for(attempt) as samplers:
            plan = tasks.pull(attempt, lambda: samplers.device)
            tasks.check(plan, settings)
            samplers.do(tasks.sample, plan.batches)
            samplers.do(tasks.label, [plan.corpus] if plan.corpus else [])
        run, published = tasks.publish(attempt, plan)
        if settings.export:
            tasks.export(attempt, settings.export)
    announce(run, published, warehouse, settings.analysis)
    return run
