"""With embeddings: accuracy beside logistic regression, the queue, discovery and growth."""

import random
from pathlib import Path
from statistics import fmean

import duckdb
import numpy as np

from benchmarks.commands import plausibly
from benchmarks.documents.tasks import (
    DRAWS,
    EMBED,
    EMBEDDED,
    MOST_CALIBRATION_ERROR,
    Task,
    ask,
    label,
    mean_scores,
    run,
    stored_embeddings,
)
from benchmarks.figures import Part, Row, Target, apart

KNOWN_A_CLASS, MORE_LABELS = 5, 300
_LEAST_ACCURACY = {"banking77": 0.825, "clinc150": 0.92, "reuters8": 0.935}


def embeddings(folder: Path, data: Path) -> Part:
    """Five draws each of five known labels a class, and of two."""
    rows: list[Row] = []
    targets = []
    for name, least in _LEAST_ACCURACY.items():
        db, whole = folder / f"{name}.duckdb", Task.read(data / name)
        for n, most in MOST_CALIBRATION_ERROR.items():
            title, tasks = f"{name}, {n} a class", whole.draws(n)
            found = mean_scores(db, tasks, *EMBED)
            rows.append({"corpus": title} | found | apart(_peers, db, tasks))
            accuracy, error = found["accuracy"], found["calibration error"]
            if n == KNOWN_A_CLASS:
                targets.append(Target(f"Accuracy with embeddings: {title}", accuracy, least=least))
            targets.append(Target(f"Calibration error with embeddings: {title}", error, most=most))
    return {"with embeddings": rows}, targets


def queue(folder: Path, data: Path) -> Part:
    """Accuracy after 300 more labels, from the head of the queue or at random."""
    rows: list[Row] = []
    targets = []
    for name in "banking77", "clinc150":
        db, whole = folder / f"{name}.duckdb", Task.read(data / name)
        pairs = [_teach(db, whole, whole.draw(KNOWN_A_CLASS, seed)) for seed in DRAWS]
        by_queue, at_random = map(fmean, zip(*pairs, strict=True))
        rows.append({"corpus": name, "from the queue": by_queue, "at random": at_random})
        targets.append(Target(f"The queue's gain on {name}", by_queue - at_random, least=0.01))
    return {f"{MORE_LABELS} more labels": rows}, targets


def markers(folder: Path, data: Path) -> Part:
    """A corpus where words win: banking77's texts, each with three of its class's six codes."""
    chance, texts = random.Random(0), Task.read(data / "banking77").texts[::5]
    classes = [chance.randrange(6) for _ in texts]
    marked = [
        " ".join([text, *(f"zq{team}x{code}" for code in chance.sample(range(6), 3))])
        for text, team in zip(texts, classes, strict=True)
    ]
    whole, db = Task(marked, [], [f"team {team}" for team in classes]), folder / "markers.duckdb"
    tasks = whole.draws(KNOWN_A_CLASS)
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
    run(source, whole, *EMBED)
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


def _teach(db: Path, whole: Task, known: list[int]) -> tuple[float, float]:
    """Score both ways on the documents that neither labelled, so that hard ones leave both."""
    run(db, whole.knowing(known), *EMBED)
    queued = ask(db, f"select id::int from review_queue order by priority limit {MORE_LABELS}")
    head = [at for (at,) in queued]
    others = sorted({*range(len(whole.texts))} - {*known})
    drawn = random.Random(len(known) + known[0]).sample(others, MORE_LABELS)
    scored = sorted({*others} - {*head, *drawn})
    found = (label(db, whole.knowing(known + more), *EMBED).labels for more in (head, drawn))
    by_queue, at_random = (
        fmean(labels[at] == whole.truth[at] for at in scored) for labels in found
    )
    return by_queue, at_random


def _peers(db: Path, tasks: list[Task]) -> dict[str, float]:
    from benchmarks.documents import peers

    vectors = stored_embeddings(db)
    kinds = {"logistic regression": vectors, "with neighbours": peers.with_neighbours(vectors)}
    return {
        name: fmean(
            task.best_accuracy(peers.on_embeddings(features, np.array(task.known)))
            for task in tasks
        )
        for name, features in kinds.items()
    }


def _write_copies(source: Path, file: Path, first: int, last: int) -> None:
    """Each further copy of a document has no known label, another word, and a noisy embedding."""
    import polars as pl

    with duckdb.connect(source, read_only=True) as connection:
        whole = connection.sql(EMBEDDED).pl()
    numbers = np.arange(first, last)
    copies, is_copy = whole[numbers % len(whole)], pl.Series(numbers >= len(whole))
    vectors = copies["embedding"].list.to_array(384).to_numpy()
    noise = np.random.default_rng(first).normal(0, 0.01, vectors.shape).astype(np.float32)
    copies.select(
        document_id=numbers,
        text=pl.col("text") + " ref" + pl.Series(numbers % 20_011).cast(str),
        known_label=pl.when(~is_copy).then("known_label"),
        embedding=pl.Series(vectors + noise).arr.to_list(),
    ).write_parquet(file)
