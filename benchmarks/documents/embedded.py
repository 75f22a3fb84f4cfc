"""With embeddings: accuracy beside logistic regression, the queue, discovery and growth."""

import random
from pathlib import Path
from statistics import fmean

import duckdb
import numpy as np
from numpy.typing import NDArray

from benchmarks.commands import plausibly
from benchmarks.documents.tasks import Task, ask, label
from benchmarks.figures import Part, Row, Target, apart

EMBED = "--embed", "Xenova/all-MiniLM-L6-v2"
DRAWS, KNOWN_A_CLASS, MORE_LABELS = range(5), 5, 300
_LEAST_ACCURACY = {"banking77": 0.80, "clinc150": 0.91, "reuters8": 0.89}


def embeddings(folder: Path, data: Path) -> Part:
    """The mean of five draws of known labels; and then 300 more, from the queue or at random."""
    rows: dict[str, list[Row]] = {"with embeddings": [], f"{MORE_LABELS} more labels": []}
    targets = []
    for name, least in _LEAST_ACCURACY.items():
        db, whole = folder / f"{name}.duckdb", Task.read(data / name)
        draws = [whole.draw(KNOWN_A_CLASS, seed) for seed in DRAWS]
        found, heads = [], []
        for known in draws:
            found.append(label(db, whole.knowing(known), *EMBED))
            queue = ask(
                db, f"select id::int from review_queue order by priority limit {MORE_LABELS}"
            )
            heads.append([at for (at,) in queue])
        accuracy = fmean(outcome.accuracy for outcome in found)
        error = fmean(outcome.calibration_error for outcome in found)
        figures = {"corpus": name, "accuracy": accuracy, "calibration error": error}
        rows["with embeddings"].append(
            figures | found[-1].cost._asdict() | apart(_peers, db, [*map(whole.knowing, draws)])
        )
        targets += [
            Target(f"Accuracy on {name}", accuracy, least=least),
            Target(f"Calibration error on {name}", error, most=0.05),
        ]
        if name != "reuters8":
            pairs = [_teach(db, whole, *pair) for pair in zip(draws, heads, strict=True)]
            by_queue, at_random = map(fmean, zip(*pairs, strict=True))
            row = {"corpus": name, "from the queue": by_queue, "at random": at_random}
            rows[f"{MORE_LABELS} more labels"].append(row)
            targets.append(Target(f"The queue's gain on {name}", by_queue - at_random, least=0.01))
    return rows, targets


def markers(folder: Path, data: Path) -> Part:
    """A corpus where words win: banking77's texts, each with three of its class's six codes."""
    chance, texts = random.Random(0), Task.read(data / "banking77").texts[::5]
    classes = [chance.randrange(6) for _ in texts]
    marked = [
        " ".join([text, *(f"zq{team}x{code}" for code in chance.sample(range(6), 3))])
        for text, team in zip(texts, classes, strict=True)
    ]
    whole, db = Task(marked, [], [f"team {team}" for team in classes]), folder / "markers.duckdb"
    tasks = [whole.knowing(whole.draw(KNOWN_A_CLASS, seed)) for seed in DRAWS]
    alone, both = (
        fmean(label(db, task, *given).accuracy for task in tasks) for given in ((), EMBED)
    )
    row = {"corpus": "marker words", "words alone": alone, "with embeddings": both}
    return {"where words win": [row | apart(_peers, db, tasks)]}, [
        Target("Loss to words alone, on marker words", max(alone - both, 0.0), most=0.01)
    ]


def discovery(folder: Path, data: Path) -> Part:
    """The topics of tweets, with no label."""
    from sklearn.metrics import normalized_mutual_info_score

    tweets, db = Task.read(data / "tweets"), folder / "tweets.duckdb"
    alone, both = (
        normalized_mutual_info_score(
            tweets.truth, label(db, tweets, "--classes", 89, *given).labels
        )
        for given in ((), EMBED)
    )
    row = {"corpus": "tweets", "words alone": alone, "with embeddings": both}
    return {"NMI of discovered classes": [row]}, [Target("NMI on tweets", both, least=0.9)]


def growth(folder: Path, data: Path) -> Part:
    """clinc150 once and ten times over, with an embedding column; and then 100 more documents."""
    source, whole = folder / "clinc150.duckdb", Task.read(data / "clinc150")
    label(source, whole, *EMBED)
    costs, n = {}, len(whole.texts)
    for first, last in (0, n), (0, 10 * n), (10 * n, 10 * n + 100):
        db, file = folder / f"growth{last // n}.duckdb", folder / "copies.parquet"
        apart(_write_copies, source, file, first, last)
        plausibly(db, "load", "documents", file)
        costs[f"{last - first:,}{' more' * bool(first)}"] = plausibly(db, "run", "--direct")
    small, large, more = costs.values()
    rows: list[Row] = [{"documents": size} | cost._asdict() for size, cost in costs.items()]
    return {"growth": rows}, [
        Target("Times the time, at ten times the size", large.seconds / small.seconds, most=11),
        Target("Peak MB at ten times the size", large.megabytes, most=2000),
        Target("100 more, as a share of the full run", more.seconds / large.seconds, most=0.1),
    ]


def _teach(db: Path, whole: Task, known: list[int], head: list[int]) -> tuple[float, float]:
    """Score both ways on the documents that neither labelled, so that hard ones leave both."""
    others = sorted({*range(len(whole.texts))} - {*known})
    drawn = random.Random(len(known) + known[0]).sample(others, MORE_LABELS)
    scored = sorted({*others} - {*head, *drawn})
    found = (label(db, whole.knowing(known + more), *EMBED).labels for more in (head, drawn))
    by_queue, at_random = (
        fmean(labels[at] == whole.truth[at] for at in scored) for labels in found
    )
    return by_queue, at_random


_EMBEDDED = """
    select document_id::int as number, text, known_label, vector
    from documents join _plausibly.embeddings on md5(text) = text_hash
"""


def _peers(db: Path, tasks: list[Task]) -> dict[str, object]:
    from benchmarks.documents import peers

    with duckdb.connect(db, read_only=True) as connection:
        found = connection.sql(f"{_EMBEDDED} order by number").pl()["vector"]
    vectors = np.array(found.to_list(), np.float32)

    def best(features: NDArray[np.float32], task: Task) -> float:
        tries = peers.on_embeddings(features, known := np.array(task.known))
        return max(float((labels == task.truth)[known == ""].mean()) for labels in tries)

    kinds = {"logistic regression": vectors, "with neighbours": peers.with_neighbours(vectors)}
    return {name: fmean(best(features, task) for task in tasks) for name, features in kinds.items()}


def _write_copies(source: Path, file: Path, first: int, last: int) -> None:
    """Each further copy of a document has no known label, another word, and a noisy embedding."""
    import polars as pl

    with duckdb.connect(source, read_only=True) as connection:
        whole = connection.sql(f"{_EMBEDDED} order by number").pl()
    numbers = np.arange(first, last)
    copies, is_copy = whole[numbers % len(whole)], pl.Series(numbers >= len(whole))
    vectors = copies["vector"].list.to_array(384).to_numpy()
    noise = np.random.default_rng(first).normal(0, 0.01, vectors.shape).astype(np.float32)
    copies.select(
        document_id=numbers,
        text=pl.col("text") + " ref" + pl.Series(numbers % 20_011).cast(str),
        known_label=pl.when(~is_copy).then("known_label"),
        embedding=pl.Series(vectors + noise).arr.to_list(),
    ).write_parquet(file)
