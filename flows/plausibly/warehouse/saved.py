"""Staged tables as files. A long one is worked on in parts, so that memory stays flat."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from plausibly.warehouse.sql import Relation, read_parquet

# Each part scans the whole table, so past this many they grow instead.
PART_ROWS, MOST_PARTS = 2**18, 32


@dataclass(frozen=True)
class Parts:
    """A way to split tables: into n parts, by one column."""

    column: str | None = None
    n: int = 1
    group_rows: int = 122_880  # the fewest that can be read from a file without its others

    @classmethod
    def enough(cls, column: str, n_rows: int) -> Self:
        """Return enough parts for so many rows."""
        return cls(column, min(n_rows // PART_ROWS + 1, MOST_PARTS))


WHOLE = Parts()


@dataclass(frozen=True, kw_only=True)
class Saved(Relation):
    """A table in the work folder, with a Parquet file for each part."""

    files: tuple[Path, ...]
    parts: Parts
    n_rows: int

    def part(self, number: int) -> Relation:
        """Return one part's rows."""
        return Relation(f"(from {read_parquet([self.files[number]])})")


@dataclass(frozen=True, kw_only=True)
class Revised(Relation):
    """A history table as it will be, of which only some units were staged afresh."""

    staged: Saved
    kept: Saved  # the units whose published rows stay
    column: str  # names a unit in all of these


def table_file(folder: Path, table: str) -> Path:
    """Return the file for a table."""
    return folder / f"{table}.parquet"
