"""How the whole command's time and memory grow with the number of simulated cases."""

import argparse
import csv
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.commands import machine, plausibly


def main() -> None:
    """Print each size's cost, and its ratio to the first."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=int, nargs="*", default=[10_000, 100_000])
    costs = {}
    with tempfile.TemporaryDirectory() as folder:
        for n_cases in [1000, *parser.parse_args().cases]:  # the first only fills the cache
            db, rankings = Path(folder) / f"{n_cases}.duckdb", Path(folder) / "rankings.csv"
            with ProcessPoolExecutor(1) as apart:
                apart.submit(_simulate, rankings, n_cases).result()
            plausibly(db, "load", "rankings", rankings)
            costs[n_cases] = plausibly(db, "run", "--direct", "--full")

    print(machine())
    _, (_, first), *_ = rows = list(costs.items())
    for n_cases, (seconds, megabytes) in rows[1:]:
        print(
            f"{n_cases:9,} cases  {seconds:6.1f} s ({seconds / first.seconds:.1f} times)  "
            f"{megabytes:5.0f} MB ({megabytes / first.megabytes:.2f} times)"
        )


def _simulate(path: Path, n_cases: int) -> None:
    from sampler_core import simulate_rankings

    study = simulate_rankings(n_cases, 30, readers=(4, 6), prior_shape=0.05)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["case_id", "reader_id", "label", "rank"])
        writer.writerows(
            (case, reader, f"label {label}", rank)
            for case, rankings in enumerate(study.cases)
            for reader, ranking in enumerate(rankings)
            for rank, tie in enumerate(ranking.groups, start=1)
            for label in tie
        )


if __name__ == "__main__":
    main()
