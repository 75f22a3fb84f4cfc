"""The job of fitting a batch of cases."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from plausibly.errors import InputError
from plausibly.files import appearing
from plausibly.steps.jobs import scan, write
from plausibly.wording import quoted

# The most rows in one case, identical rankings counting once.
MAX_ROWS = 2_000_000


@dataclass(frozen=True)
class Cases:
    """A batch's rankings. In each row, `place` and `label` are lists."""

    name: str
    rows: pl.DataFrame
    n_labels: int  # in the catalogue


@dataclass(frozen=True)
class Batch:
    """The job of fitting some cases: their `number` in the `source` file, and where results go."""

    name: str
    number: int
    size: int
    n_labels: int
    source: Path
    target: Path

    def read(self) -> Cases:
        """Return the batch's rankings. Identical ones are merged, and no reader is named."""
        rows = scan(self.source).filter(pl.col("batch") == self.number)
        distinct = (
            rows.sort("place", "label")
            .group_by("case_id", "reader_id", "round", "omitted", "weight")
            .agg("place", "label")
            .group_by("case_id", "omitted", "place", "label")
            .agg(pl.col("weight").sum())
            .sort("case_id")
            .collect()
        )
        sizes = distinct.group_by("case_id").agg(n=pl.col("label").list.len().sum())
        case, size = sizes.sort("n", "case_id").row(-1)
        if size > MAX_ROWS:
            raise InputError(
                f"Case {quoted(case)} is too large: its distinct rankings have {size:,} rows, and "
                f"the limit is {MAX_ROWS:,}. Split it."
            )
        return Cases(self.name, distinct, self.n_labels)

    def keep(self, posteriors: pl.DataFrame) -> None:
        """Write the batch's results."""
        with appearing(self.target) as file:
            write(posteriors, file)
