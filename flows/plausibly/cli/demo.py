"""plausibly demo"""

import logging
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from plausibly.cli.formats import print_table
from plausibly.cli.options import Direct, LockTimeout, command_for
from plausibly.cli.run import run_and_report
from plausibly.settings import Settings
from plausibly.warehouse.connection import LOCK_TIMEOUT, Warehouse
from plausibly.warehouse.queries import ask
from plausibly.warehouse.scripts import script

log = logging.getLogger(__name__)


def demo(
    *,
    direct: Direct = False,
    db: Annotated[Path, Parameter(help="The DuckDB file for the demo.")] = Path("demo.duckdb"),
    lock_timeout: LockTimeout = LOCK_TIMEOUT,
) -> None:
    """Simulate a small study, run the flow on it, and show the results."""
    from plausibly.demo import CASES, NOTES, load_study

    warehouse = Warehouse.at(db, lock_timeout)
    load_study(warehouse)
    log.info(
        "Simulated rankings of %d bird photographs, and %d field notes, in %s.", CASES, NOTES, db
    )
    run_and_report(warehouse, Settings(), direct=direct)

    with warehouse.open(read_only=True) as connection:
        for title, query in (
            ("The readers of the least certain case ranked (= is a tie):", "demo/rankings"),
            ("So its labels are this plausible:", "demo/plausibilities"),
            ("Some notes that nobody read were labelled from their words:", "demo/documents"),
        ):
            print(f"\n{title}\n")
            print_table(*ask(connection, script(query)))
    print("\nTry next:")
    print(f"  {command_for(warehouse, 'sql', 'from case_labels order by certainty limit 10')}")
    print(f"  {command_for(warehouse, 'run', '--direct', '--reliability', '3')}")
    print("  plausibly load rankings FILE    (your own: case_id, reader_id, label, rank)")
