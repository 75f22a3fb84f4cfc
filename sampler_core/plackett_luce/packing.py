"""Races laid end to end in flat arrays, so that one program samples them all."""

from collections.abc import Sequence
from typing import NamedTuple

import jax
import numpy as np
from jax import Array
from numpy.typing import ArrayLike, NDArray

from sampler_core.plackett_luce.races import Race, choose_cuts
from sampler_core.plackett_luce.rooms import Size


class Races(NamedTuple):
    """Many races. `a_b` runs along axis a, and where b is an axis too, it holds a row of b.

    The last row of each axis belongs to no case. All padding points there.
    """

    case_shape: Array  # the sum of its prior shapes
    case_start: Array  # its first slot
    case_cuts: Array  # how many cuts it takes turns with
    cut_slot: Array  # [slot], a case's cuts from its `case_start` on: the first slot that moves
    cut_shape: Array  # [slot], likewise
    slot_case: Array
    slot_shape: Array  # its prior shape plus its picks
    slot_rate: Array  # of its prior
    heat_case: Array
    heat_top: Array  # the first slot of its field
    heat_times: Array
    heat_is_tie: Array
    entry_case: Array
    entry_heat: Array
    entry_slot: Array
    copy_case: Array
    copy_heat: Array
    member_case: Array
    member_copy: Array
    member_slot: Array
    member_top: Array  # its slot or its heat's top, whichever comes first
    # An exposure is a time for which a slot waited.
    exposure_slot: Array
    exposure_clock: Array  # a row of the slots' prior rates, then the heats, then the members


def pack(races: Sequence[Race], room: Size, device: jax.Device | None = None) -> Races:
    """Lay races end to end, padded to fill `room`, on the device that will sample them."""
    no_case, no_slot, no_heat = room.cases - 1, room.slots - 1, room.heats - 1
    n_slots = [len(race.picks) for race in races]
    starts = np.cumsum([0, *n_slots[:-1]]).tolist()
    slot_case = _rows(_owners(n_slots), room.slots, no_case)

    cuts = [choose_cuts(race) for race in races]
    cut_slot, cut_shape = _rows([], room.slots, no_slot), _reals([], room.slots)
    for start, case_cuts in zip(starts, cuts, strict=True):
        for row, (cut, shape) in enumerate(case_cuts, start):
            cut_slot[row], cut_shape[row] = start + cut, shape

    heats = [
        (start, heat) for start, race in zip(starts, races, strict=True) for heat in race.heats
    ]
    heat_top = _rows([start + heat.field[0] for start, heat in heats], room.heats, no_slot)
    entries = [start + slot for start, heat in heats for slot in heat.field]
    entry_slot = _rows(entries, room.entries, no_slot)
    entry_heat = _rows(_owners([len(heat.field) for _, heat in heats]), room.entries, no_heat)

    tie_sizes = _rows([len(heat.tied) for _, heat in heats], room.heats, 0)
    copies = _owners([heat.times if heat.tied else 0 for _, heat in heats])
    copy_heat = _rows(copies, room.copies, no_heat)
    members = [start + slot for start, heat in heats for slot in heat.tied * heat.times]
    member_slot = _rows(members, room.members, no_slot)
    member_copy = _rows(_owners(tie_sizes[copies]), room.members, room.copies - 1)

    slots = np.arange(room.slots)
    member_clocks = room.slots + room.heats + np.arange(room.members)
    exposures = np.block(
        [[slots, entry_slot, member_slot], [slots, room.slots + entry_heat, member_clocks]]
    ).astype(np.int32)
    exposure_slot, exposure_clock = exposures[:, np.argsort(exposures[0], kind="stable")]

    shapes = np.concatenate([np.add(race.prior_shapes, race.picks) for race in races])
    rates = np.concatenate([race.prior_rates for race in races])
    arrays = {
        "case_shape": _reals([sum(race.prior_shapes) for race in races], room.cases),
        "case_start": _rows(starts, room.cases, no_slot),
        "case_cuts": _rows([len(case_cuts) for case_cuts in cuts], room.cases, 1),
        "cut_slot": cut_slot,
        "cut_shape": cut_shape,
        "slot_case": slot_case,
        "slot_shape": _reals(shapes, room.slots),
        "slot_rate": _reals(rates, room.slots),
        "heat_case": slot_case[heat_top],
        "heat_top": heat_top,
        "heat_times": _reals([heat.times for _, heat in heats], room.heats),
        "heat_is_tie": tie_sizes > 0,
        "entry_case": slot_case[entry_slot],
        "entry_heat": entry_heat,
        "entry_slot": entry_slot,
        "copy_case": slot_case[heat_top[copy_heat]],
        "copy_heat": copy_heat,
        "member_case": slot_case[member_slot],
        "member_copy": member_copy,
        "member_slot": member_slot,
        "member_top": np.minimum(member_slot, heat_top[copy_heat[member_copy]]),
        "exposure_slot": exposure_slot,
        "exposure_clock": exposure_clock,
    }
    return Races(**jax.device_put(arrays, device))


def _owners(counts: ArrayLike) -> NDArray[np.intp]:
    """Number each item by its owner: the counts 2, 0, 1 give 0, 0, 2."""
    counts = np.asarray(counts, int)
    return np.repeat(np.arange(len(counts)), counts)


def _rows(values: ArrayLike, length: int, padding: int) -> NDArray[np.int32]:
    rows = np.full(length, padding, np.int32)
    rows[: np.size(values)] = values
    return rows


def _reals(values: ArrayLike, length: int) -> NDArray[np.float32]:
    reals = np.ones(length, np.float32)
    reals[: np.size(values)] = values
    return reals
