"""Rows of text under a header, as CSV files and spreadsheets both have them."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import polars as pl

from plausibly.ingest.formats.table import Table, trimmed
from plausibly.ingest.reading import Reading
from plausibly.wording import counted


def under_header(
    name: str,
    counted_in: str,
    above: int,
    headers: Sequence[str],
    rows: Callable[[], Iterable[pl.DataFrame]],
    reading: Reading,
) -> Table:
    """Make a table of blocks that have every column as it was typed. Blank rows are passed over."""
    headers = [header.strip() for header in headers]
    every = [str(position) for position in range(len(headers))]

    def blocks(positions: Sequence[int]) -> Iterator[pl.DataFrame]:
        unwanted = {*every} - {*map(str, positions)}
        for block in rows():
            block = block.with_columns(trimmed(pl.col(every)))
            # Where rows are known by their place, one with no answers still takes its own.
            if not reading.layout.has_a_row_a_case:
                block = block.filter(pl.any_horizontal(pl.exclude("at", "width").is_not_null()))
            may_repeat = not headers[-1] or (block[every[-1]] == headers[-1]).any()
            if may_repeat and not reading.no_header:
                block = block.with_columns(is_header=_is_header(headers))
            yield block.drop(unwanted)

    # Some count a title towards --skip-rows, and must not lose data for it.
    under = max(reading.skip_rows - above, 0)
    notes = [
        f"Skipped {counted(n, counted_in)} {where} the header of {name}."
        for n, where in ((above, "above"), (under, "under"))
        if n and not reading.no_header
    ]
    return Table(name, counted_in, headers, blocks, above=above, under=under, notes=notes)


def _is_header(headers: Sequence[str]) -> pl.Expr:
    """Files that were joined end to end repeat the header, byte-order mark and all."""
    return pl.all_horizontal(
        pl.col(str(position)).fill_null("").str.strip_chars_start("\ufeff") == header
        for position, header in enumerate(headers)
    )
