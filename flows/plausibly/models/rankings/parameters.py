"""The shared parameters as rows of the warehouse, by name, and back."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from plausibly.models.numbering import numbers
from plausibly.models.protocol import Batch, Tables
from plausibly.models.rankings.columns import Numbered, number
from sampler_core.crowd.answers import FEW_LABELS
from sampler_core.crowd.blend import Blend
from sampler_core.crowd.confusions import Confusions
from sampler_core.crowd.fits import Fits
from sampler_core.crowd.learn import Learned, Learning, learn
from sampler_core.crowd.prior import ConfusionRows, Spread
from sampler_core.crowd.screening import Roles
from sampler_core.crowd.skills import Skills
from sampler_core.plackett_luce.checks import REST, Forecasts
from sampler_core.plackett_luce.options import Sampling

_LIST = pl.List(pl.Float32)
_SCHEMAS: dict[str, dict[str, Any]] = {
    "learned_labels": {"label": pl.String, "base_rates": _LIST}
    | dict.fromkeys(
        ["low", "high", "guess", "silence", "share", "n_answers", "n_right"], pl.Float32
    ),
    "learned_pairs": {"true_label": pl.String, "given_label": pl.String, "n_given": pl.Float32},
    "learned_readers": {"reader_id": pl.String}
    | dict.fromkeys(Roles._fields, pl.Boolean)
    | {"knows": pl.Float32, "shown_accuracy": pl.Float32, "confusions": _LIST},
    "held_out_labels": {"case_id": pl.String, "label": pl.String, "probability": pl.Float64},
}
NO_PARAMETERS = {name: pl.DataFrame(schema=schema) for name, schema in _SCHEMAS.items()}


class StoredParameters(NamedTuple):
    """The parameters, for the catalogue as it is now and the readers of one batch."""

    learned: Learned | None  # None for the flat prior
    readers: pl.Series | None
    is_known: NDArray[np.bool_]  # whether the learning had each label


def parameter_tables(learning: Learning, study: Numbered, unit: pl.DataFrame) -> Tables:
    """Return the unit's row of `learnings`, and the rows of its details but the checks."""
    roles, fits, blend, rows, spread, shown_accuracy = learning.learned
    n_readers, skills = len(shown_accuracy), fits.skills
    confusions = fits.confusions.table.reshape(n_readers, -1) if fits.confusions else None
    columns: list[list[Any]] = [
        [study.labels, fits.base_rates.T, *learning.base_rates, *skills[2:], *rows[:3]],
        [study.labels.gather(rows.true), study.labels.gather(rows.given), rows.n_given],
        [study.readers.extend_constant(None, 1), *roles, skills.knows, shown_accuracy, confusions],
        _held_out(learning.held_out, study),
    ]
    unit = unit.with_columns(
        is_dense=fits.confusions is not None,
        weight=float(blend.confusions),
        vote_weight=float(blend.vote),
        temperature=float(blend.temperature),
        **spread._asdict(),
    )
    return {"learnings": unit} | {
        name: pl.DataFrame(dict(zip(schema, values, strict=True))).cast(pl.Schema(schema))
        for (name, schema), values in zip(_SCHEMAS.items(), columns, strict=True)
    }


def _held_out(forecasts: Forecasts | None, study: Numbered) -> list[Any]:
    if forecasts is None:
        return [[], [], []]
    own = forecasts.take((forecasts.label != REST) & (forecasts.p_top1 > 1e-4))
    return [study.cases.gather(own.case), study.labels.gather(own.label), own.p_top1]


def read_parameters(tables: Tables) -> StoredParameters:
    """Rebuild the parameters. A new label is like the rarest, and is confused with no other."""
    labels = tables["labels"]["label"].sort()
    if not len(old := tables.get("learned_labels", NO_PARAMETERS["learned_labels"]).sort("label")):
        return StoredParameters(None, None, np.zeros(len(labels), bool))
    learning, was = tables["learnings"].row(0, named=True), numbers(labels, old["label"])

    def shares(values: NDArray[np.float64]) -> NDArray[np.float64]:
        found = np.append(values, values.min())[was]
        return np.asarray(found / found.sum())

    wanted = tables["rankings"]["reader_id"].unique().implode()
    readers = tables["learned_readers"].filter(
        pl.col("reader_id").is_in(wanted) | pl.col("reader_id").is_null()
    )
    readers = readers.sort("reader_id", nulls_last=True)
    by_skills, by_confusions = map(shares, _floats(old["base_rates"]).reshape(-1, 2).T)
    silence, n_answers, n_right = (
        np.append(_floats(old[name]), 0)[was] for name in ("silence", "n_answers", "n_right")
    )
    skills = Skills(_floats(readers["knows"]), by_skills, shares(_floats(old["guess"])), silence)
    confusions = None
    if learning["is_dense"] and len(labels) <= 2 * FEW_LABELS:
        table = _floats(readers["confusions"]).reshape(-1, len(old), len(old))[:, was][:, :, was]
        table = np.where(np.outer(was >= 0, was >= 0), table, skills.table())
        confusions = Confusions(table / table.sum(axis=1, keepdims=True), by_confusions)

    pairs = tables["learned_pairs"].sort("true_label", "given_label")
    true, given = (numbers(pairs[name], labels) for name in ("true_label", "given_label"))
    is_kept = (true >= 0) & (given >= 0)
    rows = ConfusionRows(
        shares(_floats(old["share"])),
        n_answers,
        n_right,
        *(column[is_kept] for column in (true, given, _floats(pairs["n_given"]))),
    )
    learned = Learned(
        Roles(*(readers[name].to_numpy() for name in Roles._fields)),
        Fits(skills, confusions),
        Blend(learning["weight"], learning["vote_weight"], learning["temperature"]),
        rows,
        Spread(*(learning[name] for name in Spread._fields)),
        _floats(readers["shown_accuracy"]),
    )
    return StoredParameters(learned, readers["reader_id"].drop_nulls(), was >= 0)


def add_newcomers(stored: StoredParameters, batch: Batch, sampling: Sampling) -> StoredParameters:
    """Judge the readers who came after the learning on a fresh sample, and keep all else."""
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


def _floats(column: pl.Series) -> NDArray[np.float64]:
    return (column.explode() if column.dtype == _LIST else column).to_numpy().astype(np.float64)
