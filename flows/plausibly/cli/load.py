"""plausibly load"""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from plausibly.cli.options import Db, LockTimeout
from plausibly.errors import InputError
from plausibly.ingest.reading import Layout, Reading
from plausibly.ingest.tables import Omitted
from plausibly.inputs import InputTable
from plausibly.models.registry import INPUTS, MODELS
from plausibly.pipeline.attempt import catch_up
from plausibly.warehouse.connection import LOCK_TIMEOUT, Warehouse
from plausibly.warehouse.loading import create_inputs, store
from plausibly.warehouse.staging import Staging
from plausibly.wording import counted, quoted

log = logging.getLogger(__name__)

_Flag = Annotated[bool, Parameter(negative=())]
_TABLES = {table.kind: table for table in INPUTS}
if TYPE_CHECKING:
    _Kind = str
else:
    _Kind = Literal[*_TABLES]


def load(
    kind: _Kind,
    files: Annotated[list[Path], Parameter(allow_leading_hyphen=True)],
    /,
    *,
    layout: Layout = "long",
    column: list[str] | None = None,
    use: list[str] | None = None,
    skip_rows: int = 0,
    missing: list[str] | None = None,
    higher_is_better: _Flag = False,
    case: str | None = None,
    omitted: Omitted | None = None,
    sheet: str | None = None,
    label_names: Path | None = None,
    model: str | None = None,
    format: str | None = None,
    encoding: str = "utf-8-sig",
    replace: _Flag = False,
    db: Db = None,
    lock_timeout: LockTimeout = LOCK_TIMEOUT,
) -> None:
    """Load files into an input table, all or nothing.

    Rankings have the columns case_id, reader_id, label and rank, of which only label is needed;
    labels need label; gold needs case_id and label; documents need document_id; word-counts need
    document_id, word and count; predictions need case_id, label and score. An incoming ranking,
    label, document or prediction replaces the stored one, so loading twice changes nothing.

    Args:
        kind: The table to fill.
        files: CSV, TSV, xlsx, Parquet, JSON, JSON Lines or PrefLib files, perhaps gzipped, or -
            for stdin.
        layout: A row is one label of a ranking (long), the labels from the best down (choices),
            a rank or score under each label (grid), model_a, model_b and winner (pairs), or a
            case's scores with no header or id (matrix).
        column: Your header for a column, as in case_id=patient. Join several with commas, as in
            text=subject,body. Repeatable.
        use: The columns of choices or a grid, as in 'Q3_*' or gold,silver. Repeatable.
        skip_rows: Drop this many rows from the top, not counting the header.
        missing: A value that stands for a blank cell, as in NA or 0. Repeatable.
        higher_is_better: The rank is a score or a confidence.
        case: Name the file's one case, or pool all its cases into one.
        omitted: What leaving a label out means, for rankings that don't say.
        sheet: The sheet of a workbook, by name or number from 1.
        label_names: For selectors or a matrix, a file with one label a line.
        model: For predictions with no column model. By default, the file's name.
        format: In place of the suffix, as in jsonl or csv.gz. Stdin is csv by default.
        encoding: The encoding of text files.
        replace: Empty the table first.
    """
    from plausibly.ingest.rows import read_files

    if unknown := [str(file) for file in files if str(file).startswith("--")]:
        raise InputError(f"Unknown option: {quoted(unknown[0])}. See `plausibly load --help`.")
    table = _TABLES[kind]
    warehouse = Warehouse.at(db, lock_timeout)
    reading = Reading(
        table,
        layout=layout,
        column=_headers(column or []),
        use=use or (),
        skip_rows=skip_rows,
        missing=missing or (),
        higher_is_better=higher_is_better,
        case=case,
        omitted=omitted,
        sheet=sheet,
        label_names=label_names,
        model=model,
        encoding=encoding,
    )
    rows = read_files(files, reading, warehouse.path.parent, format)
    warehouse.create()
    with warehouse.open() as connection:
        create_inputs(connection, (its for its in INPUTS if its.is_reserved and table.is_reserved))
        stored = store(connection, table, rows.frame, rows.origins, replace=replace)
    removed = f", removed {stored.removed:,}" if replace or stored.removed else ""
    print(
        f"Loaded {counted(len(rows.frame), 'row')} into {warehouse.path}: added "
        f"{counted(stored.added, table.noun)}, replaced {stored.replaced:,}{removed}.",
        *rows.describe(),
        sep="\n",
    )
    catch_up(warehouse)
    _check_load(warehouse, table)


def _check_load(warehouse: Warehouse, table: InputTable) -> None:
    with warehouse.open() as connection, TemporaryDirectory(prefix="plausibly-") as folder:
        staging = Staging(connection, "main", Path(folder))
        for model in (model for model in MODELS if table in model.inputs):
            for warning in model.check_load(staging, table):
                log.warning("%s", warning)


def _headers(options: list[str]) -> dict[str, str]:
    headers: dict[str, str] = {}
    for option in options:
        name, equals, header = (part.strip() for part in option.partition("="))
        if not equals or headers.setdefault(name.lower(), header) != header:
            raise InputError(
                f"--column is {quoted(option)}. Give each column once, as in --column "
                "case_id=patient."
            )
    return headers
