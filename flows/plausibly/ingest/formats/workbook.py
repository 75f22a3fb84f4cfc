"""Excel workbooks."""

import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import dropwhile, islice

import polars as pl
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from plausibly.errors import InputError
from plausibly.ingest.formats.file import File
from plausibly.ingest.formats.lines import under_header
from plausibly.ingest.formats.table import Table, numbered, refuse_too_many
from plausibly.ingest.headers import TOP, Fit, find_header
from plausibly.ingest.reading import Reading
from plausibly.wording import listed, quoted


def read_workbook(file: File, reading: Reading) -> Table:
    """Read the sheet that was named, or else the only one that could be meant."""
    try:
        with file.open_zip(), file.open() as binary:
            sheet, n_sheets = _choose(file.name, CalamineWorkbook.from_filelike(binary), reading)
    except InputError:
        raise
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, OSError, ValueError) as error:
        raise InputError(
            f"{file.name} can't be read as a workbook. Save it again as xlsx, with no password "
            f"and no stray cells, or as CSV. ({error})"
        ) from error
    name = f"{file.name}, sheet {quoted(sheet.name)}" if n_sheets > 1 else file.name
    _, above = _header(name, sheet, reading)
    above = 0 if reading.no_header else above
    rows = list(dropwhile(_is_blank, islice(_records(sheet), above, None))) or [(1, [""])]
    first, headers = rows[0] if reading.no_header else rows.pop(0)
    headers = numbered(len(headers)) if reading.no_header else headers
    schema = {"at": pl.Int64} | dict.fromkeys(map(str, range(len(headers))), pl.String)
    frame = pl.DataFrame([(at, *cells) for at, cells in rows], schema, orient="row")
    table = under_header(name, "row", first - 1, headers, lambda: [frame], reading)
    chosen = [f"Read only {name}."] * (n_sheets > 1 and reading.sheet is None)
    return replace(table, notes=[*chosen, *table.notes], sheet=sheet.name if n_sheets > 1 else None)


def _is_blank(row: tuple[int, list[str]]) -> bool:
    return not "".join(row[1]).strip()


def _choose(name: str, book: CalamineWorkbook, reading: Reading) -> tuple[CalamineSheet, int]:
    names = book.sheet_names
    if reading.sheet is not None:
        wanted = reading.sheet.strip().lower()
        found = [sheet for sheet in names if sheet.strip().lower() == wanted]
        found += [sheet for n, sheet in enumerate(names, start=1) if str(n) == wanted]
        if not found:
            raise InputError(
                f"{name} has no sheet {quoted(reading.sheet)}. Give --sheet one of "
                f"{listed(names, 10)}, or its number from 1."
            )
        return book.get_sheet_by_name(found[0]), len(names)

    shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    sheets = [sheet for sheet in map(book.get_sheet_by_name, shown) if sheet.height]
    if not sheets:
        raise InputError(f"{name} has no cells on any visible sheet. Fill one, or give --sheet.")
    n_required, able = len(reading.layout.required), sheets
    if len(sheets) > 1:
        able = [sheet for sheet in sheets if _header(name, sheet, reading)[0][0] == n_required]
    if len(able) != 1:
        titles = listed([sheet.name for sheet in sheets], 10)
        raise InputError(f"{name} has the sheets {titles}. Choose one with --sheet.")
    return able[0], len(names)


def _header(name: str, sheet: CalamineSheet, reading: Reading) -> tuple[Fit, int]:
    refuse_too_many(name, sheet.height, sheet.width)
    return find_header([cells for _, cells in islice(_records(sheet), TOP)], reading)


def _records(sheet: CalamineSheet) -> Iterator[tuple[int, list[str]]]:
    """Yield each row from the first that has a cell. A merged cell counts in all its rows."""
    if not sheet.start:
        return
    top, left = sheet.start
    merged = dict(sheet.merged_cell_ranges or ())
    carried: dict[int, tuple[int, str]] = {}  # column: last row, text
    for row, values in enumerate(sheet.to_python(), start=top):
        cells = [_text(value) for value in values]
        for at, value in enumerate(values if merged else ()):
            if (row, left + at) in merged:
                last_row, last_column = merged[row, left + at]
                # A number across columns is a tie. Text across them is a title, and no header.
                end = last_column - left + 1 if isinstance(value, float) else at + 1
                carried |= dict.fromkeys(range(at, min(end, len(cells))), (last_row, cells[at]))
            if at in carried and row <= carried[at][0]:
                cells[at] = carried[at][1]
        yield row + 1, cells


def _text(value: object) -> str:
    match value:
        case bool():
            return str(value).upper()  # as Excel shows it, and saves it to CSV
        case float() if abs(value) >= 1e15:  # Excel has dropped digits, and the checks must see it
            return f"{value:.14E}"
        case float():
            return repr(value).removesuffix(".0")
        case _:
            return str(value)
