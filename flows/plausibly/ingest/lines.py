"""Rows of text under a header, as CSV files and spreadsheets both have them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells
from plausibly.ingest.headers import Columns, match_headers
from plausibly.ingest.reading import Reading
from plausibly.wording import counted, quoted

Record = tuple[int, list[str]]  # its line or row number, and its cells

_CELLS_AT_ONCE = 2**18


def read_records(name: str, counted_in: str, records: Iterable[Record], reading: Reading) -> Cells:
    """Read a header and the records under it. Those that are blank are passed over."""
    records = (record for record in records if "".join(record[1]).strip())
    first, headers = next(records, (1, []))
    columns = match_headers(name, headers, reading)
    # Some count a title towards --skip-rows, and must not lose data for it.
    extra = len(list(islice(records, max(reading.skip_rows - (first - 1), 0))))

    rows = _rows(f"{name}, {counted_in}", records, columns, reading)
    schema = {"at": pl.Int64} | dict.fromkeys(map(str, columns.wanted), pl.String)
    frames = [pl.DataFrame(schema=schema)]
    while block := list(islice(rows, _CELLS_AT_ONCE // len(schema) + 1)):
        frames.append(pl.DataFrame(block, schema, orient="row"))
    frame = pl.concat(frames)

    notes = [
        f"Skipped {counted(n, counted_in)} {where} the header of {name}."
        for n, where in ((first - 1, "above"), (extra, "under"))
        if n
    ]
    cells = Cells.gather(name, counted_in, columns, frame["at"], lambda at: frame[str(at)])
    return replace(cells, notes=notes, skipped=first - 1 + extra)


def _rows(
    place: str, records: Iterable[Record], columns: Columns, reading: Reading
) -> Iterator[tuple[object, ...]]:
    width, wanted = len(columns.headers), columns.wanted
    # A row that stops before its text is the rest of a text whose line break was not quoted.
    whole = {*reading.table.required, *reading.required, "text"} if not reading.is_wide else ()
    needed = {name: max(places) for name, places in columns.named.items() if name in whole}
    for at, cells in records:
        if len(cells) != width:
            if extra := next((cell for cell in cells[width:] if cell.strip()), None):
                raise InputError(
                    f"{place} {at}: {quoted(extra)} is in column {cells.index(extra, width) + 1}, "
                    f"but the header has {width}. Put quotes around a cell that holds the "
                    "delimiter, or give every column a header."
                )
            if lacking := [name for name, position in needed.items() if position >= len(cells)]:
                raise InputError(
                    f"{place} {at}: the row ends at {quoted(cells[-1])}, before the column "
                    f"{lacking[0]}. Complete it or remove it."
                )
            cells = (cells + [""] * width)[:width]
        # Files joined end to end repeat the header. One with no named column could be a ranking.
        if not (columns.named and _is_header(cells, columns.headers)):
            yield at, *[cells[position] for position in wanted]


def _is_header(cells: list[str], headers: list[str]) -> bool:
    return (
        cells[-1].strip() == headers[-1] and [c.strip().lstrip("\ufeff") for c in cells] == headers
    )
