"""Which Prefect server a run reports to."""

import logging
import os
import re

from prefect.client.orchestration import get_client
from prefect.context import FlowRunContext, get_settings_context
from prefect.settings import PREFECT_API_URL, get_current_settings

from plausibly.errors import InputError

log = logging.getLogger(__name__)


def given_server() -> str | None:
    """Return the server in Prefect's settings, if any. Tell the user, and see that it answers."""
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
    return shown


def reach_server() -> None:
    """See that there is a server: the user's, that of the flow around us, or a temporary one."""
    if given_server() or FlowRunContext.get():
        return
    temporary = get_current_settings().server.ephemeral
    if not temporary.enabled:
        raise InputError(
            "Your Prefect settings name no server, and forbid a temporary one. Set "
            "PREFECT_API_URL, or use `plausibly run --direct`."
        )
    log.info("Starting a temporary Prefect server, which takes a while. --direct skips it.")
    try:
        get_client(sync_client=True)
    except RuntimeError as error:
        raise ChildProcessError(
            f"The temporary Prefect server did not start in {temporary.startup_timeout_seconds} s. "
            "Raise PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS, or use `plausibly run "
            "--direct`."
        ) from error
