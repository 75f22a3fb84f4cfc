"""Labelling documents: the whole command beside its peers, its growth, and the blocks' error."""

import argparse
import csv
import random
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import duckdb
import numpy as np

from benchmarks.commands import Cost, plausibly
from benchmarks.figures import machine, shared_folder

CORPORA = ("clinc150", "banking77", "reuters8")


class Task(NamedTuple):
    """Texts, the labels that the model is given ("" if none), and the true ones."""

    texts: list[str]
    known: list[str]
    truth: list[str]


class Outcome(NamedTuple):
    """What the command published for each document, and what it cost."""

    labels: list[str]
    probabilities: list[float]
    estimated_accuracy: float | None
    cost: Cost


def main() -> None:
    """Print every figure in docs/performance.md on documents."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=shared_folder, default="../shared")
    shared = parser.parse_args().shared
    tasks = {name: _read(shared / "data" / name) for name in CORPORA}
    tasks |= {f"{name}, 300 at random": _redraw(tasks[name], 300) for name in CORPORA}
    tweets, whole = _read(shared / "data" / "tweets"), tasks["clinc150"]
    # The known documents and enough others to make a tenth, so that only the size differs.
    order = np.argsort([not known for known in whole.known], kind="stable")[
        : len(whole.texts) // 10
    ]
    tenth = Task(*([column[at] for at in order] for column in whole))

    with tempfile.TemporaryDirectory() as folder:
        outcomes = {name: _label(Path(folder), task) for name, task in tasks.items()}
        discovered = _label(Path(folder), tweets, "--classes", 89)
        small = _label(Path(folder), tenth).cost
        large = _label(Path(folder), Task(*(column * 10 for column in tasks["reuters8"]))).cost

    from sklearn.metrics import normalized_mutual_info_score

    from benchmarks import sweeps

    print(machine())
    for name, task in tasks.items():
        _compare(name, task, outcomes[name])
    score = normalized_mutual_info_score(tweets.truth, discovered.labels)
    print(f"tweets, --classes 89: NMI {score:.3f} in {discovered.cost.seconds:.0f} s")
    growth = outcomes["clinc150"].cost.seconds / small.seconds
    print(f"clinc150 against a tenth of it: {growth:.1f} times the time")
    growth = large.seconds / outcomes["reuters8"].cost.seconds
    print(f"reuters8 ten times over: {growth:.1f} times the time, {large.megabytes:.0f} MB")
    reuters, banking = tasks["reuters8"], tasks["banking77"]
    sweeps.compare_speed(shared / "originals", "reuters8", reuters.texts, 8)
    sweeps.compare_speed(shared / "originals", "2,000 of banking77", banking.texts[:2000], 77)
    sweeps.measure_blocks(*banking)


def _read(folder: Path) -> Task:
    def rows(name: str) -> list[dict[str, str]]:
        with (folder / name).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    truth = {row["document_id"]: row["label"] for row in rows("truth.csv")}
    found = [(r["text"], r["known_label"], truth[r["document_id"]]) for r in rows("documents.csv")]
    return Task(*map(list, zip(*found, strict=True)))


def _redraw(task: Task, n: int) -> Task:
    chosen = set(random.Random(0).sample(range(len(task.texts)), n))
    return task._replace(known=[label * (at in chosen) for at, label in enumerate(task.truth)])


def _label(folder: Path, task: Task, *options: object) -> Outcome:
    db, documents = folder / "warehouse.duckdb", folder / "documents.csv"
    db.unlink(missing_ok=True)
    with documents.open("w", encoding="utf-8", newline="") as file:
        rows = zip(range(len(task.texts)), task.texts, task.known, strict=True)
        csv.writer(file).writerows([("document_id", "text", "known_label"), *rows])
    plausibly(db, "load", "documents", documents)
    cost = plausibly(db, "run", "--direct", *options)
    with duckdb.connect(db, read_only=True) as connection:
        query = "select label, probability from document_labels order by document_id::int"
        labels, probabilities = zip(*connection.sql(query).fetchall(), strict=True)
        ((estimate,),) = connection.sql("select estimated_accuracy from runs").fetchall()
    return Outcome(list(labels), list(probabilities), estimate, cost)


def _compare(name: str, task: Task, outcome: Outcome) -> None:
    from benchmarks import peers

    known, truth = np.array(task.known), np.array(task.truth)
    right = (np.array(outcome.labels) == truth)[known == ""]
    claimed = np.array(outcome.probabilities)[known == ""]
    bins = np.minimum(claimed * 10, 9).astype(int)
    error = np.abs(np.bincount(bins, claimed - right)).sum() / len(right)
    print(
        f"{name}\n  {'plausibly':20}{right.mean():.3f} {outcome.cost.seconds:5.1f} s  "
        f"{outcome.cost.megabytes:.0f} MB, estimated {outcome.estimated_accuracy:.3f}, "
        f"calibration error {error:.3f}"
    )
    for peer in peers.multinomial_nb, peers.em_naive_bayes, peers.logistic_regression:
        start = time.perf_counter()
        tries = peer(task.texts, known)
        seconds = (time.perf_counter() - start) / len(tries)
        best = max((labels == truth)[known == ""].mean() for labels in tries)
        print(f"  {peer.__name__:20}{best:.3f} {seconds:5.1f} s", flush=True)


if __name__ == "__main__":
    main()
