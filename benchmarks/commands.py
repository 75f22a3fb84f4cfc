"""Timing whole `plausibly` commands, as a user meets them."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.figures import megabytes

OURS = sys.executable, "-m", "plausibly"


class Cost(NamedTuple):
    """Wall time, peak resident memory, and CPU time over all cores."""

    seconds: float
    megabytes: float
    cpu_seconds: float


def plausibly(db: Path, *arguments: object, program: Sequence[object] = OURS) -> Cost:
    """Run a command on `db`, with a compilation cache of its own beside it.

    A child's peak starts from its parent's, so call this before loading anything large.
    """
    command = [*map(str, (*program, *arguments)), "--db", str(db)]
    environment = os.environ | {"JAX_COMPILATION_CACHE_DIR": str(db.parent / "compiled")}
    environment["PREFECT_HOME"] = str(db.parent / "prefect")
    start = time.perf_counter()
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(command)}")
    return Cost(time.perf_counter() - start, megabytes(usage), usage.ru_utime + usage.ru_stime)
