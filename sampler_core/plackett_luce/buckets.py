"""How cases are shared among packs. Each padded size, or bucket, is a compilation: they are few."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import lt, sub
from typing import NamedTuple

import numpy as np

from sampler_core.plackett_luce.events import Choices


class Size(NamedTuple):
    """The length of each axis. A bucket has at least one spare row on each, for padding."""

    cases: int
    items: int
    events: int
    alternatives: int  # an item in the choice set of an event
    members: int  # a tied item, once for each repeat of its tie

    @property
    def ties(self) -> int:
        """Enough rows for each repeat of each tie, as a tie has two members or more."""
        return self.members // 2


# It holds about 40 ordinary cases, and its arrays stay in a CPU core's cache.
USUAL = Size(cases=64, items=256, events=256, alternatives=1024, members=512)
# Up to this many rows of work, a bucket made to measure would save less than it takes to compile.
LITTLE_WORK = 16 * sum(USUAL)
# A case is offered to this many packs before it opens a new one.
_OPEN_PACKS = 8


def pack_items(platform: str) -> int:
    """Return how many items a pack should have on this kind of device."""
    return USUAL.items if platform == "cpu" else 2**14


def size_of(choices: Choices) -> Size:
    """Return the rows that one case takes."""
    return Size(
        cases=1,
        items=len(choices.picks),
        events=len(choices.events),
        alternatives=sum(len(event.choice_set) for event in choices.events),
        members=sum(len(event.tied) * event.repeats for event in choices.events),
    )


def bucket_for(size: Sequence[float]) -> Size:
    """Round a size up to one of the few buckets that serve all small jobs."""
    lengths = zip(size, USUAL, strict=True)
    return Size(*(max(1 << int(length).bit_length(), least) for length, least in lengths))


def _made_to_measure(size: Sequence[float]) -> Size:
    """Round each length up by at most a quarter."""
    steps = (max(1 << int(length).bit_length(), 128) // 8 for length in size)
    return Size(*((int(n) // step + 1) * step for n, step in zip(size, steps, strict=True)))


def choose_buckets(sizes: Sequence[Size], items: int) -> list[Size]:
    """Return a bucket for each case, with up to `items` items unless the case needs more.

    Cases of like size get the same bucket, in their own proportions. So a large case never pads
    the small ones.
    """
    tiers = [(sum(size) // USUAL.alternatives).bit_length() // 2 for size in sizes]
    buckets = {}
    for tier in set(tiers):
        alike = np.array([size for size, its in zip(sizes, tiers, strict=True) if its == tier])
        mean = Size(*alike.mean(axis=0))
        n = min(len(alike), (items - 1) // mean.items, 64 * items // sum(mean))
        needed = np.maximum(np.multiply(n, mean), alike.max(axis=0)).tolist()
        buckets[tier] = (bucket_for if alike.sum() <= LITTLE_WORK else _made_to_measure)(needed)
    return [buckets[tier] for tier in tiers]


def fill_buckets(
    waiting: Sequence[int], sizes: Sequence[Size], buckets: Sequence[Size], most_items: int
) -> Iterator[list[int]]:
    """Yield the waiting cases, by position, in packs that each fit their common bucket."""
    by_bucket = defaultdict(list)
    for position in waiting:
        by_bucket[buckets[position]].append(position)
    for bucket, positions in sorted(by_bucket.items(), reverse=True):
        full = bucket._replace(items=min(bucket.items, most_items + 1))
        packs: list[tuple[list[int], list[int]]] = []  # each one's cases, and the rows it has left
        for position in positions:
            size = sizes[position]
            fitting = (pack for pack in packs[-_OPEN_PACKS:] if all(map(lt, size, pack[1])))
            if not (pack := next(fitting, None)):
                packs.append(pack := ([], list(full)))
            pack[0].append(position)
            pack[1][:] = map(sub, pack[1], size)
        yield from (cases for cases, _ in packs)
