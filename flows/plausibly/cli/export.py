"""plausibly export"""

from pathlib import Path

from plausibly.cli.options import Analysis, Db, LockTimeout
from plausibly.files import ExportFormat
from plausibly.settings import read_settings
from plausibly.warehouse.connection import LOCK_TIMEOUT, Warehouse
from plausibly.warehouse.exports import export_views
from plausibly.wording import counted


def export(
    path: Path,
    /,
    *,
    format: ExportFormat = "parquet",
    analysis: Analysis = None,
    db: Db = None,
    lock_timeout: LockTimeout = LOCK_TIMEOUT,
) -> None:
    """Copy the result views to Parquet, CSV or a DuckDB snapshot.

    Each file appears whole or not at all. Point dashboards at these copies: a tool that holds the
    warehouse itself keeps runs from publishing.

    Args:
        path: A folder, which gets a file a view, or a snapshot's name, ending in .duckdb.
        format: The format of the files in a folder.
    """
    warehouse = Warehouse.at(db, lock_timeout)
    warehouse.require()
    analysis = read_settings(warehouse.path, {"analysis": analysis}).analysis
    run_id, views = export_views(warehouse, analysis, path.expanduser(), format, read_only=True)
    print(f"Exported {counted(len(views), 'view')} of run {run_id} to {path}.")
