"""Finding the readers whose first choices say nothing about a case (equation 23)."""

from typing import NamedTuple

import numpy as np
import scipy

from sampler_core.axes import Bool, Float, Int
from sampler_core.plackett_luce.checks import NO_GOLD
from sampler_core.plackett_luce.columns import ANONYMOUS, RankingColumns, group_rows, sort_rows
from sampler_core.plackett_luce.places import Places

# The log odds that a reader is informative follow the study's share of such, within these bounds.
_PRIOR_LOG_ODDS = 0.5, 3.0
# A reader's habit starts from so many answers at the study's shares.
_HABIT_ANSWERS = 5
# As a witness, gold weighs as much as so many readers.
_GOLD_WEIGHT = 4
_ROUNDS = 5
# An informative reader may have only this part of the usual one's kappa, unless they nearly
# always give one label: they stray from it this much less often than the study does.
_WEAKEST, _LEAST_VARIETY = 0.25, 0.2


class Roles(NamedTuple):
    """How each reader's answers are used. The last reader is anyone anonymous or new."""

    votes: Bool[np.ndarray, "reader"]  # they agree with others beyond chance, or may
    is_fitted: Bool[np.ndarray, "reader"]  # they vote, or a fit may yet find sense in their answers
    is_one_sided: Bool[np.ndarray, "reader"]  # they give one label, on the cases that they choose


def find_places(rankings: RankingColumns, n_labels: int) -> Places:
    """Return where each label stands in its ranking. One of all the labels is not `unseen`."""
    places = Places.of(rankings)
    unseen = places.rows.unseen & (places.n_listed < n_labels)
    return places._replace(rows=places.rows._replace(unseen=unseen))


def screen_readers(rankings: RankingColumns, gold: Int[np.ndarray, "case"], n_labels: int) -> Roles:
    """Set each reader beside the others of their cases, as far as those are to be believed.

    Agreeing with a witness counts only beyond that witness's habit. So readers who always give one
    answer can't vouch for each other, however many they are.
    """
    n = int(rankings.reader.max()) + 2  # the last stands for the anonymous
    case, reader, label, part = _first_choices(find_places(rankings, n_labels), gold, n)
    if not len(case):
        return Roles(np.ones(n, bool), np.ones(n, bool), np.zeros(n, bool))
    shares = (np.bincount(label, part, n_labels) + 1) / (part.sum() + n_labels)
    givers, given, counts = scipy.sparse.find(scipy.sparse.coo_array((part, (reader, label))))
    order, favourite = sort_rows(counts, -given), np.zeros(n, np.int64)
    favourite[givers[order]] = given[order]  # a reader's last, and so their commonest, stays
    is_favourite = label == favourite[reader]
    n_favourite = np.bincount(reader, part * is_favourite, n)
    n_answers = np.bincount(reader, part, n)
    is_named = np.arange(n) < n - 1

    # A witness's habit is judged from their other cases, and is the study's but for its favourite.
    answer, _ = group_rows(case, reader)
    own, usual = favourite[reader], shares[favourite][reader]
    here = [np.bincount(answer, values)[answer] for values in (part * is_favourite, part)]
    habit = (n_favourite[reader] - here[0] + _HABIT_ANSWERS * usual) / (
        n_answers[reader] - here[1] + _HABIT_ANSWERS
    )
    spread = np.where(is_named[reader], (1 - habit) / np.maximum(1 - usual, 1e-9), 1)
    extra = 1 - spread
    variety = np.bincount(reader, part * spread.clip(0, 1), n) / np.maximum(n_answers, 1e-9)
    cell, own_cell = np.split(group_rows(np.tile(case, 2), np.append(label, own))[0], 2)

    def of_others(values: Float[np.ndarray, "row"]) -> Float[np.ndarray, "row"]:
        return np.asarray(np.bincount(case, values)[case] - np.bincount(answer, values)[answer])

    belief, quality = np.full(n, 0.5), variety**2
    for _ in range(_ROUNDS):
        weight = part * quality[reader]
        witnesses = np.maximum(of_others(weight), 1e-9)
        agreeing = (np.bincount(cell, weight)[cell] - weight) / witnesses
        favouring = np.bincount(own_cell, weight * extra, cell.max() + 1)[cell]
        favouring -= np.bincount(answer, weight * extra)[answer] * is_favourite
        luck = (of_others(weight * spread) * shares[label] + favouring) / witnesses
        luck = luck.clip(1e-6, 1 - 1e-6)
        # Many witnesses of one case are worth about two, as they share its truth.
        worth = np.minimum(part, 1) * witnesses / np.maximum((1 + witnesses) / 2, 1)
        heard = worth * quality[reader]
        kappa = np.clip((heard @ (agreeing - luck) + 1) / (heard @ (1 - luck) + 2), 0, 0.95)
        effect = kappa * np.where(variety > _LEAST_VARIETY, _WEAKEST, 1)[reader]
        gains = agreeing * np.log1p(effect * (1 / luck - 1)) + (1 - agreeing) * np.log1p(-effect)
        prior = np.log((belief[is_named].sum() + 2) / ((1 - belief[is_named]).sum() + 1))
        log_odds = np.bincount(reader, worth * gains, n) + np.clip(prior, *_PRIOR_LOG_ODDS)
        belief = np.where(is_named, scipy.special.expit(log_odds), 1)
        beyond, most = (np.bincount(reader, worth * (share - luck), n) for share in (agreeing, 1))
        skill = np.clip((beyond + kappa) / (most + 1) / max(kappa, 1e-3), 0, 1)
        quality = belief * variety**2 * np.where(is_named, skill, 1)

    has_one_label = is_named & (n_answers >= _HABIT_ANSWERS) & (n_favourite > n_answers - 1e-6)
    # One label for nearly every case is no choice of cases, unless no one else says more.
    is_idle = has_one_label & (n_answers >= 0.9 * len(gold))
    is_idle &= ((belief >= 0.5) & (n_answers - n_favourite > 2)).any()
    votes = (belief >= 0.5) & ~is_idle
    return Roles(votes, votes | ~has_one_label, votes & has_one_label)


def _first_choices(places: Places, gold: Int[np.ndarray, "case"], n: int) -> tuple[np.ndarray, ...]:
    """Return the columns case, reader, label and part. A named reader's parts of a case sum to 1.

    Only a choice among all the labels can be set beside another. Gold is anonymous.
    """
    is_first, known = (places.n_before == 0) & ~places.rows.unseen, np.flatnonzero(gold != NO_GOLD)
    rows = places.rows.take(is_first)
    answer, part = group_rows(rows.case, rows.reader)[0], rows.weight / places.n_tied[is_first]
    part /= np.where(rows.reader == ANONYMOUS, 1, np.bincount(answer, part)[answer])
    case, label = np.append(rows.case, known), np.append(rows.label, gold[known])
    reader = np.append(rows.reader, np.full(len(known), ANONYMOUS)) % n
    same, examples = group_rows(case, reader, label)
    part = np.bincount(same, np.append(part, np.full(len(known), _GOLD_WEIGHT)))
    return case[examples], reader[examples], label[examples], part
