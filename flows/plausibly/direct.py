"""A run without Prefect: the flow's steps, called in turn."""

from concurrent.futures import ThreadPoolExecutor

from plausibly.settings import Device, Settings
from plausibly.steps.attempt import attempt_run
from plausibly.steps.check import check
from plausibly.steps.export import export
from plausibly.steps.jobs import Workers
from plausibly.steps.publish import publish
from plausibly.steps.pull import Plan, pull
from plausibly.warehouse.connection import Warehouse
from plausibly.warehouse.runs import Run


def run_directly(warehouse: Warehouse, settings: Settings) -> Run:
    """Pull, check, sample, label, publish and export."""
    with attempt_run(warehouse, settings) as attempt:
        with ThreadPoolExecutor(1) as meanwhile:
            plan = pull(attempt, meanwhile.submit(_load_jax, settings.device).result)
        check(plan, settings)
        _sample(plan, settings)
        run, _ = publish(attempt, plan)
        if settings.export:
            export(attempt, settings.export)
    return run


def _load_jax(choice: Device) -> Device:
    """Return the device. The import takes half a second, in which DuckDB has the other cores."""
    from plausibly.steps.device import choose_device

    return choose_device(choice)


def _sample(plan: Plan, settings: Settings) -> None:
    from plausibly.steps.label import label
    from plausibly.steps.sample import sample

    workers = Workers(settings, plan.device)
    workers.do(sample, plan.batches)
    workers.do(label, [plan.corpus] if plan.corpus else [])
