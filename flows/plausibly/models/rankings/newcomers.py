"""Judging the readers who came after the learning, while all else that was learned stands."""

from dataclasses import replace

import numpy as np
import polars as pl

from plausibly.models.protocol import Batch
from plausibly.models.rankings.columns import number
from plausibly.models.rankings.parameters import Stored
from sampler_core.crowd.learn import learn
from sampler_core.plackett_luce.options import Sampling


def add_newcomers(stored: Stored, batch: Batch, sampling: Sampling) -> Stored:
    """Learn from a sample of the study as it is now, and keep only what that says of them."""
    if stored.learned is None or stored.readers is None or "newcomers" not in batch.tables:
        return stored
    names = batch.tables["newcomers"].join(batch.tables["rankings"], "reader_id", "semi")
    if names.is_empty():
        return stored
    sample = {"rankings": batch.tables["sample"], "gold": batch.tables["sample_gold"]}
    study = number(replace(batch, tables={**batch.tables, **sample}))
    fresh = learn(study.rankings, study.gold, len(study.labels), sampling).learned
    is_new = study.readers.is_in(names["reader_id"].implode())
    is_kept = ~stored.readers.is_in(study.readers.filter(is_new).implode())
    return stored._replace(
        learned=stored.learned.with_readers(np.flatnonzero(is_kept), fresh, np.flatnonzero(is_new)),
        readers=pl.concat([stored.readers.filter(is_kept), study.readers.filter(is_new)]),
    )
