"""How the whole command grows with the number of cases, and what a small change costs."""

import tempfile
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

from benchmarks.commands import OURS, Cost, plausibly
from benchmarks.figures import Row, Target, apart, options, report

CHANGED = 100


def main() -> None:
    """Print each size's costs. The targets are for the first two sizes, and for the last."""
    parser = options(__doc__, "growth")
    parser.add_argument("cases", type=int, nargs="*", default=[20_000, 200_000])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        time_study(Path(folder), 20_000)  # only to fill the compilation cache
        costs = {n_cases: time_study(Path(folder), n_cases) for n_cases in given.cases}
        page = Path(folder, "report.html").stat().st_size / 1e6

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
        Target("MB of its report's file", page, most=10),
    ]
    for few, many in list(pairwise(given.cases))[:1]:
        time, memory, _ = (
            b / a for a, b in zip(costs[few]["run"], costs[many]["run"], strict=True)
        )
        targets += [
            Target(f"Times the time, {few:,} to {many:,}", time, most=1.1 * many / few),
            Target(f"Times the memory, {few:,} to {many:,}", memory, most=1.5),
        ]
    report(given.json, {"cases": rows}, targets)


def time_study(
    folder: Path, n_cases: int, *options: str, program: Sequence[object] = OURS
) -> dict[str, Cost]:
    """Load and fit a new study, change a few cases, look one up, and write the report."""
    db, rankings, more = folder / "warehouse.duckdb", folder / "all.parquet", folder / "more.csv"
    db.unlink(missing_ok=True)
    apart(_simulate, rankings, n_cases)
    command = partial(plausibly, db, program=program)
    load, run = command("load", "rankings", rankings), command("run", "--direct", *options)

    # Another reader comes to cases from all over the table.
    cases = range(0, n_cases, n_cases // CHANGED)[:CHANGED]
    more.write_text("case_id,reader_id,label\n" + "".join(f"{c},new,label 0\n" for c in cases))
    command("load", "rankings", more)
    change = command("run", "--direct", *options)
    lookup = command("sql", f"from plausibilities where case_id = '{cases[50]}'")
    written = command("report", "--output", folder / "report.html")
    return {"load": load, "run": run, "change": change, "lookup": lookup, "report": written}


def _simulate(path: Path, n_cases: int) -> None:
    from benchmarks.distinct import write_cases

    write_cases(path, n_cases)


if __name__ == "__main__":
    main()
