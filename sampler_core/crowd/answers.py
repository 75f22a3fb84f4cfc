"""A study as the fits see it: the labels that may be true in each case, and what readers said."""

from typing import NamedTuple

import numpy as np

from sampler_core.axes import Bool, Float, Int
from sampler_core.crowd.screening import Roles, find_places
from sampler_core.plackett_luce.checks import NO_GOLD, REST
from sampler_core.plackett_luce.columns import ANONYMOUS, RankingColumns, group_rows, starts_of
from sampler_core.plackett_luce.places import Places

# Up to this many labels, each is a candidate in every case, and readers have confusions of their
# own. With more, the labels that nobody listed are one candidate, and a reader has only a skill.
FEW_LABELS = 16
# With so many cases of several readers or gold, a fit may move half of a lone answer.
_ENOUGH_CASES = 20
# No item's prior shape is less than the first, which keeps its strength in the range of a float.
# With no pool to beat, a label can lose every time, and below the second its chains barely move.
_LEAST_SHAPE, _LEAST_WITHOUT_POOL = 0.05, 0.5


class Candidates(NamedTuple):
    """The labels of each case, in order of both. Among many labels, each case's REST is first."""

    case: Int[np.ndarray, "candidate"]
    label: Int[np.ndarray, "candidate"]
    is_listed: Bool[np.ndarray, "candidate"]
    is_shown: Bool[np.ndarray, "candidate"]  # some reader saw it, or it is the gold
    may_be_true: Bool[np.ndarray, "candidate"]

    @property
    def is_pooled(self) -> Bool[np.ndarray, "candidate"]:
        """Which candidates take part though nobody listed them. They are one item, the pool."""
        return np.asarray(self.is_shown & ~self.is_listed)

    def largest(self, values: Float[np.ndarray, "candidate"]) -> Float[np.ndarray, "case"]:
        """Return each case's largest value."""
        return np.maximum.reduceat(values, starts_of(np.bincount(self.case)))

    def normalised(self, values: Float[np.ndarray, "candidate"]) -> Float[np.ndarray, "candidate"]:
        """Scale each case's values to sum to 1. Where all are 0, they stay so."""
        return np.asarray(values / np.maximum(np.bincount(self.case, values), 1e-300)[self.case])

    def shares_of(self, shares: Float[np.ndarray, "label"]) -> Float[np.ndarray, "candidate"]:
        """Give each candidate its label's share, and the REST what is left."""
        own = np.append(shares, 0)[self.label]
        left = np.maximum(shares.sum() - np.bincount(self.case, own), shares.min())
        return np.asarray(np.where(self.label == REST, left[self.case], own))

    def chances(
        self, evidence: Float[np.ndarray, "candidate"], base_rates: Float[np.ndarray, "label"]
    ) -> Float[np.ndarray, "candidate"]:
        """Return each candidate's chance of being true, given its log likelihood."""
        logs = np.where(self.may_be_true, evidence + np.log(self.shares_of(base_rates)), -np.inf)
        return self.normalised(np.exp(logs - self.largest(logs)[self.case]))

    def item_shapes(
        self, shapes: Float[np.ndarray, "candidate"]
    ) -> tuple[Float[np.ndarray, "listing"], Float[np.ndarray, "case"]]:
        """Return the prior shapes of the listed labels, and of each pool: 0 if there is none."""
        pools = np.bincount(self.case, shapes * self.is_pooled).clip(_LEAST_SHAPE)
        has_pool = np.bincount(self.case, self.is_pooled) > 0
        least = np.where(has_pool, _LEAST_SHAPE, _LEAST_WITHOUT_POOL)[self.case]
        return np.maximum(shapes, least)[self.is_listed], pools * has_pool

    def split_pools(
        self,
        shapes: Float[np.ndarray, "candidate"],
        listed: Float[np.ndarray, "listing"],
        pools: Float[np.ndarray, "case"],
    ) -> Float[np.ndarray, "candidate"]:
        """Share out the items' means. No ranking parts a pool's labels, so their prior does."""
        means = self.normalised((shapes + 1e-12) * self.is_pooled) * pools[self.case]
        means[self.is_listed] = listed
        return np.asarray(means)


class Answers(NamedTuple):
    """Rankings with their candidates. A named reader's rounds of a case share one weight."""

    n_cases: int
    n_labels: int
    n_readers: int  # the named ones
    is_dense: bool  # whether every label is a candidate in every case
    candidates: Candidates
    places: Places
    candidate: Int[np.ndarray, "row"]
    weight: Float[np.ndarray, "row"]  # 0 if its reader says nothing
    votes: Bool[np.ndarray, "row"]
    is_one_sided: Bool[np.ndarray, "row"]
    teaches: Bool[np.ndarray, "case"]  # a lone answer doesn't show how often its reader is right
    has_gold: Bool[np.ndarray, "case"]

    @property
    def first_choices(self) -> Float[np.ndarray, "row"]:
        """Each ranking's weight, shared among the labels in its first place."""
        return np.asarray(self.weight * (self.places.n_before == 0) / self.places.n_tied)

    @property
    def plain_firsts(self) -> Bool[np.ndarray, "row"]:
        """Which rows are first choices among all labels, by readers who are not one-sided."""
        places = self.places
        return np.asarray((places.n_before == 0) & ~places.rows.unseen & ~self.is_one_sided)

    def by_candidate(self, values: Float[np.ndarray, "row"]) -> Float[np.ndarray, "candidate"]:
        """Add up the values of each candidate's rows."""
        return np.bincount(self.candidate, values, len(self.candidates.case))

    def by_label(self, values: Float[np.ndarray, "candidate"]) -> Float[np.ndarray, "label"]:
        """Add up the values of each label's candidates, leaving out every REST."""
        return np.bincount(self.candidates.label - REST, values, self.n_labels + 1)[1:]

    def vote(self) -> Float[np.ndarray, "candidate"]:
        """Return the shares of the first choices among all labels. A case may have none."""
        counts = self.first_choices * self.votes * ~self.places.rows.unseen
        return self.candidates.normalised(self.by_candidate(counts) * self.candidates.may_be_true)

    def held_chances(self) -> tuple[Float[np.ndarray, "candidate"], Float[np.ndarray, "case"]]:
        """Return the chances that a fit must leave with the vote's winners, and the part left free.

        It could else explain one-sided readers by making one label always true. It could do the
        same with lone readers, unless enough cases show how often they err.
        """
        candidates, case, vote = self.candidates, self.candidates.case, self.vote()
        lead = np.bincount(self.places.rows.case, self.first_choices * (2 * self.is_one_sided - 1))
        part = np.maximum(lead > 0, ~self.teaches / (1 + self.teaches.sum() / _ENOUGH_CASES))
        is_winner = vote > candidates.largest(vote)[case] - 1e-9
        held = candidates.normalised(vote * is_winner) * part[case]
        return held, (1 - np.bincount(case, held)).clip(0)


def find_answers(
    rankings: RankingColumns,
    gold: Int[np.ndarray, "case"],
    roles: Roles,
    n_labels: int,
    *,
    is_dense: bool,
) -> Answers:
    """Lay out some cases. Each must have a row."""
    places, n_cases = find_places(rankings, n_labels), len(gold)
    rows = places.rows
    if is_dense:
        case, label = np.divmod(np.arange(n_cases * n_labels), n_labels)
        candidate = rows.case * n_labels + rows.label
    else:
        case = np.concatenate([rows.case, *[np.arange(n_cases)] * 2])
        label = np.concatenate([rows.label, np.full(n_cases, REST), np.maximum(gold, REST)])
        candidate, examples = group_rows(case, label)
        candidate, case, label = candidate[: len(rows.case)], case[examples], label[examples]
    is_listed = np.bincount(candidate, minlength=len(case)) > 0
    has_gold, is_gold = gold != NO_GOLD, (label == gold[case]) & (label != REST)
    has_rest = np.bincount(case, label != REST) < n_labels
    is_linked = np.bincount(rows.case, ~rows.unseen) > 0
    is_shown = is_listed | is_gold | (is_linked[case] & ((label != REST) | has_rest[case]))
    may_be_true = np.where(has_gold[case], is_gold, is_shown)
    candidates = Candidates(case, label, is_listed, is_shown, may_be_true)

    answer, _ = group_rows(rows.case, rows.reader)
    n_rounds = np.bincount(answer, 1 / places.n_listed)[answer]
    weight = rows.weight / np.where(rows.reader == ANONYMOUS, 1, n_rounds)
    weight *= roles.is_fitted[rows.reader]
    return Answers(
        *(n_cases, n_labels, len(roles.votes) - 1, is_dense, candidates, places, candidate, weight),
        votes=roles.votes[rows.reader],
        is_one_sided=roles.is_one_sided[rows.reader],
        teaches=(np.bincount(rows.case, weight / places.n_listed) > 1.5) | has_gold,
        has_gold=has_gold,
    )
