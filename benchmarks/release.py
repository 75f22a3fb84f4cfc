"""Whole commands against those of release 0.1.0, and the split between host and device."""

import json
import os
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.commands import OURS, Cost, plausibly
from benchmarks.figures import Row, Target, apart, options, report, shared_folder

_FULL = "run", "--full"
# That release has no --no-learn, and to ours this means the same.
_EACH_ALONE = "run", "--direct", "--reliability", 1


def main() -> None:
    """Print the figures, and exit with 1 if one misses its target."""
    parser = options(__doc__, "release")
    parser.add_argument("release", type=Path, help="the plausibly command of that release")
    parser.add_argument("--shared", type=shared_folder, default="../shared")
    parser.add_argument("--cases", type=int, default=200_000)
    given = parser.parse_args()
    rows: list[Row] = []
    targets: list[Target] = []
    with tempfile.TemporaryDirectory() as name:
        folder, data = Path(name), given.shared / "data" / "dermatology"
        programs = {folder / "ours.duckdb": OURS, folder / "release.duckdb": (given.release,)}

        def load(**files: Path) -> None:
            for db, program in programs.items():
                db.unlink(missing_ok=True)
                for kind, file in files.items():
                    plausibly(db, "load", kind, file, program=program)

        def compare(
            title: str, least: float | None, repeats: int, *arguments: object
        ) -> list[Cost]:
            turns = [
                [plausibly(db, *arguments, program=program) for db, program in programs.items()]
                for _ in range(repeats)
            ]
            ours, theirs = (
                Cost(*map(statistics.median, zip(*its, strict=True)))
                for its in zip(*turns, strict=True)
            )
            ratio = theirs.seconds / ours.seconds
            rows.append(
                {
                    "command": title,
                    **ours._asdict(),
                    "release s": theirs.seconds,
                    "release MB": theirs.megabytes,
                    "times": ratio,
                }
            )
            targets.extend([Target(f"Times faster: {title}", ratio, least=least)] * bool(least))
            return [ours, theirs]

        load(labels=data / "labels.csv", rankings=data / "rankings.csv")
        compare(
            "dermatology, --direct, the first time", None, 1, *_FULL, "--direct", "--reliability", 3
        )
        compare("dermatology, --direct", None, 3, *_FULL, "--direct", "--reliability", 3)
        compare("dermatology, plain run, the first time", None, 1, *_FULL, "--reliability", 3)
        compare("dermatology, plain run", 1.5, 3, *_FULL, "--reliability", 3)

        file, split = folder / "cases.parquet", folder / "split.json"
        for title, fewest, most in ("5 votes a case", 5, 5), ("3 to 100 votes a case", 3, 100):
            apart(_write_votes, file, given.cases, fewest, most)
            load(rankings=file)
            compare(title, 10, 1, *_EACH_ALONE)
        apart(_write_rankings, file, given.cases)
        load(rankings=file)
        programs[folder / "ours.duckdb"] = sys.executable, "-m", "benchmarks.host", split
        ours, theirs = compare("distinct rankings", 2.5, 1, *_EACH_ALONE)
        spent = {name: 1e6 * s / given.cases for name, s in json.loads(split.read_text()).items()}

    targets += [
        Target("Its memory, over the release's", ours.megabytes / theirs.megabytes, most=1),
        Target("Host µs a case, over all cores", spent["host"] / (os.cpu_count() or 1), most=60),
    ]
    tables: dict[str, list[Row]] = {
        f"{given.cases:,} cases": rows,
        "CPU µs a case": [{"": "distinct rankings", **spent}],
    }
    report(given.json, tables, targets)


def _write_rankings(path: Path, n_cases: int) -> None:
    from benchmarks.distinct import write_cases

    write_cases(path, n_cases)


def _write_votes(path: Path, n_cases: int, fewest: int, most: int) -> None:
    """Write votes on ten labels, as a count for each."""
    import numpy as np
    import polars as pl

    random = np.random.default_rng(0)
    totals, chances = (
        random.integers(fewest, most + 1, n_cases),
        random.dirichlet([0.3] * 10, n_cases),
    )
    counts = random.multinomial(totals, chances)
    case, label = np.nonzero(counts)
    columns = {"case_id": case, "reader_id": label, "label": label, "weight": counts[case, label]}
    pl.DataFrame(columns).with_columns(rank=1).write_parquet(path)


if __name__ == "__main__":
    main()
