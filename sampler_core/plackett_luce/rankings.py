"""One reader's ranking of one case, and the inverse-rank baseline."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import fsum
from typing import Literal, get_args

Omitted = Literal["below", "unseen"]


@dataclass(frozen=True, slots=True)
class Ranking:
    """Labels, numbered from 0, from best to worst. Those in one group are tied.

    `Ranking([[2], [0, 5]])` puts label 2 first, then 0 and 5 in an unknown order. `weight` is a
    number of identical readers. Under `omitted="below"` every label left out lost to all those
    listed; under `"unseen"` it was not shown.
    """

    groups: Sequence[Sequence[int]]
    weight: int = 1
    omitted: Omitted = "below"

    def __post_init__(self) -> None:
        labels = self.labels
        if len(set(labels)) < len(labels):
            raise ValueError(f"{self.groups} lists a label twice; give each label one place")
        if any(label < 0 or label % 1 for label in labels):
            raise ValueError(f"{self.groups} must hold whole numbers, counted from 0")
        if self.weight < 1 or self.weight % 1:
            raise ValueError(f"weight is {self.weight}; it must be a whole number from 1")
        if self.omitted not in get_args(Omitted):
            raise ValueError(f"omitted is {self.omitted!r}; it must be 'below' or 'unseen'")

    @property
    def labels(self) -> list[int]:
        """The labels listed, best first."""
        return [label for group in self.groups for label in group]


def inverse_rank(rankings: Iterable[Ranking]) -> dict[int, float]:
    """Return each listed label's inverse rank normalisation (IRN).

    A label in a reader's g-th group scores weight / g. The sums over readers are scaled to add
    up to 1.
    """
    terms = defaultdict(list)
    for ranking in rankings:
        for place, group in enumerate(filter(len, ranking.groups), start=1):
            for label in group:
                terms[label].append(ranking.weight / place)
    scores = {label: fsum(scores) for label, scores in terms.items()}
    total = fsum(scores.values())
    return {label: score / total for label, score in scores.items()}
