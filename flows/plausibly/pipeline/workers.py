"""Whoever samples."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from plausibly.models.protocol import Device, Tables
from plausibly.pipeline.jobs import Job

# Called with how much of a step is done, and how much there is.
Progress = Callable[[float, int], object]
Call = Callable[[str, Callable[[], Tables]], Tables]


class Workers(ABC):
    """This process, or a cluster."""

    @abstractmethod
    def device(self) -> Device:
        """Return the device that they sample on."""

    @abstractmethod
    def results(
        self, jobs: Sequence[Job], advance: Callable[[float], None]
    ) -> Iterator[tuple[Job, Tables]]:
        """Yield each job with its results, in any order. `advance` hears of work under way."""

    def do(self, jobs: Sequence[Job], progress: Progress | None) -> None:
        """Do the jobs that aren't done yet."""
        waiting = [job for job in jobs if not job.target.exists()]
        total = sum(job.size for job in jobs)
        done, begun = total - sum(job.size for job in waiting), 0.0

        def advance(more: float) -> None:
            nonlocal begun
            begun += more
            if progress and waiting:
                progress(done + begun, total)

        advance(0)
        for job, results in self.results(waiting, advance):
            job.keep(results)
            done, begun = done + job.size, 0.0
            advance(0)


@dataclass(frozen=True)
class _ThisProcess(Workers):
    loading: Future[Device]
    call: Call

    def device(self) -> Device:
        return self.loading.result()

    def results(
        self, jobs: Sequence[Job], advance: Callable[[float], None]
    ) -> Iterator[tuple[Job, Tables]]:
        for job in jobs:
            yield job, self.call(job.task.name, partial(job.task.perform, job.read(), advance))


@contextmanager
def this_process(choice: Device, call: Call) -> Iterator[Workers]:
    """Sample here, one job at a time, as a job uses every core."""

    def load_jax() -> Device:
        from plausibly.pipeline.device import choose_device

        return choose_device(choice)

    # The import takes half a second, in which DuckDB has the other cores.
    with ThreadPoolExecutor(1) as meanwhile:
        yield _ThisProcess(meanwhile.submit(load_jax), call)
