"""Timing whole `plausibly` commands, as a user meets them."""

import argparse
import os
import platform
import subprocess
import sys
import time
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    """Wall time, and peak resident memory."""

    seconds: float
    megabytes: float


def plausibly(db: Path, *arguments: object) -> Cost:
    """Run a command on `db`, with a compilation cache of its own beside it.

    A child's peak starts from its parent's, so call this before loading anything large.
    """
    command = [sys.executable, "-m", "plausibly", *map(str, arguments), "--db", str(db)]
    environment = os.environ | {"JAX_COMPILATION_CACHE_DIR": str(db.parent / "compiled")}
    start = time.perf_counter()
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(command)}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(time.perf_counter() - start, usage.ru_maxrss * unit / 1e6)


def shared_folder(description: str | None) -> Path:
    """Read from the command line where the public data and the original programs are."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    shared: Path = parser.parse_args().shared
    if not (shared / "data").is_dir():
        parser.error(f"{shared / 'data'} is missing; name its parent folder with --shared")
    return shared


def machine() -> str:
    """Describe where the figures come from."""
    return (
        f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, "
        f"JAX {version('jax')}, DuckDB {version('duckdb')}"
    )
