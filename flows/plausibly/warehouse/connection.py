"""Opening the warehouse, which only one process may hold at a time."""

import logging
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import duckdb

from plausibly.errors import FIRST_LOAD, BusyError, InputError, StorageError

Connection: TypeAlias = duckdb.DuckDBPyConnection

DEFAULT_PATH = "warehouse.duckdb"
LOCK_TIMEOUT = 300.0

# A format that every DuckDB 1.x client opens.
OLD_FORMAT = {"storage_compatibility_version": "v1.0.0"}
_DISK_FAULT = re.compile("No space left|quota exceeded|File too large|Input/output error")

log = logging.getLogger(__name__)


@contextmanager
def explaining_disk(path: Path) -> Iterator[None]:
    """Turn DuckDB's failures to read or write into a `StorageError`."""
    try:
        yield
    except duckdb.Error as error:
        if not (isinstance(error, duckdb.IOException) or _DISK_FAULT.search(str(error))):
            raise
        raise StorageError(
            f"Work on {path} stopped at a disk fault. Free some space, or check the disk. ({error})"
        ) from error


@dataclass(frozen=True)
class Warehouse:
    """Where the warehouse is, and how many seconds to wait while another process holds it."""

    path: Path
    lock_timeout: float

    @classmethod
    def at(cls, path: str | Path | None, lock_timeout: float = LOCK_TIMEOUT) -> "Warehouse":
        """Take the path given, else `$PLAUSIBLY_DB`, else the default."""
        if not lock_timeout >= 0:
            raise InputError(
                f"--lock-timeout is {lock_timeout:g}, but should be 0 seconds or more."
            )
        path = path or os.environ.get("PLAUSIBLY_DB") or DEFAULT_PATH
        return cls(Path(path).expanduser(), lock_timeout)

    @property
    def work(self) -> Path:
        """The folder where runs keep their lock and their unpublished work."""
        path = self.path.resolve()
        return path.with_name(f"{path.name}.work")

    def require(self) -> None:
        """Fail unless the file exists."""
        if not self.path.is_file():
            raise InputError(
                f"There is no warehouse at {self.path}. Make one with `{FIRST_LOAD}`, "
                "name another with --db, or try `plausibly demo`."
            )

    def create(self) -> None:
        """Make the file if there is none."""
        if not self.path.exists():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with explaining_disk(self.path):
                self._connect(False, OLD_FORMAT).close()

    @contextmanager
    def open(self, *, read_only: bool = False) -> Iterator[Connection]:
        """Connect. All that is written is one transaction, which commits if the block ends well.

        A flow never asks for `read_only`: the ETL around it may hold a connection in the same
        process, and DuckDB refuses a second whose configuration differs.
        """
        self.require()
        with explaining_disk(self.path), self._connect(read_only, {}) as connection:
            connection.execute("set enable_progress_bar = false")
            if read_only:
                yield connection
            else:
                connection.begin()
                yield connection
                connection.commit()

    @contextmanager
    def try_out(self) -> Iterator[Connection]:
        """Connect, and undo whatever is written."""
        with self.open() as connection:
            yield connection
            connection.rollback()
            connection.begin()

    def _connect(self, read_only: bool, config: dict[str, str]) -> Connection:
        deadline = time.monotonic() + self.lock_timeout
        holder = None
        while True:
            try:
                return self._if_on_disk(duckdb.connect(self.path.resolve(), read_only, {**config}))
            except duckdb.ConnectionException as error:
                raise InputError(
                    f"{self.path} is open in this process, read-only or with its own "
                    "configuration. Close that connection first, or open it with the defaults."
                ) from error
            except duckdb.Error as error:
                held = re.search(r"Conflicting lock is held in (.*?\(PID \d+\))?", str(error))
                if not held and _DISK_FAULT.search(str(error)):
                    raise
                if not held:
                    raise InputError(
                        f"{self.path} can't be opened. Name a DuckDB file with --db. ({error})"
                    ) from error
                announced, holder = holder, held[1] or "another process"
            if time.monotonic() >= deadline:
                raise BusyError(
                    f"{self.path} is still held by {holder} after {self.lock_timeout:g} s. "
                    "Close it there, or raise --lock-timeout. Point dashboards at a snapshot, "
                    "which never blocks a run: `plausibly export results.duckdb`."
                )
            if holder != announced:
                log.info("Waiting for %s, which %s holds.", self.path, holder)
            time.sleep(0.1)

    def _if_on_disk(self, connection: Connection) -> Connection:
        # DuckDB opens a CSV or Parquet file as a database in memory, which would keep nothing.
        on_disk = "from duckdb_databases() where database_name = current_database() and path != ''"
        if not connection.execute(on_disk).fetchall():
            connection.close()
            raise InputError(f"{self.path} is a data file. Name a DuckDB file with --db.")
        return connection
