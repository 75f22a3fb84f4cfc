"""A batch of rankings in, their cases' posteriors out."""

import numpy as np
import polars as pl

from plausibly.errors import InputError
from plausibly.models.numbering import numbers
from plausibly.models.protocol import Batch, Tables
from plausibly.models.rankings.options import RankingOptions
from plausibly.wording import quoted
from sampler_core import CaseTooLargeError
from sampler_core.plackett_luce.columns import ANONYMOUS, RankingColumns
from sampler_core.plackett_luce.fit import Posteriors, Sampling, fit_columns

# The most rows in one case, identical rankings counting once.
MAX_ROWS = 2_000_000
_RANKING = "case_id", "reader", "round"


def fit_cases(batch: Batch, options: RankingOptions) -> Tables:
    """Return the rows of `fits` and `fitted_labels`."""
    rows = batch.tables["rankings"]
    if len(rows) > MAX_ROWS:
        _refuse_long_cases(rows)
    cases, labels = (rows[name].unique().sort() for name in ("case_id", "label"))
    columns = RankingColumns(
        case=numbers(rows["case_id"], cases),
        ranking=rows.select(pl.struct(_RANKING).rank("dense")).to_series().to_numpy(),
        reader=rows["reader"].fill_null(ANONYMOUS).to_numpy(),
        label=numbers(rows["label"], labels),
        **{name: rows[name].to_numpy() for name in ("place", "weight", "unseen")},
    )
    sampling = Sampling(**options.model_dump(exclude={"omitted"}), device=batch.device)
    try:
        fitted = fit_columns(
            columns, batch.tables["study"]["n_labels"].item(), sampling, batch.progress
        )
    except CaseTooLargeError as error:
        raise InputError(
            f"Case {quoted(cases[error.case])} is too large: {error.cause}. Split it, or lower "
            "--reliability, the weights of its ties, --chains or --draws."
        ) from error
    listed = _fitted_labels(fitted, columns, cases, labels)
    return {"fits": _fits(fitted, rows, cases, listed), "fitted_labels": listed}


def _refuse_long_cases(rows: pl.DataFrame) -> None:
    rankings = rows.sort("place", "label").group_by(*_RANKING, "unseen").agg("place", "label")
    distinct = rankings.unique(["case_id", "unseen", "place", "label"])
    sizes = distinct.group_by("case_id").agg(n=pl.col("label").list.len().sum())
    case, size = sizes.sort("n", "case_id").row(-1)
    if size > MAX_ROWS:
        raise InputError(
            f"Case {quoted(case)} is too large: its distinct rankings have {size:,} rows, and "
            f"the limit is {MAX_ROWS:,}. Split it."
        )


def _fitted_labels(
    fitted: Posteriors, columns: RankingColumns, cases: pl.Series, labels: pl.Series
) -> pl.DataFrame:
    study = fitted.study
    summaries = {name: column[fitted.label_row] for name, column in fitted.labels._asdict().items()}
    draws = summaries.pop("draws")
    # Inverse rank would reward a label for being shown, where readers saw different ones.
    has_unseen = np.bincount(columns.case, columns.unseen) > 0
    table = pl.DataFrame(summaries).with_columns(
        case_id=cases.gather(study.case),
        label=labels.gather(study.label),
        irn=pl.Series(np.where(has_unseen[study.case], np.nan, study.irn), nan_to_null=True),
        draws=(pl.Series(draws) if draws.size else pl.lit(None)).cast(pl.List(pl.Float32)),
    )
    rank = pl.col("plausibility").rank("min", descending=True).over("case_id")
    return table.with_columns(rank=rank).sort("case_id", "rank", "label")


def _fits(
    fitted: Posteriors, rows: pl.DataFrame, cases: pl.Series, listed: pl.DataFrame
) -> pl.DataFrame:
    def best(table: pl.DataFrame, *by: str) -> pl.DataFrame:
        ordered = table.sort(*by, "label", descending=[True] * len(by) + [False])
        return ordered.unique("case_id", keep="first")

    listed = listed.select("case_id", "label", "plausibility", certainty="p_top1")
    winners = best(listed, "certainty")
    others = listed.join(winners, on=["case_id", "label"], how="anti")
    runners_up = best(others, "certainty", "plausibility").select(
        "case_id", runner_up="label", runner_up_certainty="certainty"
    )
    weights = rows.unique(_RANKING).group_by("case_id").agg(n_rankings=pl.col("weight").sum())
    summaries = {name: column[fitted.case_row] for name, column in fitted.cases._asdict().items()}
    return (
        pl.DataFrame({"case_id": cases} | summaries)
        .drop("n_draws")
        .join(weights, on="case_id")
        .join(winners, on="case_id")
        .join(runners_up, on="case_id", how="left")
    )
