"""Scoring probabilities of labels against the true ones."""

import csv
import gzip
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

Forecast = tuple[str, str, float]  # a case, a label and its probability


class Scores(NamedTuple):
    """Means over the cases that have a true label."""

    accuracy: float  # labels that tie exactly share the credit
    calibration: float  # the top label's error, in ten equal bins
    brier: float


def read_rows(path: Path) -> list[dict[str, str]]:
    """Return the rows of one of a study's files."""
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def score(forecasts: Iterable[Forecast], study: Path, left_out: Collection[str] = ()) -> Scores:
    """Score the study's cases, other than those `left_out`."""
    chances: dict[str, dict[str, float]] = defaultdict(dict)
    for case, label, chance in forecasts:
        chances[case][label] = chance
    by_case = [
        _score_case(chances[row["case_id"]], row["label"])
        for row in read_rows(study / "truth.csv.gz")
        if row["case_id"] in chances and row["case_id"] not in left_out
    ]
    right, claimed, brier = np.transpose(by_case)
    gaps = np.bincount(np.minimum(claimed * 10, 9).astype(int), claimed - right)
    return Scores(float(right.mean()), float(abs(gaps).sum() / len(by_case)), float(brier.mean()))


def _score_case(chances: dict[str, float], truth: str) -> tuple[float, float, float]:
    best = max(chances.values())
    leaders = [label for label, chance in chances.items() if chance > best - 1e-9]
    brier = 1 - 2 * chances.get(truth, 0) + sum(chance**2 for chance in chances.values())
    return (truth in leaders) / len(leaders), best, brier
