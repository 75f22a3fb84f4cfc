"""A case without its labels' names or its readers, so that like cases are fitted once."""

from typing import NamedTuple, Self

import numpy as np

from sampler_core.axes import Float, Int, UInt64
from sampler_core.plackett_luce.columns import (
    Listings,
    RankingColumns,
    expand,
    find_listings,
    group_rows,
    rows_from,
    sort_rows,
    starts_of,
    sum_weights,
)
from sampler_core.plackett_luce.hashes import hash_rows, hash_sets


class Prior(NamedTuple):
    """Gamma shapes that differ from case to case. A flat prior needs none."""

    listed: Float[np.ndarray, "listing"]  # in order of case and label
    pools: Float[np.ndarray, "case"]  # of its unlisted labels together, or 0 to leave them out


class CanonicalCases(NamedTuple):
    """The distinct rankings of some cases, whose listed labels are the items 0, 1, 2 and so on."""

    rankings: RankingColumns  # in order of case, ranking, place and item
    n_listed: Int[np.ndarray, "case"]
    n_unlisted: Int[np.ndarray, "case"]  # if there are any, they share one further item
    digest: UInt64[np.ndarray, "case"]  # of all the above, and of its shapes
    shapes: Float[np.ndarray, "item"] | None = None  # of its prior, unless that is flat

    @property
    def n_items(self) -> Int[np.ndarray, "case"]:
        """The listed labels' items, and that of the unlisted if there is one."""
        return np.asarray(self.n_listed + (self.n_unlisted > 0))

    def take(self, cases: Int[np.ndarray, "_"]) -> Self:
        """Return these cases, in this order."""
        starts, ends = (np.searchsorted(self.rankings.case, at) for at in (cases, cases + 1))
        rows = self.rankings.take(rows_from(starts, ends - starts))
        case = np.repeat(np.arange(len(cases)), ends - starts)
        is_first = (np.diff(rows.ranking, prepend=-1) != 0) | (np.diff(case, prepend=-1) != 0)
        rows = rows._replace(case=case, ranking=np.cumsum(is_first) - 1)
        items = rows_from(starts_of(self.n_items)[cases], self.n_items[cases])
        shapes = None if self.shapes is None else self.shapes[items]
        return type(self)(
            rows, self.n_listed[cases], self.n_unlisted[cases], self.digest[cases], shapes
        )


class CanonicalStudy(NamedTuple):
    """Some cases as their canonical cases. Listings go by case, and within it by item."""

    distinct: CanonicalCases  # by digest, so that the order of the input changes no digit
    canonical: Int[np.ndarray, "case"]  # its position in `distinct`
    case: Int[np.ndarray, "listing"]
    item: Int[np.ndarray, "listing"]
    label: Int[np.ndarray, "listing"]
    irn: Float[np.ndarray, "listing"]


def canonicalise(
    rankings: RankingColumns,
    n_cases: int,
    n_labels: int,
    *,
    with_unlisted: bool,
    prior: Prior | None = None,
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
    item = np.empty_like(order)
    item[order] = np.arange(len(order)) - starts_of(n_listed)[listings.case]

    # Where readers saw only what they listed, nothing links the other labels to those.
    is_linked = np.bincount(rankings.case[~rankings.unseen], minlength=n_cases) > 0
    n_unlisted = (n_labels - n_listed) * (prior.pools > 0 if prior else is_linked & with_unlisted)
    rows = rankings._replace(label=item[listings.of_row])
    content = _hash_rankings(rows)
    digest = hash_sets(rows.case, hash_rows(content[rows.ranking], rows.weight), n_cases)
    digest = hash_rows(digest, n_listed, n_unlisted)
    rows = rows.take(
        sort_rows(rows.case, group_rows(content)[0][rows.ranking], rows.place, rows.label)
    )
    cases = CanonicalCases(rows, n_listed, n_unlisted, digest)
    if prior:
        case, place = expand(cases.n_items)
        shapes = prior.pools[case]
        shapes[place < n_listed[case]] = prior.listed[order]
        digest = hash_rows(digest, hash_sets(case, hash_rows(place, shapes.view(np.uint64))))
        cases = cases._replace(digest=digest, shapes=shapes)
    canonical, firsts = group_rows(digest)
    return CanonicalStudy(
        cases.take(firsts),
        canonical,
        *(column[order] for column in (listings.case, item, listings.label, listings.irn)),
    )


def exchangeable_items(cases: CanonicalCases) -> Int[np.ndarray, "item"]:
    """Return, for the cases' items end to end, the first that each can swap places with.

    Such a swap leaves the rankings as they are, so the items have the same posterior. Labels that
    are tied in every ranking can swap, and so can those that two readers put in opposite orders.
    """
    rows, n = cases.rankings, cases.n_items.sum()
    item, (case, _) = starts_of(cases.n_items)[rows.case] + rows.label, expand(cases.n_items)
    content, n_rows = _hash_rankings(rows), np.bincount(item, minlength=n)
    by_item, firsts = sort_rows(item), np.arange(n)
    company = hash_sets(item, hash_rows(rows.place, rows.weight, rows.unseen), n)
    if cases.shapes is not None:
        company += hash_rows(cases.shapes.view(np.uint64))
    for _ in range(2):  # items that can swap keep like company
        around = hash_sets(rows.ranking, hash_rows(company[item], rows.place))
        company += hash_sets(item, hash_rows(around[rows.ranking], rows.place, rows.weight), n)

    def can_swap(a: Int[np.ndarray, "pair"], b: Int[np.ndarray, "pair"]) -> np.ndarray:
        both = np.append(a, b)
        moved = by_item[rows_from(starts_of(n_rows)[both], n_rows[both])]
        pair = np.repeat(np.arange(len(both)) % len(a), n_rows[both])
        given = rows.take(moved)
        swapped = given._replace(label=given.label + (a + b)[pair] - 2 * item[moved])
        touched, heads = group_rows(pair, given.ranking)
        before, weights = content[given.ranking[heads]], given.weight[heads]
        after = before + hash_sets(touched, _hash_rows(swapped) - _hash_rows(given))
        changes = hash_rows(after, weights) - hash_rows(before, weights)
        return np.asarray(hash_sets(pair[heads], changes, len(a)) == 0)

    waiting = np.flatnonzero(n_rows)
    while len(waiting):
        kind, leaders = group_rows(case[waiting], company[waiting])
        leaders = waiting[leaders[kind]]
        waiting, leaders = waiting[waiting != leaders], leaders[waiting != leaders]
        joins = can_swap(leaders, waiting)
        firsts[waiting[joins]], waiting = leaders[joins], waiting[~joins]
    return firsts


def _merge_identical(rankings: RankingColumns) -> RankingColumns:
    """Keep one of each case's identical rankings, with their summed weight. Number them from 0."""
    ranking, firsts = group_rows(rankings.ranking)
    rankings = rankings._replace(ranking=ranking)
    merged, kept = group_rows(rankings.case[firsts], _hash_rankings(rankings))
    of_row, weights = merged[ranking], sum_weights(merged, rankings.counted[firsts])
    rows = rankings._replace(ranking=of_row, weight=weights[of_row], n_rounds=rankings.n_rounds**0)
    return rows.take(kept[of_row] == ranking)


def _by_standing(rankings: RankingColumns, listings: Listings) -> Int[np.ndarray, "listing"]:
    """Sort each case's labels by inverse rank, by where they stand, and only then by number."""
    rows = sort_rows(listings.of_row, rankings.place, rankings.weight)
    best = rankings.take(rows[np.diff(listings.of_row[rows], prepend=-1) > 0])
    scores = listings.score.view(np.uint64)[listings.of_row]
    around = _hash_rankings(rankings._replace(label=scores))[rankings.ranking]
    company = hash_sets(listings.of_row, hash_rows(around, rankings.weight, rankings.place))
    return sort_rows(best.case, -listings.score, best.place, best.weight, company)


def _hash_rows(rankings: RankingColumns) -> UInt64[np.ndarray, "row"]:
    return hash_rows(rankings.label, 2 * rankings.place + rankings.unseen)


def _hash_rankings(rankings: RankingColumns) -> UInt64[np.ndarray, "ranking"]:
    return hash_sets(rankings.ranking, _hash_rows(rankings))
