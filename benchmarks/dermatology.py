"""The dermatology study: the samplers and the whole command, against NUTS and the original."""

import statistics
import tempfile
from pathlib import Path

import duckdb
import numpy as np

from benchmarks.commands import plausibly
from benchmarks.figures import Row, Target, apart, options, report, shared_folder
from benchmarks.original import time_original
from benchmarks.samplers import Timing, compare, effective_sizes
from benchmarks.study import RELIABILITY
from plausibly.models.rankings.options import RankingOptions

CHAINS, DRAWS = RankingOptions().chains, RankingOptions().draws
_RUN = ("run", "--direct", "--full", "--reliability")


def main() -> None:
    """Print the figures, and exit with 1 if one misses its target."""
    parser = options(__doc__, "dermatology")
    parser.add_argument("--shared", type=shared_folder, default="../shared")
    given = parser.parse_args()
    data = given.shared / "data" / "dermatology"

    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder) / "warehouse.duckdb"
        plausibly(db, "load", "labels", data / "labels.csv")
        plausibly(db, "load", "rankings", data / "rankings.csv")
        # A machine's speed drifts, so the command is timed before, between and after its peers.
        cold, *warm = (plausibly(db, *_RUN, RELIABILITY) for _ in range(4))
        original = apart(time_original, given.shared)
        warm += [plausibly(db, *_RUN, RELIABILITY) for _ in range(3)]
        timings, targets, nuts_rate, device = compare(given.shared)
        warm += [plausibly(db, *_RUN, RELIABILITY) for _ in range(3)]
        errors = apart(_errors, db, data, RELIABILITY)
        # The same chains again, with their draws kept.
        plausibly(db, *_RUN, RELIABILITY, "--keep-draws", CHAINS * DRAWS)
        sizes = apart(_effective_sizes, db)
        plausibly(db, *_RUN, 1)
        errors = apart(_errors, db, data, 1) + errors

    seconds, peak = statistics.median(c.seconds for c in warm), max(c.megabytes for c in warm)
    command = Timing("Plausibly, the whole command", cold.seconds, seconds, peak, *sizes)
    targets += [
        Target("Whole command: median ESS/s over NUTS's", command.rates[0] / nuts_rate, least=10),
        Target("Whole command: times faster than the original", original.warm / seconds, least=600),
        Target("Whole command: peak MB", peak, most=2000),
    ]
    rows = [timing.row for timing in (*timings[:2], command, *timings[2:], original)]
    report(given.json, {f"samplers, on {device}": rows, "errors": errors}, targets)


def _effective_sizes(db: Path) -> tuple[float, float]:
    with duckdb.connect(db, read_only=True) as connection:
        connection.execute("set enable_progress_bar = false")
        draws = connection.sql(
            "select case_id, list(plausibility order by draw) as draws from plausibility_draws "
            "group by case_id, label"
        ).pl()
    listed = (np.array(case["draws"].to_list()) for case in draws.partition_by("case_id"))
    items = (np.vstack([shares, 1 - shares.sum(axis=0)]) for shares in listed)
    return effective_sizes([case.reshape(len(case), CHAINS, -1) for case in items])


def _errors(db: Path, data: Path, reliability: int) -> list[Row]:
    """Compare the published numbers with the reference's."""
    with duckdb.connect(db, read_only=True) as connection:
        reference = connection.read_csv(data / "reference.csv", dtype={"case_id": "varchar"})
        connection.register("reference", reference.filter(f"reliability = {reliability}"))
        rows: list[Row] = []
        for name in ("plausibility", "sd", "p_top1", "p_top3"):
            ((mean, largest),) = connection.sql(
                f"select avg(abs(p.{name} - r.{name})), max(abs(p.{name} - r.{name})) "
                "from plausibilities p join reference r using (case_id, label)"
            ).fetchall()
            rows.append(
                {"of": f"{name}, reliability {reliability}", "mean": mean, "largest": largest}
            )
    return rows


if __name__ == "__main__":
    main()
