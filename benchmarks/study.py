"""The dermatology study as every sampler gets it, with nothing but the standard library."""

import csv
from collections import defaultdict
from pathlib import Path

RELIABILITY = 3

# Readers, their groups from best to worst, and the labels tied in each.
Case = list[list[list[int]]]


def read_cases(shared: Path) -> list[Case]:
    """Return the cases, each with its own listed labels numbered from 0."""
    numbers: dict[str, dict[str, int]] = defaultdict(dict)
    cases: dict[str, dict[str, dict[float, list[int]]]] = defaultdict(lambda: defaultdict(dict))
    with (shared / "data/dermatology/rankings.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            known = numbers[row["case_id"]]
            tie = cases[row["case_id"]][row["reader_id"]].setdefault(float(row["rank"]), [])
            tie.append(known.setdefault(row["label"], len(known)))
    return [
        [[ties[rank] for rank in sorted(ties)] for ties in readers.values()]
        for readers in cases.values()
    ]


def n_items(case: Case) -> int:
    """Count one item for each listed label, and a last one for all the rest."""
    return 2 + max(label for reader in case for tie in reader for label in tie)
