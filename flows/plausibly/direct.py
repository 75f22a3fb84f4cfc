"""A run without Prefect: the flow's steps, called in turn."""

from plausibly import progress
from plausibly.settings import Settings
from plausibly.steps.attempt import attempt_run
from plausibly.steps.check import check
from plausibly.steps.label import label
from plausibly.steps.publish import publish
from plausibly.steps.pull import pull
from plausibly.steps.sample import sample
from plausibly.warehouse.connection import Warehouse
from plausibly.warehouse.runs import Run


def run_directly(warehouse: Warehouse, settings: Settings) -> Run:
    """Pull, check, sample, label and publish."""
    with attempt_run(warehouse, settings) as attempt:
        plan = pull(attempt)
        check(plan, settings)
        with progress.sampling(plan.tally.cases_to_fit):
            sampled = [sample(batch, settings) for batch in plan.batches]
        if plan.corpus:
            label(plan.corpus, sampled, settings)
        run, _ = publish(attempt, plan, sampled)
    return run
