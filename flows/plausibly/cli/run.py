"""plausibly run"""

import os
from typing import Annotated

from cyclopts import Parameter

from plausibly.cli.options import Db, Direct, LockTimeout, command_for
from plausibly.cli.terminal import progress_bar
from plausibly.settings import Settings, read_settings
from plausibly.summary import describe_cases, describe_run
from plausibly.warehouse.connection import LOCK_TIMEOUT, Warehouse
from plausibly.warehouse.history import Overview, overview
from plausibly.warehouse.scripts import identifier


def run(
    *,
    options: Annotated[Settings | None, Parameter(name="*")] = None,
    direct: Direct = False,
    db: Db = None,
    lock_timeout: LockTimeout = LOCK_TIMEOUT,
) -> None:
    """Fit the new and changed cases, and publish the result views.

    Options aren't remembered between runs. Write your own defaults in plausibly.toml beside the
    warehouse; flags override them.
    """
    warehouse = Warehouse.at(db, lock_timeout)
    given = options.model_dump(exclude_unset=True) if options else {}
    settings = read_settings(warehouse.path, given)
    run_and_report(warehouse, settings, direct=direct)

    schema = "" if settings.analysis == "main" else f"{identifier(settings.analysis)}."
    doubts = f"select case_id, label, certainty from {schema}case_labels order by 3 limit 10"
    print(f"\nSee the least certain cases:\n  {command_for(warehouse, 'sql', doubts)}")


def run_and_report(warehouse: Warehouse, settings: Settings, *, direct: bool) -> None:
    """Run the job, with a progress bar and a closing summary."""
    warehouse.require()
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # the GPU may be shared
    with progress_bar():
        if direct:
            from plausibly.direct import run_directly

            done = run_directly(warehouse, settings)
        else:
            # The terminal gets Plausibly's own messages; Prefect's log goes to its server.
            os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
            from plausibly.flows.server import run_as_flow

            done = run_as_flow(warehouse, settings)
    print(f"Run {done.run_id} {describe_run(done)}.")
    with warehouse.open(read_only=True) as connection:
        print_cases(overview(connection, settings.analysis))


def print_cases(published: Overview) -> None:
    """Print how many of the published cases are of each kind."""
    width = len(f"{published.cases:,}")
    for n, what in describe_cases(published):
        print(f"  {n:{width},} {what}")
