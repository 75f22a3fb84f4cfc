"""A corpus with its true labels, and a warehouse that labels it."""

import csv
import random
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple, Self

import duckdb
import numpy as np
from numpy.typing import NDArray

from benchmarks.commands import plausibly

CORPORA = "banking77", "clinc150", "reuters8"
DRAWS = range(5)
# The most calibration error, with so many known labels a class
MOST_CALIBRATION_ERROR = {5: 0.05, 2: 0.10}
EMBED = "--embed", "Xenova/all-MiniLM-L6-v2"
EMBEDDED = """
    select document_id::int as document_id, text, known_label, vector as embedding
    from documents join _plausibly.embeddings on md5(text) = text_hash
    order by 1
"""


class Task(NamedTuple):
    """Texts, the labels that the model is given ("" if none), and the true ones."""

    texts: list[str]
    known: list[str]
    truth: list[str]

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Read a public corpus."""

        def rows(name: str) -> list[dict[str, str]]:
            with (folder / name).open(encoding="utf-8", newline="") as file:
                return list(csv.DictReader(file))

        truth = {row["document_id"]: row["label"] for row in rows("truth.csv")}
        given = rows("documents.csv")
        found = [(row["text"], row["known_label"], truth[row["document_id"]]) for row in given]
        return cls(*map(list, zip(*found, strict=True)))

    def knowing(self, documents: Iterable[int]) -> Self:
        """Return the task with just these documents' labels known."""
        chosen = set(documents)
        return self._replace(known=[name * (at in chosen) for at, name in enumerate(self.truth)])

    def draw(self, n: int, seed: int) -> list[int]:
        """Return n documents of each class, at random."""
        classes: dict[str, list[int]] = {}
        for at in random.Random(seed).sample(range(len(self.truth)), len(self.truth)):
            classes.setdefault(self.truth[at], []).append(at)
        return [at for members in classes.values() for at in members[:n]]

    def draws(self, n: int) -> list[Self]:
        """Return the task under each draw of n known labels a class."""
        return [self.knowing(self.draw(n, seed)) for seed in DRAWS]

    def best_accuracy(self, tries: Iterable[NDArray[np.str_]]) -> float:
        """Return the accuracy of the best of a peer's labellings, where no label was known."""
        is_unknown = np.array(self.known) == ""
        return max(float((labels == self.truth)[is_unknown].mean()) for labels in tries)


class Outcome(NamedTuple):
    """How the command labelled the documents that had no known label."""

    labels: list[str]  # of all the documents
    accuracy: float
    calibration_error: float
    estimated_accuracy: float | None


def run(db: Path, task: Task, *options: object) -> None:
    """Replace the warehouse's documents, and run. It keeps the embeddings of earlier runs."""
    with (documents := db.with_suffix(".csv")).open("w", encoding="utf-8", newline="") as file:
        rows = zip(range(len(task.texts)), task.texts, task.known, strict=True)
        csv.writer(file).writerows([("document_id", "text", "known_label"), *rows])
    plausibly(db, "load", "documents", documents, "--replace")
    plausibly(db, "run", "--direct", *options)


def label(db: Path, task: Task, *options: object) -> Outcome:
    """Run on a task, and score the labels."""
    run(db, task, *options)
    found = ask(db, "select label, probability from document_labels order by document_id::int")
    labels, is_unknown = [name for name, _ in found], np.array(task.known) == ""
    right = (np.array(labels) == task.truth)[is_unknown]
    claimed = np.array([chance for _, chance in found])[is_unknown]
    bins = np.minimum(claimed * 10, 9).astype(int)
    error = np.abs(np.bincount(bins, claimed - right)).sum() / len(right)
    ((estimate,),) = ask(db, "select estimated_accuracy from runs order by run_id desc limit 1")
    return Outcome(labels, float(right.mean()), float(error), estimate)


def mean_scores(db: Path, tasks: list[Task], *options: object) -> dict[str, Any]:
    """Run on each task, and average the scores."""
    found = [label(db, task, *options) for task in tasks]
    estimates = [one.estimated_accuracy for one in found if one.estimated_accuracy is not None]
    return {
        "accuracy": fmean(one.accuracy for one in found),
        "estimated": fmean(estimates) if estimates else None,
        "calibration error": fmean(one.calibration_error for one in found),
    }


def stored_embeddings(db: Path) -> NDArray[np.float32]:
    """Return the embeddings that a run made, in the documents' order."""
    with duckdb.connect(db, read_only=True) as connection:
        return np.array(connection.sql(EMBEDDED).pl()["embedding"].to_list(), np.float32)


def ask(db: Path, query: str) -> list[Any]:
    """Return a query's rows."""
    with duckdb.connect(db, read_only=True) as connection:
        return connection.sql(query).fetchall()
