"""Leaderboards: prediction, order, coverage, and speed beside a peer's bootstrap."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.arenas import drift, judges, log_loss
from benchmarks.commands import plausibly
from benchmarks.figures import Target, apart, options, report, shared_folder
from benchmarks.release import unpack_release

_REPLICATES, _TIMED_REPLICATES = 1000, 50


def main() -> None:
    """Print a figure for each target."""
    parts = {"speed": _speed, "scale": _scale, "accuracy": _accuracy, "coverage": _coverage}
    parts |= {"drift": drift, "judges": judges}
    parser = options(__doc__, "matches")
    parser.add_argument("--shared", type=shared_folder, default="../shared")
    parser.add_argument("--parts", nargs="+", choices=parts, default=[*parts])
    given = parser.parse_args()
    targets = []
    for name in (name for name in parts if name in given.parts):
        with tempfile.TemporaryDirectory() as folder:
            targets += [*parts[name](given.shared / "data", Path(folder))]
    report(given.json, {}, targets)


def _speed(data: Path, folder: Path) -> Iterator[Target]:
    arena, skin, counts = (
        folder / "arena.duckdb",
        folder / "skin.duckdb",
        data / "arena/matches.csv.gz",
    )
    plausibly(arena, "load", "matches", counts)
    for kind in "labels", "rankings":
        plausibly(skin, "load", kind, data / "dermatology" / f"{kind}.csv")
    run = "run", "--direct", "--full"
    times = [(plausibly(arena, *run), plausibly(skin, *run, "--reliability", 3)) for _ in range(6)]
    seconds, yardstick = (statistics.median(pair[n].seconds for pair in times[1:]) for n in (0, 1))
    yield Target("arena: seconds", seconds)
    yield Target("arena: times the dermatology run", seconds / yardstick, most=1)
    yield Target("arena: share converged", apart(_converged, arena), least=1)

    votes, db = folder / "votes.csv", folder / "votes.duckdb"
    apart(_write_votes, counts, votes)
    seconds = plausibly(db, "load", "matches", votes).seconds + plausibly(db, *run).seconds
    by_peer = apart(_bootstrap, votes)
    yield Target("A row a vote: seconds to load and run", seconds)
    yield Target("A row a vote: seconds of evalica's bootstrap", by_peer)
    yield Target("A row a vote: times faster", by_peer / seconds, least=10)


def _scale(_: Path, folder: Path) -> Iterator[Target]:
    file, db = folder / "large.parquet", folder / "large.duckdb"
    apart(_write_large, file)
    commands = ("load", "matches", file), ("run", "--direct")
    costs = [plausibly(db, *words) for words in commands]
    old, release = folder / "release.duckdb", unpack_release(folder / "code")
    before = sum(plausibly(old, *words, program=release).seconds for words in commands)
    seconds = sum(cost.seconds for cost in costs)
    yield Target("5,000 labels: seconds", seconds)
    yield Target("5,000 labels: times as fast as the release", before / seconds, least=5)
    yield Target("5,000 labels: peak MB", max(cost.megabytes for cost in costs), most=2000)
    yield Target("5,000 labels: share converged", apart(_converged, db), least=1)


def _accuracy(data: Path, _: Path) -> Iterator[Target]:
    import polars as pl

    from plausibly import leaderboard

    for name, most in ("people", 1.005), ("gpt-4", 0.58):
        matches = pl.read_csv(data / "llmfao" / f"{name}.csv.gz")
        for without in [], ["board"]:
            losses = []
            for fifth in range(5):
                winner = pl.when(pl.col("match_id") % 5 != fifth).then("winner")
                found = leaderboard(matches.drop(without).with_columns(winner)).match_predictions
                losses.append(log_loss(found, matches))
            what = f"llmfao/{name}: log loss{', without boards' * len(without)}"
            yield Target(what, statistics.mean(losses), most=None if without else most)

    places = pl.read_csv(data / "grammar" / "rankings.csv")
    pairs = places.join(places, on=["case_id", "reader_id", "round"]).filter(
        pl.col("rank") != pl.col("rank_right")
    )
    shares = pairs.group_by("label", "label_right").agg(
        wins=(pl.col("rank") < pl.col("rank_right")).mean()
    )
    both = shares.group_by("label").agg(pl.col("wins").mean())
    both = both.join(leaderboard(places, layout="long").leaderboard, on="label")
    order = both.select(pl.corr("wins", "rating", method="spearman")).item()
    yield Target("grammar: Spearman with Expected Wins", order, least=0.95)


def _coverage(*_: Path) -> Iterator[Target]:
    import numpy as np

    from sampler_core.rao_kupper.fit import fit_matches
    from sampler_core.rao_kupper.simulate import simulate_matches

    random = np.random.default_rng(0)
    for luck, n_prompts in (0, 40), (0.5, 8), (0.5, 40), (0.5, 400):
        covered = []
        for _seed in range(150):
            truth, prompts = random.normal(0, 0.6, 20), random.integers(n_prompts, size=4000)
            matches = simulate_matches(
                truth + luck * random.normal(size=(n_prompts, 20)), prompts, random
            )
            draws = fit_matches(matches, prompts=prompts).overall.strengths + truth.mean()
            low, high = np.quantile(draws, [0.05, 0.95], axis=1)
            covered.append((low < truth) & (truth < high))
        what = f"Coverage, {n_prompts} prompts that move a log strength by {luck}"
        yield Target(what, float(np.mean(covered)), least=0.88, most=0.93)


def _converged(db: Path) -> float:
    import duckdb

    with duckdb.connect(db, read_only=True) as connection:
        ((share,),) = connection.sql("select avg(converged::int) from leaderboard").fetchall()
    return float(share)


def _write_votes(counts: Path, votes: Path) -> None:
    import polars as pl

    rows = pl.read_csv(counts).select(pl.exclude("weight").repeat_by("weight").explode())
    rows.sample(fraction=1, shuffle=True, seed=0).write_csv(votes)


def _write_large(path: Path) -> None:
    import numpy as np
    import polars as pl

    from sampler_core.rao_kupper.simulate import simulate_matches

    random = np.random.default_rng(0)
    matches = simulate_matches(random.normal(size=(1, 5000)), np.zeros(2_000_000, int), random)
    winners = np.array(["a", "tie", "b"])[matches.counts.argmax(axis=1)]
    pl.DataFrame({"label_a": matches.a, "label_b": matches.b, "winner": winners}).write_parquet(
        path
    )


def _bootstrap(votes: Path) -> float:
    """Time some of the replicates, and scale that up. Reading the file is not counted."""
    import evalica
    import pandas as pd

    rows = pd.read_csv(votes)
    sides = {"a": evalica.Winner.X, "b": evalica.Winner.Y, "tie": evalica.Winner.Draw}
    winners = rows["winner"].map(sides)

    def seconds(n: int) -> float:
        start = time.perf_counter()
        evalica.bootstrap(
            evalica.bradley_terry,
            *(rows["label_a"], rows["label_b"], winners),
            n_resamples=n,
            bootstrap_method="percentile",
            random_state=0,
        )
        return time.perf_counter() - start

    few, more = seconds(2), seconds(2 + _TIMED_REPLICATES)
    return few + (more - few) * (_REPLICATES - 2) / _TIMED_REPLICATES


if __name__ == "__main__":
    main()
