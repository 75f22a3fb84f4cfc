"""Loading a million cases from each format, beside DuckDB's own insert of the same rows."""

import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.commands import plausibly
from benchmarks.figures import Row, Target, apart, options, report

FORMATS = "parquet", "csv", "jsonl"


def main() -> None:
    """Print each format's costs. The targets are for Parquet."""
    parser = options(__doc__, "loading")
    parser.add_argument("--cases", type=int, default=1_000_000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        apart(_write, folder, given.cases)
        floor = apart(_insert, folder)
        costs = {
            suffix: plausibly(
                folder / f"{suffix}.duckdb", "load", "rankings", folder / f"all.{suffix}"
            )
            for suffix in FORMATS
        }
    rows: list[Row] = [{"format": "DuckDB alone, unchecked", "seconds": floor}]
    rows += [
        {"format": suffix, **cost._asdict(), "times DuckDB": cost.seconds / floor}
        for suffix, cost in costs.items()
    ]
    targets = [
        Target("Seconds", costs["parquet"].seconds, most=15),
        Target("Peak MB", costs["parquet"].megabytes, most=1500),
    ]
    report(given.json, {"format": rows}, targets)


def _write(folder: Path, n_cases: int) -> None:
    import polars as pl

    from benchmarks.distinct import write_cases

    write_cases(folder / "all.parquet", n_cases)
    rows = pl.read_parquet(folder / "all.parquet")
    rows.write_csv(folder / "all.csv")
    rows.write_ndjson(folder / "all.jsonl")


def _insert(folder: Path) -> float:
    import duckdb

    start = time.perf_counter()
    config: dict[str, Any] = {"storage_compatibility_version": "v1.0.0"}
    with duckdb.connect(folder / "bare.duckdb", config=config) as connection:
        connection.execute(
            "create table rankings as "
            "select case_id::varchar, reader_id::varchar, label, rank::double from read_parquet(?)",
            [str(folder / "all.parquet")],
        )
    return time.perf_counter() - start


if __name__ == "__main__":
    main()
