"""plausibly load"""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from plausibly.cli.options import Db, LockTimeout
from plausibly.inputs import DOCUMENTS, LABELS, RANKINGS, WORD_COUNTS
from plausibly.warehouse.connection import LOCK_TIMEOUT, Warehouse
from plausibly.warehouse.loading import store
from plausibly.wording import counted, quoted, some


def load(
    kind: Annotated[
        Literal["rankings", "labels", "documents", "word-counts"],
        Parameter(help="The table to fill."),
    ],
    files: Annotated[list[Path], Parameter(help="CSV or Parquet files.")],
    /,
    *,
    replace: Annotated[bool, Parameter(negative=(), help="Empty the table first.")] = False,
    encoding: Annotated[str, Parameter(help="The encoding of CSV files.")] = "utf-8-sig",
    db: Db = None,
    lock_timeout: LockTimeout = LOCK_TIMEOUT,
) -> None:
    """Load files into an input table, all or nothing.

    Rankings need the columns case_id, reader_id, label and rank; labels need label; documents
    need document_id; word-counts need document_id, word and count. An incoming ranking, label or
    document replaces the stored one, so loading twice changes nothing.
    """
    from plausibly.readers.rows import read_files

    tables = RANKINGS, LABELS, DOCUMENTS, WORD_COUNTS
    (table,) = (table for table in tables if table.name == kind.replace("-", "_"))
    warehouse = Warehouse.at(db, lock_timeout)
    rows = read_files(files, table, encoding)
    warehouse.create()
    with warehouse.open() as connection:
        stored = store(connection, table, rows.frame, replace=replace)

    removed = f", removed {stored.removed:,}" if replace else ""
    print(
        f"Loaded {counted(len(rows.frame), 'row')} into {warehouse.path}: added "
        f"{counted(stored.added, table.noun)}, replaced {stored.replaced:,}{removed}."
    )
    if rows.blank:
        lacking = " or ".join(f"no {name}" for name in table.answer)
        print(f"Skipped {counted(rows.blank, 'row')} with {lacking}.")
    if rows.duplicates:
        print(f"Skipped {counted(rows.duplicates, 'duplicate row')}.")
    if rows.ignored:
        headers = some([quoted(header) for header in rows.ignored], len(rows.ignored))
        print(f"Ignored {counted(len(rows.ignored), 'column')}: {headers}.")
