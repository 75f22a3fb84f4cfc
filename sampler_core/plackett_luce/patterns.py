"""A case without its labels' names or its readers' order, so that like cases are fitted once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import fsum
from typing import NamedTuple

from sampler_core.plackett_luce.rankings import Omitted, Ranking


class Order(NamedTuple):
    """A ranking of slots: tied groups from best to worst, each sorted."""

    groups: tuple[tuple[int, ...], ...]
    omitted: Omitted


class Pattern(NamedTuple):
    """The rankings of a case. Its listed labels are the slots 0 to `n_listed` - 1."""

    n_listed: int
    n_unlisted: int  # if there are any, they share one further slot
    orders: tuple[tuple[Order, int], ...]  # each distinct order with its weight, sorted

    @property
    def n_slots(self) -> int:
        """The listed labels' slots, and that of the unlisted if there is one."""
        return self.n_listed + bool(self.n_unlisted)


def find_pattern(
    rankings: Sequence[Ranking], n_labels: int, *, with_unlisted: bool
) -> tuple[Pattern, list[int]]:
    """Return a case's pattern, and the label in each slot.

    Slots go from the readers' favourite down, which is the order that the kernel's cuts need.
    """
    weights = _merge(rankings)
    labels = _by_standing(weights)
    if max(labels, default=0) >= n_labels:
        raise ValueError(f"a ranking lists label {max(labels)}, but labels are below {n_labels}")
    slots = {label: slot for slot, label in enumerate(labels)}
    orders = sorted((_rename(order, slots), weight) for order, weight in weights.items())
    # Where readers saw only what they listed, nothing links the other labels to those.
    linked = any(order.omitted == "below" for order in weights)
    n_unlisted = n_labels - len(labels) if with_unlisted and linked else 0
    return Pattern(len(labels), n_unlisted, tuple(orders)), labels


def find_twins(pattern: Pattern) -> list[list[int]]:
    """Return the sets of slots that can swap places without changing the rankings.

    Twins have the same posterior. Labels that are tied in every ranking are twins, and so are
    those that two readers put in opposite orders.
    """
    weights = dict(pattern.orders)
    places: list[dict[int, int]] = [{} for _ in range(pattern.n_listed)]
    for index, (order, _) in enumerate(pattern.orders):
        for place, group in enumerate(order.groups):
            for slot in group:
                places[slot][index] = place

    def can_swap(a: int, b: int) -> bool:
        moved = {index for index, _ in places[a].items() ^ places[b].items()}
        swapped = (pattern.orders[index] for index in moved)
        return all(weights.get(_rename(order, {a: b, b: a})) == n for order, n in swapped)

    candidates: dict[tuple[int, ...], list[list[int]]] = defaultdict(list)
    for slot in range(pattern.n_listed):
        sets = candidates[tuple(sorted(places[slot].values()))]
        if twins := next((twins for twins in sets if can_swap(twins[0], slot)), None):
            twins.append(slot)
        else:
            sets.append([slot])
    return [twins for sets in candidates.values() for twins in sets if len(twins) > 1]


def _merge(rankings: Iterable[Ranking]) -> Counter[Order]:
    weights: Counter[Order] = Counter()
    for ranking in rankings:
        groups = tuple(tuple(sorted(map(int, group))) for group in ranking.groups if len(group))
        if groups:
            weights[Order(groups, ranking.omitted)] += int(ranking.weight)
    return weights


def _rename(order: Order, names: dict[int, int]) -> Order:
    groups = (sorted([names.get(label, label) for label in group]) for group in order.groups)
    return Order(tuple(map(tuple, groups)), order.omitted)


def _by_standing(weights: Counter[Order]) -> list[int]:
    """Sort labels by inverse rank, then by the company they keep, and only then by number."""
    appearances = defaultdict(list)
    for order, weight in weights.items():
        for place, group in enumerate(order.groups, start=1):
            for label in group:
                appearances[label].append((place, weight, order))
    scores = {
        label: fsum(weight / place for place, weight, _ in seen)
        for label, seen in appearances.items()
    }
    company = {
        order: (order.omitted, [fsum(map(scores.__getitem__, group)) for group in order.groups])
        for order in weights
    }

    def standing(label: int) -> tuple[object, ...]:
        seen = sorted(
            (place, weight, company[order]) for place, weight, order in appearances[label]
        )
        return -scores[label], seen, label

    return sorted(appearances, key=standing)
