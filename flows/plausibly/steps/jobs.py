"""Sampling as jobs: the run reads a job's input and keeps its result, whoever does the work."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

import polars as pl

from plausibly import progress
from plausibly.settings import Device, Settings

Work = TypeVar("Work")
Result = TypeVar("Result")
Work_co = TypeVar("Work_co", covariant=True)
Result_contra = TypeVar("Result_contra", contravariant=True)


class Job(Protocol[Work_co, Result_contra]):
    """Some staged input, and the place for its result."""

    @property
    def size(self) -> int:
        """Its cases or documents."""

    @property
    def target(self) -> Path:
        """Exists once the job is done, in this attempt or an earlier one."""

    def read(self) -> Work_co:
        """Return all that a worker needs. It may be on a machine with none of the run's files."""

    def keep(self, result: Result_contra, /) -> None:
        """Write `target`, whole or not at all."""


@dataclass(frozen=True)
class Workers:
    """Whoever samples, and on which device. By itself, this process: a job uses every core."""

    settings: Settings
    device: Device

    def do(
        self, step: Callable[[Work, Settings], Result], jobs: Sequence[Job[Work, Result]]
    ) -> None:
        """Do the jobs that aren't done yet."""
        if not jobs:
            return
        # Told the device outright, a step can't fall back to another than the run records.
        settings = self.settings.model_copy(update={"device": self.device})
        with progress.sampling(sum(job.size for job in jobs)):
            progress.advance(sum(job.size for job in jobs if job.target.exists()))
            for job, result in self._results(
                step, [j for j in jobs if not j.target.exists()], settings
            ):
                job.keep(result)

    def _results(
        self,
        step: Callable[[Work, Settings], Result],
        jobs: Sequence[Job[Work, Result]],
        settings: Settings,
    ) -> Iterator[tuple[Job[Work, Result], Result]]:
        return ((job, step(job.read(), settings)) for job in jobs)


def scan(path: Path) -> pl.LazyFrame:
    """Open a file of the work folder, whatever characters its path holds."""
    return pl.scan_parquet(path, glob=False, hive_partitioning=False)


def write(table: pl.DataFrame, path: Path) -> None:
    """Write a file of the work folder. Python does the writing, so a full disk is an `OSError`."""
    table.write_parquet(content := io.BytesIO())
    path.write_bytes(content.getbuffer())
