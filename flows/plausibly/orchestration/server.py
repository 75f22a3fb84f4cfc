"""Starting the flow from the command line, on whichever Prefect server there is."""

import logging
from contextvars import copy_context

from prefect.client.orchestration import get_client
from prefect.settings import get_current_settings

from plausibly.errors import InputError
from plausibly.orchestration.refresh import refresh
from plausibly.orchestration.runner import PROGRESS
from plausibly.pipeline.workers import Progress
from plausibly.runs import Run
from plausibly.settings import Settings
from plausibly.warehouse.connection import Warehouse

log = logging.getLogger(__name__)


def given_server() -> str | None:
    """Return PREFECT_API_URL, if it is set. That server must answer."""
    if url := get_current_settings().api.url:
        with get_client(sync_client=True) as client:
            if error := client.api_healthcheck():
                raise InputError(
                    f"The Prefect server at {url} does not answer ({error}). Start it, unset "
                    "PREFECT_API_URL, or use `plausibly run --direct`."
                )
    return url


def run_as_flow(warehouse: Warehouse, settings: Settings, progress: Progress | None) -> Run:
    """Run `refresh` on the server at PREFECT_API_URL, or else on a temporary one."""
    if not given_server():
        log.info("Starting a temporary Prefect server, which takes a while. --direct skips it.")
    options = settings.model_dump(exclude_unset=True)
    context = copy_context()
    context.run(PROGRESS.set, progress)
    run: Run = context.run(refresh, warehouse.path, lock_timeout=warehouse.lock_timeout, **options)
    return run
