"""Cases as the model sees them: the choices that their readers made, each from a set of items."""

from typing import NamedTuple

import numpy as np

from sampler_core.axes import Bool, Float, Int
from sampler_core.plackett_luce.canonical import CanonicalCases
from sampler_core.plackett_luce.columns import expand, group_rows, rows_from, sort_rows, starts_of
from sampler_core.plackett_luce.hashes import hash_rows

# The events of a ranking share one sum of the items that it omits, if that saves so many terms.
LEAST_SAVING = 256


class CaseTooLargeError(ValueError):
    """A case is past the sampler's limits. `case` is its position among those given."""

    def __init__(self, cause: str, case: int = 0) -> None:
        super().__init__(cause, case)
        self.cause, self.case = cause, case

    def __str__(self) -> str:
        return f"case {self.case} is too large: {self.cause}"


class Events(NamedTuple):
    """The distinct factors of equation 3, by case. Each is told by the rows of one ranking."""

    case: Int[np.ndarray, "event"]
    ranking: Int[np.ndarray, "event"]
    repeats: Float[np.ndarray, "event"]
    first_row: Int[np.ndarray, "event"]
    n_tied: Int[np.ndarray, "event"]  # these rows are its members; a pick has none
    n_listed: Int[np.ndarray, "event"]  # the rows after those are in its choice set,
    n_omitted: Int[np.ndarray, "event"]  # and so are the items that the ranking omits,
    has_tail: Bool[np.ndarray, "event"]  # unless a tail holds those for it
    is_tail: Bool[np.ndarray, "event"]  # nobody chose: it only sums items for the events before it


class Choices(NamedTuple):
    """Cases end to end. Where the second word of a name is an axis, it holds rows of that axis."""

    item_case: Int[np.ndarray, "item"]
    item_picks: Float[np.ndarray, "item"]
    event_case: Int[np.ndarray, "event"]
    event_top: Int[np.ndarray, "event"]  # the first item of its choice set
    event_repeats: Float[np.ndarray, "event"]
    event_is_pick: Bool[np.ndarray, "event"]
    alternative_event: Int[np.ndarray, "alternative"]
    alternative_item: Int[np.ndarray, "alternative"]
    link_event: Int[np.ndarray, "link"]  # this event's choice set takes in
    link_tail: Int[np.ndarray, "link"]  # that of this one
    tied_event: Int[np.ndarray, "tied"]
    tied_item: Int[np.ndarray, "tied"]


def find_events(
    cases: CanonicalCases, reliability: int
) -> tuple[Events, Float[np.ndarray, "item"]]:
    """Break rankings into events, and merge identical ones. Also count each item's picks."""
    rows, n_items = cases.rankings, cases.n_items
    is_first = (np.diff(rows.ranking, prepend=-1) != 0) | (np.diff(rows.place, prepend=0) != 0)
    first, group = np.flatnonzero(is_first), np.cumsum(is_first) - 1
    groups, lengths = rows.take(first), np.bincount(rows.ranking)
    size, end = np.bincount(group), np.cumsum(lengths)[groups.ranking]
    n_omitted = (n_items[groups.case] - lengths[groups.ranking]) * ~groups.unseen
    # A group that beat nothing says nothing.
    repeats = 1.0 * reliability * groups.weight * (end - first - size + n_omitted > 0)
    picks = np.bincount(starts_of(n_items)[rows.case] + rows.label, repeats[group], n_items.sum())

    # The hash of the items in a run of rows is a difference of running sums, and so is a set's.
    names = hash_rows(np.arange(n_items.max()))
    before, whole = (np.cumsum(np.append(np.uint64(0), row)) for row in (names[rows.label], names))
    omitted = whole[n_items[groups.case]] - (before[end] - before[end - lengths[groups.ranking]])
    n_tied = size * (size > 1)
    tied, listed = before[first + n_tied] - before[first], before[end] - before[first + n_tied]
    same, kept = group_rows(hash_rows(listed + omitted * ~groups.unseen, tied, groups.case))
    repeats, n_tied = np.bincount(same, repeats), n_tied[kept]
    # A tie occurs a whole number of times. Any fraction is a pick of each member (Breslow 1974).
    spare = repeats % 1 * (n_tied > 0)
    both = np.c_[kept, kept], np.c_[n_tied, 0 * n_tied], np.c_[repeats - spare, spare * n_tied]
    kept, n_tied, repeats = (column[both[-1] > 0] for column in both)

    ranking, n_omitted = groups.ranking[kept], n_omitted[kept]
    has_tail = (np.bincount(ranking)[ranking] - 1) * n_omitted >= LEAST_SAVING
    events = Events(
        *(groups.case[kept], ranking, repeats, first[kept], n_tied),
        *((end - first)[kept] - n_tied, n_omitted * ~has_tail, has_tail, has_tail & False),
    )
    users = np.flatnonzero(has_tail)[group_rows(ranking[has_tail])[1]]
    none = np.zeros(len(users), np.int64)
    tails = Events(
        *(events.case[users], ranking[users], none + 1.0, end[kept][users], none, none),
        *(n_omitted[users], none > 0, none == 0),
    )
    events = Events(*map(np.append, events, tails))
    order = sort_rows(events.first_row - events.is_tail, events.is_tail)
    return Events(*(column[order] for column in events)), picks


def find_choices(cases: CanonicalCases, reliability: int) -> Choices:
    """Spell out each event's choice set, and its members if it is a tie."""
    events, picks = find_events(cases, reliability)
    rows, starts = cases.rankings, starts_of(cases.n_items)
    item, numbers = starts[rows.case] + rows.label, np.arange(len(events.case))

    # List the items that a ranking omits once, and hand them to each event that needs them.
    omitting, firsts = np.unique(events.ranking[events.n_omitted > 0], return_index=True)
    case, n_omitted = (
        column[events.n_omitted > 0][firsts] for column in (events.case, events.n_omitted)
    )
    place = np.full(rows.ranking.max(initial=0) + 1, -1)
    place[omitting] = np.arange(len(omitting))
    is_omitted, own = np.ones(cases.n_items[case].sum(), bool), place[rows.ranking] >= 0
    is_omitted[starts_of(cases.n_items[case])[place[rows.ranking[own]]] + rows.label[own]] = False
    omitted = rows_from(starts[case], cases.n_items[case])[is_omitted]
    first_omitted = np.append(starts_of(n_omitted), 0)[place[events.ranking]]

    runs = np.c_[events.first_row + events.n_tied, len(item) + first_omitted].ravel()
    counts = np.c_[events.n_listed, events.n_omitted]
    alternative_item = np.append(item, omitted)[rows_from(runs, counts.ravel())]
    alternative_event = np.repeat(numbers, counts.sum(axis=1))
    link_event, tails = numbers[events.has_tail], numbers[events.is_tail]
    link_tail = tails[np.searchsorted(tails, link_event)]
    top = np.full(len(numbers), len(picks))
    np.minimum.at(top, alternative_event, alternative_item)
    top[link_event] = np.minimum(top[link_event], top[link_tail])
    return Choices(
        *(expand(cases.n_items)[0], picks, events.case, top, events.repeats),
        (events.n_tied == 0) & ~events.is_tail,
        *(alternative_event, alternative_item, link_event, link_tail),
        np.repeat(numbers, events.n_tied),
        item[rows_from(events.first_row, events.n_tied)],
    )
