"""Finding the cases whose labels fall into groups that no reader has compared."""

from collections.abc import Iterable
from itertools import chain, groupby
from operator import itemgetter
from typing import NamedTuple

from plausibly.warehouse.connection import Connection
from plausibly.warehouse.scripts import script


class Split(NamedTuple):
    """A case, and the first label of each of its groups."""

    case_id: str
    labels: list[str]


def split_cases(connection: Connection) -> list[Split]:
    """After `check_inputs`, return the cases to fit that have several groups."""
    result = connection.execute(script("steps/comparisons"))
    rows = chain.from_iterable(iter(lambda: result.fetchmany(65_536), []))
    cases = (Split(case, _first_labels(pairs)) for case, pairs in groupby(rows, itemgetter(0)))
    return [case for case in cases if len(case.labels) > 1]


def _first_labels(comparisons: Iterable[tuple[str, str, str]]) -> list[str]:
    parents: dict[str, str] = {}

    def first_of(label: str) -> str:
        while (parent := parents.setdefault(label, label)) != label:
            parents[label], label = parents[parent], parent
        return label

    for _, label, other in comparisons:
        first, second = sorted([first_of(label), first_of(other)])
        parents[second] = first
    return sorted(label for label, parent in parents.items() if label == parent)
