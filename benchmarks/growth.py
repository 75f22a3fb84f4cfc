"""How the whole command grows with the number of cases, and what a small change costs."""

import json
import os
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

from benchmarks.commands import Cost, plausibly
from benchmarks.figures import Row, Target, apart, options, report

CHANGED = 100


def main() -> None:
    """Print each size's costs. The targets are for the first two sizes, and for the last."""
    parser = options(__doc__, "growth")
    parser.add_argument("cases", type=int, nargs="*", default=[20_000, 200_000])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        _measure(Path(folder), 20_000)  # only to fill the compilation cache
        costs = {n_cases: _measure(Path(folder), n_cases) for n_cases in given.cases}
        alone, spent = _split_time(Path(folder), given.cases[-1])

    rows: list[Row] = [
        {"cases": f"{n_cases:,}"}
        | {f"{name} s": cost.seconds for name, cost in commands.items()}
        | {f"{name} MB": commands[name].megabytes for name in ("load", "run", "report")}
        for n_cases, commands in costs.items()
    ]
    last = costs[given.cases[-1]]
    targets = [
        Target("Peak MB of the largest run", last["run"].megabytes, most=6000),
        Target("A change's share of it", last["change"].seconds / last["run"].seconds, most=0.05),
        Target("Seconds to look up one case", last["lookup"].seconds, most=1),
        Target("MB of its report's file", last["report"].megabytes, most=10),
        Target("Host µs a case, over all cores", spent["host"] / (os.cpu_count() or 1), most=60),
    ]
    for few, many in list(pairwise(given.cases))[:1]:
        time, memory = (b / a for a, b in zip(costs[few]["run"], costs[many]["run"], strict=True))
        targets += [
            Target(f"Times the time, {few:,} to {many:,}", time, most=1.1 * many / few),
            Target(f"Times the memory, {few:,} to {many:,}", memory, most=1.5),
        ]
    split: Row = {"run": "the largest, with --no-learn", **alone._asdict(), **spent}
    report(given.json, {"cases": rows, "CPU µs a case": [split]}, targets)


def _split_time(folder: Path, n_cases: int) -> tuple[Cost, dict[str, float]]:
    """Refit the last study without learning. Also return the host's and device's µs a case."""
    db, file = folder / "warehouse.duckdb", folder / "split.json"
    program = sys.executable, "-m", "benchmarks.host", file
    cost = plausibly(db, "run", "--direct", "--no-learn", program=program)
    return cost, {name: 1e6 * s / n_cases for name, s in json.loads(file.read_text()).items()}


def _measure(folder: Path, n_cases: int) -> dict[str, Cost]:
    db, rankings, more = folder / "warehouse.duckdb", folder / "all.parquet", folder / "more.csv"
    db.unlink(missing_ok=True)
    apart(_simulate, rankings, n_cases)
    load, run = plausibly(db, "load", "rankings", rankings), plausibly(db, "run", "--direct")

    # Another reader comes to cases from all over the table.
    cases = range(0, n_cases, n_cases // CHANGED)[:CHANGED]
    more.write_text("case_id,reader_id,label\n" + "".join(f"{c},new,label 0\n" for c in cases))
    plausibly(db, "load", "rankings", more)
    change = plausibly(db, "run", "--direct")
    lookup = plausibly(db, "sql", f"from plausibilities where case_id = '{cases[50]}'")
    page = folder / "report.html"
    written = plausibly(db, "report", "--output", page)._replace(
        megabytes=page.stat().st_size / 1e6
    )
    return {"load": load, "run": run, "change": change, "lookup": lookup, "report": written}


def _simulate(path: Path, n_cases: int) -> None:
    from benchmarks.distinct import write_cases

    write_cases(path, n_cases)


if __name__ == "__main__":
    main()
