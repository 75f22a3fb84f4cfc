"""Names to the numbers that the samplers take."""

import numpy as np
import polars as pl
from numpy.typing import NDArray


def numbers(values: pl.Series, names: pl.Series) -> NDArray[np.int64]:
    """Return each value's place among `names`, or -1 if it is NULL or not there."""
    return (
        values.cast(pl.Enum(names), strict=False)
        .to_physical()
        .cast(pl.Int64)
        .fill_null(-1)
        .to_numpy()
    )
