"""Which Prefect server a run reports to."""

import logging
import os
import re
from contextlib import AbstractContextManager, nullcontext
from http import HTTPStatus
from importlib import import_module

import httpx
from prefect.client.orchestration import get_client
from prefect.context import FlowRunContext, get_settings_context
from prefect.exceptions import PrefectHTTPStatusError
from prefect.settings import (
    PREFECT_API_AUTH_STRING,
    PREFECT_API_URL,
    PREFECT_UI_URL,
    get_current_settings,
    temporary_settings,
)

from plausibly.errors import InputError
from plausibly.orchestration.defaults import wants_temporary_server
from plausibly.orchestration.own_server import OwnServer, head_start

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


def reach_server() -> AbstractContextManager[object]:
    """Provide a server: the user's, that of the flow around this one, or a temporary one."""
    if given_server() or FlowRunContext.get():
        return nullcontext()
    if not wants_temporary_server():
        raise InputError(
            "Your Prefect settings name no server, and forbid a temporary one. Set "
            "PREFECT_API_URL, or use `plausibly run --direct`."
        )
    log.info("Starting a temporary Prefect server, which takes a while. --direct skips it.")
    seconds = get_current_settings().server.ephemeral.startup_timeout_seconds
    failure = (
        f"The temporary Prefect server did not start in {seconds} s. Raise "
        "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS, try `prefect server start` to see why, "
        "or use `plausibly run --direct`."
    )
    if server := head_start():
        import_module("plausibly.pipeline.device")  # JAX can load meanwhile
        return using(server, seconds, failure)
    try:  # a Python caller shares Prefect's temporary server with its own flows
        return nullcontext(get_client(sync_client=True))
    except RuntimeError as error:
        raise ChildProcessError(failure) from error


def using(server: OwnServer, seconds: float, failure: str) -> AbstractContextManager[object]:
    """Wait for a server to answer, and return the settings under which Prefect uses it."""
    api = f"{server.address}/api"
    try:
        httpx.get(f"{api}/health", timeout=seconds, trust_env=False)
    except httpx.HTTPError as error:
        raise ChildProcessError(failure) from error
    return temporary_settings(
        {
            PREFECT_API_URL: api,
            PREFECT_API_AUTH_STRING: server.login,
            PREFECT_UI_URL: server.address,
        }
    )
