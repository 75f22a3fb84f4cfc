"""Cases laid end to end in flat arrays, so that one program samples them all."""

from typing import Any, NamedTuple

import numpy as np
from jax import Array

from sampler_core.axes import Bool, Float, Int
from sampler_core.plackett_luce.canonical import CanonicalCases
from sampler_core.plackett_luce.columns import expand, rows_from, sort_rows, starts_of
from sampler_core.plackett_luce.events import Choices, find_events


class Size(NamedTuple):
    """The length of each axis of a pack, or the rows that cases take on it."""

    cases: Any
    items: Any
    events: Any
    alternatives: Any  # an item in the choice set of an event
    ties: Any  # a repeat of a tie
    members: Any  # an item of such a repeat
    links: Any


# The usual bucket holds about 40 ordinary cases.
USUAL = Size(cases=64, items=256, events=256, alternatives=1024, ties=192, members=512, links=0)
# The axes of `Size`, by the words for them in the names of fields.
AXES = {axis.removesuffix("s"): number for number, axis in enumerate(Size._fields)}
AXES |= dict.fromkeys(("block", "top", "pool", "exchangeable"), AXES["item"])
AXES["tail"] = AXES["event"]


class Pack(NamedTuple):
    """Many cases. The first word of a name is its axis, and the second the axis that it points to.

    Once it is padded, the last row of each axis belongs to no case. All padding points there.
    """

    case_shape: Float[Array, "case"]  # the sum of its prior shapes
    case_item: Int[Array, "case"]  # its first
    case_turns: Int[Array, "case"]  # how many blocks it takes turns to rescale
    item_case: Int[Array, "item"]
    item_shape: Float[Array, "item"]  # its prior shape plus its picks
    item_rate: Float[Array, "item"]  # of its prior
    block_item: Int[Array, "item"]  # the first of a block; a case's blocks begin at `case_item`
    block_shape: Float[Array, "item"]
    event_case: Int[Array, "event"]
    event_item: Int[Array, "event"]  # the first of its choice set
    event_repeats: Float[Array, "event"]
    event_is_pick: Bool[Array, "event"]
    alternative_event: Int[Array, "alternative"]
    alternative_item: Int[Array, "alternative"]
    tie_case: Int[Array, "tie"]
    tie_event: Int[Array, "tie"]
    member_case: Int[Array, "member"]
    member_tie: Int[Array, "member"]
    member_item: Int[Array, "member"]
    member_top: Int[Array, "member"]  # its item or its event's first, whichever comes first
    link_event: Int[Array, "link"]
    link_tail: Int[Array, "link"]


def measure(cases: CanonicalCases, reliability: int) -> Int[np.ndarray, "case axis"]:
    """Return the rows that each case takes, without laying any out."""
    events, _ = find_events(cases, reliability)
    ties = events.repeats * (events.n_tied > 0)
    counts = None, events.n_listed + events.n_omitted, ties, ties * events.n_tied, events.has_tail
    sums = [np.bincount(events.case, rows, len(cases.digest)) for rows in counts]
    return np.column_stack([cases.n_items**0, cases.n_items, *sums]).clip(0, 2**40).astype(np.int64)


def pack_cases(
    choices: Choices, shapes: Float[np.ndarray, "item"], rates: Float[np.ndarray, "item"]
) -> Pack:
    """Lay out all the cases, under these priors, with no padding."""
    item_case = choices.item_case
    n_tied = np.bincount(choices.tied_event, minlength=len(choices.event_case))
    tie_event, _ = expand((choices.event_repeats * (n_tied > 0)).astype(np.int64))
    member_tie, _ = expand(n_tied[tie_event])
    member_item = choices.tied_item[rows_from(starts_of(n_tied)[tie_event], n_tied[tie_event])]
    arrays: dict[str, Any] = {
        "case_shape": np.bincount(item_case, shapes),
        "case_item": starts_of(np.bincount(item_case)),
        "item_shape": shapes + choices.item_picks,
        "item_rate": rates,
        "event_item": choices.event_top,
        "tie_case": choices.event_case[tie_event],
        "tie_event": tie_event,
        "member_case": item_case[member_item],
        "member_tie": member_tie,
        "member_item": member_item,
        "member_top": np.minimum(member_item, choices.event_top[tie_event[member_tie]]),
    }
    arrays |= {name: getattr(choices, name) for name in Pack._fields if name in Choices._fields}
    return Pack(**arrays, **_choose_blocks(choices, shapes))


def _choose_blocks(choices: Choices, shapes: Float[np.ndarray, "item"]) -> dict[str, Any]:
    """Find the blocks worth rescaling, each with its first item and its shape s (equation 9).

    Picks within a block say nothing of its scale, but their times hold that scale still. This is
    worth undoing where they outweigh what does speak of the scale.
    """
    case, n_items = choices.item_case, np.bincount(choices.item_case)
    starts, ends, n = starts_of(n_items), np.cumsum(n_items), len(case)
    tops = np.minimum(choices.tied_item, choices.event_top[choices.tied_event])
    picks_from = np.bincount(choices.event_top, choices.event_repeats * choices.event_is_pick, n)
    picks_from += np.bincount(tops, choices.event_repeats[choices.tied_event], n)

    def from_here_on(values: Float[np.ndarray, "item"]) -> Float[np.ndarray, "item"]:
        sums = np.append(0, np.cumsum(values))
        return np.asarray(sums[ends[case]] - sums[:-1])

    block_shapes = from_here_on(shapes) + from_here_on(choices.item_picks - picks_from)
    stiffness = from_here_on(picks_from) / block_shapes
    stiffness[starts] = -1
    is_chosen = (stiffness >= 1) | (stiffness == np.maximum.reduceat(stiffness, starts)[case])
    firsts = sort_rows(case, ~is_chosen)
    turns = np.bincount(case[is_chosen])
    return {"case_turns": turns, "block_item": firsts, "block_shape": block_shapes[firsts]}
