"""What surrounds a run: its turn at the warehouse, its start record, and its failure."""

import logging
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout
from pydantic import BaseModel

from plausibly.errors import BusyError, InputError
from plausibly.settings import Settings
from plausibly.warehouse.connection import Warehouse
from plausibly.warehouse.migrations import migrate
from plausibly.warehouse.runs import Run, enter_run, is_entered, next_run_id
from plausibly.warehouse.views import create_views

log = logging.getLogger(__name__)


class Start(BaseModel, frozen=True):
    """A run's start record. It stays in the work folder until the run is in `runs`."""

    attempt: str
    analysis: str
    started_at: datetime
    settings: str
    version: str
    seconds: float | None = None
    error: str = "The process was killed before it published."

    def as_failure(self, run_id: int) -> Run:
        """Return the row for this run if it never publishes."""
        return Run(
            run_id=run_id, status="failed", **self.model_dump(exclude={"attempt", "analysis"})
        )


@dataclass(frozen=True)
class Attempt:
    """A run that has its turn."""

    warehouse: Warehouse
    settings: Settings
    start: Start
    clock: float

    @property
    def staged(self) -> Path:
        """The folder for the cleaned input."""
        return self.warehouse.work / "staged"

    @property
    def sampled(self) -> Path:
        """The folder for sampled batches. They outlive a failure, so that the next run resumes."""
        return self.warehouse.work / "sampled" / self.settings.analysis

    @property
    def seconds(self) -> float:
        """The wall time so far."""
        return time.monotonic() - self.clock


@contextmanager
def attempt_run(warehouse: Warehouse, settings: Settings) -> Iterator[Attempt]:
    """Wait for other runs to end, and see that this one is on record however it ends."""
    warehouse.require()
    with _turn(warehouse):
        _enter_failures(warehouse)
        start = Start(
            attempt=uuid4().hex,
            analysis=settings.analysis,
            started_at=datetime.now(UTC),
            settings=settings.model_dump_json(),
            version=version("plausibly"),
        )
        attempt = Attempt(warehouse, settings, start, time.monotonic())
        _save(warehouse, start)
        try:
            attempt.staged.mkdir(exist_ok=True)
            attempt.sampled.mkdir(parents=True, exist_ok=True)
            yield attempt
        except BaseException as error:
            cause = str(error) if isinstance(error, InputError | BusyError) else repr(error)
            # Whatever stops this from being written now, the next run writes it.
            with suppress(Exception):
                _save(
                    warehouse, start.model_copy(update={"error": cause, "seconds": attempt.seconds})
                )
                _enter_failures(replace(warehouse, lock_timeout=0))
            raise
        else:
            _record_of(warehouse, start).unlink()
            shutil.rmtree(attempt.sampled)
        finally:
            shutil.rmtree(attempt.staged, ignore_errors=True)


def start_records(warehouse: Warehouse) -> list[Start]:
    """Return the records of runs that are going on or ended unrecorded, oldest first."""
    starts = []
    for path in warehouse.work.glob("*.start.json"):
        with suppress(FileNotFoundError):  # the run has just ended
            starts.append(Start.model_validate_json(path.read_bytes()))
    return sorted(starts, key=lambda start: start.started_at)


def is_running(warehouse: Warehouse) -> bool:
    """Return whether some run has its turn now."""
    try:
        with FileLock(warehouse.work / "lock", timeout=0):
            return False
    except Timeout:
        return True


@contextmanager
def _turn(warehouse: Warehouse) -> Iterator[None]:
    warehouse.work.mkdir(exist_ok=True)
    if is_running(warehouse):
        log.info("Waiting for another run on %s to end.", warehouse.path)
    try:
        lock = FileLock(warehouse.work / "lock").acquire(timeout=warehouse.lock_timeout)
    except Timeout:
        raise BusyError(
            f"Another run on {warehouse.path} is still going after {warehouse.lock_timeout:g} s. "
            "Let it end, or raise --lock-timeout."
        ) from None
    with lock:
        yield


def _record_of(warehouse: Warehouse, start: Start) -> Path:
    return warehouse.work / f"{start.attempt}.start.json"


def _save(warehouse: Warehouse, start: Start) -> None:
    unfinished = warehouse.work / "start.part"
    unfinished.write_text(start.model_dump_json(), "utf-8")
    unfinished.replace(_record_of(warehouse, start))


def _enter_failures(warehouse: Warehouse) -> None:
    """Move start records into `runs`. With the turn in hand, each is of a run that has ended."""
    for start in start_records(warehouse):
        with warehouse.open() as connection:
            migrate(connection)
            if not is_entered(connection, start.attempt):
                failure = start.as_failure(next_run_id(connection))
                enter_run(connection, failure, start.analysis, start.attempt)
                with suppress(InputError):  # a clash of names may be the very failure
                    create_views(connection, start.analysis)
        _record_of(warehouse, start).unlink()
