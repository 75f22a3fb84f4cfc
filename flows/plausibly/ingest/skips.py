"""A load that would skip many of a file's rows has misunderstood the file."""

import polars as pl

from plausibly.ingest.cells import Cells
from plausibly.wording import counted, listed

_FEW_ROWS = 4  # so many are never too many
_MOST_DUPLICATES, _MOST_BLANKS = 0.1, 0.5
_TRIED_ROWS = 100_000  # of a long file, about so many are looked over first


def refuse_skipping_many(cells: Cells) -> None:
    """Stop if many of a table's checked rows repeat another, or most are abstentions."""
    if not (cells.table and (key := cells.reading.kind.distinct)) or cells.reading.as_is:
        return
    table, frame = cells.reading.table, cells.frame
    lot = pl.col(key[0]).to_physical().hash() % (len(frame) // _TRIED_ROWS + 1)
    others = f" Its other columns are {listed(cells.ignored, 40)}." * bool(cells.ignored)
    is_answer = pl.all_horizontal(pl.col(table.answer).is_not_null())

    def too_many_duplicates(rows: pl.DataFrame) -> int:
        answers = rows.drop_nulls(table.answer)
        n = len(answers) - answers.n_unique(key)
        return n * (n > max(_FEW_ROWS, _MOST_DUPLICATES * len(answers)))

    if too_many_duplicates(frame.filter(lot == lot.first())) and (n := too_many_duplicates(frame)):
        cells.stop(
            f"{cells.name}: {n:,} of {counted(len(frame), 'row')} would be dropped or merged as "
            f"duplicates.{others} If a column tells them apart, join it to the id, as in --column "
            f"{table.unit[0]}=HEADER,OTHER."
        )
    # With --missing the user has said what an abstention is.
    if any(frame[name].has_nulls() for name in table.answer) and not any(cells.reading.missing):
        # A label with no rank is no abstention, if its reader ranked another.
        units = frame.group_by(name for name in key if name not in table.answer)
        answered = units.agg(is_answer.any().alias("is_answered"))["is_answered"]
        if (n := len(answered) - int(answered.sum())) > max(
            _FEW_ROWS, _MOST_BLANKS * len(answered)
        ):
            cells.stop(
                f"{cells.name}: {n:,} of {counted(len(answered), table.noun)} would be skipped, as "
                f"they have no {' or '.join(table.answer)}.{others} If the answers are in another "
                "column, name it with --column."
            )
