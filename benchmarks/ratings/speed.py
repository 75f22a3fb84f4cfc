"""The whole command beside a run on rankings, its growth, and the sweep beside NUTS."""

import statistics
from pathlib import Path

import duckdb
import numpy as np

from benchmarks.commands import plausibly
from benchmarks.figures import Part, Row, Target, apart

_EACH, _READER_RATINGS = 5, 200


def command(folder: Path, data: Path) -> Part:
    """Time the summaries and the dermatology study in turn, once their programs are compiled."""
    rated, ranked = folder / "summaries.duckdb", folder / "skin.duckdb"
    plausibly(rated, "load", "ratings", data / "summaries/ratings.csv.gz")
    for kind in "labels", "rankings":
        plausibly(ranked, "load", kind, data / f"dermatology/{kind}.csv")
    run = "run", "--direct", "--full"
    times = [(plausibly(rated, *run), plausibly(ranked, *run, "--no-learn")) for _ in range(6)]
    seconds, yardstick = (statistics.median(pair[n].seconds for pair in times[1:]) for n in (0, 1))
    return {}, [
        Target("summaries: seconds, the first time", times[0][0].seconds),
        Target("summaries: seconds", seconds),
        Target("summaries: times dermatology with --no-learn", seconds / yardstick, most=2),
        Target("summaries: share of the scores converged", _converged(rated), least=1),
    ]


def growth(folder: Path, _: Path) -> Part:
    """Time simulated studies in which the readers grow with the cases."""
    rows, costs = list[Row](), []
    for n in 100_000, 1_000_000:
        file, db = folder / f"{n}.parquet", folder / f"ratings{n}.duckdb"
        apart(_simulate, file, n)
        load, run = plausibly(db, "load", "ratings", file), plausibly(db, "run", "--direct")
        rows.append(
            {"ratings": n, "load s": load.seconds, **run._asdict(), "converged": _converged(db)}
        )
        costs.append(run)
    return {"growth": rows}, [
        Target("A million ratings: peak MB", costs[1].megabytes, most=1500),
        Target(
            "Ten times the ratings: times the time", costs[1].seconds / costs[0].seconds, most=10
        ),
    ]


def nuts(_: Path, data: Path) -> Part:
    """Compare the median case's effective samples a second, on the coherence of the summaries."""
    from benchmarks.ratings import nuts

    file = data / "summaries/ratings.csv.gz"
    found = {name: apart(nuts.measure, name, file) for name in nuts.SAMPLERS}
    rows: list[Row] = [{"sampler": name, **own._asdict()} for name, own in found.items()]
    ours, *peers = found.values()
    best = max(peers, key=lambda peer: peer.ess / peer.seconds)
    times = ours.ess / ours.seconds / (best.ess / best.seconds)
    return {"sampling": rows}, [
        Target("Effective samples a second, times NUTS's", times, least=20),
        Target("Gap to NUTS in the cases' mean spread", abs(ours.sd / best.sd - 1), most=0.02),
    ]


def _converged(db: Path) -> float:
    with duckdb.connect(db, read_only=True) as connection:
        ((share,),) = connection.sql("select avg(converged::int) from case_scores").fetchall()
    return float(share)


def _simulate(path: Path, n_ratings: int) -> None:
    import polars as pl

    from sampler_core.ordered_probit.simulate import simulate_ratings

    random, n_readers = np.random.default_rng(0), n_ratings // _READER_RATINGS
    habits = random.normal(0, 0.4, n_readers), random.lognormal(-0.5, 0.2, n_readers)
    qualities, cutpoints = random.normal(size=n_ratings // _EACH), (-1.5, -0.5, 0.5, 1.5)
    case, reader, value, _ = simulate_ratings(
        qualities, habits[0], habits[1], cutpoints, _EACH, random
    ).ratings
    pl.DataFrame({"case_id": case, "reader_id": reader, "rating": value + 1}).write_parquet(path)
