"""What a run shows in Prefect: the steps' log, a summary artifact, and an event."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from prefect.artifacts import create_markdown_artifact
from prefect.events import emit_event
from prefect.logging.handlers import APILogHandler

from plausibly.summary import describe_results, describe_run
from plausibly.warehouse.connection import Warehouse
from plausibly.warehouse.history import Overview
from plausibly.warehouse.runs import Run

PUBLISHED = "plausibly.run.published"
_PAYLOAD = (
    "run_id",
    "cases_fitted",
    "cases_reused",
    "cases_removed",
    "rankings_rejected",
    "documents_labelled",
)
_HANDLER = APILogHandler()


@contextmanager
def logs_to_prefect() -> Iterator[None]:
    """Send what the steps log to the flow run or task run that they are in."""
    log = logging.getLogger("plausibly")
    if log.level == logging.NOTSET:
        log.setLevel(logging.INFO)
    log.addHandler(_HANDLER)
    try:
        yield
    finally:
        log.removeHandler(_HANDLER)


def announce(run: Run, published: Overview, warehouse: Warehouse, analysis: str) -> None:
    """Leave a summary artifact, and emit the event. Both hold counts, and no users' text."""
    emit_event(
        PUBLISHED,
        resource={
            "prefect.resource.id": f"plausibly.analysis.{analysis}",
            "prefect.resource.name": analysis,
            "plausibly.warehouse": str(warehouse.path.resolve()),
        },
        payload={name: getattr(run, name) for name in _PAYLOAD},
    )
    lines = [
        f"Run {run.run_id} of `{analysis}` {describe_run(run)}.",
        "",
        "| Published | |",
        "|--:|---|",
        *(f"| {n:,} | {what} |" for n, what in describe_results(published)),
    ]
    key = f"plausibly-{analysis.replace('_', '-')}"
    create_markdown_artifact("\n".join(lines), key=key, description="Summary of the run")
