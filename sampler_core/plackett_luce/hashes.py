"""64-bit hashes of rows, and of sets of rows, for whole columns at once."""

import numpy as np

from sampler_core.axes import Int, Shaped, UInt64


def hash_rows(*columns: Shaped[np.ndarray, "row"]) -> UInt64[np.ndarray, "row"]:
    """Mix each row's numbers into 64 bits, by a round of SplitMix64 for each."""
    bits = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        bits += column.astype(np.uint64)
        if column.dtype.kind == "f":  # a whole number hashes as its integer does
            bits += (column % 1 * 2.0**63).astype(np.uint64)
        bits += 0x9E3779B97F4A7C15
        for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
            bits ^= bits >> shift
            bits *= factor
        bits ^= bits >> 31
    return bits


def hash_sets(
    groups: Int[np.ndarray, "row"], hashes: UInt64[np.ndarray, "row"], n: int = 0
) -> UInt64[np.ndarray, "group"]:
    """Return the sum of each group's hashes, which is the same in any order of its rows."""
    sums = np.zeros(max(groups.max(initial=-1) + 1, n), np.uint64)
    np.add.at(sums, groups, hashes)
    return sums
