"""Noticing a cancel in Prefect, which by itself stops only the runs that a worker started."""

import time
from contextlib import suppress
from typing import Any

import httpx
from prefect.context import FlowRunContext

from plausibly.pipeline.workers import Progress

_POLL_SECONDS = 1.0


def until_cancelled(progress: Progress | None) -> Progress:
    """Return a `progress` that raises `InterruptedError` once this flow run is cancelled."""
    context, asked = FlowRunContext.get(), time.monotonic()

    def advance(done: float, total: int) -> None:
        nonlocal asked
        if progress:
            progress(done, total)
        if not (context and context.flow_run and time.monotonic() - asked > _POLL_SECONDS):
            return
        with suppress(httpx.HTTPError):  # sampling goes on while the server is away
            run: Any = context.client.read_flow_run(context.flow_run.id)
            state = run.state
            if state and (state.is_cancelling() or state.is_cancelled()):
                raise InterruptedError("The run was cancelled in Prefect.")
        asked = time.monotonic()

    return advance
