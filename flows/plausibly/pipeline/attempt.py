"""What surrounds a run: its turn at the warehouse, its start record, and its failure."""

import json
import logging
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout
from pydantic import BaseModel

from plausibly.errors import BusyError, InputError
from plausibly.files import atomic_write, remove
from plausibly.models.registry import OUTPUTS
from plausibly.pipeline.damage import is_whole, make_folder, set_aside
from plausibly.runs import Run
from plausibly.settings import Settings
from plausibly.warehouse.connection import Warehouse
from plausibly.warehouse.marts import create_marts
from plausibly.warehouse.migrations import migrate
from plausibly.warehouse.runs import enter_run, find_run, next_run_id

# In the work folder
STAGED, SAMPLED, _LOCK, _RECORDS = "staged", "sampled", "lock", "*.start.json"

log = logging.getLogger(__name__)


class Start(BaseModel, frozen=True):
    """A run's start record. It stays in the work folder until the run is in `runs`."""

    attempt: str
    analysis: str
    pid: int | None = None
    started_at: datetime
    settings: str
    version: str
    seconds: float | None = None  # once it has failed
    error: str = (
        "The process was killed before it published, or had no room to say what stopped it."
    )

    def path(self, warehouse: Warehouse) -> Path:
        """Return the record's file."""
        return warehouse.work / f"{self.attempt}.start.json"

    def save(self, warehouse: Warehouse) -> None:
        """Write the record, in place of any earlier state of it."""
        with atomic_write(self.path(warehouse)) as file:
            file.write_text(self.model_dump_json(), "utf-8")

    def as_failure(self, run_id: int) -> Run:
        """Return the row for this run if it never publishes."""
        columns = self.model_dump(exclude={"attempt", "analysis", "pid"})
        return Run(run_id=run_id, status="failed", **columns)


@dataclass(frozen=True)
class Attempt:
    """A run, from its start."""

    warehouse: Warehouse
    settings: Settings
    start: Start
    clock: float

    @classmethod
    def now(cls, warehouse: Warehouse, settings: Settings) -> "Attempt":
        """Start the clock."""
        start = Start(
            attempt=uuid4().hex,
            analysis=settings.analysis,
            pid=os.getpid(),
            started_at=datetime.now(UTC),
            settings=settings.model_dump_json(),
            version=version("plausibly"),
        )
        return cls(warehouse, settings, start, time.monotonic())

    @property
    def staged(self) -> Path:
        """The folder for the cleaned input."""
        return self.warehouse.work / STAGED

    @property
    def sampled(self) -> Path:
        """The folder for sampled batches. They outlive a failure, so that the next run resumes."""
        return self.warehouse.work / SAMPLED / self.settings.analysis

    @property
    def seconds(self) -> float:
        """The wall time so far."""
        return time.monotonic() - self.clock


@contextmanager
def attempt_run(warehouse: Warehouse, settings: Settings) -> Iterator[Attempt]:
    """Wait for other runs to end, and see that this one is on record however it ends."""
    with ExitStack() as stack:
        waiting = Attempt.now(warehouse, settings)
        try:
            stack.enter_context(turn(warehouse))
        except BusyError as error:
            _save_failure(waiting, error)
            raise
        attempt = Attempt.now(warehouse, settings)
        attempt.start.save(warehouse)
        try:
            enter_failures(warehouse, but=attempt.start)
            _tidy(attempt)
            yield attempt
        except BaseException as error:
            remove(attempt.staged)  # first, as the disk may be full
            _save_failure(attempt, error)
            with suppress(Exception):  # whatever stops this now, the next write does it
                enter_failures(replace(warehouse, lock_timeout=0))
            raise
        attempt.start.path(warehouse).unlink()
        remove(attempt.sampled)
        remove(attempt.staged)


@contextmanager
def turn(warehouse: Warehouse) -> Iterator[None]:
    """Hold the lock that runs take turns with. The system frees it however the process ends."""
    warehouse.require()
    path = warehouse.make_work() / _LOCK
    if path.is_symlink() or (path.exists() and not path.is_file()):
        set_aside(warehouse.work, path)
    lock = FileLock(path)
    try:
        try:
            held = lock.acquire(timeout=min(warehouse.lock_timeout, 0.1))
        except Timeout:
            log.info("Waiting for another run%s on %s to end.", _whose(warehouse), warehouse.path)
            held = lock.acquire(timeout=warehouse.lock_timeout)
    except Timeout:
        raise BusyError(
            f"Another run{_whose(warehouse)} on {warehouse.path} is still going after "
            f"{warehouse.lock_timeout:g} s. Let it end, or raise --lock-timeout."
        ) from None
    with held:
        yield


def start_records(warehouse: Warehouse) -> list[Start]:
    """Return the records of runs that are going on or ended unrecorded, oldest first."""
    starts = filter(None, map(_read, warehouse.work.glob(_RECORDS)))
    return sorted(starts, key=lambda start: start.started_at)


def running(warehouse: Warehouse) -> Start | None:
    """Return the record of the run that has its turn now."""
    if not (unended := [start for start in start_records(warehouse) if start.seconds is None]):
        return None
    try:
        with FileLock(warehouse.work / _LOCK, timeout=0):
            return None
    except Timeout:
        return unended[-1]
    except OSError:  # the lock is damaged, or the folder read-only
        return None


def enter_failures(warehouse: Warehouse, but: Start | None = None) -> None:
    """Move start records into `runs`. With the turn in hand, each is of a run that has ended."""
    for path in list(warehouse.work.glob(_RECORDS)):
        if not _read(path):
            set_aside(warehouse.work, path)
    for start in start_records(warehouse):
        if start == but:
            continue
        with warehouse.open() as connection:
            migrate(connection)
            if not find_run(connection, start.attempt):
                failure = start.as_failure(next_run_id(connection))
                enter_run(connection, failure, start.analysis, start.attempt)
                with suppress(InputError):  # a clash of names may be the very failure
                    create_marts(connection, start.analysis, OUTPUTS)
        start.path(warehouse).unlink()


def catch_up(warehouse: Warehouse) -> None:
    """Enter the failures, if that takes no waiting. Otherwise a later write will."""
    if start_records(warehouse):
        with suppress(OSError, InputError), FileLock(warehouse.work / _LOCK, timeout=0):
            enter_failures(replace(warehouse, lock_timeout=0))


def _tidy(attempt: Attempt) -> None:
    """Clear away what a killed run left, but for its whole batches."""
    work = attempt.warehouse.work
    for left in attempt.staged, *work.glob("spill-*"):
        remove(left)
    for folder in attempt.staged, attempt.sampled:
        make_folder(work, folder)
    for batch in list(attempt.sampled.iterdir()):
        if batch.suffix == ".part":
            remove(batch)
        elif not is_whole(batch):
            set_aside(work, batch)


def _read(path: Path) -> Start | None:
    """Return a start record, unless it is damaged or its run has just ended."""
    with suppress(OSError, ValueError, KeyError):
        start = Start.model_validate_json(path.read_bytes())
        analysis = json.loads(start.settings)["analysis"]
        if (path.name, analysis) == (f"{start.attempt}.start.json", start.analysis):
            return start
    return None


def _whose(warehouse: Warehouse) -> str:
    start = running(warehouse)
    return f" (analysis {start.analysis}, PID {start.pid})" if start else ""


def _save_failure(attempt: Attempt, error: BaseException) -> None:
    cause = str(error) if isinstance(error, InputError | OSError) else repr(error)
    with suppress(OSError):
        failed = attempt.start.model_copy(update={"error": cause, "seconds": attempt.seconds})
        failed.save(attempt.warehouse)
