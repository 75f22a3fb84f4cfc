"""The layout in which a row is a case, and each reader's column holds their label."""

from collections import Counter

import polars as pl

from plausibly.ingest.cells import Cells
from plausibly.ingest.checks import unless_missing
from plausibly.ingest.headers import MADE_OF_ANSWERS, column_name
from plausibly.ingest.layouts import wide
from plausibly.ingest.protocol import Layout
from plausibly.ingest.reading import MisfitError
from plausibly.ingest.tables import RANKINGS
from plausibly.wording import quoted

_NOT_A_READER = (*MADE_OF_ANSWERS, "label")


def _reshape(cells: Cells) -> None:
    """Unless --use picks them, the readers are the columns that share labels with others."""
    reading = cells.reading
    if not reading.no_header:
        _refuse_missing_header(cells)
    wide.leave_out_unheaded(cells)
    if not reading.use:
        _leave_out_others(cells)
    votes = wide.filled(cells)
    for at, code in votes.filter(unless_missing("text").is_null())["at", "text"].head(1).rows():
        cells.doubt_code(at, code, "no answer")
    if reading.no_header and (n := _rows_of_a_title(votes)):
        top = cells.place(votes["at"][0])
        message = f"{top} is read as a case, but may be a title or a header."
        cells.doubt(message, skip_rows=reading.skip_rows + n)
    reader = pl.Series(cells.wide_headers).gather(votes["column"])
    places = votes.select("ranking", reader_id=reader, label="text", rank=pl.lit("1"))
    wide.number_cases(cells)
    wide.lengthen(cells, places, "readers")


def _rows_of_a_title(votes: pl.DataFrame) -> int:
    """Count the rows at the top whose texts never come again, if most labels do."""
    is_alone = pl.col("at").n_unique().over("text") == 1
    alone = votes.with_columns(alone=is_alone).group_by("ranking").agg(pl.col("alone").all())
    usual = alone.filter(~pl.col("alone"))["ranking"]
    if not len(usual) or 2 * len(usual) < len(alone):
        return 0
    first = int(usual.sort()[0])
    return first - 1 if (alone["ranking"] < first).any() else 0


def _refuse_missing_header(cells: Cells) -> None:
    headers = [header for header in cells.wide_headers if header]
    if twice := [header for header, n in Counter(headers).items() if n > 1]:
        raise MisfitError(
            f"{cells.name} has two columns called {quoted(twice[0])}. Rename one or, if the first "
            "row is a case, give --no-header.",
            no_header=True,
        )
    if not cells.reading.use and {*headers} <= {*wide.filled(cells)["text"].unique()}:
        raise MisfitError(
            f"{cells.name}: each header is also a label, so the first row may be a case. Give "
            "--no-header or, if it is a header, --use '*'.",
            no_header=True,
        )


def _leave_out_others(cells: Cells) -> None:
    """Leave out an id, a text or a majority vote."""
    headers, values = cells.wide_headers, wide.filled(cells).select("column", "text").unique()
    usual = values.group_by("column").len()["len"].quantile(0.5, "lower") or 0
    values = values.with_columns(is_various=pl.len().over("column") > 2 * usual + 2)
    found = values.with_columns(
        shared=pl.len().over("text") > 1, is_label=(~pl.col("is_various")).any().over("text")
    )
    found = found.group_by("column").agg(pl.col("shared", "is_label").mean())
    is_apart = (pl.col("shared") == 0) | (pl.col("is_label") < 0.5)
    others = {*found.filter(is_apart)["column"]} if found["shared"].sum() else set()
    others |= {at for at, header in enumerate(headers) if column_name(header) in _NOT_A_READER}
    others |= {0} if wide.looks_like_an_id(cells, 0) else set()
    # A reader may happen to agree with nobody, in a small file, but is named like the others.
    stems = [header.rstrip("0123456789") for header in headers]
    kept = {stem for at, stem in enumerate(stems) if at not in others}
    named_alike = (at for at in others if stems[at] in kept)
    others -= {at for at in named_alike if stems[at] or not cells.wide[at].is_unique().all()}
    wide.refuse_unread_cases(cells, [cells.wide[at] for at in sorted(others)])
    wide.leave_out(cells, others)


LAYOUT = Layout(
    "readers",
    [RANKINGS],
    wide.OF_A_CASE,
    options=["use", "split", "ordered"],
    reshape=_reshape,
    bears_out=wide.could_name_rows,
    holds=["votes"],
    has_a_row_a_case=True,
)
