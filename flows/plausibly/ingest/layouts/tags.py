"""The layout in which a cell lists the labels that apply, and each other label is a no."""

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.ambiguities import refuse_codes
from plausibly.ingest.cells import Cells
from plausibly.ingest.checks import folded
from plausibly.ingest.formats.names import read_names
from plausibly.ingest.lists import find_separator, split_labels
from plausibly.ingest.protocol import Layout
from plausibly.ingest.rubrics.columns import USUAL_HEADERS, bears_out
from plausibly.ingest.tables import RATINGS
from plausibly.wording import counted, quoted

_NONE = r"^(none( of (the above|these)| appl(y|ies))?|[-\u2013\u2014])$"


def _reshape(cells: Cells) -> None:
    """Make a row of each listed label, as `ticks` describes. A blank says that none applies."""
    reading, label = cells.reading, pl.col("label")
    is_skipped = label.is_in([value.strip() for value in reading.missing]).fill_null(False)
    frame = cells.frame.with_row_index("ranking", 1).with_columns(is_skipped=is_skipped)
    frame = split_labels(frame, "label", reading)
    if "" not in reading.missing:
        frame = frame.with_columns(pl.when(~folded("label").str.contains(_NONE)).then(label))
    labels = frame.filter(~pl.col("is_skipped"))["label"].drop_nulls()
    refuse_codes(cells, labels)
    _refuse_unsplit(cells, sorted(labels.unique()))
    if "reader_id" in frame and frame["place"].max() == 1:  # a row for each label
        first = pl.col("ranking").min().over([name for name in RATINGS.unit if name in frame])
        frame = frame.with_columns(
            pl.when(pl.col("reader_id").is_not_null()).then(first).otherwise("ranking")
        )
    frame = frame.with_columns(
        rating=pl.when(~pl.col("is_skipped")).then(
            label.is_not_null().cast(pl.Int8).cast(pl.String)
        )
    )
    if n := len(frame.filter(rating="0")):
        cells.notes.append(f"Read {counted(n, 'row')} with no label as saying that none applies.")
    answered = frame.drop_nulls("rating")
    if reading.label_names:
        names = read_names(reading.label_names, reading.encoding)
        unused = pl.DataFrame(
            {"label": [n for n in names if n not in labels]}, {"label": pl.String}
        )
        noes = answered.head(1).drop("label").with_columns(rating=pl.lit("0"))
        frame = pl.concat([frame, noes.join(unused, how="cross")], how="diagonal")
    elif labels.is_empty() and not cells.file.has_siblings:
        raise InputError(
            f"{cells.name} lists no label. Name their column with --column label=HEADER."
        )
    cells.frame = frame.drop("place", "is_skipped").rename({"label": "question"})
    cells.frame = cells.frame.with_columns(field=pl.lit("label"), form=pl.lit("multiple"))
    cells.headers = {**cells.headers, "question": cells.headers["label"]}


def _refuse_unsplit(cells: Cells, labels: list[str]) -> None:
    """A list that was taken for one label would make a no of each label in it."""
    if cells.reading.split:
        return
    marks = [
        mark for mark in ";|,#" for text in labels if text.partition(mark)[2].strip() in labels
    ]
    if mark := found[0] if (found := find_separator(labels)) else next(iter(marks), None):
        example = next(text for text in labels if mark in text)
        cells.stop(
            f"{cells.name}: {quoted(example)} would be one label, but may be several. Give the "
            "text between labels with --split.",
            split=mark,
        )


LAYOUT = Layout(
    "tags",
    [RATINGS],
    ["case_id", "reader_id", "round", "label"],
    required=["label"],
    options=["split", "label_names"],
    reshape=_reshape,
    fits_exports=True,
    usual=USUAL_HEADERS | {"label": ("labels", "tags", "tag", "categories")},
    renamed={"tags": "label", "rating": "label"},
    bears_out=bears_out,
)
