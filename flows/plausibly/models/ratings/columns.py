"""A batch's rows, a question at a time, as the numbers that the sampler takes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from plausibly.models.numbering import numbers
from plausibly.models.protocol import Tables
from sampler_core.ordered_probit.ratings import ANONYMOUS, STRANGER, Covariates, Ratings


class Question(NamedTuple):
    """One question's rows of each table of a batch."""

    name: str
    tables: Tables
    cases: pl.Series

    def ratings(self, readers: pl.Series) -> Ratings:
        """Number the ratings, in an order of their content. Other named readers are strangers."""
        rows = self.tables["ratings"].sort("case_id", "reader_id", "nth")
        reader = numbers(rows["reader_id"], readers)
        unknown = np.where(rows["reader_id"].is_null(), ANONYMOUS, STRANGER)
        return Ratings(
            numbers(rows["case_id"], self.cases),
            np.where(reader < 0, unknown, reader),
            rows["rating"].to_numpy(),
            rows["is_trusted"].fill_null(True).to_numpy(),
        )

    def segments(self, names: pl.Series) -> Covariates:
        """Number the cases' segments, of which only the named ones count."""
        rows = self.tables["segments"].sort("case_id", "segment")
        case, segment = numbers(rows["case_id"], self.cases), numbers(rows["segment"], names)
        known = (case >= 0) & (segment >= 0)
        return Covariates(case[known], segment[known], np.ones(known.sum()))


def questions_of(tables: Tables) -> Iterator[Question]:
    """Yield each question that has ratings."""
    for name in tables["ratings"]["question"].unique().sort():
        own = {table: rows.filter(question=name) for table, rows in tables.items()}
        yield Question(name, own, own["ratings"]["case_id"].unique().sort())


def stack(parts: list[tuple[str, Tables]]) -> Tables:
    """Put the questions' results together."""
    return {
        table: pl.concat(own[table].with_columns(question=pl.lit(name)) for name, own in parts)
        for table in parts[0][1]
    }
