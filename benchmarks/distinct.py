"""Simulated cases that are all different, so that fitting like cases once saves nothing."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

LABELS, MOST_READERS, MOST_LISTED, TIE_CHANCE = 30, 6, 4, 0.15
_AT_ONCE = 20_000


def write_cases(path: Path, n_cases: int) -> None:
    """Write the rankings of four to six readers a case, who list one to four labels each."""
    random = np.random.default_rng(0)
    parts: list[pl.DataFrame] = []
    seen = pl.Series(dtype=pl.UInt64)
    while len(seen) < n_cases:
        rows = _simulate(random).with_columns(pl.col("case_id") + len(parts) * _AT_ONCE)
        shapes = _shapes(rows).unique("shape", keep="first", maintain_order=True)
        new = shapes.filter(~pl.col("shape").is_in(seen.implode())).head(n_cases - len(seen))
        seen.append(new["shape"])
        parts.append(rows.join(new, on="case_id", how="semi", maintain_order="left"))
    pl.concat(parts).with_columns(label=pl.format("label {}", "label")).write_parquet(path)


def _simulate(random: np.random.Generator) -> pl.DataFrame:
    strengths = random.gamma(0.1, size=(_AT_ONCE, 1, LABELS)) + 1e-30
    arrivals = random.exponential(size=(_AT_ONCE, MOST_READERS, LABELS)) / strengths
    labels = np.argsort(arrivals)[..., :MOST_LISTED]
    ranks = np.cumsum(random.random(labels.shape) > TIE_CHANCE, axis=-1, dtype=np.int64)
    case, reader, place = np.indices(labels.shape)
    kept = reader < random.integers(4, MOST_READERS + 1, (_AT_ONCE, 1, 1))
    kept &= place < random.integers(1, MOST_LISTED + 1, (_AT_ONCE, MOST_READERS, 1))
    columns: dict[str, Any] = {
        "case_id": case,
        "reader_id": reader,
        "label": labels,
        "rank": ranks - ranks[..., :1] + 1,
    }
    return pl.DataFrame({name: values[kept] for name, values in columns.items()})


def _shapes(rows: pl.DataFrame) -> pl.DataFrame:
    """Give each case a hash that ignores its labels' and readers' names."""

    def mixed(by: str) -> pl.Expr:
        return pl.struct("rank", "shape").hash().floordiv(2**8).sum().over("case_id", by)

    rows = rows.with_columns(shape=0)
    for by in "label", "reader_id", "label", "reader_id":
        rows = rows.with_columns(shape=mixed(by))
    return rows.group_by("case_id", maintain_order=True).agg(
        pl.col("shape").hash().floordiv(2**8).sum()
    )
