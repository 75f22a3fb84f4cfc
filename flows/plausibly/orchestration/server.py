"""Which Prefect server a run reports to."""

import json
import logging
import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from http import HTTPStatus
from importlib import import_module
from threading import Timer

from prefect.client.orchestration import get_client
from prefect.context import FlowRunContext, get_settings_context
from prefect.exceptions import PrefectHTTPStatusError
from prefect.settings import (
    PREFECT_API_AUTH_STRING,
    PREFECT_API_URL,
    get_current_settings,
    temporary_settings,
)

from plausibly.errors import InputError

_STARTING = "Starting a temporary Prefect server, which takes a while. --direct skips it."
_IS_TEMPORARY = ContextVar("is_temporary", default=False)

log = logging.getLogger(__name__)


def given_server() -> str | None:
    """Return the server in Prefect's settings, if any. Name it, and see that it lets us in."""
    if not (url := get_current_settings().api.url):
        return None
    shown, profile = re.sub("//.*@", "//", url), get_settings_context().profile
    source, level = "your Prefect settings name", logging.INFO
    if os.environ.get("PREFECT_API_URL") == url:
        source = "PREFECT_API_URL names"
    elif profile.settings.get(PREFECT_API_URL) == url:  # which is easily forgotten
        source, level = f"your Prefect profile {profile.name} names", logging.WARNING
    log.log(level, "Reporting to the Prefect server at %s, which %s.", shown, source)
    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            raise InputError(
                f"The Prefect server at {shown} does not answer ({error}). Start it, unset "
                "PREFECT_API_URL, or use `plausibly run --direct`."
            )
        try:
            client.hello()  # the health check needs no login, and this does
        except PrefectHTTPStatusError as refusal:
            if refusal.response.status_code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
                raise InputError(
                    f"The Prefect server at {shown} refuses the login. Set PREFECT_API_AUTH_STRING "
                    "to its user:password, or for Prefect Cloud set PREFECT_API_KEY, or use "
                    "`plausibly run --direct`."
                ) from None
    return shown


def reach_server() -> None:
    """See that there is a server: the user's, that of the flow around us, or a temporary one."""
    if _IS_TEMPORARY.get() or given_server() or FlowRunContext.get():
        return
    temporary = get_current_settings().server.ephemeral
    if not temporary.enabled:
        raise InputError(
            "Your Prefect settings name no server, and forbid a temporary one. Set "
            "PREFECT_API_URL, or use `plausibly run --direct`."
        )
    log.info(_STARTING)
    try:
        get_client(sync_client=True)
    except RuntimeError as error:
        raise _did_not_start() from error


@contextmanager
def reporting_to(server: subprocess.Popen[str] | None) -> Iterator[None]:
    """Use a temporary server that is already starting, if Prefect's settings call for one."""
    settings = get_current_settings()
    if not (server and server.stdout) or settings.api.url or not settings.server.ephemeral.enabled:
        yield
        return
    log.info(_STARTING)
    deadline = Timer(settings.server.ephemeral.startup_timeout_seconds, server.kill)
    deadline.start()
    try:
        import_module("plausibly.pipeline.device")  # JAX can load meanwhile
        ready = server.stdout.readline()
    finally:
        deadline.cancel()
    if not ready:
        raise _did_not_start()
    address, login = json.loads(ready)
    token = _IS_TEMPORARY.set(True)
    try:
        with temporary_settings({PREFECT_API_URL: address, PREFECT_API_AUTH_STRING: login}):
            yield
    finally:
        _IS_TEMPORARY.reset(token)


def _did_not_start() -> ChildProcessError:
    seconds = get_current_settings().server.ephemeral.startup_timeout_seconds
    return ChildProcessError(
        f"The temporary Prefect server did not start in {seconds} s. Raise "
        "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS, try `prefect server start` to see why, "
        "or use `plausibly run --direct`."
    )
