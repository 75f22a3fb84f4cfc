"""Writing a run's changes into history, and reading what holds now."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from plausibly.warehouse.connection import Connection
from plausibly.warehouse.parts import IN_PART, Parts, staged_file
from plausibly.warehouse.scripts import identifier, read_parquet, records, script, set_variables

# A label is clear from this certainty on.
CLEAR = 0.9
# Batches written by one statement, which bounds the memory that sorting them takes.
_BATCHES_AT_ONCE = 8


@dataclass(frozen=True)
class Overview:
    """What an analysis has published. Each case is clear, doubtful or read once."""

    cases: int
    clear: int
    doubtful: int
    read_once: int
    unconverged: int
    first_unconverged: list[str]
    from_known: int
    from_readers: int
    from_model: int
    estimated_accuracy: float | None
    models: int

    @property
    def documents(self) -> int:
        """How many documents have a label."""
        return self.from_known + self.from_readers + self.from_model


def write_changes(connection: Connection, analysis: str, run_id: int, staged: Path | Parts) -> None:
    """End the rows that no longer hold, and add the new ones, in the table of the same name."""
    set_variables(connection, analysis=analysis, run_id=run_id)
    if isinstance(staged, Parts):
        table, files, scope = staged.name, staged.turns(connection), IN_PART
    else:
        table, files, scope = staged.stem, iter([staged]), "true"
    for source in (read_parquet([file]) for file in files):
        columns = map(identifier, connection.sql(f"from {source}").columns)
        same = " and ".join(f"held.{name} is not distinct from staged.{name}" for name in columns)
        connection.execute(
            script("steps/publish_changes", table=table, staged=source, same=same, scope=scope)
        )


def write_cases(
    connection: Connection, analysis: str, run_id: int, rankings: Parts, sampled: Sequence[Path]
) -> None:
    """Bring the catalogue, the rankings and the fits up to date."""
    write_changes(connection, analysis, run_id, staged_file(rankings.folder, "catalogue"))
    write_changes(connection, analysis, run_id, rankings)
    cases = read_parquet([staged_file(rankings.folder, "cases")])
    connection.execute(script("steps/publish_endings", cases=cases))
    for first in range(0, len(sampled), _BATCHES_AT_ONCE):
        source = read_parquet(sampled[first : first + _BATCHES_AT_ONCE])
        connection.execute(script("steps/publish_fits", cases=cases, sampled=source))


def write_predictions(connection: Connection, analysis: str, run_id: int, staged: Parts) -> None:
    """Bring the predictions up to date. With no parts, there are none any more."""
    if staged.n:
        write_changes(connection, analysis, run_id, staged)
    else:
        connection.execute(
            "update _plausibly.predictions set until_run = ? "
            "where analysis = ? and until_run is null",
            [run_id, analysis],
        )


def overview(connection: Connection, analysis: str) -> Overview:
    """Count the analysis's published cases and documents."""
    set_variables(connection, analysis=analysis, clear=CLEAR)
    return Overview(**records(connection, script("steps/overview"))[0])
