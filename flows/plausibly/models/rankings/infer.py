"""A batch of rankings in, their cases' posteriors out."""

import numpy as np
import polars as pl

from plausibly.models.protocol import Batch, Tables
from plausibly.models.rankings.columns import RANKING, Numbered, naming, number, sampling_of
from plausibly.models.rankings.options import RankingOptions
from plausibly.models.rankings.parameters import read_parameters
from sampler_core.crowd.fit import repeated
from sampler_core.crowd.infer import infer
from sampler_core.plackett_luce.checks import REST
from sampler_core.plackett_luce.fit import fit_columns


def fit_cases(batch: Batch, options: RankingOptions) -> Tables:
    """Return the rows of `fits` and `fitted_labels`, with each case on its own."""
    study = number(batch)
    with naming(study.cases):
        fitted = fit_columns(
            study.rankings, len(study.labels), sampling_of(batch, options), batch.progress
        )
    labels = {name: column[fitted.label_row] for name, column in fitted.labels._asdict().items()}
    labels |= {"case": fitted.study.case, "label": fitted.study.label, "irn": fitted.study.irn}
    cases = {name: column[fitted.case_row] for name, column in fitted.cases._asdict().items()}
    fits = pl.DataFrame(cases).drop("n_draws").with_columns(n_labels=pl.lit(None, pl.Int32))
    return _tables(batch, study, _name_labels(study, labels), fits)


def fit_learned_cases(batch: Batch, options: RankingOptions) -> Tables:
    """Return the same under the stored parameters."""
    stored, sampling = read_parameters(batch.tables), sampling_of(batch, options)
    study = number(batch, stored.readers)
    with naming(study.cases):
        found = infer(
            repeated(study.rankings, sampling), study.gold, stored.learned, sampling, batch.progress
        )
    rows, p_top1 = found.labels, stored.calibration.apply(found.labels)
    is_listed = rows.irn > 0
    # A label that came after the learning may leave again, so only those who list it name it.
    is_known = np.append(stored.is_learned, False)[rows.label]
    is_named = (rows.label != REST) & (is_listed | is_known)
    labels = rows._asdict() | {"listed": is_listed, "p_top1": p_top1}
    labels |= {"p_full": labels.pop("p_true")[:, 0], "p_top3": np.maximum(rows.p_top3, p_top1)}
    fits = pl.DataFrame(found.cases._asdict()).with_columns(
        n_labels=len(study.labels),
        n_unlisted=len(study.labels) - np.bincount(rows.case[is_named]),
        unlisted_plausibility=np.bincount(rows.case, rows.plausibility * ~is_named),
        unlisted_p_top1=np.bincount(rows.case, p_top1 * ~is_named),
        named_plausibility=np.bincount(rows.case, rows.plausibility * (is_named & ~is_listed)),
    )
    named = _name_labels(study, {name: column[is_named] for name, column in labels.items()})
    named = named.with_columns(pl.when("listed").then(pl.col("irn", "draws")))
    return _tables(batch, study, named, fits)


def _name_labels(study: Numbered, columns: dict[str, np.ndarray]) -> pl.DataFrame:
    case, label, draws = (columns.pop(name) for name in ("case", "label", "draws"))
    # Inverse rank would reward a label for being shown, where readers saw different ones.
    has_unseen = np.bincount(study.rankings.case, study.rankings.unseen) > 0
    columns["irn"] = np.where(has_unseen[case], np.nan, columns["irn"])
    table = pl.DataFrame(columns, nan_to_null=True).with_columns(
        case_id=study.cases.gather(case),
        label=study.labels.gather(label),
        draws=(pl.Series(draws) if draws.size else pl.lit(None)).cast(pl.List(pl.Float32)),
    )
    among = ["case_id", *{"listed"} & columns.keys()]
    rank = pl.col("plausibility").rank("min", descending=True).over(among)
    return table.with_columns(rank=rank).sort("case_id", "rank", "label")


def _tables(batch: Batch, study: Numbered, labels: pl.DataFrame, fits: pl.DataFrame) -> Tables:
    def best(table: pl.DataFrame, *by: str) -> pl.DataFrame:
        ordered = table.sort(*by, "label", descending=[True] * len(by) + [False])
        return ordered.unique("case_id", keep="first")

    rivals = labels.select("case_id", "label", "plausibility", certainty="p_top1")
    winners = best(rivals, "certainty")
    others = rivals.join(winners, on=["case_id", "label"], how="anti")
    runners_up = best(others, "certainty", "plausibility").select(
        "case_id", runner_up="label", runner_up_certainty="certainty"
    )
    rankings = batch.tables["rankings"].unique(RANKING)
    fits = (
        fits.with_columns(case_id=study.cases)
        .join(rankings.group_by("case_id").agg(n_rankings=pl.col("weight").sum()), on="case_id")
        .join(winners, on="case_id")
        .join(runners_up, on="case_id", how="left")
    )
    return {"fits": fits, "fitted_labels": labels}
