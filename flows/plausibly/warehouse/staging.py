"""Pulling the input tables: cleaned, compared with what is published, and staged as files."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import duckdb

from plausibly.errors import InputError
from plausibly.inputs import DOCUMENTS, LABELS, MAX_WEIGHT, RANKINGS, WORD_COUNTS, InputTable
from plausibly.settings import Settings
from plausibly.warehouse.connection import Connection
from plausibly.warehouse.relations import column_types, find
from plausibly.warehouse.scripts import identifier, literal, records, script, set_variables


@dataclass(frozen=True)
class Tally:
    """What the input tables hold, set against what is published."""

    cases_to_fit: int
    cases_reused: int
    cases_published: int
    cases_removed: int
    rankings_used: int
    rankings_rejected: int
    rankings_silent: int  # they tie every label that takes part
    abstentions: int
    labels: int
    respelt: list[list[str]]  # spelling, label
    first_rejects: list[list[str | None]]  # case, reader, reason


class BatchKey(NamedTuple):
    """A batch's number in the staged `batch_rows`, and a hash of its cases."""

    batch: int
    key: str
    n_cases: int


def check_inputs(connection: Connection, settings: Settings) -> Tally:
    """Copy the input to temporary tables, clean the rankings, and count. Nothing is stored."""
    set_variables(
        connection,
        analysis=settings.analysis,
        omitted=settings.omitted,
        unlisted=settings.unlisted,
        model=settings.model,
        full=settings.full,
        only=settings.only or "both",
        max_weight=MAX_WEIGHT,
    )
    connection.execute(script("inputs/text"))
    # All are read first: a temporary table would hide one of that name from a team's own views.
    for table, name, skipped_by in (
        (RANKINGS, settings.rankings, "documents"),
        (LABELS, settings.labels, "documents"),
        (DOCUMENTS, settings.documents, "rankings"),
        (WORD_COUNTS, settings.word_counts, "rankings"),
    ):
        _copy_input(connection, table, "none" if settings.only == skipped_by else name)
    connection.execute(script("steps/published"))
    connection.execute(script("steps/check"))
    connection.execute(script("steps/compare"))
    tally = records(connection, script("steps/tally"))[0]
    if settings.only == "documents":
        tally |= {"cases_reused": tally["cases_published"], "cases_removed": 0}
    return Tally(**tally)


def stage(connection: Connection, folder: Path, batch_rows: int) -> list[BatchKey]:
    """Batch what `check_inputs` found, and write all that the rest of a run needs to `folder`."""
    set_variables(connection, batch_rows=batch_rows)
    connection.execute(script("steps/batch"))
    write_staged(connection, folder, "catalogue", "rankings", "rejects", "cases", "batch_rows")
    return [BatchKey(**row) for row in records(connection, "from staged_batch_keys")]


def write_staged(connection: Connection, folder: Path, *names: str) -> None:
    """Write each temporary table `staged_<name>` to its file."""
    for name in names:
        connection.execute(f"copy (from staged_{name}) to {literal(staged_file(folder, name))}")


def staged_file(folder: Path, name: str) -> Path:
    """Return the file for a staged table."""
    return folder / f"{name}.parquet"


def _copy_input(connection: Connection, table: InputTable, name: str) -> None:
    """Copy an input table as tidy text, with NULL for the columns that it lacks."""
    option = "--" + table.name.replace("_", "-")
    relation = None if name.lower() == "none" else find(connection, name)
    if not relation and name.lower() not in ("none", table.name):
        raise InputError(f"{option} is {name!r}, but the warehouse has no such table or view.")
    remedy = f"Name the right table with {option}, or give it none."
    try:
        present = column_types(connection, relation, table, remedy) if relation else {}
        columns = ", ".join(
            f"tidy({identifier(column) if column in present else 'null'}) as {identifier(column)}"
            for column in table.columns
        )
        source = f"from {relation.sql}" if relation else "limit 0"
        connection.execute(f"create temp table given_{table.name} as select {columns} {source}")
    except (duckdb.ProgrammingError, duckdb.DataError) as error:
        raise InputError(f"{name} can't be read. Mend that view, or {option}. ({error})") from error
