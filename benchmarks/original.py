"""The baseline: the dermatology study's own sampler, at its fastest."""

import importlib
import resource
import statistics
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.figures import megabytes
from benchmarks.samplers import Timing, effective_sizes
from benchmarks.study import RELIABILITY, n_items, read_cases

WARMUP, DRAWS = 500, 1000
TIMED = 9


def time_original(shared: Path) -> Timing:
    """Time cases spread evenly by size, warm and at their best of two, and scale to all."""
    import jax

    sys.path.append(str(shared / "originals"))
    module = importlib.import_module("pl_samplers")
    cases = sorted(read_cases(shared), key=lambda case: sum(len(tie) for r in case for tie in r))
    cold, warm, shares = [], [], []
    print("Timing: the original", file=sys.stderr)
    for part in range(TIMED):
        case = cases[(2 * part + 1) * len(cases) // (2 * TIMED)]
        sampler = module.GibbsSamplerPlackettLuce("jit_per_iteration")
        prior, key, times = jax.numpy.ones(n_items(case)), jax.random.PRNGKey(0), []
        for _ in range(3):
            start = time.perf_counter()
            draws = np.asarray(
                sampler.sample(key, case * RELIABILITY, prior, prior, WARMUP + DRAWS)
            )
            times.append(time.perf_counter() - start)
        cold.append(times[0])
        warm.append(min(times[1:]))
        shares.append((draws.T / draws.sum(axis=1))[:, None, WARMUP:])
    return Timing(
        "The original, scaled to all cases",
        cold=statistics.mean(cold) * len(cases),
        warm=statistics.mean(warm) * len(cases),
        megabytes=megabytes(resource.getrusage(resource.RUSAGE_SELF)),
        median_ess=effective_sizes(shares)[0],
    )
