"""plausibly run"""

import os
from typing import Annotated

from cyclopts import Parameter

from plausibly.cli.options import Db, Direct, LockTimeout, command_for
from plausibly.cli.terminal import progress_bar
from plausibly.errors import InputError
from plausibly.settings import CLUSTER, Settings, read_settings
from plausibly.summary import describe_results, describe_run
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
    if direct:
        if asked := sorted(given.keys() & CLUSTER):
            raise InputError(f"--{asked[0]} needs Prefect. Leave out it or --direct.")
        settings = settings.model_copy(update=dict.fromkeys(CLUSTER))  # any in plausibly.toml
    published = run_and_report(warehouse, settings, direct=direct)

    schema = "" if settings.analysis == "main" else f"{identifier(settings.analysis)}."
    for noun, n, sureness in (
        ("document", published.documents, "probability"),
        ("case", published.cases, "certainty"),
    ):
        query = (
            f"select {noun}_id, label, {sureness} from {schema}{noun}_labels order by 3 limit 10"
        )
        if n:
            print(f"\nSee the least certain {noun}s:\n  {command_for(warehouse, 'sql', query)}")


def run_and_report(warehouse: Warehouse, settings: Settings, *, direct: bool) -> Overview:
    """Run the job, with a progress bar and a closing summary."""
    warehouse.require()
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
        published = overview(connection, settings.analysis)
    print_results(published)
    return published


def print_results(published: Overview) -> None:
    """Print how many of the published cases and documents are of each kind."""
    width = len(f"{max(published.cases, published.documents):,}")
    for n, what in describe_results(published):
        print(f"  {n:{width},} {what}")
