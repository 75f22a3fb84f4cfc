"""By words alone: the whole command beside its peers, and one sweep beside the original's."""

import random
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.documents.tasks import CORPORA, DRAWS, MOST_CALIBRATION_ERROR, Task, mean_scores
from benchmarks.figures import Part, Row, Target, apart

AT_RANDOM = 300


def words(folder: Path, data: Path) -> Part:
    """Five draws each of five known labels a class, of two, and of 300 at random."""
    rows: list[Row] = []
    targets = []
    for name in CORPORA:
        whole = Task.read(data / name)
        drawn = (random.Random(seed).sample(range(len(whole.texts)), AT_RANDOM) for seed in DRAWS)
        ways = [
            (f"{n} a class", whole.draws(n), most) for n, most in MOST_CALIBRATION_ERROR.items()
        ]
        for way, tasks, most in [
            *ways,
            (f"{AT_RANDOM} at random", [*map(whole.knowing, drawn)], None),
        ]:
            title, found = f"{name}, {way}", mean_scores(folder / f"words{len(rows)}.duckdb", tasks)
            others = apart(_peers, tasks)
            rows.append({"corpus": title} | found | others)
            best, error = max(others.values()), found["calibration error"]
            targets.append(Target(f"Accuracy by words: {title}", found["accuracy"], least=best))
            if most:
                targets.append(Target(f"Calibration error by words: {title}", error, most=most))
    return {"by words alone": rows}, targets


def sweep(folder: Path, data: Path) -> Part:
    """Print a sweep's time beside the original program's, and the error of sweeping in blocks."""
    from benchmarks.documents import sweeps

    reuters, banking = Task.read(data / "reuters8"), Task.read(data / "banking77")
    sweeps.compare_speed(data.parent / "originals", "reuters8", reuters.texts, 8)
    sweeps.compare_speed(data.parent / "originals", "2,000 of banking77", banking.texts[:2000], 77)
    sweeps.measure_blocks(*banking)
    return {}, []


def _peers(tasks: list[Task]) -> dict[str, float]:
    from benchmarks.documents import peers

    named = {"EM Naive Bayes": peers.em_naive_bayes, "TF-IDF regression": peers.logistic_regression}
    return {
        name: fmean(task.best_accuracy(peer(task.texts, np.array(task.known))) for task in tasks)
        for name, peer in named.items()
    }
