"""A sample of the study in, its shared parameters and its checks out."""

from dataclasses import astuple, replace

import polars as pl

from plausibly.errors import InputError
from plausibly.models.protocol import Batch, Tables
from plausibly.models.rankings.columns import naming, number, sampling_of
from plausibly.models.rankings.options import RankingOptions
from plausibly.models.rankings.parameters import NO_PARAMETERS, parameter_tables
from sampler_core.crowd.fit import learn_and_check
from sampler_core.crowd.parameters import MAX_LABELS
from sampler_core.plackett_luce.checks import check_plain_model

_CHECKS = pl.Schema(
    {"name": pl.String, "claimed": pl.Float64, "observed": pl.Float64, "se": pl.Float64}
    | {"passed": pl.Boolean, "n_cases": pl.Int32}
)


def learn_study(batch: Batch, options: RankingOptions) -> Tables:
    """Return the rows of `learnings` and its details. Without --learn there are only checks."""
    study, sampling = number(batch), replace(sampling_of(batch, options), keep_draws=0)
    given = study.rankings, study.gold, len(study.labels), sampling
    unit = batch.tables["unit"].select("basis", "n_cases")
    if options.learn and len(study.labels) > MAX_LABELS:
        raise InputError(
            f"The catalogue has {len(study.labels):,} labels, and --learn takes up to "
            f"{MAX_LABELS:,}. Use a smaller one, or leave out --learn."
        )
    with naming(study.cases):
        if options.learn:
            found = learn_and_check(*given, lambda share: batch.progress(share * len(study.cases)))
            checks, tables = found.checks, parameter_tables(found.learned, study)
            unit = unit.with_columns(
                is_dense=found.learned.entries.is_dense,
                ties=found.learned.ties,
                **found.calibration._asdict(),
                **{name: getattr(found, name) for name in ("rhat", "ess", "converged")},
            )
        else:
            checks, tables = check_plain_model(*given), NO_PARAMETERS
    rows = pl.DataFrame([astuple(check) for check in checks], _CHECKS, orient="row")
    return {"learnings": unit, "checks": rows, **tables}
