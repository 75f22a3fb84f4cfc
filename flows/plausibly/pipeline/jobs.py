"""A batch as a job: the run reads its input and keeps its result, whoever does the work."""

import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from plausibly.files import atomic_write
from plausibly.models.protocol import Batch, Device, Options, Tables
from plausibly.pipeline.damage import seal
from plausibly.warehouse.saved import table_file

# Called with each further part of a job's size that is done. It raises if the job is not wanted.
Advance = Callable[[float], object]


@dataclass(frozen=True, repr=False)  # a log must not show its tables
class Task:
    """A batch, and what to do with it. It names the device, so no worker falls back to another."""

    method: Callable[[Batch, Any], Tables]  # a model's `prepare`, `learn` or `infer`
    options: Options
    device: Device
    tables: Tables

    def perform(self, advance: Advance) -> Tables:
        """Sample."""
        from plausibly.pipeline.device import choose_device, telling_of_slow_work

        choose_device(self.device)
        with telling_of_slow_work(advance) as progress:
            return self.method(Batch(self.tables, self.device, progress), self.options)

    def perform_quietly(self) -> "Tables | Exception":
        """Sample for another process. An error is returned, and so stays out of this one's log."""
        try:
            return self.perform(lambda _: None)
        except Exception as error:
            return error


@dataclass(frozen=True)
class StagedLink:
    """An earlier step's results: as published, and in the files of this run's batches."""

    table: str
    key: tuple[str, ...]
    wanted: Path | None
    published: Path
    sampled: Sequence[Path]

    def read(self, own: Iterable[pl.LazyFrame]) -> pl.DataFrame:
        """Return each wanted unit's newest rows. If a batch's own rows name some, only those."""
        published, fresh = scan(self.published), scan(*self.sampled)
        if not self.wanted:
            return (fresh if self.sampled else published).collect()
        naming = (rows for rows in own if {*self.key} <= {*rows.collect_schema()})
        wanted = next(naming, scan(self.wanted))
        rows = published.join(wanted, on=self.key, how="semi")
        if self.sampled:
            # Fresh rows lack the columns that publishing adds.
            names = [name for name in rows.collect_schema() if name in fresh.collect_schema()]
            rows, fresh = rows.select(names), fresh.select(names).join(wanted, self.key, how="semi")
            unchanged = rows.join(fresh, on=self.key, how="anti")
            rows = pl.concat([unchanged, fresh], how="vertical_relaxed")
        return rows.collect(engine="streaming")


@dataclass(frozen=True, eq=False)
class Job:
    """One batch."""

    name: str
    size: int
    read: Callable[[], Task]
    target: Path  # exists once the job is done, in this attempt or an earlier one

    def keep(self, results: Tables) -> None:
        """Write a file for each table of results, all or none."""
        with atomic_write(self.target) as folder:
            folder.mkdir()
            for name, table in results.items():
                # Python does the writing, so that a full disk is an `OSError`.
                table.write_parquet(content := io.BytesIO(), compression="lz4")
                table_file(folder, name).write_bytes(content.getbuffer())
            seal(folder)


def scan(*files: Path) -> pl.LazyFrame:
    """Open these very files, whatever characters their paths hold."""
    return pl.scan_parquet([*files], glob=False, hive_partitioning=False)
