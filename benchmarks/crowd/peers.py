"""crowd-kit's methods, at their defaults."""

import time
from collections.abc import Iterable
from pathlib import Path

from benchmarks.crowd.scores import Scores, score

PEERS = {"Dawid-Skene": "DawidSkene", "GLAD": "GLAD", "MACE": "MACE"}


def run_peers(study: Path, names: Iterable[str] = PEERS) -> dict[str, tuple[Scores, float]]:
    """Return each method's scores and seconds. Reading the file and imports are not timed."""
    import pandas as pd
    from crowdkit import aggregation

    votes = pd.read_csv(study / "rankings.csv.gz", dtype=str)
    votes = votes.rename(columns={"case_id": "task", "reader_id": "worker"})
    found = {}
    for name in names:
        start = time.perf_counter()
        chances = getattr(aggregation, PEERS[name])().fit_predict_proba(votes)
        seconds = time.perf_counter() - start
        chances = chances.div(chances.sum(axis=1), axis=0).stack()
        found[name] = score(((*cell, chance) for cell, chance in chances.items()), study), seconds
    return found
