"""`plausibly`, and then the CPU seconds of its host and of its compiled programs, into a file.

XLA runs those in the thread that calls them, or in threads of its own, whose times Linux keeps. All
the rest is the host's: Python, NumPy, Polars and DuckDB.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from plausibly.cli import main
from plausibly.pipeline.process import own_process


def _timed(call: Callable[..., object], spent: list[float]) -> Callable[..., object]:
    def timed(*arguments: object) -> object:
        start, result = time.thread_time(), call(*arguments)
        spent.append(time.thread_time() - start)
        return result

    return timed


if __name__ == "__main__":
    output, spent = Path(sys.argv.pop(1)), list[float]()
    own_process()
    programs = import_module("jax.stages").Compiled  # only now that JAX has its settings
    programs.__call__ = _timed(programs.__call__, spent)
    main()
    threads = (file.read_text().rpartition(")") for file in Path("/proc/self/task").glob("*/stat"))
    ticks = sum(int(n) for name, _, rest in threads if "XLA" in name for n in rest.split()[11:13])
    device = sum(spent) + ticks / os.sysconf("SC_CLK_TCK")
    output.write_text(json.dumps({"host": time.process_time() - device, "device": device}))
