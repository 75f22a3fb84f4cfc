"""Cases laid end to end in flat arrays, so that one program samples them all."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import jax
import numpy as np
from jax import Array
from numpy.typing import ArrayLike

from sampler_core.plackett_luce.buckets import Size
from sampler_core.plackett_luce.events import Choices, choose_blocks

if TYPE_CHECKING:
    from jaxtyping import Bool, Float, Int


class Pack(NamedTuple):
    """Many cases. Where the second word of a name is an axis, the array holds rows of that axis.

    The last row of each axis belongs to no case. All padding points there.
    """

    case_shape: Float[Array, "case"]  # the sum of its prior shapes
    case_start: Int[Array, "case"]  # its first item
    case_n_blocks: Int[Array, "case"]  # how many blocks it takes turns to rescale
    block_item: Int[Array, "item"]  # the first of a block; a case's blocks begin at `case_start`
    block_shape: Float[Array, "item"]
    item_case: Int[Array, "item"]
    item_shape: Float[Array, "item"]  # its prior shape plus its picks
    item_rate: Float[Array, "item"]  # of its prior
    event_case: Int[Array, "event"]
    event_top: Int[Array, "event"]  # the first item of its choice set
    event_repeats: Float[Array, "event"]
    event_is_tie: Bool[Array, "event"]
    alternative_case: Int[Array, "alternative"]
    alternative_event: Int[Array, "alternative"]
    alternative_item: Int[Array, "alternative"]
    tie_case: Int[Array, "tie"]
    tie_event: Int[Array, "tie"]
    member_case: Int[Array, "member"]
    member_tie: Int[Array, "member"]
    member_item: Int[Array, "member"]
    member_top: Int[Array, "member"]  # its item or its event's top, whichever comes first
    # The terms of each item's rate. A clock is a row of the prior rates, the events or the members.
    exposure_item: Int[Array, "item+alternative+member"]
    exposure_clock: Int[Array, "item+alternative+member"]


def pack_cases(cases: Sequence[Choices], bucket: Size, device: jax.Device | None = None) -> Pack:
    """Lay cases end to end, padded to fill `bucket`, on the device that will sample them."""
    no_case, no_item, no_event = bucket.cases - 1, bucket.items - 1, bucket.events - 1
    n_items = [len(case.picks) for case in cases]
    starts = np.cumsum([0, *n_items[:-1]]).tolist()
    item_case = _rows(_owners(n_items), bucket.items, no_case)

    blocks = [choose_blocks(case) for case in cases]
    block_item, block_shape = _rows([], bucket.items, no_item), _reals([], bucket.items)
    for start, its_blocks in zip(starts, blocks, strict=True):
        for row, (first, shape) in enumerate(its_blocks, start):
            block_item[row], block_shape[row] = start + first, shape

    events = [(start, e) for start, case in zip(starts, cases, strict=True) for e in case.events]
    event_top = _rows([start + e.choice_set[0] for start, e in events], bucket.events, no_item)
    alternatives = [start + item for start, event in events for item in event.choice_set]
    alternative_item = _rows(alternatives, bucket.alternatives, no_item)
    set_sizes = [len(event.choice_set) for _, event in events]
    alternative_event = _rows(_owners(set_sizes), bucket.alternatives, no_event)

    tie_sizes = _rows([len(event.tied) for _, event in events], bucket.events, 0)
    ties = _owners([event.repeats if event.tied else 0 for _, event in events])
    tie_event = _rows(ties, bucket.ties, no_event)
    members = [start + item for start, event in events for item in event.tied * event.repeats]
    member_item = _rows(members, bucket.members, no_item)
    member_tie = _rows(_owners(tie_sizes[ties]), bucket.members, bucket.ties - 1)

    items = np.arange(bucket.items)
    member_clocks = bucket.items + bucket.events + np.arange(bucket.members)
    exposures = np.block(
        [
            [items, alternative_item, member_item],
            [items, bucket.items + alternative_event, member_clocks],
        ]
    ).astype(np.int32)
    exposure_item, exposure_clock = exposures[:, np.argsort(exposures[0], kind="stable")]

    shapes = np.concatenate([np.add(case.prior_shapes, case.picks) for case in cases])
    rates = np.concatenate([case.prior_rates for case in cases])
    arrays = {
        "case_shape": _reals([sum(case.prior_shapes) for case in cases], bucket.cases),
        "case_start": _rows(starts, bucket.cases, no_item),
        "case_n_blocks": _rows([len(its_blocks) for its_blocks in blocks], bucket.cases, 1),
        "block_item": block_item,
        "block_shape": block_shape,
        "item_case": item_case,
        "item_shape": _reals(shapes, bucket.items),
        "item_rate": _reals(rates, bucket.items),
        "event_case": item_case[event_top],
        "event_top": event_top,
        "event_repeats": _reals([event.repeats for _, event in events], bucket.events),
        "event_is_tie": tie_sizes > 0,
        "alternative_case": item_case[alternative_item],
        "alternative_event": alternative_event,
        "alternative_item": alternative_item,
        "tie_case": item_case[event_top[tie_event]],
        "tie_event": tie_event,
        "member_case": item_case[member_item],
        "member_tie": member_tie,
        "member_item": member_item,
        "member_top": np.minimum(member_item, event_top[tie_event[member_tie]]),
        "exposure_item": exposure_item,
        "exposure_clock": exposure_clock,
    }
    return Pack(**jax.device_put(arrays, device))


def _owners(counts: ArrayLike) -> Int[np.ndarray, "row"]:
    """Number each row by its owner: the counts 2, 0, 1 give 0, 0, 2."""
    counts = np.asarray(counts, int)
    return np.repeat(np.arange(len(counts)), counts)


def _rows(values: ArrayLike, length: int, padding: int) -> Int[np.ndarray, "{length}"]:
    rows = np.full(length, padding, np.int32)
    rows[: np.size(values)] = values
    return rows


def _reals(values: ArrayLike, length: int) -> Float[np.ndarray, "{length}"]:
    reals = np.ones(length, np.float32)
    reals[: np.size(values)] = values
    return reals
