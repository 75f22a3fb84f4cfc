"""A model's checks, as rows for the view fit_checks."""

from collections.abc import Sequence
from dataclasses import astuple

import polars as pl

from sampler_core.checks import Check

_COLUMNS = pl.Schema(
    {"name": pl.String, "claimed": pl.Float64, "observed": pl.Float64, "se": pl.Float64}
    | {"passed": pl.Boolean, "n_cases": pl.Int32}
)


def check_table(checks: Sequence[Check]) -> pl.DataFrame:
    """Return a row for each check."""
    return pl.DataFrame([astuple(check) for check in checks], _COLUMNS, orient="row")
