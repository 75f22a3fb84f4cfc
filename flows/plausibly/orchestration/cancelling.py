"""Noticing a cancel in Prefect, which by itself stops only the runs that a worker started."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

import httpx
from prefect.context import FlowRunContext

from plausibly.pipeline.workers import Progress

_POLL_SECONDS = 1.0
# A flow's parameters go to the server, so the caller's callback comes this way.
_PROGRESS: ContextVar[Progress | None] = ContextVar("progress", default=None)


@contextmanager
def showing(progress: Progress | None) -> Iterator[None]:
    """Have the flows that are called in this block tell `progress` how far they are."""
    token = _PROGRESS.set(progress)
    try:
        yield
    finally:
        _PROGRESS.reset(token)


def until_cancelled() -> Progress:
    """Return the caller's `Progress`, but raising `InterruptedError` once the run is cancelled."""
    progress, context, asked = _PROGRESS.get(), FlowRunContext.get(), time.monotonic()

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
