"""The main flow. It only wires the steps together."""

from pathlib import Path

from prefect import flow, task, unmapped
from prefect.cache_policies import NO_CACHE
from prefect.task_runners import ThreadPoolTaskRunner

from plausibly import progress
from plausibly.flows.reporting import leave_summary, logs_to_prefect
from plausibly.inputs import Omitted
from plausibly.settings import Device, Half, Settings, Unlisted, read_settings
from plausibly.steps.attempt import attempt_run
from plausibly.steps.check import check
from plausibly.steps.label import label
from plausibly.steps.publish import publish
from plausibly.steps.pull import pull
from plausibly.steps.sample import sample
from plausibly.warehouse.connection import LOCK_TIMEOUT, Warehouse
from plausibly.warehouse.runs import Run

# A step's result describes this run's work folder, so it must never serve another run.
step = task(cache_policy=NO_CACHE, persist_result=False)
pull_task, check_task = step(pull), step(check)
label_task, publish_task = step(label), step(publish)
sample_task = step(sample).with_options(task_run_name="sample-{batch.number}")


# One batch at a time: each already uses every core.
@flow(name="plausibly-refresh", task_runner=ThreadPoolTaskRunner(max_workers=1))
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
    device: Device | None = None,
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
        plan = pull_task(attempt)
        check_task(plan, settings)
        with progress.sampling(plan.tally.cases_to_fit):
            sampled = sample_task.map(plan.batches, unmapped(settings)).result()
        if plan.corpus:
            label_task(plan.corpus, sampled, settings)
        run, published = publish_task(attempt, plan, sampled)
    leave_summary(run, published, settings.analysis)
    return run
