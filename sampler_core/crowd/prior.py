"""A case's Plackett-Luce prior: how readers answer other cases of its likely true labels.

These are equations 32 and 33 of docs/method.md.
"""

from typing import NamedTuple

import numpy as np
import scipy

from sampler_core.axes import Bool, Float, Int
from sampler_core.crowd.answers import Answers
from sampler_core.plackett_luce.checks import REST, Forecasts
from sampler_core.plackett_luce.columns import expand, group_rows, sort_rows

# A label at place p, in a tie of t, counts as this to the power p - 1, over the root of t.
PLACE_DECAY = 0.7
# A true label's row starts from so many answers at the study's accuracy and shares.
PRIOR_ANSWERS = 4.0
# Among many labels, a row names up to so many others, and a case so many that nobody listed.
NAMED_LABELS = 64
# A candidate less likely than this neither teaches nor uses a row's pairs.
_LEAST_TRUTH = 0.005
# Widening a posterior leaves each label at least this part of its prior shape.
_KEPT = 1 / 8


class ConfusionRows(NamedTuple):
    """What readers answered, by the case's true label. Each count is weighted by its chance."""

    shares: Float[np.ndarray, "label"]  # of the answers that are not the true label
    n_answers: Float[np.ndarray, "label"]
    n_right: Float[np.ndarray, "label"]  # those that put the true label first
    true: Int[np.ndarray, "pair"]  # rising
    given: Int[np.ndarray, "pair"]  # another label
    n_given: Float[np.ndarray, "pair"]


class Spread(NamedTuple):
    """How far cases stray from their rows, as hidden readers show."""

    row_weight: float  # in a case's mean shares, its row is worth so many of its own readers
    sharpness: float  # multiplies the odds that a reader puts the true label first
    concentration: float  # of the shares of cases that have the same true label


class Expected(NamedTuple):
    """What other cases suggest for some cases' candidates, and for some labels within a REST."""

    answers: Answers
    truths: Float[np.ndarray, "candidate"]
    accuracy: Float[np.ndarray, "candidate"]  # the chance that it comes first, if it is true
    mistakes: Float[np.ndarray, "candidate"]  # its share of the first choices that are not true
    named_case: Int[np.ndarray, "named"]
    named_label: Int[np.ndarray, "named"]
    named_part: Float[np.ndarray, "named"]  # of its case's REST

    def mean_shares(self) -> Float[np.ndarray, "candidate"]:
        """Return the shares of first choices that other cases suggest (equation 32)."""
        case = self.answers.candidates.case
        mistaken = np.bincount(case, self.truths * (1 - self.accuracy))[case]
        return np.asarray(self.truths * self.accuracy + mistaken * self.mistakes)

    def shapes(self, spread: Spread) -> Float[np.ndarray, "candidate"]:
        """Return each candidate's prior shape (equation 33).

        A posterior must be as wide as cases of one label differ, and wider if the label is in
        doubt. So its shapes are lowered, as far as they can be, to that width and the same mean.
        """
        answers, truths, case = self.answers, self.truths, self.answers.candidates.case
        sharpened = spread.sharpness * self.accuracy
        accuracy = sharpened / (sharpened + 1 - self.accuracy)
        means = self._replace(accuracy=accuracy).mean_shares()
        counts = answers.by_candidate(answers.first_choices * answers.votes)
        shapes, n = spread.row_weight * means + counts, np.bincount(case, counts)
        total = np.bincount(case, shapes)
        # The variances of the shares, summed: between the true labels, and in all.
        odds = truths / np.maximum(1 - truths, 1e-9) * (truths < 0.999)
        between = np.bincount(case, odds * (accuracy - means) ** 2)
        between *= (spread.concentration / (spread.concentration + n)) ** 2
        most = np.maximum(1 - np.bincount(case, shapes**2) / total**2, 1e-9)
        variance = np.maximum(most - between, 0) / (spread.concentration + n + 1) + between
        own = counts / np.maximum(shapes, 1e-300)
        least = answers.candidates.largest(own + (1 - own) * _KEPT)
        return np.asarray(np.clip((most / variance - 1) / total, least, 1)[case] * shapes - counts)

    def with_named(self, values: Float[np.ndarray, "candidate"]) -> Float[np.ndarray, "row"]:
        """Add a value for each of the likeliest labels of a REST, which the REST gives up."""
        rests, values = np.flatnonzero(self.answers.candidates.label == REST), values.copy()
        parts = values[rests[self.named_case]] * self.named_part
        values[rests] *= (1 - np.bincount(self.named_case, self.named_part, len(rests))).clip(0)
        return np.append(values, parts)

    def forecasts(
        self, plausibility: Float[np.ndarray, "candidate"], p_true: Float[np.ndarray, "candidate"]
    ) -> Forecasts:
        """Return a row for each candidate, and then for each of the likeliest labels of a REST."""
        candidates = self.answers.candidates
        return Forecasts(
            case=np.append(candidates.case, self.named_case),
            label=np.append(candidates.label, self.named_label),
            plausibility=self.with_named(plausibility),
            p_top1=self.with_named(p_true),
            listed=np.pad(candidates.is_listed, (0, len(self.named_case))),
        )


class _Tally:
    """What each case adds to the rows, as arrays over the candidates."""

    def __init__(self, answers: Answers, truths: Float[np.ndarray, "candidate"]) -> None:
        candidates, places = answers.candidates, answers.places
        weight, firsts = answers.weight * answers.votes, answers.first_choices * answers.votes
        listings = weight * PLACE_DECAY**places.n_before / np.sqrt(places.n_tied)
        n = np.bincount(places.rows.case, weight / places.n_listed) * answers.teaches
        # A label that was shown more often gains nothing by that.
        unseen = weight * places.rows.unseen
        n_below = np.bincount(places.rows.case, (weight - unseen) / places.n_listed)
        shown = np.maximum(n_below[candidates.case] + answers.by_candidate(unseen), 1e-9)
        self.n_answers = (n / (0.9 + 0.1 * n))[candidates.case]
        self.firsts = candidates.normalised(answers.by_candidate(firsts) / shown)
        self.listings = candidates.normalised(answers.by_candidate(listings) / shown)
        self.is_likely = (truths > _LEAST_TRUTH) & (candidates.label != REST)


def count_rows(answers: Answers, truths: Float[np.ndarray, "candidate"]) -> ConfusionRows:
    """Count a study's answers against its likely true labels."""
    tally = _Tally(answers, truths)
    taught = truths * tally.n_answers
    pairs = _by_case(answers, taught * tally.is_likely).T @ _by_case(answers, tally.listings)
    true, given, counts = scipy.sparse.find(pairs)
    kept = _largest(true, counts * (true != given), NAMED_LABELS)
    shares = answers.by_label(tally.listings * (1 - truths) * np.maximum(tally.n_answers, 1)) + 1
    totals = answers.by_label(taught), answers.by_label(taught * tally.firsts)
    return ConfusionRows(shares / shares.sum(), *totals, true[kept], given[kept], counts[kept])


def expect(
    rows: ConfusionRows, answers: Answers, truths: Float[np.ndarray, "candidate"]
) -> Expected:
    """Average the rows by each case's chances of their labels.

    A case's own answers are taken out of the counts, or they would be heard twice.
    """
    candidates, tally = answers.candidates, _Tally(answers, truths)
    case, label, taught = candidates.case, candidates.label, truths * tally.n_answers
    is_rest, shares = label == REST, candidates.shares_of(rows.shares)
    usual = (rows.n_right.sum() + 1) / (rows.n_answers.sum() + 2)
    n_answers = np.maximum(rows.n_answers[label] - taught, 0)
    n_right = np.clip(rows.n_right[label] - taught * tally.firsts, 0, n_answers)
    accuracy = (n_right + PRIOR_ANSWERS * usual) / (n_answers + PRIOR_ANSWERS)
    accuracy = np.where(is_rest, usual, accuracy)

    # What each true label's mistakes weigh: for each count in its row, and for the shares.
    n_given = np.bincount(rows.true, rows.n_given, answers.n_labels)[label]
    n_given = np.maximum(n_given - taught * (1 - tally.listings), 0) * tally.is_likely
    per_count = truths * (1 - accuracy) / (n_given + PRIOR_ANSWERS)
    per_share = per_count * PRIOR_ANSWERS / np.where(is_rest, 1, np.maximum(1 - shares, 1e-9))
    by_shares, own = np.bincount(case, per_share), per_count * taught * tally.is_likely

    # The cells are the candidates, the labels in their rows, and the commonest labels.
    pairs = scipy.sparse.csr_array((rows.n_given, (rows.true, rows.given)), [answers.n_labels] * 2)
    given = (_by_case(answers, per_count * tally.is_likely) @ pairs).tocoo()
    commonest = np.argsort(-rows.shares, kind="stable")[: 0 if answers.is_dense else NAMED_LABELS]
    cases = np.concatenate([case, given.row, np.arange(answers.n_cases).repeat(len(commonest))])
    labels = np.concatenate([label, given.col, np.tile(commonest, answers.n_cases)])
    cell, examples = group_rows(cases, labels)
    own_cell, given_cell, _ = np.split(cell, [len(case), len(case) + given.nnz])
    counted = np.bincount(given_cell, given.data, len(examples))

    heard = tally.listings * (np.bincount(case, own)[case] - own)
    mistakes = np.maximum(counted[own_cell] - heard, 0)
    mistakes += shares * np.maximum(by_shares[case] - per_share * ~is_rest, 0)
    others = np.delete(examples, own_cell)
    cases, labels, counted = cases[others], labels[others], counted[cell[others]]
    mistakes[is_rest] += np.bincount(cases, counted, answers.n_cases)[case[is_rest]]
    parts = (counted + by_shares[cases] * rows.shares[labels]) / mistakes[is_rest][cases]
    named = _largest(cases, parts, NAMED_LABELS)
    mistakes = candidates.normalised((mistakes + 1e-12) * candidates.is_shown)
    return Expected(answers, truths, accuracy, mistakes, cases[named], labels[named], parts[named])


def _by_case(answers: Answers, values: Float[np.ndarray, "candidate"]) -> "scipy.sparse.csr_array":
    """Return the values as a matrix of cases by labels. A REST's value must be 0."""
    cells = answers.candidates.case[values != 0], answers.candidates.label[values != 0]
    return scipy.sparse.csr_array((values[values != 0], cells), (answers.n_cases, answers.n_labels))


def _largest(
    groups: Int[np.ndarray, "row"], values: Float[np.ndarray, "row"], n: int
) -> Bool[np.ndarray, "row"]:
    """Mark the n largest values above 0 in each group."""
    order = sort_rows(groups, -values.astype(np.float32).view(np.int32))
    is_kept = np.zeros(len(groups), bool)
    is_kept[order] = expand(np.bincount(groups))[1] < n
    return is_kept & (values > 0)
