"""What choices and grids share: a ranking is spread over columns, and must become a row a label."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells
from plausibly.ingest.reading import Reading
from plausibly.wording import counted, listed, quoted

_INDEX = re.compile(r"__index_level_\d+__|Unnamed: 0")  # as pandas names its own


def with_headers(cells: Cells, reading: Reading) -> Cells:
    """Drop the columns that have no header. They must hold nothing, or just row numbers."""
    for position, (header, column) in enumerate(cells.wide):
        steps = column.cast(pl.Int64, strict=False).diff().drop_nulls()
        # pandas and R write their row numbers first.
        is_index = position == 0 and column.str.contains(r"^\d+$").all() and (steps > 0).all()
        if column.count() and not (header or is_index):
            raise InputError(
                f"{cells.place(cells.frame['at'].filter(column.is_not_null())[0])}: "
                f"{quoted(column.drop_nulls()[0])} is in a column with no header. Give it one, or "
                "remove it."
            )
    return keep(
        cells,
        [
            at
            for at, (header, _) in enumerate(cells.wide)
            if header and not _INDEX.fullmatch(header)
        ],
        reading,
    )


def keep(cells: Cells, positions: Sequence[int], reading: Reading) -> Cells:
    """Keep these of the wide columns, in this order, and count the others as ignored."""
    if not positions:
        raise InputError(
            f"{cells.name} has no column that could hold a {reading.table.noun}. {reading.pick}"
        )
    kept = set(positions)
    others = [header for at, (header, _) in enumerate(cells.wide) if header and at not in kept]
    wide = [cells.wide[at] for at in positions]
    return replace(cells, wide=wide, ignored=[*cells.ignored, *others])


def filled(cells: Cells) -> pl.DataFrame:
    """Return the wide cells that aren't blank: ranking, at, column, text."""
    rows = cells.frame.select("at").with_row_index("ranking", 1)
    return pl.concat(
        rows.with_columns(column=pl.lit(n, pl.Int64), text=column).drop_nulls("text")
        for n, (_, column) in enumerate(cells.wide)
    )


def lengthen(cells: Cells, places: pl.DataFrame, what: str) -> Cells:
    """Join each row to its places. One with none stays, to be counted as an abstention."""
    rows = cells.frame.with_row_index("ranking", 1)
    frame = rows.join(places, on="ranking", how="left", maintain_order="left_right")
    headers = [header for header, _ in cells.wide]
    notes = [f"Read {counted(len(headers), 'column')} as {what}: {listed(headers, 10)}."]
    return replace(cells, frame=frame, notes=[*cells.notes, *notes])
