"""From a file's cells to documents, or to the counts of their words."""

from functools import partial

import polars as pl

from plausibly.ingest.cells import Cells
from plausibly.ingest.checks import check_cells, needed, number, whole_number
from plausibly.ingest.contradictions import one_row_each
from plausibly.ingest.kinds.labels import true_labels
from plausibly.ingest.protocol import Kind, Layout
from plausibly.ingest.tables import DOCUMENTS, MAX_COUNT, WORD_COUNTS


def _check(cells: Cells) -> pl.DataFrame:
    unnamed = needed("document_id", "document needs one", beside=DOCUMENTS.optional)
    # NULL keeps a stored value. A blank text or case_id clears it, and goes on as "".
    cleared = pl.col([name for name in ("text", "case_id") if name in cells.frame]).fill_null("")
    return true_labels(cells, check_cells(cells, unnamed).with_columns(cleared), "known_label")


def _check_counts(cells: Cells) -> pl.DataFrame:
    frame = check_cells(
        cells,
        needed("document_id", "word needs a document", beside=("word",)),
        *whole_number(cells, "count", 0, MAX_COUNT, "Give the times that the word occurs"),
    )
    return frame.with_columns(number("count").cast(pl.Int64))


KIND = Kind(
    DOCUMENTS,
    [Layout.long(DOCUMENTS)],
    options=["split"],
    check=_check,
    merge=partial(one_row_each, DOCUMENTS.unit, DOCUMENTS),
)
WORD_COUNTS_KIND = Kind(WORD_COUNTS, [Layout.long(WORD_COUNTS)], check=_check_counts)
