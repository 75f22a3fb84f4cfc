"""Publish: the results, the views and the run's record, in one transaction."""

import logging

from plausibly.steps.attempt import Attempt
from plausibly.steps.pull import Plan
from plausibly.summary import describe_unconverged
from plausibly.warehouse.connection import Connection
from plausibly.warehouse.documents import write_documents
from plausibly.warehouse.history import (
    Overview,
    overview,
    write_cases,
    write_changes,
    write_predictions,
)
from plausibly.warehouse.parts import staged_file
from plausibly.warehouse.runs import Run, enter_run, find_run, next_run_id
from plausibly.warehouse.views import create_views

log = logging.getLogger(__name__)

_TOO_FEW_TO_HIDE = "it takes 20 known labels, mostly two or more a class, to hide some and check"


def publish(attempt: Attempt, plan: Plan) -> tuple[Run, Overview]:
    """Make this run the analysis's latest. Return its row, and what now stands published."""
    with attempt.warehouse.open() as connection:
        # An earlier try may have failed only after its commit.
        if run := find_run(connection, attempt.start.attempt):
            published = overview(connection, attempt.settings.analysis)
        else:
            run, published = _write(connection, attempt, plan)
    if published.unconverged:
        log.warning("%s", describe_unconverged(published))
    if plan.corpus and published.estimated_accuracy is None:
        why = "--textbook hides no labels" if attempt.settings.textbook else _TOO_FEW_TO_HIDE
        log.warning("The documents' probabilities are uncalibrated, and likely too sure: %s.", why)
    return run, published


def _write(connection: Connection, attempt: Attempt, plan: Plan) -> tuple[Run, Overview]:
    analysis, start, run_id = attempt.settings.analysis, attempt.start, next_run_id(connection)
    write_changes(connection, analysis, run_id, staged_file(attempt.staged, "rejects"))
    if attempt.settings.only != "documents":
        sampled = [batch.target for batch in plan.batches]
        write_cases(connection, analysis, run_id, plan.tally.rankings, sampled)
        write_predictions(connection, analysis, run_id, plan.predictions.predictions)
    if plan.corpus or plan.documents.removed:
        write_documents(connection, analysis, run_id, plan.corpus.target if plan.corpus else None)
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
        documents_labelled=plan.documents.to_label(attempt.settings),
        estimated_accuracy=published.estimated_accuracy,
    )
    enter_run(connection, run, analysis, start.attempt)
    return run, published
