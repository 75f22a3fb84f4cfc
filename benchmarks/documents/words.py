"""By words alone: the whole command beside its peers, and one sweep beside the original's."""

import random
import time
from pathlib import Path

import numpy as np

from benchmarks.documents.tasks import CORPORA, Task, label
from benchmarks.figures import Part, Row, apart


def words(folder: Path, data: Path) -> Part:
    """Each corpus with the known labels that it comes with, and with 300 at random."""
    rows: list[Row] = []
    others: list[Row] = []
    for name in CORPORA:
        given = Task.read(data / name)
        drawn = given.knowing(random.Random(0).sample(range(len(given.texts)), 300))
        for title, task in (f"{name}, 5 a class", given), (f"{name}, 300 at random", drawn):
            found = label(folder / f"words{len(rows)}.duckdb", task)._asdict()
            del found["labels"]
            cost = found.pop("cost")
            rows.append({"corpus": title} | found | cost._asdict())
            others.append({"corpus": title} | apart(_peers, task))
    return {"by words alone": rows, "peers by words alone": others}, []


def sweep(folder: Path, data: Path) -> Part:
    """Print a sweep's time beside the original program's, and the error of sweeping in blocks."""
    from benchmarks.documents import sweeps

    reuters, banking = Task.read(data / "reuters8"), Task.read(data / "banking77")
    sweeps.compare_speed(data.parent / "originals", "reuters8", reuters.texts, 8)
    sweeps.compare_speed(data.parent / "originals", "2,000 of banking77", banking.texts[:2000], 77)
    sweeps.measure_blocks(*banking)
    return {}, []


def _peers(task: Task) -> dict[str, object]:
    from benchmarks.documents import peers

    known, row = np.array(task.known), dict[str, object]()
    for peer in peers.multinomial_nb, peers.em_naive_bayes, peers.logistic_regression:
        start = time.perf_counter()
        tries = peer(task.texts, known)
        row[peer.__name__] = max(
            float((labels == task.truth)[known == ""].mean()) for labels in tries
        )
        row[f"{peer.__name__} s"] = (time.perf_counter() - start) / len(tries)
    return row
