"""The tables that list labels: the catalogue, and the cases' true ones."""

from dataclasses import replace
from functools import partial

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.ambiguities import refuse_codes
from plausibly.ingest.cells import Cells
from plausibly.ingest.checks import check_cells, needed
from plausibly.ingest.contradictions import one_row_each
from plausibly.ingest.headers import TRUTHS, Columns, called
from plausibly.ingest.lists import split_labels
from plausibly.ingest.protocol import Kind, Layout
from plausibly.ingest.tables import GOLD, LABELS


def true_labels(cells: Cells, frame: pl.DataFrame, name: str) -> pl.DataFrame:
    """Return the frame with a row for each label in this column, of which none means a blank."""
    frame = split_labels(frame, name, cells.reading).drop("place")
    refuse_codes(cells, frame[name])
    return frame


def _check_gold(cells: Cells) -> pl.DataFrame:
    frame = check_cells(cells, needed("case_id", "label needs a case", beside=("label",)))
    return true_labels(cells, frame, "label")


def _refuse_documents(columns: Columns) -> None:
    if called("document_id", columns.headers) and not columns.reading.column:
        raise InputError(
            f"{columns.table.name} has a document_id, so it labels documents and is no catalogue. "
            "Use `plausibly load documents`."
        )


CATALOGUE_KIND = Kind(
    LABELS,
    [replace(Layout.long(LABELS), find_columns=_refuse_documents)],
    merge=partial(one_row_each, LABELS.unit, LABELS),
)
GOLD_KIND = Kind(
    GOLD,
    # Beside one of the truths, a column called label is some reader's or model's.
    [replace(Layout.long(GOLD), preferred={"label": TRUTHS})],
    options=["split"],
    check=_check_gold,
    merge=partial(one_row_each, GOLD.unit, GOLD),
)
