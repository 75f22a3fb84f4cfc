"""A sample of the study in, its shared parameters and its checks out."""

from dataclasses import replace

from plausibly.models.checks import check_table
from plausibly.models.protocol import Batch, Tables
from plausibly.models.rankings.columns import naming, number, sampling_of
from plausibly.models.rankings.options import RankingOptions
from plausibly.models.rankings.parameters import NO_PARAMETERS, parameter_tables
from sampler_core.crowd.learn import learn
from sampler_core.plackett_luce.checks import NO_GOLD, check_plain_model


def learn_study(batch: Batch, options: RankingOptions) -> Tables:
    """Return the rows of `learnings` and its details. A flat prior has only checks."""
    study, sampling = number(batch), replace(sampling_of(batch, options), keep_draws=0)
    given = study.rankings, study.gold, len(study.labels), sampling
    unit = batch.tables["unit"].select("basis", "n_cases", n_labels=len(study.labels))
    if batch.tables["unit"]["may_learn"].item():
        found = learn(*given)
        batch.progress(len(study.cases))
        unit = unit.with_columns(gain=float(found.gains.mean()) if len(found.gains) else None)
        # Only a model with true labels can use gold.
        if options.learns or (study.gold != NO_GOLD).any() or not found.is_clearly_worse:
            return {**parameter_tables(found, study, unit), "checks": check_table(found.checks)}
    with naming(study.cases):
        return {
            **NO_PARAMETERS,
            "learnings": unit,
            "checks": check_table(check_plain_model(*given)),
        }
