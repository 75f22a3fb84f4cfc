"""Pulling the input tables: cleaned, compared with what is published, and staged as files."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from plausibly.inputs import DOCUMENTS, LABELS, MAX_WEIGHT, PREDICTIONS, RANKINGS, WORD_COUNTS
from plausibly.settings import Settings
from plausibly.warehouse.connection import Connection
from plausibly.warehouse.parts import IN_PART, Parts, write_staged
from plausibly.warehouse.predictions import source_of_predictions
from plausibly.warehouse.relations import copy_input
from plausibly.warehouse.scripts import literal, read_parquet, records, script, set_variables


@dataclass(frozen=True)
class Tally:
    """What the input tables hold, set against what is published."""

    rankings: Parts  # the sound ones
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
    """A batch's number, a hash of its cases, and the file that has its rows among others."""

    batch: int
    key: str
    n_cases: int
    file: Path


def check_inputs(connection: Connection, settings: Settings, folder: Path) -> Tally:
    """Clean the rankings into `folder` and temporary tables, and count. Nothing is stored."""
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
        (PREDICTIONS, source_of_predictions(connection, settings), "documents"),
        (DOCUMENTS, settings.documents, "rankings"),
        (WORD_COUNTS, settings.word_counts, "rankings"),
    ):
        copy_input(connection, table, "none" if settings.only == skipped_by else name, folder)
    connection.execute(script("steps/published"))
    match_labels(connection)
    connection.execute(script("steps/check", in_part=IN_PART))
    parts = Parts.of(connection, folder, "rankings")
    for file in parts.turns(connection):
        connection.execute(script("steps/check_part", file=literal(file)))
        connection.execute(script("steps/compare"))
    connection.execute(f"create temp view staged_rankings as from {read_parquet(parts.files)}")
    tally = records(connection, script("steps/tally"))[0]
    if settings.only == "documents":
        tally |= {"cases_reused": tally["cases_published"], "cases_removed": 0}
    return Tally(parts, **tally)


def match_labels(connection: Connection) -> None:
    """Settle the catalogue, and find in it each label of the rankings."""
    connection.execute(script("steps/catalogue"))
    connection.execute(script("steps/match", given="given_answers", matches="staged_matches"))


def stage(connection: Connection, rankings: Parts, batch_rows: int) -> list[BatchKey]:
    """Batch what `check_inputs` found, and write all that the rest of a run needs beside it."""
    set_variables(connection, batch_rows=batch_rows)
    connection.execute(script("steps/batch"))
    write_staged(connection, rankings.folder, "catalogue", "rejects", "cases")
    keys = records(connection, "from staged_batch_keys")
    parts = replace(rankings, name="batch_rows", n=min(rankings.n, len(keys)))
    for file in parts.turns(connection):
        connection.execute(f"copy (from staged_batch_rows) to {literal(file)}")
    return [BatchKey(**row, file=parts.files[row["batch"] % parts.n]) for row in keys]
