"""From a file's cells to documents, or to the counts of their words."""

import hashlib
from dataclasses import replace
from functools import partial

import polars as pl

from plausibly.ingest.cells import Cells
from plausibly.ingest.checks import check_cells, needed, number, whole_number
from plausibly.ingest.contradictions import one_row_each
from plausibly.ingest.headers import Columns
from plausibly.ingest.kinds.labels import true_labels
from plausibly.ingest.protocol import Kind, Layout
from plausibly.ingest.sample import ID
from plausibly.ingest.tables import DOCUMENTS, MAX_COUNT, WORD_COUNTS
from plausibly.wording import counted


def _check(cells: Cells) -> pl.DataFrame:
    if "document_id" not in cells.frame:
        _name_by_text(cells)
    unnamed = needed("document_id", "document needs one", beside=DOCUMENTS.optional)
    # NULL keeps a stored value. A blank text or case_id clears it, and goes on as "".
    cleared = pl.col([name for name in ("text", "case_id") if name in cells.frame]).fill_null("")
    return true_labels(cells, check_cells(cells, unnamed).with_columns(cleared), "known_label")


def _name_by_text(cells: Cells) -> None:
    """Give each document its text's hash for an id, which is the same in any file and any order."""
    texts = cells.frame["text"]
    hashes = [text and hashlib.sha256(text.encode()).hexdigest()[:16] for text in texts.to_list()]
    id_, turn = pl.col("document_id"), pl.int_range(1, pl.len() + 1).over("document_id")
    frame = cells.frame.with_columns(document_id=pl.Series(hashes, dtype=pl.String))
    cells.frame = frame.filter(texts.is_not_null()).with_columns(
        document_id=pl.when(turn > 1).then(pl.format("{} ({})", id_, turn)).otherwise(id_)
    )
    cells.notes.append(f"{cells.name} has no document_id, so each is made from the text.")
    if n := texts.null_count():
        cells.notes.append(f"Skipped {counted(n, 'row')} with no text.")


def _accept_texts(columns: Columns) -> None:
    """Texts need no ids, unless a column that may hold them has not been ruled out."""
    others = [h for h in columns.free if ID.search(h)] if "document_id" in columns.lacking else []
    if columns.named["text"] and not others:
        columns.required = []


def _check_counts(cells: Cells) -> pl.DataFrame:
    frame = check_cells(
        cells,
        needed("document_id", "word needs a document", beside=("word",)),
        *whole_number(cells, "count", 0, MAX_COUNT, "Give the times that the word occurs"),
    )
    return frame.with_columns(number("count").cast(pl.Int64))


KIND = Kind(
    DOCUMENTS,
    [
        replace(
            Layout.long(DOCUMENTS),
            find_columns=_accept_texts,
            hint="With no ids, give --column document_id= --column text=HEADER.",
        )
    ],
    options=["split"],
    check=_check,
    merge=partial(one_row_each, DOCUMENTS.unit, DOCUMENTS),
)
WORD_COUNTS_KIND = Kind(
    WORD_COUNTS, [Layout.long(WORD_COUNTS)], distinct=WORD_COUNTS.columns, check=_check_counts
)
