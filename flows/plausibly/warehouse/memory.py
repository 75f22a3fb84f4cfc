"""A warehouse that lasts only as long as a `with` block."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import polars as pl

from plausibly.warehouse.connection import NO_DOWNLOADS, Connection, Warehouse
from plausibly.warehouse.sql import identifier


@dataclass(frozen=True)
class MemoryWarehouse(Warehouse):
    """A database in memory. Its `path` is no file, and only places the work folder."""

    database: Connection

    def require(self) -> None:
        """Do nothing, as a database in memory always exists."""

    def read(self, view: str) -> pl.DataFrame:
        """Return a view or table, in order."""
        return pl.DataFrame(self.database.sql(f"from {identifier(*view.split('.'))} order by all"))

    def make_work(self) -> Path:
        """Make the work folder, whose parent is private already."""
        self.work.mkdir(exist_ok=True)
        return self.work

    @contextmanager
    def _session(self, read_only: bool) -> Iterator[Connection]:
        with self.database.cursor() as connection:
            yield connection


@contextmanager
def in_memory() -> Iterator[MemoryWarehouse]:
    """Make an empty warehouse, and leave nothing of it behind."""
    with (
        TemporaryDirectory(prefix="plausibly-") as folder,
        duckdb.connect(config={"temp_directory": folder}) as database,
    ):
        database.execute(NO_DOWNLOADS)
        yield MemoryWarehouse(Path(folder, "memory"), 0, database)
