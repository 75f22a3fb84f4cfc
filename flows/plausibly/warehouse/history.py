"""Writing a run's changes into history, and reading what holds now."""

import glob
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from plausibly.warehouse.connection import Connection
from plausibly.warehouse.scripts import identifier, literal, records, script, set_variables
from plausibly.warehouse.staging import staged_file

# A label is clear from this certainty on.
CLEAR = 0.9
# Batches written by one statement, which bounds the memory that sorting them takes.
_BATCHES_AT_ONCE = 8


@dataclass(frozen=True)
class Overview:
    """An analysis's published cases. Each is clear, doubtful or read once."""

    cases: int
    clear: int
    doubtful: int
    read_once: int
    unconverged: int
    first_unconverged: list[str]


def write_changes(
    connection: Connection, analysis: str, run_id: int, staged: Path, sampled: Sequence[Path]
) -> None:
    """End the rows that no longer hold, and add the new ones."""
    set_variables(connection, analysis=analysis, run_id=run_id)
    for table in ("catalogue", "rankings", "rejects"):
        source = _parquet([staged_file(staged, table)])
        columns = map(identifier, connection.sql(f"from {source}").columns)
        same = " and ".join(f"held.{name} is not distinct from staged.{name}" for name in columns)
        connection.execute(script("steps/publish_changes", table=table, staged=source, same=same))
    cases = _parquet([staged_file(staged, "cases")])
    connection.execute(script("steps/publish_endings", cases=cases))
    for first in range(0, len(sampled), _BATCHES_AT_ONCE):
        source = _parquet(sampled[first : first + _BATCHES_AT_ONCE])
        connection.execute(script("steps/publish_fits", cases=cases, sampled=source))


def overview(connection: Connection, analysis: str) -> Overview:
    """Count the analysis's published cases."""
    set_variables(connection, analysis=analysis, clear=CLEAR)
    return Overview(**records(connection, script("steps/overview"))[0])


def _parquet(paths: Sequence[Path]) -> str:
    files = ", ".join(literal(glob.escape(str(path))) for path in paths)
    return f"read_parquet([{files}], hive_partitioning = false)"
