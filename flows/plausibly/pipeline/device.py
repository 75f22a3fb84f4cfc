"""Getting JAX ready to sample."""

import os

import jax
from platformdirs import user_cache_path

from plausibly.errors import InputError
from plausibly.models.protocol import Device
from sampler_core.mcmc.chains import find_device


def choose_device(choice: Device) -> Device:
    """Return "cpu" or "gpu"."""
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # the GPU may be shared
    try:
        return "gpu" if find_device(choice).platform == "gpu" else "cpu"
    except ValueError as error:
        raise InputError(
            f"--device is {choice}, but {error}. Install Plausibly's extra gpu on a machine with "
            "an NVIDIA GPU, or use --device cpu."
        ) from error


def prepare(device: Device) -> None:
    """Check the device, and spare later runs the seconds of compiling. The cache holds no data."""
    choose_device(device)
    if not jax.config.values["jax_compilation_cache_dir"]:
        jax.config.update("jax_compilation_cache_dir", str(user_cache_path("plausibly") / "jax"))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
