"""Finding the wrong labels among singly labelled texts, beside cleanlab."""

from pathlib import Path
from statistics import fmean

import duckdb
import numpy as np

from benchmarks.documents.tasks import DRAWS, EMBED, Task, ask, run, stored_embeddings
from benchmarks.figures import Part, Row, Target, apart

_LEAST_FOUND = 73


def wrong_labels(folder: Path, data: Path) -> Part:
    """The errors that are found by reading as many labels as are wrong, over five seeds."""
    files = {name: str(data / "abuse" / f"{name}.csv.gz") for name in ("documents", "errors")}
    query = """
        select
            coalesce(text, ''), known_label, document_id in (from read_csv($errors, header = true))
        from read_csv($documents, all_varchar = true)
    """
    texts, known, is_wrong = map(list, zip(*duckdb.execute(query, files).fetchall(), strict=True))
    task, errors = Task(texts, known, known), set(np.flatnonzero(is_wrong).tolist())
    db, head = folder / "abuse.duckdb", f"errors in the first {len(errors)}"
    rows: list[Row] = []
    targets = []
    for way, options in ("words", ()), ("embeddings", EMBED):
        draws = [_review(db, task, errors, *options, "--seed", seed) for seed in DRAWS]
        found, queued, caught = map(fmean, zip(*draws, strict=True))
        peer = apart(_by_cleanlab, db if options else None, task, errors)
        rows.append(
            {"features": way, head: found, "by cleanlab": peer}
            | {"in the queue": queued, "errors among those": caught}
        )
        targets += [
            Target(f"Errors found by {way}", found, least=_LEAST_FOUND),
            Target(f"Errors found by {way}, against cleanlab", found, least=peer),
        ]
    return {"wrong labels of abuse": rows}, targets


def _review(db: Path, task: Task, errors: set[int], *options: object) -> tuple[int, int, int]:
    """Count the errors at the head of the list, the review queue, and the errors in that."""
    run(db, task, *options)
    listed = ask(db, "select document_id::int from label_issues order by p_wrong desc, 1")
    queued = {at for (at,) in ask(db, "select id::int from review_queue")}
    return sum(at in errors for (at,) in listed[: len(errors)]), len(queued), len(queued & errors)


def _by_cleanlab(db: Path | None, task: Task, errors: set[int]) -> float:
    """Return its mean over the seeds, at its best setting in hindsight."""
    from benchmarks.documents import peers

    vectors = stored_embeddings(db) if db else None
    found = [
        [len(errors & {*order[: len(errors)].tolist()}) for order in orders]
        for orders in (
            peers.by_cleanlab(task.texts, vectors, np.array(task.known), s) for s in DRAWS
        )
    ]
    return float(np.mean(found, axis=0).max())
