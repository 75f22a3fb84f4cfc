"""Pulling the input tables: cleaned, compared with what is published, and staged as files."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from plausibly.inputs import DOCUMENTS, LABELS, MAX_WEIGHT, RANKINGS, WORD_COUNTS
from plausibly.settings import Settings
from plausibly.warehouse.connection import Connection
from plausibly.warehouse.relations import copy_input
from plausibly.warehouse.scripts import literal, records, script, set_variables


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
    anonymous_repeats: int  # duplicate rows that may have been meant as further readers
    labels: int
    strays: int  # spellings that match no label
    rankings_of_subsets: int  # they don't say what omitting means, and look like a few labels shown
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
        reliability=settings.reliability,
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
        copy_input(connection, table, "none" if settings.only == skipped_by else name)
    connection.execute(script("steps/published"))
    connection.execute(script("steps/match"))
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
