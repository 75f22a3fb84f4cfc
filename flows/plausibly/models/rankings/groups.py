"""Finding the cases whose labels fall into groups that no reader has compared."""

from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter

from plausibly.warehouse.sql import Relation
from plausibly.warehouse.staging import Staging
from plausibly.wording import counted, listed, quoted


def warn_of_groups(staging: Staging, rankings: Relation, cases: Relation) -> list[str]:
    """Warn of the changed cases that have several groups, and name the first few."""
    rows = staging.rows("staging/rankings/comparisons", rankings=rankings, cases=cases)
    groups = ((case, _first_labels(pairs)) for case, pairs in groupby(rows, itemgetter(0)))
    split = [(case, labels) for case, labels in groups if len(labels) > 1]
    lines = [
        f"In {counted(len(split), 'case')} some groups of labels were never compared, so only the "
        "prior links the groups. Add a ranking across them.",
        *(
            f"  case {quoted(case)}: {len(labels):,} groups, those of {listed(labels)}"
            for case, labels in split[:3]
        ),
    ]
    return ["\n".join(lines)] if split else []


def _first_labels(comparisons: Iterable[tuple[str, ...]]) -> list[str]:
    """Return the first label of each connected group, by union-find."""
    parents: dict[str, str] = {}

    def first_of(label: str) -> str:
        while (parent := parents.setdefault(label, label)) != label:
            parents[label], label = parents[parent], parent
        return label

    for _, label, other in comparisons:
        first, second = sorted([first_of(label), first_of(other)])
        parents[second] = first
    return sorted(label for label, parent in parents.items() if label == parent)
