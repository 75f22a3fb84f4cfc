"""Effective samples a second on the dermatology study, against NUTS.

It needs only JAX, NumPy and NumPyro, and runs on a GPU if JAX finds one.
"""

import os
import resource
import statistics
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.figures import Row, Target, apart, megabytes, options, report, shared_folder
from benchmarks.study import RELIABILITY, read_cases


class Timing(NamedTuple):
    """What one sampler took, and the effective sample size of its median and its worst cases."""

    name: str
    cold: float
    warm: float
    megabytes: float
    median_ess: float | None = None
    worst_ess: float | None = None  # the 1% point

    @property
    def rates(self) -> tuple[float, float]:
        """Effective samples a warm second: median and worst."""
        return (self.median_ess or 0) / self.warm, (self.worst_ess or 0) / self.warm

    @property
    def row(self) -> Row:
        """Its line of the table."""
        median, worst = (rate or None for rate in self.rates)
        return {
            "sampler": self.name,
            "cold s": self.cold,
            "warm s": self.warm,
            "peak MB": self.megabytes,
            "median ESS": self.median_ess,
            "worst 1% ESS": self.worst_ess,
            "median ESS/s": median,
            "worst 1% ESS/s": worst,
        }


class Comparison(NamedTuple):
    """The samplers' timings, and how ours stands against the better NUTS."""

    timings: list[Timing]
    targets: list[Target]
    nuts_rate: float
    device: str


def main() -> None:
    """Print the figures, and exit with 1 if one misses its target."""
    parser = options(__doc__, "samplers")
    parser.add_argument("--shared", type=shared_folder, default="../shared")
    parser.add_argument("--cases", type=int, help="also time the sampling of this many cases")
    given = parser.parse_args()
    timings, targets, _, device = compare(given.shared)
    if given.cases:
        name = f"Sampling alone, {given.cases:,} cases"
        timings.append(apart(_time, name, given.shared, "ours.repeater", 1, given.cases))
    report(given.json, {f"samplers, on {device}": [timing.row for timing in timings]}, targets)


def compare(shared: Path) -> Comparison:
    """Time each sampler in a process of its own."""
    device = apart(_device)
    alone = apart(_time, "Plausibly, sampling alone", shared, "ours.sampler", 5)
    fit = apart(_time, "Plausibly, fit_rankings", shared, "ours.fitter", 5)
    peers = [
        apart(_time, f"NUTS, chains: {chains}", shared, "nuts.sampler", 1, chains)
        for chains in sorted({1, min(os.cpu_count() or 1, 4) if device == "cpu" else 1})
    ]
    median, worst = np.max([peer.rates for peer in peers], axis=0).tolist()
    targets = [
        Target("Sampling alone: median ESS/s over NUTS's", alone.rates[0] / median, least=70),
        Target("Sampling alone: worst 1% ESS/s over NUTS's", alone.rates[1] / worst, least=50),
        Target("Share converged at reliability 10", apart(_converged, shared, 10), least=0.99),
        Target("Share converged at reliability 30", apart(_converged, shared, 30), least=0.97),
    ]
    return Comparison([alone, fit, *peers], targets, median, device)


def effective_sizes(cases: Sequence[NDArray[np.floating]]) -> tuple[float, float]:
    """Return the median case's ESS and the 1% point. A case's is its worst label's bulk ESS."""
    if find_spec("arviz"):
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            import arviz
        ess: Any = arviz.ess
        sizes = [min(ess(label) for label in case) for case in cases]
    else:
        from sampler_core import diagnose

        print("ArviZ is absent, so the ESS is sampler_core's, which agrees.", file=sys.stderr)
        sizes = [diagnose(case).ess.min() for case in cases]
    return float(np.median(sizes)), float(np.percentile(sizes, 1))


def _time(name: str, shared: Path, maker: str, repeats: int, *arguments: int) -> Timing:
    """Time a first call, which compiles, and the median of some more."""
    print(f"Timing: {name}", file=sys.stderr)
    make: Callable[..., Callable[[], object]] = resolve_name(f"benchmarks.{maker}")
    sample, times = make(read_cases(shared), RELIABILITY, *arguments), []
    for _ in range(1 + repeats):
        draws = None
        start = time.perf_counter()
        draws = sample()
        times.append(time.perf_counter() - start)
    peak = megabytes(resource.getrusage(resource.RUSAGE_SELF))
    sizes = effective_sizes(draws) if isinstance(draws, list) else (None, None)
    return Timing(name, times[0], statistics.median(times[1:]), peak, *sizes)


def _converged(shared: Path, reliability: int) -> float:
    from benchmarks.ours import converged

    return converged(read_cases(shared), reliability)


def _device() -> str:
    import jax

    return str(jax.local_devices()[0].device_kind)


if __name__ == "__main__":
    main()
