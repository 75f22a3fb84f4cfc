"""From a file's cells to models' predictions."""

from dataclasses import replace
from functools import partial

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells
from plausibly.ingest.checks import any_number, check_cells, needed, number, unless_missing
from plausibly.ingest.contradictions import one_row_each
from plausibly.ingest.parts import MADE_UP
from plausibly.ingest.protocol import Kind, Layout
from plausibly.ingest.tables import PREDICTIONS
from plausibly.wording import listed, quoted


def _check(cells: Cells) -> pl.DataFrame:
    _name_model(cells)
    scores = cells.frame.with_columns(unless_missing("score"))
    cells.frame = scores.with_columns(value=number("score"))
    frame = check_cells(
        cells,
        needed("case_id", "prediction needs a case", beside=("score",)),
        needed("model", "prediction needs a model", beside=("score",)),
        *any_number(cells, "score", pl.col("value").is_not_null(), "Higher is better"),
    )
    return frame.with_columns(score=pl.col("value").fill_nan(None)).drop("value")


def _name_model(cells: Cells) -> None:
    given = cells.reading.model
    name = (given or cells.file.stem).strip() or "model"
    if "model" not in cells.frame:
        cells.frame = cells.frame.with_columns(model=pl.lit(name))
        if not given:
            cells.frame = cells.frame.with_columns(made_up=pl.lit("name", MADE_UP))
            cells.notes.append(
                f"{cells.name} has no column model, so it is by {quoted(name)}. --model names it."
            )
    elif given and (others := sorted({*cells.frame["model"].drop_nulls()} - {name})):
        raise InputError(
            f"{cells.name} names its own models: {listed(others)}. Leave out --model, or ignore "
            "that column with --column model="
        )


_LONG = replace(
    Layout.long(PREDICTIONS),
    required=["case_id", "label", "score"],
    hint="With a column a label use --layout grid, or with no header, matrix.",
)
KIND = Kind(
    PREDICTIONS,
    [_LONG],
    options=["model"],
    check=_check,
    merge=partial(one_row_each, ["label", "case_id", "model"], PREDICTIONS),
)
