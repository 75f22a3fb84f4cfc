"""Many small posteriors end to end in flat arrays, so that one program samples a pack of them.

A posterior's *size* is the number of rows that it takes on each axis of those arrays. The first
axis counts posteriors, and the second their quantities. A pack is padded to a size that many share,
its *bucket*. Each bucket is a compilation, so they are few.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from sampler_core.axes import Int
from sampler_core.mcmc.padding import pad, padded_length

Arrays = TypeVar("Arrays", bound=Any)  # a named tuple
Bucket = tuple[int, ...]

# Up to so many usual packs, a bucket made to measure would save less than it takes to compile.
_FEW_PACKS = 16
# A job of so many is most likely one of several, which will use a further bucket again and again.
_MANY_POSTERIORS = 3000


def pack_quantities(platform: str) -> int:
    """Return how many quantities a pack should have on a device. A CPU's stay in a core's cache."""
    return 2**10 if platform == "cpu" else 2**14


def bucket_for(size: Iterable[float], least: Sequence[int], per_doubling: int = 1) -> Bucket:
    """Round a size up. An axis with no rows and no `least` length stays empty."""
    return tuple(
        padded_length(n, step, per_doubling) if n or step else 0
        for n, step in zip(size, least, strict=True)
    )


def choose_buckets(
    sizes: Int[np.ndarray, "posterior axis"], usual: Bucket, platform: str
) -> Iterator[tuple[Bucket, Int[np.ndarray, "_"]]]:
    """Yield buckets with their posteriors. Small jobs all take the `usual` one, or its doublings.

    Posteriors of like size share a bucket in their own proportions, so a large one pads no other.
    """
    tiers = np.ceil(np.log2(sizes.sum(axis=1) // sum(usual) + 1) / 2)
    for tier in np.unique(tiers)[::-1]:
        alike = sizes[tiers == tier]
        mean, is_small = alike.mean(axis=0), alike.sum() <= _FEW_PACKS * sum(usual)
        quantities = usual[1] if is_small else pack_quantities(platform)
        n = min(len(alike), (quantities - 1) // mean[1], 64 * quantities // mean.sum())
        needed = np.maximum(n * mean, alike.max(axis=0))
        steps = [16 if rows or length else 0 for rows, length in zip(needed, usual, strict=True)]
        bucket = bucket_for(needed, usual) if is_small else bucket_for(needed, steps, 4)
        yield bucket, np.flatnonzero(tiers == tier)


def shrunk(
    bucket: Bucket, sizes: Int[np.ndarray, "posterior axis"], usual: Bucket, n_in_job: int
) -> Bucket:
    """Return a smaller bucket for the few of a job's posteriors that go on, if that will pay."""
    smaller = bucket_for(sizes.sum(axis=0), usual)
    times = 3 if n_in_job >= _MANY_POSTERIORS else 8
    return smaller if times * sum(smaller) < sum(bucket) else bucket


def fill_packs(sizes: Int[np.ndarray, "posterior axis"], bucket: Bucket) -> Iterator[slice]:
    """Yield runs of consecutive posteriors that each fit the bucket."""
    ends = np.cumsum(np.vstack([0 * sizes[0], sizes]), axis=0)
    first, rows = 0, np.maximum(np.subtract(bucket, 1), 0)
    while first < len(sizes):
        fits = ends[first + 1 : first + bucket[0]] - ends[first] <= rows
        yield slice(first, first := first + max(int(fits.all(axis=1).sum()), 1))


def cut_pack(
    whole: Arrays,
    axes: Mapping[str, int],
    starts: Iterable[int],
    ends: Iterable[int],
    bucket: Bucket,
) -> Arrays:
    """Return the rows from `starts` to `ends` of each axis, padded with ones to fill a bucket.

    The first word of a field's name is its axis. If the rest is an axis too, as in `item_case`, the
    field holds rows of that axis, and its padding points to the last row there.
    """
    spans, fields = [*map(slice, starts, ends)], []
    for name, column in whole._asdict().items():
        own, _, rest = name.partition("_")
        rows, filling = column[spans[axes[own]]], 1
        if rest in axes:
            rows, filling = rows - spans[axes[rest]].start, bucket[axes[rest]] - 1
        fields.append(pad(rows, bucket[axes[own]], filling))
    pack: Arrays = whole._make(fields)
    return pack
