"""Sampling on Dask. A worker gets a job's input and sends back its result.

It needs no file, and nothing of Prefect's: each job's task runs here, and waits for the worker.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any
from uuid import uuid4

import dask.config
from distributed import Client, KilledWorker, LocalCluster

from plausibly.errors import BusyError, InputError
from plausibly.models.protocol import Device, Tables
from plausibly.pipeline.device import choose_device
from plausibly.pipeline.jobs import Advance, Task
from plausibly.pipeline.process import settings_for_jax
from plausibly.pipeline.workers import Workers
from plausibly.settings import Settings
from plausibly.version import sampling_versions

_GPU = {"GPU": 1}
_CONNECT_SECONDS, _POLL_SECONDS, _STOP_SECONDS = 10, 0.02, 1
# Jobs sent ahead for each worker. More would only fill this process's memory.
_AHEAD = 2
# However short the lock timeout, a worker that is restarting gets this long.
_LEAST_PATIENCE = 30


@dataclass
class Cluster(Workers):
    """Dask workers. If one dies, Dask gives its job to another."""

    platform: Device
    connect: Callable[[], Client]
    patience: float  # seconds to go on without any worker
    _missed_since: float | None = None
    _checked: set[str] = field(default_factory=set)

    def device(self) -> Device:
        return self.platform

    def capacity(self) -> int:
        """Check any new workers too, and fail if the cluster has been without one for too long."""
        workers, now = _able(self.connect(), self.platform), time.monotonic()
        self._missed_since = None if workers else self._missed_since or now
        if self._missed_since and now - self._missed_since > self.patience:
            raise BusyError(
                f"The Dask cluster has had no {self.platform.upper()} worker for "
                f"{self.patience:g} s. Start one, and run again to resume."
            )
        if new := workers - self._checked:
            _check_versions(self.connect(), new)
            self._checked |= new
        return _AHEAD * max(len(workers), 1)

    def perform(self, task: Task, advance: Advance) -> Tables:
        resources = _GPU if self.platform == "gpu" else None
        future = self.connect().submit(
            task.perform_quietly, key=f"sample-{uuid4().hex}", resources=resources
        )
        try:
            while not future.done():
                advance(0)
                time.sleep(_POLL_SECONDS)
            result: Tables | Exception = future.result()
        except KilledWorker as error:
            raise ChildProcessError(
                "One job has killed several Dask workers in turn. Give them more memory, and run "
                "again to resume."
            ) from error
        finally:
            future.release()
        if isinstance(result, Exception):
            raise result
        return result


@contextmanager
def cluster(settings: Settings, patience: float) -> Iterator[Cluster]:
    """Connect to the scheduler, or get ready to start local workers once there is a job."""
    with ExitStack() as stack:

        @cache
        def connect() -> Client:
            where = settings.scheduler or stack.enter_context(_local(settings.workers, device))
            client = Client(where, timeout=_CONNECT_SECONDS, set_as_default=False)
            stack.callback(client.close)
            return client

        device = (
            _device_of(connect, settings) if settings.scheduler else choose_device(settings.device)
        )
        yield Cluster(device, connect, max(patience, _LEAST_PATIENCE))


@contextmanager
def _local(n_workers: int | None, device: Device) -> Iterator[LocalCluster]:
    """Start workers that take only connections with this run's key, and serve no pages."""
    no_pages: dict[str, Any] = {
        f"distributed.{node}.http.routes": [] for node in ("scheduler", "worker")
    }
    with (
        dask.config.set(no_pages),
        LocalCluster(
            n_workers=n_workers,
            threads_per_worker=1,
            resources=_GPU if device == "gpu" else {},
            host="127.0.0.1",
            security=True,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            memory_limit=0,  # Dask's even shares would kill the worker that gets a large case
            silence_logs=logging.CRITICAL,
            env=settings_for_jax() | {"PREFECT_API_KEY": "", "PREFECT_API_AUTH_STRING": ""},
        ) as local,
    ):
        try:
            yield local
        finally:  # left to itself, Dask waits for a busy worker

            async def stop() -> None:
                await asyncio.gather(*(w.close(_STOP_SECONDS) for w in local.workers.values()))

            local.sync(stop)


def _device_of(connect: Callable[[], Client], settings: Settings) -> Device:
    try:
        has_gpu = bool(_able(connect(), "gpu"))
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


def _able(client: Client, device: Device) -> set[str]:
    """Return the addresses of the workers that can sample on this device."""
    workers = client.scheduler_info(n_workers=-1)["workers"]
    with_gpu = {at for at, info in workers.items() if info["resources"].get("GPU", 0) >= 1}
    return with_gpu if device == "gpu" else {*workers}


def _check_versions(client: Client, workers: set[str]) -> None:
    """Refuse workers whose code could give other numbers than this process would."""
    found = client.run(sampling_versions, workers=list(workers), on_error="return")
    for worker, versions in found.items():
        if isinstance(versions, OSError):  # it has just gone
            continue
        if not isinstance(versions, dict):
            raise InputError(
                f"The Dask worker {worker} lacks this release of Plausibly. Install the same "
                f"there. ({versions})"
            )
        for package, own in sampling_versions().items():
            if versions[package] != own:
                raise InputError(
                    f"The Dask worker {worker} has {package} {versions[package]}, but this machine "
                    f"has {own}. Install the same there."
                )
