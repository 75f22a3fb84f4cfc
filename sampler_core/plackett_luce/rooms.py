"""How races are shared among packs. Each size of pack is a compilation, so sizes are few."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import lt, sub
from typing import NamedTuple

import numpy as np

from sampler_core.plackett_luce.races import Race


class Size(NamedTuple):
    """The length of each axis. A room has at least one spare row on each, for padding."""

    cases: int
    slots: int
    heats: int
    entries: int  # a slot in the field of a heat
    members: int  # a tied slot, once for each time that its tie was seen

    @property
    def copies(self) -> int:
        """Room for each time that a tie was seen: a tie has two members or more."""
        return self.members // 2


# It holds about 40 ordinary cases, and its arrays stay in a CPU core's cache.
USUAL = Size(cases=64, slots=256, heats=256, entries=1024, members=512)
# Up to this many rows of work, a room made to measure would save less than it takes to compile.
LITTLE_WORK = 16 * sum(USUAL)
# A race is offered to this many packs before it opens a new one.
_OPEN_PACKS = 8


def pack_slots(platform: str) -> int:
    """Return how many slots a pack should have on this kind of device."""
    return USUAL.slots if platform == "cpu" else 2**14


def size_of(race: Race) -> Size:
    """Return the rows that one race takes."""
    return Size(
        cases=1,
        slots=len(race.picks),
        heats=len(race.heats),
        entries=sum(len(heat.field) for heat in race.heats),
        members=sum(len(heat.tied) * heat.times for heat in race.heats),
    )


def room_for(size: Sequence[float]) -> Size:
    """Round a size up to one of the few rooms that serve all small jobs."""
    lengths = zip(size, USUAL, strict=True)
    return Size(*(max(1 << int(length).bit_length(), least) for length, least in lengths))


def _made_to_measure(size: Sequence[float]) -> Size:
    """Round each length up by at most a quarter."""
    steps = (max(1 << int(length).bit_length(), 128) // 8 for length in size)
    return Size(*((int(n) // step + 1) * step for n, step in zip(size, steps, strict=True)))


def choose_rooms(sizes: Sequence[Size], slots: int) -> list[Size]:
    """Return a room for each race, with up to `slots` slots unless the race needs more.

    Races of like size get the same room, in their own proportions. So a large case never pads
    the small ones.
    """
    tiers = [(sum(size) // USUAL.entries).bit_length() // 2 for size in sizes]
    rooms = {}
    for tier in set(tiers):
        alike = np.array([size for size, its in zip(sizes, tiers, strict=True) if its == tier])
        mean = Size(*alike.mean(axis=0))
        n = min(len(alike), (slots - 1) // mean.slots, 64 * slots // sum(mean))
        needed = np.maximum(np.multiply(n, mean), alike.max(axis=0)).tolist()
        rooms[tier] = room_for(needed) if alike.sum() <= LITTLE_WORK else _made_to_measure(needed)
    return [rooms[tier] for tier in tiers]


def fill_rooms(
    waiting: Sequence[int], sizes: Sequence[Size], rooms: Sequence[Size], most_slots: int
) -> Iterator[list[int]]:
    """Yield the waiting races, by position, in packs that each fit their common room."""
    by_room = defaultdict(list)
    for position in waiting:
        by_room[rooms[position]].append(position)
    for room, positions in sorted(by_room.items(), reverse=True):
        full = room._replace(slots=min(room.slots, most_slots + 1))
        packs: list[tuple[list[int], list[int]]] = []  # each one's races, and the rows it has left
        for position in positions:
            size = sizes[position]
            fitting = (pack for pack in packs[-_OPEN_PACKS:] if all(map(lt, size, pack[1])))
            if not (pack := next(fitting, None)):
                packs.append(pack := ([], list(full)))
            pack[0].append(position)
            pack[1][:] = map(sub, pack[1], size)
        yield from (races for races, _ in packs)
