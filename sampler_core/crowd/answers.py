"""A study as the fits see it: the labels that may be true in each case, and what readers said."""

from typing import NamedTuple

import numpy as np

from sampler_core.axes import Bool, Float, Int
from sampler_core.crowd.screening import Roles
from sampler_core.plackett_luce.checks import NO_GOLD, REST
from sampler_core.plackett_luce.columns import ANONYMOUS, RankingColumns, group_rows, starts_of
from sampler_core.plackett_luce.places import Places

# Up to this many labels, each is a candidate in every case, and readers have confusions of their
# own. With more, the labels that nobody listed are one candidate, and a reader has only a skill.
FEW_LABELS = 16
# With so many cases of several readers or gold, a fit may move half of a lone answer.
_ENOUGH_CASES = 20


class Candidates(NamedTuple):
    """The labels of each case, in order of both. Among many labels, each case's REST is first."""

    case: Int[np.ndarray, "candidate"]
    label: Int[np.ndarray, "candidate"]
    is_listed: Bool[np.ndarray, "candidate"]
    is_shown: Bool[np.ndarray, "candidate"]  # some reader saw it, or it is the gold
    may_be_true: Bool[np.ndarray, "candidate"]

    @property
    def is_pooled(self) -> Bool[np.ndarray, "candidate"]:
        """Those that take part though nobody listed them. The sampler has them as one item."""
        return np.asarray(self.is_shown & ~self.is_listed)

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
        """Return each one's chance of being true, given its log likelihood."""
        logs = np.where(self.may_be_true, evidence + np.log(self.shares_of(base_rates)), -np.inf)
        highest = np.maximum.reduceat(logs, starts_of(np.bincount(self.case)))
        return self.normalised(np.exp(logs - highest[self.case]))


class Answers(NamedTuple):
    """Rankings with their candidates. A named reader's rounds of a case share one weight."""

    n_labels: int
    is_dense: bool  # whether every label is a candidate in every case
    candidates: Candidates
    places: Places  # a ranking of all the labels is not `unseen`
    candidate: Int[np.ndarray, "row"]
    weight: Float[np.ndarray, "row"]  # 0 if its reader says nothing
    votes: Bool[np.ndarray, "row"]
    is_one_sided: Bool[np.ndarray, "row"]
    n_readers: Float[np.ndarray, "case"]  # their summed weight
    has_gold: Bool[np.ndarray, "case"]

    @property
    def first_choices(self) -> Float[np.ndarray, "row"]:
        """Each ranking's weight, shared among the labels in its first place."""
        return np.asarray(self.weight * (self.places.n_before == 0) / self.places.n_tied)

    @property
    def teaches(self) -> Bool[np.ndarray, "case"]:
        """A lone answer shows nothing of how often its reader is right."""
        return np.asarray((self.n_readers > 1.5) | self.has_gold)

    def by_candidate(self, values: Float[np.ndarray, "row"]) -> Float[np.ndarray, "candidate"]:
        """Add up the values of each candidate's rows."""
        return np.bincount(self.candidate, values, len(self.candidates.case))

    def by_label(self, values: Float[np.ndarray, "candidate"]) -> Float[np.ndarray, "label"]:
        """Add up the values of each label's candidates, leaving out every REST."""
        n = self.n_labels
        return np.bincount(self.candidates.label % (n + 1), values, n + 1)[:n]

    def vote(self) -> Float[np.ndarray, "candidate"]:
        """Return the shares of the first choices among all labels. A case may have none."""
        counts = self.first_choices * self.votes * ~self.places.rows.unseen
        return self.candidates.normalised(self.by_candidate(counts) * self.candidates.may_be_true)

    def held_chances(self) -> Float[np.ndarray, "candidate"]:
        """Return the part of each chance that a fit must leave with the winners of the vote.

        It could else explain one-sided readers by making one label always true. It could do the
        same with lone readers, unless enough cases show how often they err.
        """
        case, counts, vote = self.candidates.case, self.first_choices, self.vote()
        lead = np.bincount(self.places.rows.case, counts * (2.0 * self.is_one_sided - 1))
        part = np.maximum(lead > 0, ~self.teaches / (1 + self.teaches.sum() / _ENOUGH_CASES))
        best = np.maximum.reduceat(vote, starts_of(np.bincount(case)))
        return np.asarray(
            self.candidates.normalised(vote * (vote > best[case] - 1e-9)) * part[case]
        )


def find_answers(
    rankings: RankingColumns,
    gold: Int[np.ndarray, "case"],
    roles: Roles,
    n_labels: int,
    *,
    is_dense: bool,
) -> Answers:
    """Lay out some cases. Each must have a row."""
    places = Places.of(rankings)
    rows = places.rows._replace(unseen=places.rows.unseen & (places.n_listed < n_labels))
    places, n_cases = places._replace(rows=rows), len(gold)
    if is_dense:
        case, label = np.divmod(np.arange(n_cases * n_labels), n_labels)
        candidate = rows.case * n_labels + rows.label
    else:
        case = np.concatenate([rows.case, *[np.arange(n_cases)] * 2])
        label = np.concatenate([rows.label, np.full(n_cases, REST), np.maximum(gold, REST)])
        candidate, each = group_rows(case, label)
        candidate, case, label = candidate[: len(rows.case)], case[each], label[each]
    is_listed = np.bincount(candidate, minlength=len(case)) > 0
    has_gold, is_gold = gold != NO_GOLD, (label == gold[case]) & (label != REST)
    has_rest = np.bincount(case, label != REST) < n_labels
    is_linked = np.bincount(rows.case, ~rows.unseen) > 0
    is_shown = is_listed | is_gold | (is_linked[case] & ((label != REST) | has_rest[case]))
    candidates = Candidates(
        case, label, is_listed, is_shown, np.where(has_gold[case], is_gold, is_shown)
    )

    answer, _ = group_rows(rows.case, rows.reader)
    n_rounds = np.bincount(answer, 1 / places.n_listed)[answer]
    weight = rows.weight / np.where(rows.reader == ANONYMOUS, 1, n_rounds)
    weight *= roles.is_fitted[rows.reader]
    return Answers(
        *(n_labels, is_dense, candidates, places, candidate, weight),
        votes=roles.votes[rows.reader],
        is_one_sided=roles.is_one_sided[rows.reader],
        n_readers=np.bincount(rows.case, weight / places.n_listed),
        has_gold=has_gold,
    )
