"""Running the flow on a schedule, from this process."""

import hashlib
import logging
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from pathlib import Path
from zoneinfo import available_timezones

from prefect.client.schemas.schedules import CronSchedule
from prefect.settings import get_current_settings
from prefect.types.entrypoint import EntrypointType
from pydantic import ValidationError

from plausibly.errors import InputError
from plausibly.orchestration.refresh import refresh
from plausibly.orchestration.schedule_server import schedule_server
from plausibly.orchestration.server import given_server
from plausibly.warehouse.connection import Warehouse
from plausibly.wording import quoted

log = logging.getLogger(__name__)


def cron_schedule(cron: str, timezone: str) -> CronSchedule:
    """Return the schedule, or say what is wrong with it."""
    if timezone not in {"UTC", *available_timezones()}:
        raise InputError(f"--timezone is {quoted(timezone)}. Give a name such as Europe/Paris.")
    try:
        return CronSchedule(cron=cron, timezone=timezone)
    except ValidationError:
        raise InputError(
            f"--cron is {quoted(cron)}, which is no schedule. Give minute, hour, day, month and "
            'weekday, as in --cron "0 2 * * *" for 2:00 each night.'
        ) from None


def serve_flow(
    warehouse: Warehouse,
    analysis: str,
    options: Mapping[str, object],
    schedule: CronSchedule,
    port: int | None,
    on_ready: Callable[[str, str, Path | None], None],
) -> None:
    """Run `refresh` on the schedule until interrupted.

    `on_ready` gets its name, the UI, and the login of a server that was started for it.
    """
    path = warehouse.path.resolve()
    # On a shared server, two warehouses of one name must not take each other's schedule.
    name = f"{analysis}-{hashlib.sha256(bytes(path)).hexdigest()[:8]}"
    if (url := given_server()) and port is not None:
        raise InputError(f"PREFECT_API_URL names the server {url}. Unset it, or leave out --port.")
    if not url:
        log.info("Starting a Prefect server, which takes a while.")
    with nullcontext() if url else schedule_server(warehouse.make_work(), port) as login:
        on_ready(f"{refresh.name}/{name}", str(get_current_settings().ui_url), login)
        refresh.serve(
            name,
            schedules=[schedule],
            paused=False,
            parameters={"db": str(path), "lock_timeout": warehouse.lock_timeout, **options},
            description=f"Refreshes the analysis {analysis}.",
            limit=1,
            print_starting_message=False,
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
