"""A case without its labels' names or its readers, so that like cases are fitted once."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sampler_core.plackett_luce.columns import Listings, RankingColumns, find_listings, group_rows

if TYPE_CHECKING:
    from jaxtyping import Float, Int, Shaped, UInt64

_WHOLE_NUMBER = np.dtype("<i8")


class Order(NamedTuple):
    """A ranking of items: tied groups from best to worst, each sorted."""

    groups: tuple[tuple[int, ...], ...]
    unseen: bool


@dataclass(frozen=True, order=True)
class CanonicalCase:
    """The distinct rankings of a case. Its listed labels are the items 0 to `n_listed` - 1."""

    n_listed: int
    n_unlisted: int  # if there are any, they share one further item
    rows: bytes  # ranking, weight, unseen, place and item of each row, as little-endian int64

    @property
    def n_items(self) -> int:
        """The listed labels' items, and that of the unlisted if there is one."""
        return self.n_listed + bool(self.n_unlisted)

    @cached_property
    def digest(self) -> int:
        """The case's seed: 64 bits of BLAKE2b over its three fields, in the same encoding."""
        header = np.array([self.n_listed, self.n_unlisted], _WHOLE_NUMBER).tobytes()
        return int.from_bytes(hashlib.blake2b(header + self.rows, digest_size=8).digest())

    @cached_property
    def orders(self) -> dict[Order, int]:
        """Each distinct order, with its weight."""
        rows = np.frombuffer(self.rows, _WHOLE_NUMBER).reshape(-1, 5).tolist()
        orders = {}
        for (_, weight, unseen), its in groupby(rows, itemgetter(0, 1, 2)):
            ties = (tuple([row[4] for row in tie]) for _, tie in groupby(its, itemgetter(3)))
            orders[Order(tuple(ties), bool(unseen))] = weight
        return orders


class CanonicalStudy(NamedTuple):
    """Some cases as their canonical cases. Listings go by case, and within it by item."""

    distinct: list[CanonicalCase]
    canonical: Int[np.ndarray, "case"]  # its position in `distinct`
    case: Int[np.ndarray, "listing"]
    item: Int[np.ndarray, "listing"]
    label: Int[np.ndarray, "listing"]
    irn: Float[np.ndarray, "listing"]


def canonicalise(
    rankings: RankingColumns, n_cases: int, n_labels: int, *, with_unlisted: bool
) -> CanonicalStudy:
    """Merge each case's identical rankings, and number its labels as items.

    Items go from the readers' favourite down, which is the order that block rescaling needs.
    """
    if (highest := rankings.label.max(initial=0)) >= n_labels:
        raise ValueError(f"a ranking lists label {highest}, but labels are below {n_labels}")
    rankings = _merge_identical(rankings)
    listings = find_listings(rankings)
    order = _by_standing(rankings, listings)
    n_listed = np.bincount(listings.case, minlength=n_cases)
    item = np.argsort(order) - (np.cumsum(n_listed) - n_listed)[listings.case]

    # Where readers saw only what they listed, nothing links the other labels to those.
    is_linked = np.bincount(rankings.case[~rankings.unseen], minlength=n_cases) > 0
    n_unlisted = (n_labels - n_listed) * (is_linked & with_unlisted)
    encoded = _encode(rankings._replace(label=item[listings.of_row]), n_cases)
    positions: dict[tuple[int, int, bytes], int] = {}
    canonical = [
        positions.setdefault(fields, len(positions))
        for fields in zip(n_listed.tolist(), n_unlisted.tolist(), encoded, strict=True)
    ]
    return CanonicalStudy(
        [CanonicalCase(*fields) for fields in positions],
        np.array(canonical, np.int64),
        *(column[order] for column in (listings.case, item, listings.label, listings.irn)),
    )


def exchangeable_items(case: CanonicalCase) -> list[list[int]]:
    """Return the sets of items that can swap places without changing the rankings.

    They have the same posterior. Labels that are tied in every ranking are exchangeable, and so
    are those that two readers put in opposite orders.
    """
    orders = list(case.orders.items())
    places: list[dict[int, int]] = [{} for _ in range(case.n_listed)]
    for index, (order, _) in enumerate(orders):
        for place, group in enumerate(order.groups):
            for item in group:
                places[item][index] = place

    def can_swap(a: int, b: int) -> bool:
        moved = (orders[index] for index in {i for i, _ in places[a].items() ^ places[b].items()})
        return all(case.orders.get(_swapped(order, a, b)) == weight for order, weight in moved)

    candidates: dict[tuple[int, ...], list[list[int]]] = defaultdict(list)
    for item in range(case.n_listed):
        sets = candidates[tuple(sorted(places[item].values()))]
        if alike := next((alike for alike in sets if can_swap(alike[0], item)), None):
            alike.append(item)
        else:
            sets.append([item])
    return [alike for sets in candidates.values() for alike in sets if len(alike) > 1]


def _swapped(order: Order, a: int, b: int) -> Order:
    names = {a: b, b: a}
    groups = (sorted([names.get(item, item) for item in group]) for group in order.groups)
    return Order(tuple(map(tuple, groups)), order.unseen)


def _merge_identical(rankings: RankingColumns) -> RankingColumns:
    """Keep one of each case's identical rankings, with their summed weight. Number them from 0."""
    ranking, firsts = group_rows(rankings.ranking)
    rankings = rankings._replace(ranking=ranking)
    merged, kept = group_rows(rankings.case[firsts], _hash_rankings(rankings))
    weights = np.zeros(len(kept), np.int64)
    np.add.at(weights, merged, rankings.weight[firsts])
    of_row = merged[ranking]
    return rankings._replace(ranking=of_row, weight=weights[of_row]).take(kept[of_row] == ranking)


def _by_standing(rankings: RankingColumns, listings: Listings) -> Int[np.ndarray, "listing"]:
    """Sort each case's labels by inverse rank, by where they stand, and only then by number."""
    rows = np.lexsort((rankings.weight, rankings.place, listings.of_row))
    best = rankings.take(rows[np.diff(listings.of_row[rows], prepend=-1) > 0])
    scores = listings.score.view(np.uint64)[listings.of_row]
    around = _hash_rankings(rankings._replace(label=scores))[rankings.ranking]
    company = _sum_by(listings.of_row, _hash(around, rankings.weight, rankings.place))
    return np.lexsort((best.label, company, best.weight, best.place, -listings.score, best.case))


def _encode(rankings: RankingColumns, n_cases: int) -> list[bytes]:
    """Return each case's `rows`: its rankings in the order of their hashes, best item first."""
    number, _ = group_rows(rankings.case, _hash_rankings(rankings)[rankings.ranking])
    order = np.lexsort((rankings.label, rankings.place, number))
    rows, number = rankings.take(order), number[order]
    ends = np.searchsorted(rows.case, np.arange(n_cases + 1))
    columns = number - number[ends[rows.case]], rows.weight, rows.unseen, rows.place, rows.label
    table = np.stack(columns, axis=1).astype(_WHOLE_NUMBER)
    return [table[start:end].tobytes() for start, end in pairwise(ends.tolist())]


def _hash_rankings(rankings: RankingColumns) -> UInt64[np.ndarray, "ranking"]:
    return _sum_by(rankings.ranking, _hash(rankings.label, rankings.place, rankings.unseen))


def _hash(*columns: Shaped[np.ndarray, "row"]) -> UInt64[np.ndarray, "row"]:
    """Mix each row's numbers into 64 bits, by a round of SplitMix64 for each."""
    bits = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        bits += column.astype(np.uint64) + 0x9E3779B97F4A7C15
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB
        bits ^= bits >> 31
    return bits


def _sum_by(
    groups: Int[np.ndarray, "row"], hashes: UInt64[np.ndarray, "row"]
) -> UInt64[np.ndarray, "group"]:
    sums = np.zeros(groups.max(initial=-1) + 1, np.uint64)
    np.add.at(sums, groups, hashes)
    return sums
