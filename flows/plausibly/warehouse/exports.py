"""Copies of the result views, which dashboards read without holding the warehouse.

The views are first written to a hidden folder at the destination, and the warehouse is
closed again. The finished files are then renamed into place.
"""

import shutil
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import duckdb

from plausibly.environment import expand, is_address
from plausibly.errors import InputError
from plausibly.files import ExportFormat, put_copy_in_place, refuse_address, scratch_in
from plausibly.postgres import require_driver
from plausibly.spreadsheets import FORMULA, PLAIN_NUMBER
from plausibly.warehouse.catalog import find
from plausibly.warehouse.connection import OLD_FORMAT, Connection, Warehouse
from plausibly.warehouse.faults import explaining, refuse_question_mark
from plausibly.warehouse.marts import SIGNATURE, marts
from plausibly.warehouse.migrations import level
from plausibly.warehouse.runs import last_published
from plausibly.warehouse.sql import SQL, identifier, literal, read_parquet, render, value

EXPORTED = [name for name, mart in marts().items() if mart.is_exported]


class Exported(NamedTuple):
    """The run that was copied, and its views."""

    run_id: int
    views: list[str]


def _is_snapshot(path: Path) -> bool:
    """Return whether the path names one DuckDB file, and not a folder."""
    return path.suffix.lower() == ".duckdb"


def check_destination(warehouse: Warehouse, destination: str, format: ExportFormat) -> None:
    """Fail if an export there can't work, or would replace a database of the team's."""
    if is_address(destination):
        require_driver(destination)
        if format != "parquet":
            raise InputError(f"Postgres takes tables. For {format.upper()} files, name a folder.")
        return
    refuse_address("The export", destination)
    path = Path(expand(destination)).expanduser()
    folder = path.parent if _is_snapshot(path) else path
    nearest = next(above for above in [folder, *folder.absolute().parents] if above.exists())
    if not nearest.is_dir():
        raise InputError(
            f"{nearest} is a file. Export to a folder, or to a name ending in .duckdb."
        )
    if not _is_snapshot(path):
        return
    refuse_question_mark(path)
    if format != "parquet":
        raise InputError(f"{path} names a snapshot. For {format.upper()} files, name a folder.")
    if path.exists() and (path.is_dir() or path.samefile(warehouse.path) or not _is_signed(path)):
        raise InputError(
            f"{path} holds something other than a snapshot by Plausibly, so it won't be replaced. "
            "Export to another name."
        )
    if (log := path.with_name(f"{path.name}.wal")).exists() and log.stat().st_size:
        raise InputError(
            f"Something has written to {path}, as {log.name} shows, so it won't be replaced. "
            "Export to another name, and open snapshots read-only."
        )


def export_views(
    warehouse: Warehouse,
    analysis: str,
    destination: str,
    format: ExportFormat,
    schema: str | None = None,
    *,
    read_only: bool = False,
) -> Exported:
    """Write the analysis's views as files in a folder, or tables in a snapshot or in Postgres."""
    check_destination(warehouse, destination, format)
    path = None if is_address(destination) else Path(expand(destination)).expanduser().resolve()
    is_snapshot = path is not None and _is_snapshot(path)
    with ExitStack() as stack:
        with warehouse.open(read_only=read_only) as connection:
            exported = _published(connection, analysis)  # before any folder is made
            folder = path.parent if path and is_snapshot else path
            scratch = stack.enter_context(scratch_in(folder))
            files = {view: scratch / f"{view}.part" for view in exported.views}
            for view, file in files.items():
                _write(connection, analysis, view, file, format, keeps_json=is_snapshot)
        if path is None:
            from plausibly.warehouse.postgres import renew_tables

            schema = schema or ("plausibly" if analysis == "main" else f"plausibly_{analysis}")
            renew_tables(destination, schema, files, warehouse.lock_timeout)
        elif is_snapshot:
            with explaining(path):
                put_copy_in_place(_snapshot(files, scratch), path, warehouse.path)
        else:
            for view, file in files.items():
                put_copy_in_place(file, path / f"{view}.{format}", warehouse.path)
    return exported


def _write(
    connection: Connection, analysis: str, view: str, file: Path, format: str, *, keeps_json: bool
) -> None:
    """Write what may leave the warehouse of a view: all, unless sql/exports/ has a file for it."""
    rows: str = identifier(analysis, view)
    if (SQL / "exports" / f"{view}.sql").is_file():
        rows = f"(\n{render(f'exports/{view}', analysis=literal(analysis), view=rows)[0]})"
    # Some readers of Parquet take its JSON type for bytes.
    plain = "replace (settings::varchar as settings)" * (view == "runs" and not keeps_json)
    query = f"select * {plain} from {rows} order by all"
    if format == "csv":
        described = connection.execute(f"describe {query}").fetchall()
        cells = (_cell(identifier(column), kind) for column, kind, *_ in described)
        query = f"select {', '.join(cells)} from ({query})"
    connection.execute(f"copy ({query}) to {literal(file)} (format {format})")


def _published(connection: Connection, analysis: str) -> Exported:
    if not (level(connection) and (run := last_published(connection, analysis))):
        raise InputError(
            f"The analysis {analysis} has published nothing to export. Use `plausibly run`, or "
            "name another with --analysis."
        )
    # An earlier release published fewer views, and a table of such a name may be the team's.
    found = filter(None, (find(connection, f"{analysis}.{view}") for view in EXPORTED))
    signed = [view.name for view in found if (view.comment or "").endswith(SIGNATURE)]
    return Exported(run.run_id, signed)


def _is_signed(path: Path) -> bool:
    # A dashboard may have it locked, so a copy is opened.
    with scratch_in(path.parent) as scratch:
        try:
            with duckdb.connect(shutil.copyfile(path, scratch / "old.part"), read_only=True) as old:
                objects = (
                    "select comment from duckdb_tables() "
                    "union all select null from duckdb_views() where not internal"
                )
                signed = f"select bool_and(ends_with(comment, ?) is true) from ({objects})"
                return bool(value(old.execute(signed, [SIGNATURE])))
        except duckdb.Error:
            return False


def _snapshot(files: dict[str, Path], scratch: Path) -> Path:
    with duckdb.connect(path := scratch / "snapshot.part", config={**OLD_FORMAT}) as snapshot:
        snapshot.execute("set enable_progress_bar = false")
        for view, file in files.items():
            snapshot.execute(f"create table {identifier(view)} as from {read_parquet([file])}")
            marts()[view].describe(snapshot, "table", identifier(view))
        snapshot.execute("checkpoint")  # closing would do it too, but keep quiet about a failure
    return path


def _cell(column: str, kind: str) -> str:
    """Return a column of a CSV file, in which no text runs as a formula."""
    if kind != "VARCHAR":
        return column
    runs = f"({column} similar to {literal(f'(?s)(?:{FORMULA}).*')})"
    is_number = f"({column} similar to {literal(PLAIN_NUMBER)})"
    return f"if({runs} and not {is_number}, '''' || {column}, {column}) as {column}"
