"""plausibly export"""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter, validators

from plausibly.cli.options import Analysis, Db, LockTimeout
from plausibly.environment import expand, is_address, shown
from plausibly.errors import InputError
from plausibly.files import ExportFormat, refuse_address
from plausibly.settings import read_settings
from plausibly.warehouse.connection import LOCK_TIMEOUT, Warehouse
from plausibly.warehouse.exports import export_views
from plausibly.wording import counted


def export(
    path: str,
    /,
    *,
    format: ExportFormat | Literal["label-studio"] = "parquet",
    schema: str | None = None,
    preselect: Annotated[bool, Parameter(negative=())] = False,
    gold_plan: Annotated[int | None, Parameter(validator=validators.Number(gte=0))] = None,
    analysis: Analysis = None,
    db: Db = None,
    lock_timeout: LockTimeout = LOCK_TIMEOUT,
) -> None:
    """Copy the result views to Parquet, CSV, a DuckDB snapshot or Postgres.

    Each file appears whole or not at all. Point dashboards at these copies: a tool that holds the
    warehouse itself keeps runs from publishing.

    Args:
        path: A folder, which gets a file a view; a snapshot's name, ending in .duckdb; or a
            postgresql:// address.
        format: The format of the files in a folder. label-studio writes the review queue as tasks,
            in a folder or in one file ending in .json.
        schema: The schema in Postgres. By default that in plausibly.toml, else plausibly.
        preselect: Send each task's label to Label Studio as a prediction. Readers then find it
            chosen, so their answers are no longer independent of it.
        gold_plan: Send Label Studio this many random cases that have no gold, in place of the
            review queue.
    """
    warehouse, path = Warehouse.at(db, lock_timeout), expand(path)
    warehouse.require()
    settings = read_settings(warehouse.path, {"analysis": analysis, "export_schema": schema})
    if schema is not None and not is_address(path):
        raise InputError("--schema is only for a postgresql:// address. Leave it out.")
    for option, is_given in ("--preselect", preselect), ("--gold-plan", gold_plan is not None):
        if is_given and format != "label-studio":
            raise InputError(f"{option} is only for --format label-studio. Leave it out.")
    if preselect and gold_plan is not None:
        raise InputError("Gold must not lean on the labels that it checks. Leave out --preselect.")
    if format == "label-studio":
        from plausibly.report.tasks import write_tasks

        refuse_address("The export", path)
        run_id, n_tasks = write_tasks(
            warehouse,
            settings.analysis,
            Path(path).expanduser(),
            preselect=preselect,
            gold_plan=gold_plan,
        )
        what = "review queue" if gold_plan is None else "gold plan"
        print(f"Exported the {what} of run {run_id} to {path}, as {counted(n_tasks, 'task')}.")
        return
    run_id, views = export_views(
        warehouse, settings.analysis, path, format, settings.export_schema, read_only=True
    )
    print(f"Exported {counted(len(views), 'view')} of run {run_id} to {shown(path)}.")
