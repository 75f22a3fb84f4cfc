"""Each trial drives the command line on a warehouse of its own, as a team would."""

import csv
import gzip
import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

import duckdb

from benchmarks.commands import Cost, plausibly
from benchmarks.crowd.scores import Scores, read_rows, score
from benchmarks.figures import apart

N_GOLD, JUDGES_GOLD = 50, 70
_BAD = "guessing", "constant", "contrary"


class TrialWarehouse:
    """A new warehouse, for one trial."""

    def __init__(self, folder: Path, name: str) -> None:
        self.db = folder / f"{name}.duckdb"

    def load(self, kind: str, rows: Path | Iterable[Mapping[str, object]]) -> None:
        """Load a file, or rows by way of one."""
        if not isinstance(rows, Path):
            records, rows = list(rows), self.db.with_suffix(".csv")
            with rows.open("w", encoding="utf-8", newline="") as file:
                writer = csv.DictWriter(file, list(records[0]))
                writer.writeheader()
                writer.writerows(records)
        plausibly(self.db, "load", kind, rows)

    def run(self, *options: str) -> Cost:
        """Fit every case."""
        return plausibly(self.db, "run", "--direct", "--full", *options)

    def ask(self, query: str) -> list[Any]:
        """Return a query's rows."""
        with duckdb.connect(self.db, read_only=True) as connection:
            return connection.sql(query).fetchall()

    def scores(self, study: Path, left_out: Collection[str] = ()) -> Scores:
        """Score what stands published."""
        return score(
            self.ask("select case_id, label, p_top1 from all_plausibilities"), study, left_out
        )


def label(folder: Path, study: Path) -> dict[str, tuple[Scores, float]]:
    """Return the scores and seconds of the vote and of a run with no options, from its start."""
    trial, found = TrialWarehouse(folder, study.name), {}
    trial.load("rankings", study / "rankings.csv.gz")
    for name, options in ("vote", ["--no-learn"]), ("Plausibly", []):
        seconds = trial.run(*options).seconds
        found[name] = trial.scores(study), seconds
    return found


def label_with_gold(folder: Path, study: Path, seed: int) -> Scores:
    """Reveal some random true labels, and score the rest."""
    trial = TrialWarehouse(folder, f"{study.name}-gold-{seed}")
    gold = random.Random(seed).sample(read_rows(study / "truth.csv.gz"), N_GOLD)
    trial.load("rankings", study / "rankings.csv.gz")
    trial.load("gold", gold)
    trial.run()
    return trial.scores(study, left_out={row["case_id"] for row in gold})


def judge(folder: Path, study: Path, seed: int) -> list[tuple[str, float, float]]:
    """Reveal some true labels. Return each judge's accuracy and that on the gold, best first."""
    trial = TrialWarehouse(folder, f"judges-{seed}")
    trial.load("rankings", study / "rankings.csv.gz")
    trial.load("gold", random.Random(seed).sample(read_rows(study / "truth.csv.gz"), JUDGES_GOLD))
    trial.run()
    return trial.ask(
        "select reader_id, accuracy, gold_accuracy from reader_quality order by 2 desc"
    )


def simulate_rare_label(folder: Path, seed: int) -> Path:
    """Write a study with a 5% label, and three votes a case by readers who are 70% to 95% right."""
    draw, study = random.Random(seed), folder / f"rare-{seed}"
    accuracies = [draw.uniform(0.7, 0.95) for _ in range(20)]
    truth = [draw.random() < 0.05 for _ in range(2000)]
    votes = [
        (case, reader, int(is_rare == (draw.random() < accuracies[reader])))
        for case, is_rare in enumerate(truth)
        for reader in draw.sample(range(len(accuracies)), 3)
    ]
    study.mkdir()
    tables: dict[str, list[Any]] = {
        "rankings": [("case_id", "reader_id", "label"), *votes],
        "truth": [("case_id", "label"), *enumerate(map(int, truth))],
    }
    for name, rows in tables.items():
        with gzip.open(study / f"{name}.csv.gz", "wt", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    return study


def spend(folder: Path, study: Path) -> dict[str, float]:
    """Start from two votes a case, and buy one more a case. Return the accuracy of each way.

    Where the plan asks for more votes than a case has, the rest of them are lost.
    """
    rows, votes = read_rows(study / "rankings.csv.gz"), defaultdict(list)
    for row in random.Random(0).sample(rows, len(rows)):
        votes[row["case_id"]].append(row)

    def read(name: str, more: Mapping[str, int]) -> TrialWarehouse:
        trial = TrialWarehouse(folder, f"{study.name}-{name}")
        trial.load(
            "rankings",
            (row for case, rows in votes.items() for row in rows[: 2 + more.get(case, 0)]),
        )
        trial.run()
        return trial

    start = read("start", {})
    plan = dict(start.ask(f"select case_id, readings from reading_plan({len(votes)})"))
    trials = start, read("even", dict.fromkeys(votes, 1)), read("plan", plan)
    names = "two votes", "evenly", "by plan"
    return {name: trial.scores(study).accuracy for name, trial in zip(names, trials, strict=True)}


def flag(folder: Path, n_labels: int) -> dict[str, float]:
    """Return the share flagged of each kind of reader. A fifth are bad, and all give 50 answers."""
    honest = [0.6 + 0.35 * n / 239 for n in range(240)]
    habits: list[Any] = [*honest, *_BAD * 20]
    trial = TrialWarehouse(folder, f"flags-{n_labels}")
    trial.load("rankings", apart(_simulate, habits, n_labels, 50))
    trial.run()
    flagged = defaultdict(list)
    for reader, found in trial.ask("select reader_id::integer, flag from reader_quality"):
        flagged[habits[reader] if habits[reader] in _BAD else "honest"].append(found is not None)
    return {kind: sum(flagged[kind]) / len(flagged[kind]) for kind in (*_BAD, "honest")}


def grow(folder: Path, n_readers: int) -> Cost:
    """Return the cost of a first run on ten cases for each reader."""
    (folder := folder / f"growth-{n_readers}").mkdir()  # with no compiled program in it
    trial = TrialWarehouse(folder, "growth")
    trial.load("rankings", apart(_simulate, [0.6, 0.7, 0.8, 0.8, 0.9] * (n_readers // 5), 4, 50))
    return trial.run()


def _simulate(habits: list[Any], n_labels: int, answers: int) -> list[dict[str, int]]:
    from sampler_core.crowd.simulate import simulate_votes

    votes = simulate_votes(habits, n_labels, answers=answers, readers_a_case=5)
    rows = zip(*(column.tolist() for column in votes[:3]), strict=True)
    return [dict(zip(("case_id", "reader_id", "label"), row, strict=True)) for row in rows]
