"""What a run shows in Prefect: the steps' log, a summary artifact, and an event."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from prefect.artifacts import create_markdown_artifact
from prefect.events import emit_event
from prefect.logging.handlers import APILogHandler
from prefect.runtime import flow_run

from plausibly.models.protocol import Summary
from plausibly.orchestration.discretion import without_records
from plausibly.pipeline.summary import describe_run
from plausibly.runs import Run
from plausibly.warehouse.connection import Warehouse

PUBLISHED = "plausibly.run.published"


class _DiscreetHandler(APILogHandler):
    """Sends a warning only as far as it quotes nothing. Lesser messages hold only counts."""

    def format(self, record: logging.LogRecord) -> str:
        message = super().format(record)
        return without_records(message) if record.levelno >= logging.WARNING else message


@contextmanager
def logs_to_prefect(*, with_records: bool) -> Iterator[None]:
    """Send what the steps log to the flow run or task run that they are in."""
    log = logging.getLogger("plausibly")
    if log.level == logging.NOTSET:
        log.setLevel(logging.INFO)
    handler, own = APILogHandler() if with_records else _DiscreetHandler(), flow_run.id
    handler.addFilter(lambda _: flow_run.id == own)  # another thread's run has its own choice
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)


def announce(run: Run, summaries: list[Summary], warehouse: Warehouse, analysis: str) -> None:
    """Leave a summary artifact, and emit the event. Both hold counts, and no users' text."""
    emit_event(
        PUBLISHED,
        resource={
            "prefect.resource.id": f"plausibly.analysis.{analysis}",
            "prefect.resource.name": analysis,
            "plausibly.warehouse": str(warehouse.path.resolve()),
        },
        payload={"run_id": run.run_id, **run.counts},
    )
    lines = [
        f"Run {run.run_id} of `{analysis}` {describe_run(run)}.",
        "",
        "| Published | |",
        "|--:|---|",
        *(f"| {n:,} | {what} |" for summary in summaries for n, what in summary.lines),
    ]
    key = f"plausibly-{analysis.replace('_', '-')}"
    create_markdown_artifact("\n".join(lines), key=key, description="Summary of the run")
