"""Publish: the results, the views and the run's record, in one transaction."""

import logging
from collections.abc import Sequence
from pathlib import Path

from plausibly.steps.attempt import Attempt
from plausibly.steps.pull import Plan
from plausibly.summary import describe_unconverged
from plausibly.warehouse.history import Overview, overview, write_changes
from plausibly.warehouse.runs import Run, enter_run, next_run_id
from plausibly.warehouse.views import create_views

log = logging.getLogger(__name__)


def publish(attempt: Attempt, plan: Plan, sampled: Sequence[Path]) -> tuple[Run, Overview]:
    """Make this run the analysis's latest. Return its row, and what now stands published."""
    analysis, start = attempt.settings.analysis, attempt.start
    with attempt.warehouse.open() as connection:
        run_id = next_run_id(connection)
        write_changes(connection, analysis, run_id, attempt.staged, sampled)
        create_views(connection, analysis)
        published = overview(connection, analysis)
        run = Run(
            run_id=run_id,
            status="published",
            started_at=start.started_at,
            seconds=attempt.seconds,
            device=plan.device,
            settings=start.settings,
            version=start.version,
            cases_fitted=plan.tally.cases_to_fit,
            cases_reused=plan.tally.cases_reused,
            cases_removed=plan.tally.cases_removed,
            rankings_rejected=plan.tally.rankings_rejected,
            documents_labelled=0,
        )
        enter_run(connection, run, analysis, start.attempt)
    if published.unconverged:
        log.warning("%s", describe_unconverged(published))
    return run, published
