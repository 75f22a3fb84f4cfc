"""Copies of the result views, which dashboards read without holding the warehouse.

The views are first written as Parquet to a hidden folder at the destination, and the warehouse is
closed again. The finished files are then renamed into place.
"""

import shutil
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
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
from plausibly.warehouse.runs import last_runs
from plausibly.warehouse.sql import SQL, identifier, literal, read_parquet, render, value

EXPORTED = [name for name, mart in marts().items() if mart.is_exported]


class Exported(NamedTuple):
    """The run that was copied, and its views."""

    run_id: int
    views: list[str]


def is_snapshot(path: Path) -> bool:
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
    folder = path.parent if is_snapshot(path) else path
    if not (
        nearest := next(p for p in [folder, *folder.absolute().parents] if p.exists())
    ).is_dir():
        raise InputError(
            f"{nearest} is a file. Export to a folder, or to a name ending in .duckdb."
        )
    if not is_snapshot(path):
        return
    refuse_question_mark(path)
    if format != "parquet":
        raise InputError(f"{path} names a snapshot. For {format.upper()} files, name a folder.")
    if path.exists() and (path.is_dir() or path.samefile(warehouse.path) or not _is_ours(path)):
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
    stage = partial(_stage, warehouse, analysis, read_only=read_only)
    if is_address(destination):
        from plausibly.warehouse.postgres import renew_tables

        schema = schema or ("plausibly" if analysis == "main" else f"plausibly_{analysis}")
        with TemporaryDirectory(prefix="plausibly-") as folder:
            exported, files = stage(Path(folder), keeps_json=False)
            renew_tables(destination, schema, files, warehouse.lock_timeout)
        return exported
    path = Path(expand(destination)).expanduser().resolve()  # a link stays a link
    with warehouse.open(read_only=read_only) as connection:
        _published(connection, analysis)  # before any folder is made
    with scratch_in(path.parent if is_snapshot(path) else path) as scratch:
        exported, files = stage(scratch, keeps_json=is_snapshot(path))
        with explaining(path):
            if is_snapshot(path):
                put_copy_in_place(_snapshot(files, scratch), path, warehouse.path)
            else:
                files = _as_csv(files, scratch) if format == "csv" else files
                for view, file in files.items():
                    put_copy_in_place(file, path / f"{view}.{format}", warehouse.path)
    return exported


def _stage(
    warehouse: Warehouse, analysis: str, folder: Path, *, read_only: bool, keeps_json: bool
) -> tuple[Exported, dict[str, Path]]:
    with warehouse.open(read_only=read_only) as connection:
        exported = _published(connection, analysis)
        files = {view: folder / f"{view}.part" for view in exported.views}
        for view, file in files.items():
            # Some readers of Parquet take its JSON type for bytes.
            plain = "replace (settings::varchar as settings)" * (view == "runs" and not keeps_json)
            query = f"select * {plain} from {_shareable(analysis, view)} order by all"
            connection.execute(f"copy ({query}) to {literal(file)} (format parquet)")
    return exported, files


def _shareable(analysis: str, view: str) -> str:
    """Return what may leave the warehouse of a view: all, unless sql/exports/ has a file for it."""
    whole = identifier(analysis, view)
    if not (SQL / "exports" / f"{view}.sql").is_file():
        return whole
    return f"(\n{render(f'exports/{view}', analysis=literal(analysis), view=whole)[0]})"


def _published(connection: Connection, analysis: str) -> Exported:
    if not (level(connection) and (runs := last_runs(connection, analysis, 1, "published"))):
        raise InputError(
            f"The analysis {analysis} has published nothing to export. Use `plausibly run`, or "
            "name another with --analysis."
        )
    # An earlier release published fewer views, and a table of such a name may be the team's.
    found = {view: find(connection, f"{analysis}.{view}") for view in EXPORTED}
    ours = [view for view, it in found.items() if it and (it.comment or "").endswith(SIGNATURE)]
    return Exported(runs[0].run_id, ours)


def _is_ours(path: Path) -> bool:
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


def _as_csv(files: dict[str, Path], scratch: Path) -> dict[str, Path]:
    written = {view: scratch / f"{view}.csv.part" for view in files}
    with duckdb.connect(config={"temp_directory": str(scratch)}) as connection:
        connection.execute("set enable_progress_bar = false")
        for view, file in files.items():
            described = connection.execute(f"describe from {read_parquet([file])}").fetchall()
            cells = [
                _inert(identifier(n)) if kind == "VARCHAR" else identifier(n)
                for n, kind, *_ in described
            ]
            query = f"select {', '.join(cells)} from {read_parquet([file])}"
            connection.execute(f"copy ({query}) to {literal(written[view])} (format csv, header)")
    return written


def _inert(column: str) -> str:
    runs = f"({column} similar to {literal(f'(?s)(?:{FORMULA}).*')})"
    is_number = f"({column} similar to {literal(PLAIN_NUMBER)})"
    return f"if({runs} and not {is_number}, '''' || {column}, {column}) as {column}"
