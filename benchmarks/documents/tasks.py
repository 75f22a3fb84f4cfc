"""A corpus with its true labels, and a warehouse that labels it."""

import csv
import random
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, Self

import duckdb
import numpy as np

from benchmarks.commands import Cost, plausibly

CORPORA = "banking77", "clinc150", "reuters8"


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


class Outcome(NamedTuple):
    """How the command labelled the documents that had no known label, and what it cost."""

    labels: list[str]  # of all the documents
    accuracy: float
    calibration_error: float
    estimated_accuracy: float | None
    cost: Cost


def label(db: Path, task: Task, *options: object) -> Outcome:
    """Replace the warehouse's documents, and run. It keeps the embeddings of earlier runs."""
    with (documents := db.with_suffix(".csv")).open("w", encoding="utf-8", newline="") as file:
        rows = zip(range(len(task.texts)), task.texts, task.known, strict=True)
        csv.writer(file).writerows([("document_id", "text", "known_label"), *rows])
    plausibly(db, "load", "documents", documents, "--replace")
    cost = plausibly(db, "run", "--direct", *options)
    found = ask(db, "select label, probability from document_labels order by document_id::int")
    labels, is_unknown = [name for name, _ in found], np.array(task.known) == ""
    right = (np.array(labels) == task.truth)[is_unknown]
    claimed = np.array([chance for _, chance in found])[is_unknown]
    bins = np.minimum(claimed * 10, 9).astype(int)
    error = np.abs(np.bincount(bins, claimed - right)).sum() / len(right)
    ((estimate,),) = ask(db, "select estimated_accuracy from runs order by run_id desc limit 1")
    return Outcome(labels, float(right.mean()), float(error), estimate, cost)


def ask(db: Path, query: str) -> list[Any]:
    """Return a query's rows."""
    with duckdb.connect(db, read_only=True) as connection:
        return connection.sql(query).fetchall()
