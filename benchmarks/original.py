"""The baseline: the dermatology study's own sampler, at its fastest."""

import csv
import importlib
import sys
import time
from collections import defaultdict
from pathlib import Path

import jax
import jax.numpy as jnp

RELIABILITY = 3
SWEEPS = 1500

Selectors = list[list[list[int]]]


def seconds_for_all_cases(originals: Path, rankings: Path, n_timed: int) -> float:
    """Time cases spread evenly by size, warm and at their best of two, and scale to all."""
    sys.path.append(str(originals))
    module = importlib.import_module("pl_samplers")
    cases = sorted(_read(rankings), key=lambda case: sum(len(tie) for r in case for tie in r))
    timed = []
    for part in range(n_timed):
        case = cases[(2 * part + 1) * len(cases) // (2 * n_timed)]
        sampler = module.GibbsSamplerPlackettLuce("jit_per_iteration")
        # One class for each listed label, and one for all the rest.
        prior = jnp.ones(2 + max(label for reader in case for tie in reader for label in tie))
        times = []
        for _ in range(3):
            start = time.perf_counter()
            draws = sampler.sample(jax.random.PRNGKey(0), case * RELIABILITY, prior, prior, SWEEPS)
            draws.block_until_ready()
            times.append(time.perf_counter() - start)
        timed.append(min(times[1:]))  # the first one compiles
        print(f"The original, on {len(case)} readers: {timed[-1]:.2f} s", file=sys.stderr)
    return sum(timed) / n_timed * len(cases)


def _read(path: Path) -> list[Selectors]:
    numbers: dict[str, dict[str, int]] = defaultdict(dict)
    cases: dict[str, dict[str, dict[float, list[int]]]] = defaultdict(lambda: defaultdict(dict))
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            known = numbers[row["case_id"]]
            tie = cases[row["case_id"]][row["reader_id"]].setdefault(float(row["rank"]), [])
            tie.append(known.setdefault(row["label"], len(known)))
    return [
        [[ties[rank] for rank in sorted(ties)] for ties in readers.values()]
        for readers in cases.values()
    ]
