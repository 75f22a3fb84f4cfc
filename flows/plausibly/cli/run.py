"""plausibly run"""

import os
from typing import Annotated

from cyclopts import Parameter

from plausibly.cli.options import Db, Direct, LockTimeout, command_for
from plausibly.cli.terminal import progress_bar
from plausibly.errors import InputError
from plausibly.models.protocol import Summary
from plausibly.orchestration.own_server import head_start
from plausibly.pipeline.run import Runner, prepare, run_pipeline
from plausibly.pipeline.summary import describe_run, summarise
from plausibly.settings import CLUSTER, Settings, read_settings
from plausibly.warehouse.connection import LOCK_TIMEOUT, Warehouse
from plausibly.warehouse.sql import identifier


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
    summaries = run_and_report(warehouse, settings, direct=direct)

    schema = "" if settings.analysis == "main" else f"{identifier(settings.analysis)}."
    for what, query in filter(None, (summary.suggestion for summary in reversed(summaries))):
        print(f"\nSee {what}:\n  {command_for(warehouse, 'sql', query.format(schema=schema))}")
    for advice in filter(None, (summary.advice for summary in summaries)):
        print(f"\n{advice}")


def run_and_report(warehouse: Warehouse, settings: Settings, *, direct: bool) -> list[Summary]:
    """Run the job, with a progress bar and a closing summary."""
    prepare(warehouse, settings)
    with progress_bar() as progress:
        if direct:
            done, summaries = run_pipeline(warehouse, settings, Runner(), progress)
        else:
            # The terminal gets Plausibly's own messages; Prefect's log goes to its server.
            os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
            head_start()
            from plausibly.orchestration.refresh import run_as_flow

            done = run_as_flow(warehouse, settings, progress)
            with warehouse.open(read_only=True) as connection:
                summaries = summarise(connection, settings)
    print(f"Run {done.run_id} {describe_run(done)}.")
    print_results(summaries)
    return summaries


def print_results(summaries: list[Summary]) -> None:
    """Print how many of the published things are of each kind."""
    lines = [(f"{n:,}", what) for summary in summaries for n, what in summary.lines]
    width = max((len(n) for n, _ in lines), default=0)
    for n, what in lines:
        print(f"  {n:>{width}} {what}")
