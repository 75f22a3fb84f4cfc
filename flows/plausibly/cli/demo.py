"""plausibly demo"""

import logging
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from plausibly.cli.formats import print_table
from plausibly.cli.options import Direct, LockTimeout, command_for
from plausibly.cli.run import run_and_report
from plausibly.settings import checked_settings
from plausibly.warehouse.connection import LOCK_TIMEOUT, Warehouse
from plausibly.warehouse.queries import ask
from plausibly.warehouse.sql import render

log = logging.getLogger(__name__)


def demo(
    *,
    direct: Direct = False,
    db: Annotated[Path, Parameter(help="The DuckDB file for the demo.")] = Path("demo.duckdb"),
    lock_timeout: LockTimeout = LOCK_TIMEOUT,
) -> None:
    """Simulate a small study, run the flow on it, and show the results."""
    from plausibly.demo import CASES, MODELS, NOTES, load_study
    from plausibly.report.page import write_report

    warehouse = Warehouse.at(db, lock_timeout)
    load_study(warehouse)
    log.info(
        "Simulated rankings of %d bird photographs, %d field notes and %d models, in %s.",
        *(CASES, NOTES, len(MODELS), db),
    )
    # A plausibly.toml in this folder is about the team's own data.
    settings = checked_settings({"skip_sources": True, "export": ""})
    run_and_report(warehouse, settings, direct=direct)

    with warehouse.open(read_only=True) as connection:
        for title, query in (
            ("With no true label to go by, it found the reader who guesses:", "demo/readers"),
            ("Here it overturned the vote. The readers ranked (= is a tie):", "demo/rankings"),
            ("It learned what each one's answer is worth, and so says:", "demo/plausibilities"),
            ("Some notes that nobody read were labelled from their words:", "demo/documents"),
            ("The models' first guesses are this accurate, given that doubt:", "demo/models"),
            ("Five field guides were compared in pairs, and are rated so:", "demo/guides"),
            ("Readers also rated each photograph's sharpness. These were harshest:", "demo/habits"),
        ):
            print(f"\n{title}\n")
            print_table(*ask(connection, render(query)[0]))
    report = warehouse.path.with_name(f"{warehouse.path.stem}-report.html")
    write_report(warehouse, "main", report)
    print(f"\nSee it all in a browser: {report}")
    print("\nTry next:")
    print(f"  {command_for(warehouse, 'sql', 'from reading_plan(20) order by gain desc')}")
    print(f"  {command_for(warehouse, 'run', '--direct')}")
    print("  plausibly load rankings FILE    (your own: case_id, reader_id, label, rank)")
