"""Padding arrays to a few lengths, so that one compiled program serves many studies."""

from typing import Any

import numpy as np

_DEVICE_TYPES = {"f": np.float32, "b": np.bool_, "i": np.int32}


def padded_length(n: float, least: int, per_doubling: int = 1) -> int:
    """Return a length above n, so that the last row is always padding.

    Lengths go up in steps of at least `least`, and there are `per_doubling` of them between one
    power of two and the next. More lengths waste less work, and fewer compile less often.
    """
    step = max((1 << int(n).bit_length()) // (2 * per_doubling), least, 1)
    return (int(n) // step + 1) * step


def pad(values: np.ndarray, length: int, filling: float = 0) -> Any:  # noqa: ANN401
    """Lengthen the first axis, in the types that a device takes."""
    padded: Any = np.full((length, *values.shape[1:]), filling, _DEVICE_TYPES[values.dtype.kind])
    padded[: len(values)] = values
    return padded
