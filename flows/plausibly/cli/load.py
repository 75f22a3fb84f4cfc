"""plausibly load"""

import logging
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from plausibly.cli.options import Db, LockTimeout, command_for
from plausibly.environment import expand, is_address, shown
from plausibly.errors import InputError
from plausibly.ingest.reading import LoadOptions, Reading
from plausibly.ingest.tables import Omitted
from plausibly.inputs import InputTable
from plausibly.models.registry import INPUTS, MODELS
from plausibly.pipeline.attempt import catch_up
from plausibly.warehouse.connection import LOCK_TIMEOUT, Connection, Warehouse
from plausibly.warehouse.loading import UnitCounts, clear_blanked, create_inputs, store, stored_rows
from plausibly.warehouse.staging import Staging
from plausibly.wording import counted, plural, quoted

if TYPE_CHECKING:
    from plausibly.ingest.comparing import OverlapError
    from plausibly.ingest.reading import Intent
    from plausibly.ingest.rows import Rows

log = logging.getLogger(__name__)

_Flag = Annotated[bool, Parameter(negative=())]
_TABLES = {table.kind: table for table in INPUTS}
if TYPE_CHECKING:
    _Kind = str
else:
    _Kind = Literal[*_TABLES]


def load(
    kind: _Kind,
    files: Annotated[list[str], Parameter(allow_leading_hyphen=True)],
    /,
    *,
    layout: str | None = None,
    column: list[str] | None = None,
    use: list[str] | None = None,
    split: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    ordered: _Flag = False,
    where: list[str] | None = None,
    no_header: _Flag = False,
    skip_rows: int = 0,
    missing: list[str] | None = None,
    scale: list[str] | None = None,
    higher_is_better: _Flag = False,
    case: str | None = None,
    omitted: Omitted | None = None,
    sheet: str | None = None,
    label_names: Path | None = None,
    model: str | None = None,
    format: str | None = None,
    encoding: str = "utf-8-sig",
    as_is: _Flag = False,
    table: str | None = None,
    query: str | None = None,
    append: _Flag = False,
    update: _Flag = False,
    replace: _Flag = False,
    db: Db = None,
    lock_timeout: LockTimeout = LOCK_TIMEOUT,
) -> None:
    """Load files or a Postgres table into an input table, all or nothing.

    Rankings have the columns case_id, reader_id, label and rank, of which only label is needed;
    labels need label; gold needs case_id and label; documents need document_id or text; word-counts
    need document_id, word and count; predictions need case_id, label and score; matches need
    label_a, label_b and winner; ratings need case_id and rating, and may have reader_id and
    question; segments need case_id and segment. Loading twice changes nothing. A load that could
    mean either the same rows again or further ones stops, and asks for --append, --update or
    --replace.

    Args:
        kind: The table to fill.
        files: CSV, TSV, xlsx, Parquet, JSON, JSON Lines or PrefLib files, perhaps gzipped; folders,
            globs or zips of them; - for stdin; or one postgresql:// address.
        layout: A row is one label of a ranking (long), the labels from the best down (choices),
            a rank or score under each label (grid), model_a, model_b and winner (pairs), a case's
            votes under each label (counts), a 1 under each chosen label (one-hot), a case's label
            under each reader (readers), numbered pairs of a label and its rank (slots), or a
            case's scores with no header or id (matrix). By default long, or for matches pairs.
            Of ratings, a row is one rating (long), a rating under each question (wide) or under
            each reader (readers), or a list of the labels that apply (tags).
        column: Your header for a column, as in case_id=patient, or a path into JSON, as in
            'label=votes[].label'. Join several with commas, as in text=subject,body. With
            rankings or ratings, segment= and cluster= also fill segments. Repeatable.
        use: The columns of a wide layout, as in 'Q3_*' or gold,silver. Repeatable.
        split: The text between several labels in one cell. They tie. A JSON list needs none.
        ordered: The labels in one cell go from the best down.
        where: Keep only the rows with this value, as in split=train. Repeatable.
        no_header: The first row is data, and the columns are called 1, 2 and so on.
        skip_rows: Drop this many rows from the top, not counting the header.
        missing: A value that stands for a blank cell, as in NA or 0. Repeatable.
        scale: The words of a rating scale from lowest to highest, as in Disagree,Neutral,Agree or
            No=0,Partly=0.5,Yes=1. Repeatable, for several scales.
        higher_is_better: The rank is a score or a confidence.
        case: Name the file's one case, or pool all its cases into one.
        omitted: What leaving a label out means, for rankings that don't say.
        sheet: The sheet of a workbook, by name or number from 1.
        label_names: For selectors, a matrix or tags, a file with one label a line.
        model: For predictions with no column model. By default, the file's name.
        format: In place of the suffix, as in jsonl or csv.gz; or the tool that wrote the export:
            label-studio, argilla, prodigy, doccano, sagemaker, zooniverse, toloka, crowdflower or
            mturk. Stdin is csv by default.
        encoding: The encoding of text files.
        as_is: Load a file though it looks misread, as when many rows are duplicates or blank.
        table: The table or view to read from Postgres, as name or schema.name.
        query: A query to read from Postgres instead.
        append: The rows are further ones, whatever the file is called and whatever ids it uses.
        update: The rows correct those that a file of this name gave, or that have these ids.
        replace: Empty the table first.
    """
    given = dict(locals())
    from plausibly.ingest.comparing import OverlapError
    from plausibly.ingest.parts import offering, spell_warnings
    from plausibly.ingest.reading import intent_of

    if unknown := [file for file in files if file.startswith("--")]:
        raise InputError(f"Unknown option: {quoted(unknown[0])}. See `plausibly load --help`.")
    target, warehouse = _TABLES[kind], Warehouse.at(db, lock_timeout)
    options = {field.name: given[field.name] for field in fields(LoadOptions)}
    reading = Reading.of(target, layout=layout, **options)
    intent = intent_of(append=append, update=update, table=target)
    choices = [f"--{name}" for name in ("append", "update", "replace") if given[name]]

    def spell(other: Reading, chosen: list[str] = choices) -> str:
        place = [f"--{name}={given[name]}" for name in ("table", "query") if given[name]]
        flags = [*place, *other.as_flags(), *chosen * (other.table is target)]
        return command_for(warehouse, "load", other.table.kind, *map(shown, files), *flags)

    try:
        with offering(spell):
            rows = _read(files, table, query, reading, warehouse.path.parent, append=append)
        warehouse.create()
        with warehouse.open() as connection:
            if target.is_made_with_the_others:
                create_inputs(connection, (t for t in INPUTS if t.is_made_with_the_others))
            rows, stored = _store(connection, rows, intent, replace=replace)
            for other in rows.beside:
                store(connection, other.table, other.frame)
    except OverlapError as error:
        kept = ["--replace"] * replace
        raise _asking(error, target, lambda flag: spell(reading, [flag, *kept])) from None
    removed = f", removed {stored.removed:,}" if replace or stored.removed else ""
    print(
        f"Loaded {counted(len(rows.frame), 'row')} into {warehouse.path}: added "
        f"{counted(stored.added, target.noun)}, replaced {stored.replaced:,}{removed}.",
        *rows.describe(),
        *spell_warnings(rows.suggestions, spell),
        sep="\n",
    )
    # Read another way, the rows may have other ids, and so would not replace these.
    again = ["--replace" if replace or stored.was_empty else "--update"]
    for warning in spell_warnings(rows.warnings, lambda other: spell(other, again)):
        log.warning("%s", warning)
    catch_up(warehouse)
    _check_load(warehouse, target)


def _store(
    connection: Connection, rows: "Rows", intent: "Intent | None", *, replace: bool
) -> tuple["Rows", UnitCounts]:
    from plausibly.ingest.overlaps import may_overlap, reconcile

    table, met = rows.table, rows.frame.clear()
    if may_overlap(rows, intent) and not replace:
        met = stored_rows(connection, table, rows.frame, rows.origins)
    rows = reconcile(rows, met, intent)
    stored = store(connection, table, rows.frame, rows.origins, replace=replace)
    if rows.blanked:
        clear_blanked(connection, table, rows.blanked)
    return rows, stored


def _asking(error: "OverlapError", table: InputTable, spell: Callable[[str], str]) -> InputError:
    things = plural(2, table.noun)
    offers = {"--append": f"If they are further {things}, this keeps them all"}
    if error.is_with_stored:
        offers["--update"] = "If they are the same ones, this puts the new in place of the old"
        offers["--replace"] = f"This empties the table {table.name} first"
    lines = [f"{meaning}:\n  {spell(flag)}" for flag, meaning in offers.items()]
    return InputError("\n".join([f"{error} Nothing was changed.", *lines]))


def _read(
    files: list[str],
    table: str | None,
    query: str | None,
    reading: Reading,
    home: Path,
    *,
    append: bool,
) -> "Rows":
    from plausibly.ingest.rows import combine, read_files, read_postgres

    if len(files) == 1 and is_address(address := expand(files[0], strict=False)):
        return combine([read_postgres(address, table, query, reading)], reading)
    if table or query or any(map(is_address, files)):
        raise InputError("--table and --query go with one postgresql:// address, and no file.")
    return read_files([Path(file) for file in files], reading, home, append=append)


def _check_load(warehouse: Warehouse, table: InputTable) -> None:
    with warehouse.open() as connection, TemporaryDirectory(prefix="plausibly-") as folder:
        staging = Staging(connection, "main", Path(folder))
        for model in (model for model in MODELS if table in model.inputs):
            for warning in model.check_load(staging, table):
                log.warning("%s", warning)
