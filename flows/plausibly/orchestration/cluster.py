"""Sampling on Dask. A worker gets a job's input and sends back its result; it needs no file."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from dask.base import annotate
from distributed import Client, KilledWorker
from prefect import get_client, task
from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings
from prefect_dask.task_runners import DaskTaskRunner

from plausibly.errors import BusyError, InputError
from plausibly.models.protocol import Device, Tables
from plausibly.orchestration.runner import UNCACHED
from plausibly.pipeline.batches import SAMPLING_CODE
from plausibly.pipeline.device import choose_device
from plausibly.pipeline.jobs import Job, Task
from plausibly.pipeline.workers import Workers
from plausibly.settings import Settings

_GPU = {"GPU": 1}
_CONNECT_SECONDS = 10
# Jobs sent ahead for each worker. More would only fill this process's memory.
_AHEAD = 2
# However short the lock timeout, a worker that is restarting gets this long.
_LEAST_PATIENCE = 30


@task(name="sample", task_run_name="{work.name}", retries=0, **UNCACHED)
def _perform(work: Task, tables: Tables) -> Tables:
    return work.perform(tables, progress=lambda _: None)


@dataclass(frozen=True)
class Cluster(Workers):
    """Dask workers. If one dies, Dask gives its job to another."""

    platform: Device
    runner: DaskTaskRunner
    patience: float  # seconds to go on without any worker

    def device(self) -> Device:
        return self.platform

    def results(
        self, jobs: Sequence[Job], advance: Callable[[float], None]
    ) -> Iterator[tuple[Job, Tables]]:
        waiting, seen = list(reversed(jobs)), time.monotonic()
        sent: dict[Any, Job] = {}
        checked: set[str] = set()
        while waiting or sent:
            if workers := _able(self.runner.client, self.platform):
                seen = time.monotonic()
            elif time.monotonic() - seen > self.patience:
                raise BusyError(
                    f"The Dask cluster has had no {self.platform.upper()} worker for "
                    f"{self.patience:g} s. Start one, and run again to resume."
                )
            checked |= _check_versions(self.runner.client, set(workers) - checked)
            while waiting and len(sent) < _AHEAD * max(len(workers), 1):
                job = waiting.pop()
                sent[self._submit(job)] = job
            for future in [future for future in sent if future.wrapped_future.done()]:
                yield sent.pop(future), _result(future)
            time.sleep(0.1)

    def _submit(self, job: Job) -> object:
        # Left to itself, each worker would start a temporary Prefect server of its own.
        is_local = "127.0.0.1" in self.runner.client.scheduler_info()["address"]
        url = get_current_settings().api.url or (is_local and get_client(sync_client=True).api_url)
        with (
            temporary_settings({PREFECT_API_URL: str(url)} if url else {}),
            annotate(resources=_GPU if self.platform == "gpu" else {}),
        ):
            return self.runner.submit(_perform, {"work": job.task, "tables": job.read()})


@contextmanager
def cluster(settings: Settings, patience: float) -> Iterator[Cluster]:
    """Connect to the scheduler, or get ready to start local workers once there is a job."""
    patience = max(patience, _LEAST_PATIENCE)
    if settings.scheduler:
        runner = DaskTaskRunner(
            address=settings.scheduler, client_kwargs={"timeout": _CONNECT_SECONDS}
        )
        with runner:
            yield Cluster(_device_of(runner, settings), runner, patience)
        return
    device = choose_device(settings.device)
    local = {
        "n_workers": settings.workers,
        "threads_per_worker": 1,
        "resources": _GPU if device == "gpu" else {},
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        "memory_limit": 0,  # Dask's even shares would kill the worker that gets a large case
        "silence_logs": logging.CRITICAL,
    }
    with DaskTaskRunner(cluster_kwargs=local) as runner:
        yield Cluster(device, runner, patience)


def _device_of(runner: DaskTaskRunner, settings: Settings) -> Device:
    try:
        has_gpu = bool(_able(runner.client, "gpu"))
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"The Dask scheduler at {settings.scheduler} does not answer. Start it, or check "
            f"--scheduler. ({error})"
        ) from error
    # Dask would wait for such a worker for ever.
    if settings.device == "gpu" and not has_gpu:
        raise InputError(
            f"--device is gpu, but no worker of {settings.scheduler} has a GPU. Start one with "
            "`dask worker ADDRESS --resources GPU=1`, or use --device cpu."
        )
    return "gpu" if has_gpu and settings.device != "cpu" else "cpu"


def _able(client: Client, device: Device) -> list[str]:
    """Return the addresses of the workers that can sample on this device."""
    workers = client.scheduler_info(n_workers=-1)["workers"]
    return [
        at for at, it in workers.items() if device != "gpu" or it["resources"].get("GPU", 0) >= 1
    ]


def _check_versions(client: Client, workers: set[str]) -> set[str]:
    """Refuse workers whose code could give other numbers than this process would."""
    for package in SAMPLING_CODE if workers else ():
        found = client.run(version, package, workers=list(workers), on_error="return")
        for worker, theirs in found.items():
            if theirs != version(package) and isinstance(theirs, str | ImportError):
                raise InputError(
                    f"The Dask worker {worker} has {package} "
                    f"{theirs if isinstance(theirs, str) else 'missing'}, but this machine has "
                    f"{version(package)}. Install the same there."
                )
    return workers


def _result(future: Any) -> Any:  # noqa: ANN401
    try:
        return future.result()
    except KilledWorker as error:
        raise ChildProcessError(
            "One job has killed several Dask workers in turn. Give them more memory, and run again "
            "to resume."
        ) from error
