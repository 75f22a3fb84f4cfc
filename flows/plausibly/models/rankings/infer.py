"""A batch of rankings in, their cases' posteriors out."""

import numpy as np
import polars as pl

from plausibly.models.protocol import Batch, Tables
from plausibly.models.rankings.columns import Numbered, naming, number, sampling_of
from plausibly.models.rankings.options import RankingOptions
from plausibly.models.rankings.parameters import add_newcomers, read_parameters
from sampler_core.crowd.infer import doubt_lone_readers, infer
from sampler_core.plackett_luce.checks import REST


def fit_cases(batch: Batch, options: RankingOptions) -> Tables:
    """Return the rows of `fits` and `fitted_labels`, under any stored parameters."""
    sampling = sampling_of(batch, options)
    learned, readers, is_known = add_newcomers(read_parameters(batch.tables), batch, sampling)
    study = number(batch, readers)
    with naming(study.cases):
        found = infer(
            study.rankings, study.gold, len(study.labels), learned, sampling, batch.progress
        )
    rows = found.labels
    if options.learns is not False:
        rows = doubt_lone_readers(rows, study.rankings, study.gold, learned)

    # A label that came after the learning may leave again, so only those who list it name it.
    is_gold = (rows.label == study.gold[rows.case]) & (rows.label != REST)
    is_named = rows.is_listed | is_gold | np.append(is_known, False)[rows.label]
    plausibility, p_top1 = rows.summaries.plausibility, rows.summaries.p_top1
    firsts = study.rankings.take(np.diff(study.rankings.ranking, prepend=-1) > 0)
    fits = pl.DataFrame(
        {
            "case": np.arange(len(study.cases)),
            "n_rankings": np.bincount(firsts.case, firsts.weight).astype(np.int64),
            "n_unlisted": found.n_unlisted
            + np.bincount(rows.case, ~is_named & (rows.label != REST)),
            "unlisted_plausibility": np.bincount(rows.case, plausibility * ~is_named),
            "unlisted_p_top1": np.bincount(rows.case, p_top1 * ~is_named),
            "named_plausibility": np.bincount(
                rows.case, plausibility * (is_named & ~rows.is_listed)
            ),
            **{name: getattr(found, name) for name in ("rhat", "ess", "converged")},
        }
    ).with_columns(n_labels=pl.lit(len(study.labels) if learned else None, pl.Int32))
    columns = rows.summaries._asdict() | {"case": rows.case, "label": rows.label, "irn": rows.irn}
    columns |= {"listed": rows.is_listed, "p_full": rows.p_fitted}
    labels = _rank_labels(study, {name: column[is_named] for name, column in columns.items()})
    return {"fits": _name(_add_winners(fits, labels), study), "fitted_labels": _name(labels, study)}


def _rank_labels(study: Numbered, columns: dict[str, np.ndarray]) -> pl.DataFrame:
    # Inverse rank would reward a label for being shown, where readers saw different ones.
    has_unseen = np.bincount(study.rankings.case, study.rankings.unseen) > 0
    columns["irn"] = np.where(has_unseen[columns["case"]], np.nan, columns["irn"])
    kept = pl.lit(pl.Series(draws) if (draws := columns.pop("draws")).size else None)
    table = pl.DataFrame(columns, nan_to_null=True).with_columns(
        draws=pl.when("listed").then(kept.cast(pl.List(pl.Float32))),
        rank=pl.col("plausibility").rank("min", descending=True).over("case", "listed"),
    )
    return table.sort("case", "rank", "label")


def _add_winners(fits: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    def best(table: pl.DataFrame, *by: str) -> pl.DataFrame:
        for name in by:
            table = table.filter(pl.col(name) == pl.col(name).max().over("case"))
        return table.filter(pl.col("label") == pl.col("label").min().over("case"))

    rivals = labels.select("case", "label", "plausibility", certainty="p_top1")
    winners = best(rivals, "certainty")
    others = rivals.join(winners, on=["case", "label"], how="anti")
    runners_up = best(others, "certainty", "plausibility").select(
        "case", runner_up="label", runner_up_certainty="certainty"
    )
    return fits.join(winners, on="case").join(runners_up, on="case", how="left")


def _name(table: pl.DataFrame, study: Numbered) -> pl.DataFrame:
    """Put names in place of numbers. This comes last, as numbers sort and join far faster."""
    labels = (name for name in ("label", "runner_up") if name in table)
    names = {name: study.labels.gather(table[name]) for name in labels}
    return table.with_columns(case_id=study.cases.gather(table["case"]), **names).drop("case")
