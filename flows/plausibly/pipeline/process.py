"""JAX's settings for a process that is Plausibly's own. A caller's process keeps the caller's."""

import ctypes
import os
from contextlib import suppress

from platformdirs import user_cache_path

CACHE_BYTES = 2**28
_M_ARENA_MAX = -8
_AUTOTUNING = "--xla_gpu_autotune_level"


def settings_for_jax() -> dict[str, str]:
    """Return environment variables, which JAX reads as it loads. The user's own stand."""
    settings = {
        "XLA_PYTHON_CLIENT_PREALLOCATE": "false",  # the GPU may be shared
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
    }
    if "JAX_COMPILATION_CACHE_DIR" not in os.environ:
        cache = user_cache_path("plausibly") / "compiled"
        with suppress(OSError):  # with no cache, each run compiles
            cache.mkdir(mode=0o700, parents=True, exist_ok=True)
            settings["JAX_COMPILATION_CACHE_DIR"] = str(cache)
            settings["JAX_COMPILATION_CACHE_MAX_SIZE"] = str(CACHE_BYTES)
    chosen = {name: os.environ.get(name, value) for name, value in settings.items()}
    return chosen | {"XLA_FLAGS": _without_autotuning(os.environ.get("XLA_FLAGS", "").strip())}


def _without_autotuning(flags: str) -> str:
    """XLA would time a GPU's kernels at each compilation, and its choice moves the last bits."""
    names_a_file = flags and not flags.startswith("-")
    return flags if names_a_file or _AUTOTUNING in flags else f"{flags} {_AUTOTUNING}=0".strip()


def own_process() -> None:
    """Apply the settings for JAX. This must come before JAX is imported."""
    os.environ.update(settings_for_jax())
    # glibc would keep eight heaps a core, each as large as the most that a thread once needed.
    with suppress(AttributeError):
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, os.cpu_count() or 1)
