"""Choosing the device, and watching it sample."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from threading import Lock

from plausibly.errors import InputError
from plausibly.models.protocol import Device
from plausibly.pipeline.programs import keep_programs
from sampler_core.mcmc.devices import find_device
from sampler_core.mcmc.threads import watching

# Sampling that finishes nothing for so long says how far it is.
QUIET_SECONDS = 10.0

log = logging.getLogger(__name__)


def choose_device(choice: Device) -> Device:
    """Return "cpu" or "gpu", ready to sample on."""
    keep_programs()
    try:
        return "gpu" if find_device(choice).platform == "gpu" else "cpu"
    except ValueError as error:
        raise InputError(
            f"--device is {choice}, but {error}. Install Plausibly's extra gpu on a machine with "
            "an NVIDIA GPU, or use --device cpu."
        ) from error


@contextmanager
def telling_of_slow_work(progress: Callable[[float], object]) -> Iterator[Callable[[float], None]]:
    """Yield a stand-in for `progress`. While that is not called, log the sweeps now and then."""
    context, lock, sweeps, last = copy_context(), Lock(), 0, time.monotonic()

    def advance(more: float) -> None:
        nonlocal last
        last = time.monotonic()
        progress(more)

    def count(more: int) -> None:
        nonlocal sweeps, last
        with lock:
            sweeps += more
            progress(0)  # which is the caller's chance to stop it
            if time.monotonic() - last > QUIET_SECONDS:
                last = time.monotonic()
                context.run(log.info, "Still sampling: %s sweeps so far.", f"{sweeps:,}")

    with watching(count):
        yield advance
