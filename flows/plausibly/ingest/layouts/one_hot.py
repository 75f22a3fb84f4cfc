"""The layout in which a row is one reader's answer, with a mark under each label they chose."""

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells
from plausibly.ingest.checks import unless_missing
from plausibly.ingest.headers import READERS, USUAL
from plausibly.ingest.layouts import wide
from plausibly.ingest.protocol import Layout
from plausibly.ingest.tables import RANKINGS
from plausibly.wording import quoted

_YES = ["1", "1.0", "1,0", "true", "t", "yes", "y", "x", "checked", "\u2713", "\u2714"]
_NO = ["0", "0.0", "0,0", "false", "f", "no", "n", "unchecked"]


def is_chosen(name: str) -> pl.Expr:
    """Read a column of marks. One is NULL if it is blank or says neither yes nor no."""
    folded = pl.col(name).str.normalize("NFKC").str.to_lowercase()
    return pl.when(folded.is_in(_YES)).then(True).when(folded.is_in(_NO)).then(False)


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
            "neither 1 nor 0. Mend it, pick the labels' columns with --use, or if the cells count "
            "votes, use --layout counts."
        )
    chosen = marks.filter(mark).select("ranking", "question", "label", rank=pl.lit("1"))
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
    has_labels_in_header=True,
    has_lists=False,
)
