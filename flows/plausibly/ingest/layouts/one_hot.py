"""The layout in which a row is one reader's answer, with a mark under each label they chose."""

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells
from plausibly.ingest.checks import is_chosen, unless_missing
from plausibly.ingest.headers import READERS, USUAL
from plausibly.ingest.layouts import wide
from plausibly.ingest.protocol import Layout
from plausibly.ingest.tables import RANKINGS, RATINGS
from plausibly.wording import counted, quoted


def _reshape(cells: Cells) -> None:
    """The chosen labels tie. Unless --use picks them, columns of anything else are left out."""
    wide.leave_out_unheaded(cells)
    is_given, mark = unless_missing("text").is_not_null(), is_chosen("text")
    if not cells.reading.use:
        by_column = wide.filled(cells).filter(is_given).group_by("column")
        columns = by_column.agg(
            share=mark.is_not_null().mean(), in_digits=pl.col("text").str.contains(r"^\d").any()
        )
        marked = columns.filter(pl.col("share") > 0.5)
        # Among columns of 0 and 1, one of True and False is some other flag.
        usual = marked.filter(pl.col("in_digits") == (pl.col("in_digits").mean() >= 0.5))
        wide.leave_out(cells, {*columns["column"]} - {*usual["column"]})
    marks = wide.labelled(cells).filter(is_given)
    for row in marks.filter(mark.is_null()).sort("at", "column").head(1).to_dicts():
        raise InputError(
            f"{cells.place(row['at'])}: {quoted(row['label'])} is {quoted(row['text'])}, which is "
            "neither 1 nor 0. Mend it, pick the labels' columns with --use, or read the file "
            "with another --layout."
        )
    chosen = marks.filter(mark).select("ranking", "question", "label", rank=pl.lit("1"))
    n_rows = len(cells.frame)
    if (n_empty := n_rows - chosen["ranking"].n_unique()) > n_rows / 10:
        message = f"No label is marked in {counted(n_empty, 'row')}. As ratings, those are noes."
        cells.suggest(message, table=RATINGS, layout="wide", use=cells.reading.use or None)
    wide.lengthen(cells, chosen, "labels")


LAYOUT = Layout(
    "one-hot",
    [RANKINGS],
    wide.OF_A_RANKING,
    options=["use"],
    reshape=_reshape,
    usual=USUAL | {"reader_id": (*READERS, "judge")},
    bears_out=lambda _, texts: not texts.is_in(["0", "1"]).all(),
    holds=["marks"],
    lookalikes=["wide", "counts"],
    has_labels_in_header=True,
    has_lists=False,
)
