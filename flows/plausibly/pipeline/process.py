"""JAX's settings for a process that is Plausibly's own. A caller's process keeps the caller's."""

import ctypes
import os
from contextlib import suppress

from platformdirs import user_cache_path

# The variable that tells a process where to keep its compiled programs, in place of JAX's cache.
PROGRAMS = "PLAUSIBLY_PROGRAMS"
_M_TOP_PAD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -2, -3, -8
_CACHING = "JAX_ENABLE_COMPILATION_CACHE"
_AUTOTUNING = "--xla_gpu_autotune_level"


def settings_for_jax() -> dict[str, str]:
    """Return environment variables, which are read as JAX loads. The user's own stand."""
    settings = {"XLA_PYTHON_CLIENT_PREALLOCATE": "false"}  # the GPU may be shared
    if _CACHING not in os.environ:
        usual = str(user_cache_path("plausibly") / "compiled")
        settings[PROGRAMS] = os.environ.get("JAX_COMPILATION_CACHE_DIR") or usual
        settings[_CACHING] = "false"
    chosen = {name: os.environ.get(name, value) for name, value in settings.items()}
    return chosen | {"XLA_FLAGS": _without_autotuning(os.environ.get("XLA_FLAGS", "").strip())}


def _without_autotuning(flags: str) -> str:
    """XLA would time a GPU's kernels at each compilation, and its choice moves the last bits."""
    names_a_file = flags and not flags.startswith("-")
    return flags if names_a_file or _AUTOTUNING in flags else f"{flags} {_AUTOTUNING}=0".strip()


def own_process() -> None:
    """Apply the settings for JAX. This must come before JAX is imported."""
    os.environ.update(settings_for_jax())
    with suppress(AttributeError):
        mallopt = ctypes.CDLL(None).mallopt
        # glibc would keep eight heaps a core, each as large as the most that a thread once needed.
        mallopt(_M_ARENA_MAX, os.cpu_count() or 1)
        # It would also return each pack's draws to the system, and fault them in for the next.
        mallopt(_M_TOP_PAD, 2**26)
        mallopt(_M_MMAP_THRESHOLD, 2**25)


def return_memory() -> None:
    """Give freed memory back to the system. glibc keeps it, where DuckDB can't use it."""
    with suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)
