"""Opening the warehouse, which only one process may hold at a time."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

import duckdb

from plausibly.errors import FIRST_LOAD, BusyError, InputError
from plausibly.files import refuse_address, restrict
from plausibly.warehouse.faults import (
    explaining,
    holder_of,
    is_of_storage,
    refuse_question_mark,
    refuse_read_only,
)
from plausibly.warehouse.interrupts import interruptible

Connection: TypeAlias = duckdb.DuckDBPyConnection

DEFAULT_PATH = "warehouse.duckdb"
LOCK_TIMEOUT = 300.0

# A format that every DuckDB 1.x client opens.
OLD_FORMAT = {"storage_compatibility_version": "v1.0.0"}
NO_DOWNLOADS = "set autoinstall_known_extensions = false"
_ON_DISK = "from duckdb_databases() where database_name = current_database() and path != ''"

log = logging.getLogger(__name__)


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
        refuse_address("The warehouse", path)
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

    def make_work(self) -> Path:
        """Make and return the work folder, which only the warehouse's writers can enter."""
        refuse_read_only(self.path)
        if self.work.exists() and not self.work.is_dir():
            raise InputError(f"{self.work} is a file, where runs need a folder. Move it away.")
        self.work.mkdir(mode=0o700, exist_ok=True)
        file = self.path.stat()
        writers = 0o700 | 0o7 * (file.st_mode >> 1 & 0o11)
        restrict(self.work, writers, file.st_gid, self.path)
        return self.work

    def create(self) -> None:
        """Make the file if there is none."""
        if not self.path.exists():
            refuse_question_mark(self.path)
            self.path.parent.mkdir(parents=True, exist_ok=True)
            refuse_read_only(self.path)
            with explaining(self.path):
                self._connect(False, OLD_FORMAT).close()

    @contextmanager
    def open(self, *, read_only: bool = False) -> Iterator[Connection]:
        """Connect. All that is written is one transaction, which commits if the block ends well.

        A flow never asks for `read_only`: the ETL around it may hold a connection in the same
        process, and DuckDB refuses a second whose configuration differs.
        """
        self.require()
        with (
            explaining(self.path),
            self._session(read_only) as connection,
            interruptible(connection.interrupt),
        ):
            connection.execute("set enable_progress_bar = false")
            if read_only:
                yield connection
            else:
                connection.begin()
                yield connection
                connection.commit()

    @contextmanager
    def _session(self, read_only: bool) -> Iterator[Connection]:
        """Connect, and keep DuckDB's own files private. A caller's open connection has the say."""
        if not read_only:
            refuse_question_mark(self.path)
            refuse_read_only(self.path)
        with ExitStack() as stack:
            spill = stack.enter_context(self._spill_folder())
            connection = stack.enter_context(self._connect(read_only, {}))
            # DuckDB opens a CSV or Parquet file as a database in memory, which would keep nothing.
            if not connection.execute(_ON_DISK).fetchall():
                raise InputError(f"{self.path} is a data file. Name a DuckDB file with --db.")
            if connection.execute("from duckdb_connection_count()").fetchall() == [(1,)]:
                connection.execute(NO_DOWNLOADS)
                connection.execute("set temp_directory = ?", [spill])
                if not read_only:
                    stack.enter_context(self._private_log())
            yield connection

    @contextmanager
    def _spill_folder(self) -> Iterator[str]:
        """Yield a private folder for what does not fit in memory."""
        if self.work.is_dir() and os.access(self.work, os.W_OK):
            yield str(self.work / f"spill-{os.getpid()}")  # DuckDB makes it if it must
        else:
            with TemporaryDirectory(prefix="plausibly-") as folder:
                yield folder

    @contextmanager
    def _private_log(self) -> Iterator[None]:
        """Make the write-ahead log before DuckDB does, as that would give it the usual mode."""
        wal, file = Path(f"{self.path.resolve()}.wal"), self.path.stat()
        os.close(os.open(wal, os.O_CREAT | os.O_RDONLY, 0o600))
        restrict(wal, file.st_mode, file.st_gid, self.path)
        try:
            yield
        finally:
            if wal.exists() and not wal.stat().st_size:
                wal.unlink()

    def _connect(self, read_only: bool, config: dict[str, str]) -> Connection:
        deadline = time.monotonic() + self.lock_timeout
        holder = None
        while True:
            try:
                return duckdb.connect(self.path.resolve(), read_only, {**config})
            except duckdb.Error as error:
                announced, holder = holder, holder_of(str(error))
                if not holder:
                    if is_of_storage(error):
                        raise
                    raise InputError(self._why_not_open(error)) from error
            if time.monotonic() >= deadline:
                raise BusyError(
                    f"{self.path} is still held by {holder} after {self.lock_timeout:g} s. "
                    "Close it there, or raise --lock-timeout. Point dashboards at a snapshot, "
                    "which never blocks a run: `plausibly export results.duckdb`."
                )
            if holder != announced:
                log.info("Waiting for %s, which %s holds.", self.path, holder)
            time.sleep(0.1)

    def _why_not_open(self, error: duckdb.Error) -> str:
        if "already attached" in str(error):
            return (
                f"{self.path} is attached to another database in this process. DETACH it first, "
                "or connect to the file itself, which a run can share."
            )
        if isinstance(error, duckdb.ConnectionException):
            return (
                f"{self.path} is open in this process, read-only or with its own configuration. "
                "Close that connection first, or open it with the defaults."
            )
        return f"{self.path} can't be opened. Name a DuckDB file with --db. ({error})"
