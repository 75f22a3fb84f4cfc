"""Padding a fit's arrays to a few lengths, so that one compiled program serves many studies."""

from __future__ import annotations

from typing import Any

import numpy as np

_KINDS = {"f": np.float32, "b": np.bool_, "i": np.int32}


def padded_length(n: int, least: int) -> int:
    """Return a length above n, so that the last row is always padding.

    Short ones go up by factors of four, as compiling takes longer than their work.
    """
    while least <= n and least < 2**14:
        least *= 4
    step = max(1 << n.bit_length() >> 2, least)
    return (n // step + 1) * step


def pad(values: np.ndarray, length: int, filling: float = 0) -> Any:  # noqa: ANN401
    """Lengthen the first axis, in the types that a device takes."""
    padded: Any = np.full((length, *values.shape[1:]), filling, _KINDS[values.dtype.kind])
    padded[: len(values)] = values
    return padded
