"""A case as this model sees it: its items, and each reader's choice events among them."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sampler_core.plackett_luce.checks import NO_GOLD
from sampler_core.plackett_luce.columns import RankingColumns, expand, find_listings, group_rows

if TYPE_CHECKING:
    from jaxtyping import Bool, Float, Int

# Among many labels, each case has two further items: one unlisted label that is a candidate for
# the truth in this sweep, and all the other unlisted labels together.
GUEST, POOL = -1, -2


class Items(NamedTuple):
    """The items of some cases, in order of case, and the item of each row of their rankings."""

    case: Int[np.ndarray, "item"]
    label: Int[np.ndarray, "item"]
    irn: Float[np.ndarray, "item"]  # 0 if no reader listed it
    may_be_true: Bool[np.ndarray, "item"]
    of_row: Int[np.ndarray, "row"]
    starts: Int[np.ndarray, "case"]
    counts: Int[np.ndarray, "case"]
    n_unlisted: Int[np.ndarray, "case"]  # the labels that have no item of their own


class Events(NamedTuple):
    """Choice events, in order of case. An alternative is an item that takes part in an event."""

    case: Int[np.ndarray, "event"]
    reader: Int[np.ndarray, "event"]
    repeats: Float[np.ndarray, "event"]  # each repeat of a tie is an event of its own
    is_tie: Bool[np.ndarray, "event"]
    event: Int[np.ndarray, "alternative"]
    item: Int[np.ndarray, "alternative"]
    waits: Bool[np.ndarray, "alternative"]  # whether it is in the choice set
    picks: Float[np.ndarray, "alternative"]


def find_items(
    rankings: RankingColumns, gold: Int[np.ndarray, "case"], n_labels: int, *, is_dense: bool
) -> Items:
    """Return each case's items: every label, or its listed and gold ones, a guest and a pool."""
    listings, cases = find_listings(rankings), np.arange(len(gold))
    others = [
        (cases, np.full(len(cases), kind))
        for kind in (range(n_labels) if is_dense else (GUEST, POOL))
    ]
    others.append((cases[gold != NO_GOLD], gold[gold != NO_GOLD]))
    case, label = map(np.concatenate, zip((listings.case, listings.label), *others, strict=True))
    item, firsts = group_rows(case, label < 0, abs(label))
    listed, case, label = item[: len(listings.case)], case[firsts], label[firsts]
    counts = np.bincount(case)
    return Items(
        case,
        label,
        irn=np.bincount(listed, listings.irn, len(firsts)),
        may_be_true=np.where(gold[case] == NO_GOLD, label != POOL, label == gold[case]),
        of_row=listed[listings.of_row],
        starts=np.cumsum(counts) - counts,
        counts=counts,
        n_unlisted=n_labels - np.bincount(case[label >= 0], minlength=len(cases)),
    )


def find_groups(
    rankings: RankingColumns,
) -> tuple[Int[np.ndarray, "row"], Int[np.ndarray, "event"], Bool[np.ndarray, "event"]]:
    """Return each row's event, a row of each event, and whether each is a tie.

    One reader's first picks from all the labels of a case are one event, however many they are.
    """
    group, _ = group_rows(rankings.ranking, rankings.place)
    is_tie = (np.bincount(group) > 1)[group]
    is_vote = ~is_tie & (rankings.place == 1) & ~rankings.unseen
    event, leaders = group_rows(rankings.case, rankings.reader, np.where(is_vote, -1, group))
    return event, leaders, is_tie[leaders]


def find_events(rankings: RankingColumns, items: Items, *, is_dense: bool) -> Events:
    """Break rankings into the factors of equation 3. If dense, every item is an alternative."""
    # For each ranking, the place of every item of its case: last if it lost, 0 if it took no part.
    ranking, firsts = group_rows(rankings.ranking)
    lengths = items.counts[rankings.case[firsts]]
    owner, offset = expand(lengths)
    case, first_cell = rankings.case[firsts][owner], np.cumsum(lengths) - lengths
    exists = (items.label[items.starts[case] + offset] >= 0) | (items.n_unlisted[case] > 0)
    places = (exists & ~rankings.unseen[firsts][owner]) * (len(items.case) + 1)
    offsets = items.of_row - items.starts[rankings.case]
    places[first_cell[ranking] + offsets] = rankings.place

    group, leaders, is_tie = find_groups(rankings)
    # A group that beat nothing says nothing.
    beats = rankings.place[leaders] < np.maximum.reduceat(places, first_cell)[ranking[leaders]]
    widths = lengths[ranking[leaders]]
    first_pick = np.cumsum(widths) - widths
    weights = np.where(is_tie[group], 1, rankings.weight)
    picks = np.bincount(first_pick[group] + offsets, weights, widths.sum())

    copied, _ = expand(np.where(is_tie, rankings.weight[leaders], 1) * beats)
    rows, is_tie = leaders[copied], is_tie[copied]
    event, offset = expand(widths[copied])
    behind = places[first_cell[ranking[rows]][event] + offset] - rankings.place[rows][event]
    alternatives = (
        event,
        items.starts[rankings.case[rows]][event] + offset,
        behind >= is_tie[event],
        picks[first_pick[copied][event] + offset],
    )
    return Events(
        rankings.case[rows],
        rankings.reader[rows],
        np.where(is_tie, 1, np.bincount(group, weights)[copied]),
        is_tie,
        *(column if is_dense else column[behind >= 0] for column in alternatives),
    )
