"""Rankings as columns, which is how they enter every sampler, and the inverse-rank baseline."""

from typing import NamedTuple, Self

import numpy as np

from sampler_core.axes import Bool, Float, Int, Shaped

ANONYMOUS = -1


class RankingColumns(NamedTuple):
    """One row for each label of each ranking, in any order.

    The rows of a ranking agree on everything but `label` and `place`.
    """

    case: Int[np.ndarray, "row"]  # numbered from 0
    ranking: Int[np.ndarray, "row"]  # any number that no other ranking has
    reader: Int[np.ndarray, "row"]  # numbered from 0, or ANONYMOUS
    label: Int[np.ndarray, "row"]  # numbered from 0
    place: Int[np.ndarray, "row"]  # 1, 2, 3 without gaps, and equal in a tie
    weight: Shaped[np.ndarray, "row"]  # a number of identical readers; merged, perhaps a fraction
    unseen: Bool[np.ndarray, "row"]  # whether the labels that it leaves out were not shown
    n_rounds: Int[np.ndarray, "row"]  # its reader's repeated answers, which share one weight

    @property
    def counted(self) -> Float[np.ndarray, "row"]:
        """The number of readers that each row's ranking counts as."""
        return np.asarray(self.weight / self.n_rounds)

    def take(self, rows: Shaped[np.ndarray, "_"]) -> Self:
        """Return these rows, given by position or as a mask."""
        return type(self)(*(column[rows] for column in self))

    def of_cases(self, cases: Int[np.ndarray, "_"]) -> Self:
        """Return the rows of these cases, which are rising, with the cases numbered afresh."""
        rows = self.take(np.isin(self.case, cases))
        return rows._replace(case=np.searchsorted(cases, rows.case))


def have_several(rankings: RankingColumns) -> Bool[np.ndarray, "case"]:
    """Return the cases that have more than one ranking, a weight counting as so many."""
    _, firsts = group_rows(rankings.case, rankings.ranking)
    return np.bincount(rankings.case[firsts], rankings.weight[firsts]) > 1


class Listings(NamedTuple):
    """Each case and label that a reader of it listed, in order of case and then label."""

    case: Int[np.ndarray, "listing"]
    label: Int[np.ndarray, "listing"]
    score: Float[np.ndarray, "listing"]  # a label in a reader's g-th place scores weight / g
    of_row: Int[np.ndarray, "row"]

    @property
    def irn(self) -> Float[np.ndarray, "listing"]:
        """The inverse rank normalisation: each case's scores, scaled to sum to 1."""
        totals = np.maximum(np.bincount(self.case, self.score), np.finfo(float).tiny)
        return np.asarray(self.score / totals[self.case])


def find_listings(rankings: RankingColumns) -> Listings:
    """Return the listings, each with its inverse rank score."""
    of_row, firsts = group_rows(rankings.case, rankings.label)
    # Weights are summed first, so that no digit depends on the order of the readers.
    term, terms = group_rows(of_row, rankings.place)
    scores = np.bincount(of_row[terms], sum_weights(term, rankings.counted) / rankings.place[terms])
    return Listings(rankings.case[firsts], rankings.label[firsts], scores, of_row)


def sum_weights(
    groups: Int[np.ndarray, "row"], weights: Float[np.ndarray, "row"]
) -> Float[np.ndarray, "group"]:
    """Add up each group's weights, to a binary fraction that is the same in any order of rows."""
    return np.asarray(np.round(np.bincount(groups, weights) * 2**24) / 2**24)


def expand(
    counts: Int[np.ndarray, "owner"],
) -> tuple[Int[np.ndarray, "row"], Int[np.ndarray, "row"]]:
    """Give each owner so many rows. Return each row's owner, and its place among the owner's."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - starts_of(counts)[owners]


def starts_of(counts: Int[np.ndarray, "owner"]) -> Int[np.ndarray, "owner"]:
    """Return each owner's first row, where each has so many."""
    return np.asarray(np.cumsum(counts) - counts)


def rows_from(
    starts: Int[np.ndarray, "run"], counts: Int[np.ndarray, "run"]
) -> Int[np.ndarray, "_"]:
    """Return runs of so many consecutive rows, end to end."""
    return np.asarray(np.repeat(starts - starts_of(counts), counts) + np.arange(counts.sum()))


def sort_rows(*keys: Shaped[np.ndarray, "row"]) -> Int[np.ndarray, "row"]:
    """Return the rows in the order of their keys, of which the first matters most."""
    n = len(keys[0])
    return np.asarray(np.sort(_as_one_key(*keys, np.arange(n))) % max(n, 1))


def group_rows(
    *keys: Shaped[np.ndarray, "row"],
) -> tuple[Int[np.ndarray, "row"], Int[np.ndarray, "group"]]:
    """Number the distinct keys in rising order. Return each row's group, and a row of each."""
    key = _as_one_key(*keys)
    order = sort_rows(key)
    is_first = np.diff(key[order], prepend=-1) > 0
    groups = np.empty(len(order), np.int64)
    groups[order] = np.cumsum(is_first) - 1
    return groups, order[is_first]


def _as_one_key(*keys: Shaped[np.ndarray, "row"]) -> Int[np.ndarray, "row"]:
    """Return whole numbers in the keys' order, which sort ten times as fast as several keys."""
    joined = np.zeros(len(keys[0]), np.int64)
    for key in keys if len(joined) else ():
        if key.dtype.kind not in "bi" or int(key.max()) - int(key.min()) >= 2**31:
            key = np.unique(key, return_inverse=True)[1]
        digits = key.astype(np.int64) - int(key.min())
        if (int(joined.max()) + 1) * (base := int(digits.max()) + 1) >= 2**63:
            joined = np.unique(joined, return_inverse=True)[1]
        joined = joined * base + digits
    return joined
