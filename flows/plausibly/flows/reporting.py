"""What a run shows in Prefect: the steps' log, and a summary artifact."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from prefect.artifacts import create_markdown_artifact
from prefect.logging.handlers import APILogHandler

from plausibly.summary import describe_results, describe_run
from plausibly.warehouse.history import Overview
from plausibly.warehouse.runs import Run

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


def leave_summary(run: Run, published: Overview, analysis: str) -> None:
    """Leave the run's summary as an artifact. It holds counts, and none of the users' text."""
    lines = [
        f"Run {run.run_id} of `{analysis}` {describe_run(run)}.",
        "",
        "| Published | |",
        "|--:|---|",
        *(f"| {n:,} | {what} |" for n, what in describe_results(published)),
    ]
    key = f"plausibly-{analysis.replace('_', '-')}"
    create_markdown_artifact("\n".join(lines), key=key, description="Summary of the run")
