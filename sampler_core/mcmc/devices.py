"""Finding the device, and writing a step in one way for a CPU and in another for a GPU."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event
from typing import Literal, TypeVar

import jax

DeviceChoice = Literal["auto", "cpu", "gpu"]
Result = TypeVar("Result")

_AS_FOR_A_GPU = Event()


def find_device(choice: DeviceChoice) -> jax.Device:
    """Return the device to sample on. Asking for a GPU where there is none is a `ValueError`."""
    try:
        return jax.local_devices(backend=None if choice == "auto" else choice)[0]
    except RuntimeError as error:
        if "Unable to initialize backend" not in str(error):
            raise ValueError(f"JAX finds no {choice} device on this machine") from error
        if choice != "cpu":
            raise ValueError(f"JAX can't start its accelerator ({error})") from error
    # JAX starts all its backends or none, so until this it is of no use to the caller either.
    jax.config.update("jax_platforms", "cpu")
    return jax.local_devices(backend="cpu")[0]


def is_accelerator(device: jax.Device) -> bool:
    """Return whether to lay out data as for a GPU, where `by_device` takes that way."""
    return is_as_for_a_gpu() or device.platform != "cpu"


def by_device(*, cpu: Callable[[], Result], gpu: Callable[[], Result]) -> Result:
    """Trace the way that suits the device. With no accelerator the other isn't even traced."""
    if is_as_for_a_gpu():
        return gpu()
    if jax.default_backend() == "cpu":
        return cpu()
    result: Result = jax.lax.platform_dependent(cpu=cpu, default=gpu)
    return result


def is_as_for_a_gpu() -> bool:
    """Return whether `as_for_a_gpu` is in force."""
    return _AS_FOR_A_GPU.is_set()


@contextmanager
def as_for_a_gpu() -> Iterator[None]:
    """Trace every program in its GPU's way, to test it or compile it where there is none."""
    jax.clear_caches()
    _AS_FOR_A_GPU.set()
    try:
        yield
    finally:
        _AS_FOR_A_GPU.clear()
        jax.clear_caches()
