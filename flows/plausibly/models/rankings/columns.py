"""A batch's tables as the samplers' numbered columns."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from plausibly.errors import InputError
from plausibly.ingest.tables import RANKINGS
from plausibly.models.numbering import numbers
from plausibly.models.protocol import Batch
from plausibly.models.rankings.options import RankingOptions
from plausibly.wording import quoted
from sampler_core import CaseTooLargeError
from sampler_core.plackett_luce.checks import NO_GOLD
from sampler_core.plackett_luce.columns import ANONYMOUS, RankingColumns, group_rows, sort_rows
from sampler_core.plackett_luce.options import Sampling

# The most rows in one case, identical rankings counting once.
MAX_ROWS = 2_000_000


class Numbered(NamedTuple):
    """The rankings and gold of a batch, and the names that their numbers stand for."""

    rankings: RankingColumns
    gold: NDArray[np.int64]
    cases: pl.Series
    labels: pl.Series
    readers: pl.Series


def number(batch: Batch, readers: pl.Series | None = None) -> Numbered:
    """Number everything by name. If `readers` are given, any other is anonymous."""
    rows, labels = batch.tables["rankings"], batch.tables["labels"]["label"].sort()
    if len(rows) > MAX_ROWS:
        _refuse_long_cases(rows)
    cases, named = (rows[name].drop_nulls().unique().sort() for name in ("case_id", "reader_id"))
    readers = named if readers is None else readers
    case, reader = numbers(rows["case_id"], cases), numbers(rows["reader_id"], named)
    rounds = rows["round"].rank("dense").fill_null(0).to_numpy().astype(np.int64)
    rankings = RankingColumns(
        case=case,
        ranking=group_rows(case, reader, rounds)[0],
        reader=np.append(numbers(named, readers), ANONYMOUS)[reader],
        label=numbers(rows["label"], labels),
        **{name: rows[name].to_numpy() for name in ("place", "weight", "unseen", "n_rounds")},
    )
    rankings = rankings.take(sort_rows(rankings.ranking, rankings.place, rankings.label))
    gold = np.full(len(cases), NO_GOLD)
    if (known := batch.tables.get("gold")) is not None:
        known = known.filter(pl.col("case_id").is_in(cases.implode()))
        # Under --no-learn the catalogue may lack a true label, which no forecast then matches.
        found = numbers(known["label"], labels)
        gold[numbers(known["case_id"], cases)] = np.where(found < 0, len(labels), found)
    return Numbered(rankings, gold, cases, labels, readers)


def sampling_of(batch: Batch, options: RankingOptions) -> Sampling:
    """Return the options as the samplers take them."""
    return Sampling(
        **options.model_dump(include=set(Sampling.__annotations__)), device=batch.device
    )


@contextmanager
def naming(cases: pl.Series) -> Iterator[None]:
    """Name the case in the error, if a sampler finds one too large."""
    try:
        yield
    except CaseTooLargeError as error:
        raise InputError(
            f"Case {quoted(cases[error.case])} is too large: {error.cause}. Split it, or lower "
            "--reliability, the weights of its ties, --chains or --draws."
        ) from error


def _refuse_long_cases(rows: pl.DataFrame) -> None:
    rankings = rows.sort("place", "label").group_by(*RANKINGS.unit, "unseen").agg("place", "label")
    distinct = rankings.unique(["case_id", "unseen", "place", "label"])
    sizes = distinct.group_by("case_id").agg(n=pl.col("label").list.len().sum())
    case, size = sizes.sort("n", "case_id").row(-1)
    if size > MAX_ROWS:
        raise InputError(
            f"Case {quoted(case)} is too large: its distinct rankings have {size:,} rows, and "
            f"the limit is {MAX_ROWS:,}. Split it."
        )
