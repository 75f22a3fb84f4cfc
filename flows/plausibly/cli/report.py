"""plausibly report"""

from pathlib import Path

from plausibly.cli.options import Analysis, Db, LockTimeout
from plausibly.report.page import write_report
from plausibly.settings import read_settings
from plausibly.warehouse.connection import LOCK_TIMEOUT, Warehouse


def report(
    *,
    output: Path = Path("report.html"),
    analysis: Analysis = None,
    db: Db = None,
    lock_timeout: LockTimeout = LOCK_TIMEOUT,
) -> None:
    """Write the latest published run as one HTML file, which works offline.

    Args:
        output: The file to write.
    """
    warehouse = Warehouse.at(db, lock_timeout)
    analysis = read_settings(warehouse.path, {"analysis": analysis}).analysis
    run_id = write_report(warehouse, analysis, output.expanduser())
    print(f"Wrote the report of run {run_id} to {output}.")
