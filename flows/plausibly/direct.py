"""A run without Prefect: the flow's steps, called in turn."""

from plausibly.settings import Settings
from plausibly.steps.attempt import attempt_run
from plausibly.steps.check import check
from plausibly.steps.device import choose_device
from plausibly.steps.export import export
from plausibly.steps.jobs import Workers
from plausibly.steps.label import label
from plausibly.steps.publish import publish
from plausibly.steps.pull import pull
from plausibly.steps.sample import sample
from plausibly.warehouse.connection import Warehouse
from plausibly.warehouse.runs import Run


def run_directly(warehouse: Warehouse, settings: Settings) -> Run:
    """Pull, check, sample, label, publish and export."""
    with attempt_run(warehouse, settings) as attempt:
        workers = Workers(settings, choose_device(settings.device))
        plan = pull(attempt, workers.device)
        check(plan, settings)
        workers.do(sample, plan.batches)
        workers.do(label, [plan.corpus] if plan.corpus else [])
        run, _ = publish(attempt, plan)
        if settings.export:
            export(attempt, settings.export)
    return run
