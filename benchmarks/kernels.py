"""Every sampler's sweep, compiled for an H100 on a machine that need not have one.

It needs JAX's CUDA plugin, from the extra gpu. It counts what was compiled, and times no sweep.
"""

import os
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from unittest.mock import patch

import jax
import numpy as np
from jax.experimental import topologies

from benchmarks.figures import Row, Target, options, report
from sampler_core import (
    Corpus,
    fit_documents,
    fit_rankings,
    simulate_rankings,
)
from sampler_core.mcmc import chains, packing
from sampler_core.mcmc.convergence import Lengths
from sampler_core.mcmc.devices import as_for_a_gpu
from sampler_core.ordered_probit import learn
from sampler_core.ordered_probit.ratings import Covariates, Scale
from sampler_core.ordered_probit.simulate import simulate_ratings
from sampler_core.rao_kupper.fit import fit_matches
from sampler_core.rao_kupper.simulate import simulate_matches

MOST_KERNELS, MOST_LAUNCHES = 40, 500
H100 = """
gpu_device_info {
  threads_per_block_limit: 1024  threads_per_warp: 32  threads_per_core_limit: 2048
  shared_memory_per_block: 49152  shared_memory_per_block_optin: 232448
  shared_memory_per_core: 233472  core_count: 132  fpus_per_core: 128
  block_dim_limit_x: 2147483647  block_dim_limit_y: 65535  block_dim_limit_z: 65535
  memory_bandwidth: 3352320000000  l2_cache_size: 52428800  clock_rate_ghz: 1.98
  device_memory_size: 84978434048  registers_per_core_limit: 65536  registers_per_block_limit: 65536
  cuda_compute_capability { major: 9 }
}
platform_name: "CUDA"
dnn_version_info { major: 9 minor: 10 }
device_description_str: "NVIDIA H100 80GB HBM3"
"""
# These only name memory, and launch nothing.
_FREE = {"parameter", "constant", "tuple", "get-tuple-element", "bitcast", "after-all"}
_INSTRUCTION = re.compile(r"^\s+(?:ROOT )?%\S+ = .*? ([a-z][a-z-]*)\((.*)$", re.M)


class Count(NamedTuple):
    """What one pass through a computation launches."""

    kernels: int  # those in a loop count once
    launches: int  # they count at every turn
    open_loops: int  # whose length the device must tell the host at every turn


def main() -> None:
    """Print the counts, and exit with 1 if one misses its target."""
    given = options(__doc__, "kernels").parse_args()
    os.environ.setdefault("JAX_SKIP_CUDA_CONSTRAINTS_CHECK", "1")  # there may be no driver
    try:
        card = topologies.get_topology_desc("", "cuda", target_config=H100, topology="1x1x1")
    except RuntimeError as error:
        raise SystemExit(f"Install JAX's CUDA plugin, with the extra gpu. ({error})") from error
    place = jax.sharding.SingleDeviceSharding(card.devices[0])
    rows: list[Row] = []
    targets = []
    with as_for_a_gpu():
        for name, (kernel, *arguments) in _sweeps():
            shapes = jax.tree.map(
                lambda a: jax.ShapeDtypeStruct(a.shape, a.dtype, sharding=place), arguments
            )
            start = time.perf_counter()
            count = count_sweep(
                chains._advance.jitted.lower(kernel, *shapes).compile().as_text() or ""
            )
            rows.append(
                {"sweep": name, **count._asdict(), "s to compile": time.perf_counter() - start}
            )
            targets += [
                Target(f"Kernels: {name}", count.kernels, most=MOST_KERNELS),
                Target(f"Launches: {name}", count.launches, most=MOST_LAUNCHES),
                Target(f"Loops of unknown length: {name}", count.open_loops, most=0),
            ]
    report(given.json, {"compiled for an H100": rows}, targets)


def count_sweep(program: str) -> Count:
    """Count the body of the loop over sweeps, in the text of a compiled program."""
    bodies = dict(re.findall(r"^(ENTRY|%\S+) .*\{\n((?:.+\n)*?)\}", program, re.M))

    def count(name: str) -> Count:
        total = np.zeros(3, int)
        for kind, rest in _INSTRUCTION.findall(bodies[name]):
            if kind in ("while", "call", "conditional"):
                called = re.findall(
                    r"%[\w.-]+",
                    "".join(re.findall(r"(?:body|to_apply|computations?)=\{?([^=]*)", rest)),
                )
                turns = re.search(r'known_trip_count":\{"n":"(\d+)', rest)
                for inner in map(count, called):
                    total += inner._replace(launches=inner.launches * int(turns[1] if turns else 1))
                total[2] += kind == "while" and not turns
            elif kind not in _FREE:
                total[:2] += 1
        return Count(*total.tolist())

    return max(count(body) for body in re.findall(r"body=(%[\w.-]+)", bodies["ENTRY"]))


def _sweeps() -> Iterator[tuple[str, tuple[Any, ...]]]:
    """Yield each sweep's name, and the arguments that a fit first calls it with."""
    random, cases = np.random.default_rng(0), simulate_rankings(4000, 30).cases
    with patch.object(packing, "pack_quantities", return_value=packing.pack_quantities("gpu")):
        yield "rankings", _call(lambda: fit_rankings(cases, 30))
        yield "rankings, in logarithms", _call(lambda: fit_rankings(cases, 30, prior_shape=0.1))
    matches = simulate_matches(random.normal(size=(1, 50)), np.zeros(5000, int), random)
    yield "matches", _call(lambda: fit_matches(matches))
    rated = simulate_ratings(
        random.normal(size=2000), np.zeros(50), np.ones(50), (-1, 0, 1), 5, random
    )
    given = rated.ratings, Covariates.none(), Scale.of(rated.ratings.value)
    options: dict[str, Any] = {
        "n_readers": 50,
        "n_segments": 0,
        "lengths": Lengths(4, 50, 400),
        "seed": 0,
    }
    with patch.object(learn, "side_by_side", lambda kernel, _: chains.side_by_side(kernel, 4)):
        yield (
            "ratings",
            _call(lambda: learn.learn_question(*given, device=jax.devices()[0], **options)),
        )
    words = random.zipf(1.3, 40_000) % 5000
    corpus = Corpus.of(np.arange(len(words)) // 10, words, words**0, len(words) // 10)
    yield "documents", _call(lambda: fit_documents(corpus, 50))
    vectors = random.normal(size=(corpus.n_documents, 64))
    yield (
        "documents, with embeddings",
        _call(lambda: fit_documents(corpus, 50, embeddings=vectors)),
    )


def _call(fit: Callable[[], object]) -> tuple[Any, ...]:
    """Begin a fit, and stop it as it calls its kernel."""
    calls: list[tuple[Any, ...]] = []

    def noting(*arguments: Any) -> None:  # noqa: ANN401
        calls.append(arguments)
        raise InterruptedError

    others = set(threading.enumerate())
    with patch.object(chains._advance, "compiled", noting):
        with suppress(InterruptedError):
            fit()
        for thread in set(threading.enumerate()) - others:  # or it would pass for the next fit
            thread.join()
    return calls[0]


if __name__ == "__main__":
    main()
