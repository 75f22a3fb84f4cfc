"""Estimates over many draws of the gold, beside ppi-python and the gold alone."""

import multiprocessing
import statistics
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from benchmarks.commands import plausibly
from benchmarks.figures import Part, Row, Target, options, report, shared_folder
from plausibly import aggregate, rate
from plausibly.pipeline.process import own_process

_GOLD, _PASS = 240, 4
_RARE = {"cases": 2500, "positives": 75, "gold": 200}
_METHODS = "Plausibly", "ppi-python", "the gold alone"
_IS_HUMAN = pl.col("reader_id").str.starts_with("human:")
Trial = Callable[[Path, int], pl.DataFrame]


def main() -> None:
    """Print each part's table, and the targets."""
    parts = {"time": _time, "scores": _scores, "passes": _passes, "rare": _rare, "alike": _alike}
    parser = options(__doc__, "estimates")
    parser.add_argument("--shared", type=shared_folder, default="../shared")
    parser.add_argument("--parts", nargs="+", choices=parts, default=[*parts])
    parser.add_argument("--draws", type=int, default=100)
    given = parser.parse_args()
    tables, targets = dict[str, list[Row]](), list[Target]()
    for name in given.parts:
        own_tables, own_targets = parts[name](given.shared / "data", given.draws)
        tables, targets = tables | own_tables, targets + own_targets
    report(given.json, tables, targets)


def _scores(data: Path, n_draws: int) -> Part:
    found = _repeat(score_systems, data, n_draws)
    rows, ours = _compare(found), found.filter(method=_METHODS[0])
    errors = [float(str(row["mean error"])) for row in rows]
    by_question = ours.group_by("question").agg(pl.col("holds").mean())["holds"]
    return {"systems' scores": rows}, [
        Target("Scores: the intervals hold", ours["holds"].to_numpy().mean(), least=0.87),
        Target("Scores: on the worst question", min(by_question), least=0.83),
        Target("Scores: mean error", errors[0], most=0.115),
        Target("Scores: that over the better peer's", errors[0] / min(errors[1:]), most=1),
    ]


def _passes(data: Path, n_draws: int) -> Part:
    found = _repeat(pass_systems, data, n_draws)
    ours, peer = (found.filter(method=method) for method in _METHODS[:2])
    both = (ours["holds"] & peer["holds"]).to_numpy()
    widths = [rows["width"].to_numpy()[both].mean() for rows in (ours, peer)]
    return {"systems' pass rates": _compare(found)}, [
        Target("Pass rates: the intervals hold", ours["holds"].to_numpy().mean(), least=0.87),
        Target("Pass rates: width over ppi-python's", widths[0] / widths[1], most=1),
    ]


def _rare(data: Path, n_draws: int) -> Part:
    tables, targets = {}, []
    for name, n_random in ("random gold", _RARE["gold"]), ("gold from the review queue", 0):
        found = _repeat(partial(count_rare_label, n_random=n_random), data, n_draws)
        tables[f"a rare label, {name}"] = _compare(found)
        holds = found.filter(method=_METHODS[0])["holds"].to_numpy().mean()
        targets.append(Target(f"A rare label, {name}: the interval holds", holds, least=0.87))
    return tables, targets


def _alike(data: Path, n_draws: int) -> Part:
    chances = _repeat(split_at_random, data, n_draws)["p_higher"].to_numpy()
    called = np.mean(abs(chances - 0.5) > 0.475)
    return {}, [Target("Segments that don't differ are called different", called, most=0.07)]


def _time(data: Path, _: int) -> Part:
    """Time a study in turn without segments, and with its cases dealt among a thousand."""
    with tempfile.TemporaryDirectory() as folder:
        plain, split, file = (Path(folder, name) for name in ("a.duckdb", "b.duckdb", "s.csv"))
        votes = data / "crowd/websites/rankings.csv.gz"
        cases = pl.read_csv(votes).select(pl.col("case_id").unique())
        cases.with_columns(segment=pl.int_range(pl.len()) % 1000).write_csv(file)
        for db in plain, split:
            plausibly(db, "load", "rankings", votes)
        plausibly(split, "load", "segments", file)
        pairs = [
            [plausibly(db, "run", "--direct", "--full") for db in (plain, split)] for _ in range(8)
        ]
        before, after = (statistics.median(pair[n].seconds for pair in pairs[1:]) for n in (0, 1))
        asked = plausibly(split, "sql", "select max(high) from estimates")
    return {}, [
        Target("Time added to a run by 1,000 segments", max(after / before - 1, 0), most=0.1),
        Target("Seconds of a command that reads all their estimates", asked.seconds),
    ]


def score_systems(data: Path, seed: int) -> pl.DataFrame:
    """Estimate each system's mean scores, with people's ratings of some random cases."""
    ratings, segments, cases = _summaries(data, seed)
    given = ratings.filter(
        ~_IS_HUMAN | pl.col("case_id").is_in(cases.filter("is_gold")["case_id"].implode())
    )
    estimates = rate(given, segments, trusted="human:*").estimates
    return pl.concat(
        _judge(estimates.filter(question=question), own).with_columns(question=pl.lit(question))
        for (question,), own in cases.group_by("question", maintain_order=True)
    )


def pass_systems(data: Path, seed: int) -> pl.DataFrame:
    """Estimate how often each system passes, from the judges' votes. The questions take turns."""
    votes, segments, cases = _votes(data, seed)
    gold = cases.filter("is_gold").select("case_id", label=pl.col("truth").cast(int))
    return _judge(aggregate(votes, gold=gold, segments=segments).estimates.filter(label="1"), cases)


def split_at_random(data: Path, seed: int) -> pl.DataFrame:
    """Deal each article's summaries among four segments, which so differ only by chance."""
    votes, segments, cases = _votes(data, seed)
    gold = cases.filter("is_gold").select("case_id", label=pl.col("truth").cast(int))
    dealt = segments.sample(fraction=1, shuffle=True, seed=seed)
    dealt = dealt.with_columns(segment=pl.int_range(pl.len()).over("cluster") % 4)
    found = aggregate(votes, gold=gold, segments=dealt).estimate_differences
    return found.filter(pl.col("segment") < pl.col("rival"), label="1")


def count_rare_label(data: Path, seed: int, n_random: int) -> pl.DataFrame:
    """Cut the products to a few positives. With no random gold, take the head of the queue."""
    random, folder = np.random.default_rng(seed), data / "crowd/products"
    truth = pl.read_csv(folder / "truth.csv.gz").sample(fraction=1, shuffle=True, seed=seed)
    rare = truth["label"].value_counts(sort=True)["label"][-1]
    is_rare, n = pl.col("label") == rare, _RARE["positives"]
    truth = pl.concat(
        [truth.filter(is_rare).head(n), truth.filter(~is_rare).head(_RARE["cases"] - n)]
    )
    votes = pl.read_csv(folder / "rankings.csv.gz").join(truth, on="case_id", how="semi")
    if n_random:
        gold = truth[random.permutation(len(truth))[:n_random]]
    else:
        doubtful = aggregate(votes).case_labels.sort("certainty")["case_id"].head(_RARE["gold"])
        gold = truth.filter(pl.col("case_id").cast(str).is_in(doubtful.implode()))
    cases = truth.join(votes.group_by("case_id").agg(judged=is_rare.mean()), on="case_id").select(
        "judged",
        truth=is_rare.cast(float),
        is_gold=pl.col("case_id").is_in(gold["case_id"].implode()),
        segment=pl.lit("all"),
    )
    return _judge(aggregate(votes, gold=gold).estimates.filter(label=str(rare)), cases)


def _summaries(data: Path, seed: int) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Return the ratings, the segments, and the people's and judges' mean of each case."""
    ratings, segments = (
        pl.read_csv(data / f"summaries/{n}.csv.gz") for n in ("ratings", "segments")
    )
    gold = segments["case_id"].sample(_GOLD, seed=seed)
    cases = ratings.group_by("case_id", "question", maintain_order=True).agg(
        truth=pl.col("rating").filter(_IS_HUMAN).mean(),
        judged=pl.col("rating").filter(~_IS_HUMAN).mean(),
        passed=(pl.col("rating") >= _PASS).filter(~_IS_HUMAN).mean(),
    )
    is_gold = pl.col("case_id").is_in(gold.implode())
    return ratings, segments, cases.join(segments, on="case_id").with_columns(is_gold=is_gold)


def _votes(data: Path, seed: int) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    ratings, segments, cases = _summaries(data, seed)
    questions = ratings["question"].unique().sort()
    question = questions[seed % len(questions)]
    votes = ratings.filter(~_IS_HUMAN, question=question)
    votes = votes.select("case_id", "reader_id", label=(pl.col("rating") >= _PASS).cast(int))
    cases = cases.filter(question=question)
    return (
        votes,
        segments,
        cases.with_columns(truth=1.0 * (pl.col("truth") >= _PASS), judged="passed"),
    )


def _judge(estimates: pl.DataFrame, cases: pl.DataFrame) -> pl.DataFrame:
    """Set each method's estimate and interval for each segment beside the truth."""
    from ppi_py import classical_mean_ci, ppi_mean_ci, ppi_mean_pointestimate

    rows = []
    for (segment,), own in cases.sort("segment").group_by("segment", maintain_order=True):
        gold, rest = own.filter("is_gold"), own.filter(~pl.col("is_gold"))
        given = gold["truth"].to_numpy(), gold["judged"].to_numpy(), rest["judged"].to_numpy()
        with np.errstate(all="ignore"):
            found: Any = (
                estimates.filter(segment=segment).select("estimate", "low", "high").row(0),
                np.ravel([ppi_mean_pointestimate(*given), *ppi_mean_ci(*given, alpha=0.1)]),
                (given[0].mean(), *classical_mean_ci(given[0], alpha=0.1)),
            )
        truth = own["truth"].to_numpy().mean()
        for method, (estimate, low, high) in zip(_METHODS, found, strict=True):
            rows.append((method, abs(estimate - truth), bool(low <= truth <= high), high - low))
    return pl.DataFrame(rows, ["method", "error", "holds", "width"], orient="row").fill_nan(None)


def _compare(found: pl.DataFrame) -> list[Row]:
    means = found.group_by("method", maintain_order=True).agg(
        pl.col("error", "holds", "width").mean()
    )
    return [*means.rename({"error": "mean error", "holds": "intervals hold"}).to_dicts()]


def _repeat(trial: Trial, data: Path, n_draws: int) -> pl.DataFrame:
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn"), own_process) as processes:
        return pl.concat(processes.map(partial(trial, data), range(n_draws)))


if __name__ == "__main__":
    main()
