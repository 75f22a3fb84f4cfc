"""Where each label stands in its ranking, and sums over the labels around it."""

from typing import NamedTuple, Self

import numpy as np

from sampler_core.axes import Float, Int
from sampler_core.plackett_luce.columns import RankingColumns, sort_rows, starts_of


class Places(NamedTuple):
    """Rankings in order of case, ranking and place. Labels that share a place are a tie."""

    rows: RankingColumns  # the rankings are numbered from 0
    first_row: Int[np.ndarray, "row"]  # of its ranking
    n_before: Int[np.ndarray, "row"]
    n_tied: Int[np.ndarray, "row"]  # 1 if it has its place to itself
    n_listed: Int[np.ndarray, "row"]

    @classmethod
    def of(cls, rankings: RankingColumns) -> Self:
        """Sort the rows, and count."""
        rows = rankings.take(sort_rows(rankings.case, rankings.ranking, rankings.place))
        opens = (np.diff(rows.case, prepend=-1) != 0) | (np.diff(rows.ranking, prepend=-1) != 0)
        ranking = np.cumsum(opens) - 1
        tie = np.cumsum(opens | (np.diff(rows.place, prepend=0) != 0)) - 1
        n_listed, n_tied = np.bincount(ranking), np.bincount(tie)
        first_row = starts_of(n_listed)[ranking]
        n_before = starts_of(n_tied)[tie] - first_row
        rows = rows._replace(ranking=ranking)
        return cls(rows, first_row, n_before, n_tied[tie], n_listed[ranking])

    def sums(self, values: Float[np.ndarray, "row"]) -> Float[np.ndarray, "3 row"]:
        """Add up the values of each row's ranking: before its tie, in it, and after it."""
        running, start = np.append(0, np.cumsum(values)), self.first_row + self.n_before
        ends = self.first_row, start, start + self.n_tied, self.first_row + self.n_listed
        return np.diff([running[end] for end in ends], axis=0)
