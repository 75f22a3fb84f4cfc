"""Whoever samples, and handing them a step's jobs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from threading import Event
from typing import TYPE_CHECKING

from plausibly.models.protocol import Device, Tables

if TYPE_CHECKING:
    from plausibly.pipeline.jobs import Advance, Job, Task

# Called with how much of a step is done, and how much there is. It may raise, to stop the step.
Progress = Callable[[float, int], object]
Call = Callable[[str, Callable[[], Tables]], Tables]
_MOST_THREADS, _STOP_SECONDS = 1024, 1
# One job uses every core while it samples. Meanwhile the next is read and laid out.
_JOBS_AT_ONCE = 2


class Workers(ABC):
    """This process, or a cluster."""

    def wake(self) -> None:
        """Hear that there may be jobs, and get ready for them meanwhile."""
        return

    @abstractmethod
    def device(self) -> Device:
        """Return the device that they sample on."""

    def capacity(self) -> int:
        """Return how many jobs may be under way at present."""
        return _JOBS_AT_ONCE

    def perform(self, task: Task, advance: Advance) -> Tables:
        """Return a task's results. This is called in a thread for each job."""
        return task.perform(advance)

    def do(self, jobs: Sequence[Job], call: Call, progress: Progress | None) -> None:
        """Do the jobs that aren't done yet, in order, and keep each result as it comes."""
        waiting = [job for job in reversed(jobs) if not job.target.exists()]
        done = {job: float(job.size) for job in jobs} | dict.fromkeys(waiting, 0.0)
        running: dict[Future[Tables], Job] = {}

        def advance(job: Job, more: float) -> None:
            if ended.is_set():
                raise CancelledError
            done[job] = min(done[job] + more, job.size)

        def tell() -> None:
            if progress and jobs:
                progress(sum(done.values()), sum(job.size for job in jobs))

        def sample(job: Job) -> Tables:
            return call(job.name, partial(self.perform, job.read(), partial(advance, job)))

        ended, threads = Event(), ThreadPoolExecutor(_MOST_THREADS)
        try:
            while waiting or running:
                for _ in range(min(self.capacity() - len(running), len(waiting))):
                    job = waiting.pop()
                    running[threads.submit(copy_context().run, sample, job)] = job
                tell()
                # In short spells, as Polars' signal handler keeps Ctrl-C from ending a long wait.
                for future in wait(running, 0.1, FIRST_COMPLETED).done:
                    job = running.pop(future)
                    job.keep(future.result())
                    done[job] = job.size
            tell()
        except BaseException as error:
            ended.set()
            # A thread stops only when it next reports. Ctrl-C and a cancel don't wait for that.
            is_urgent = isinstance(error, InterruptedError) or not isinstance(error, Exception)
            wait(running, _STOP_SECONDS if is_urgent else None)
            raise
        finally:
            threads.shutdown(wait=False)


@dataclass
class _ThisProcess(Workers):
    choice: Device
    meanwhile: ThreadPoolExecutor

    def wake(self) -> None:
        # Importing JAX takes half a second, in which DuckDB has the other cores.
        self.meanwhile.submit(self._load_jax)

    def device(self) -> Device:
        return self.meanwhile.submit(self._load_jax).result()

    def _load_jax(self) -> Device:
        from plausibly.pipeline.device import choose_device

        return choose_device(self.choice)


@contextmanager
def this_process(choice: Device) -> Iterator[Workers]:
    """Sample here."""
    with ThreadPoolExecutor(1) as meanwhile:
        yield _ThisProcess(choice, meanwhile)
