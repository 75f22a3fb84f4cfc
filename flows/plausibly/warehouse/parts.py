"""Staged files. Long tables are worked on in parts, by case, so that memory stays flat."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from plausibly.warehouse.connection import Connection
from plausibly.warehouse.scripts import literal, set_variables, value

# Whether a row is in the part that has its turn. The hash need only last for one run.
IN_PART = "hash(case_id) % getvariable('parts') = getvariable('part')"
# Each part scans the whole table, so past this many they grow instead.
PART_ROWS, MOST_PARTS = 2**18, 32


@dataclass(frozen=True)
class Parts:
    """A staged table, as n files in a folder."""

    folder: Path
    name: str
    n: int

    @classmethod
    def of(cls, connection: Connection, folder: Path, name: str) -> "Parts":
        """Return enough parts for the table `given_<name>`."""
        rows = value(connection, f"select count(*) from given_{name}")
        return cls(folder, name, min(rows // PART_ROWS + 1, MOST_PARTS))

    @property
    def files(self) -> list[Path]:
        """Each part's file."""
        return [staged_file(self.folder, f"{self.name}-{part}") for part in range(self.n)]

    def turns(self, connection: Connection) -> Iterator[Path]:
        """Give each part its turn, and yield its file."""
        for part, file in enumerate(self.files):
            set_variables(connection, part=part, parts=self.n)
            yield file


def write_staged(connection: Connection, folder: Path, *names: str) -> None:
    """Write each temporary table `staged_<name>` to its file."""
    for name in names:
        connection.execute(f"copy (from staged_{name}) to {literal(staged_file(folder, name))}")


def staged_file(folder: Path, name: str) -> Path:
    """Return the file for a staged table."""
    return folder / f"{name}.parquet"
