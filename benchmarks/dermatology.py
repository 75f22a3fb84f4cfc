"""The whole command on the dermatology study, against the original sampler and the reference."""

import statistics
import tempfile
from pathlib import Path

import duckdb

from benchmarks.commands import machine, plausibly, shared_folder

LEAST_SPEEDUP = 300
MOST_MEGABYTES = 2000


def main() -> None:
    """Print the figures, and exit with 1 if speed or memory misses its target."""
    shared = shared_folder(__doc__)
    data = shared / "data" / "dermatology"

    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder) / "warehouse.duckdb"
        plausibly(db, "load", "labels", data / "labels.csv")
        plausibly(db, "load", "rankings", data / "rankings.csv")
        run = ("run", "--direct", "--full", "--reliability")
        cold, *warm = (plausibly(db, *run, 3) for _ in range(6))
        accuracy = [_accuracy(db, data, 3)]
        plausibly(db, *run, 1)
        accuracy.append(_accuracy(db, data, 1))

    from benchmarks.original import seconds_for_all_cases

    original = seconds_for_all_cases(shared / "originals", data / "rankings.csv", n_timed=5)
    times = [cost.seconds for cost in warm]
    seconds, peak = statistics.median(times), max(cost.megabytes for cost in warm)
    print(machine())
    print(f"The original, scaled to all cases  {original:7.0f} s")
    print(f"Plausibly, cache cold              {cold.seconds:7.1f} s  {cold.megabytes:.0f} MB")
    print(f"Plausibly, cache warm              {seconds:7.1f} s  {peak:.0f} MB", end="  ")
    print(f"(median of {len(times)}: {min(times):.1f} to {max(times):.1f} s)")
    print(f"Times faster, warm                 {original / seconds:7.0f}")
    print(*accuracy, sep="\n")
    if original / seconds < LEAST_SPEEDUP or peak > MOST_MEGABYTES:
        raise SystemExit(f"Missed the target: {LEAST_SPEEDUP} times, under {MOST_MEGABYTES} MB.")


def _accuracy(db: Path, data: Path, reliability: int) -> str:
    with duckdb.connect(db, read_only=True) as connection:
        reference = connection.read_csv(data / "reference.csv", dtype={"case_id": "varchar"})
        connection.register("reference", reference.filter(f"reliability = {reliability}"))
        ((converged,),) = connection.sql("select avg(converged::int) from case_labels").fetchall()
        errors = []
        for name in ("plausibility", "sd", "p_top1", "p_top3"):
            ((mean, largest),) = connection.sql(
                f"select avg(abs(p.{name} - r.{name})), max(abs(p.{name} - r.{name})) "
                "from plausibilities p join reference r using (case_id, label)"
            ).fetchall()
            errors.append(f"{name} {mean:.4f} ({largest:.4f})")
    return (
        f"Reliability {reliability}: {converged:.1%} converged; mean (largest) error of "
        + ", ".join(errors)
    )


if __name__ == "__main__":
    main()
