"""One file's checked rows and, where it does not fit, the options that would read it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells, gather
from plausibly.ingest.checks import doubt_float_ids
from plausibly.ingest.formats.file import File
from plausibly.ingest.formats.records import follow_paths
from plausibly.ingest.formats.surveys import read_survey_headers
from plausibly.ingest.formats.table import Table
from plausibly.ingest.reading import Changes, MisfitError, Reading
from plausibly.ingest.skips import refuse_skipping_many
from plausibly.ingest.tools import doubt_tool, find_tool
from plausibly.ingest.tools.answers import read_export
from plausibly.inputs import InputTable

Opener = Callable[[File, Reading], Table | Cells]
Spelling = Callable[[Reading], str]
MADE_UP = pl.Enum(["name", "row"])  # the file's name, or a row's number
_MOST_MENDS = 5
_MOST_WARNINGS = 5


@dataclass(frozen=True)
class Part:
    """What one file gives, abstentions included. `frame` has each row's `at`.

    If the file doesn't name its cases or its model, `made_up` there says what stands in for that.
    """

    name: str
    counted_in: str
    origin: str
    frame: pl.DataFrame
    ignored: Sequence[str] = ()  # headers
    notes: Sequence[str] = ()
    warnings: Sequence[MisfitError] = ()
    suggestions: Sequence[MisfitError] = ()
    beside: "Mapping[InputTable, Part]" = field(default_factory=dict)  # what it gives other tables
    headers: Mapping[str, str] = field(default_factory=dict)  # of the named columns

    def place(self, at: int) -> str:
        """Name a row, for a message."""
        return f"{self.name}, {self.counted_in} {at}"


def read_part(file: File, open_table: Opener, reading: Reading) -> Part:
    """Read and check a file."""

    def open_top(file: File, reading: Reading) -> Table | Cells:
        """A load that only warns must not take twice as long."""
        table = open_table(file, reading)
        return table.shortened() if isinstance(table, Table) else table

    try:
        cells = reading.kind.read(file, open_table(file, reading.of_file), reading)
    except MisfitError as error:
        error.remedy = _find_remedy(file, open_table, reading, error.changes)
        raise
    for doubt in *cells.doubts, *cells.suggestions:
        doubt.remedy = _find_remedy(file, open_top, reading, doubt.changes)
    return _as_part(cells)


def read_cells(file: File, table: Table | Cells, reading: Reading) -> Cells:
    """Return the checked cells of a format's own shape, of a tool's export, or of a layout."""
    if isinstance(table, Cells):
        return _checked(replace(table, reading=reading))
    origin = f"{file.origin}[{table.sheet}]" if table.sheet else file.origin
    file = replace(file, name=table.name, origin=origin)
    if tool := find_tool(table, reading):
        return _checked(read_export(tool, table, file, reading))
    doubts = doubt_tool(table, reading)
    table = read_survey_headers(follow_paths(table, reading), reading)
    try:
        cells = _checked(gather(file, table, reading))
    except InputError as error:
        # A misfit that names no changes lacks a column, and so may have any layout.
        is_lacking = isinstance(error, MisfitError) and not error.changes
        if is_lacking or reading.lookalikes:
            changes = reading.kind.guess(table, reading)
            if is_lacking or changes.get("layout") in reading.lookalikes:
                raise MisfitError(str(error), **changes) from None
        raise
    cells.doubts[:0] = doubts
    return cells


@contextmanager
def offering(spell: Spelling) -> Iterator[None]:
    """End an error with the options that would avoid it, as its user would give them."""
    try:
        yield
    except MisfitError as error:
        offer = f"\nThis reads it:\n  {spell(error.remedy)}" if error.remedy else ""
        raise InputError(f"{error}{offer}") from None


def spell_warnings(warnings: Sequence[MisfitError], spell: Spelling) -> list[str]:
    """Word the first warnings, each with the options that would avoid it."""
    return [
        f"{doubt}\nTo read it the other way:\n  {spell(doubt.remedy)}"
        if doubt.remedy
        else f"{doubt}"
        for doubt in warnings[:_MOST_WARNINGS]
    ]


def _checked(cells: Cells) -> Cells:
    if not cells.reading.kind.reads_missing:
        cells.blank_missing()
    if cells.table and cells.reading.layout.reshape:
        cells.reading.layout.reshape(cells)
    cells.frame = cells.reading.kind.check(cells)
    refuse_skipping_many(cells)
    doubt_float_ids(cells)
    cells.beside = [*map(_checked, cells.beside)]
    return cells


def _as_part(cells: Cells) -> Part:
    beside = {other.reading.table: _as_part(other) for other in cells.beside}
    tried = [suggestion for suggestion in cells.suggestions if suggestion.remedy]
    said = cells.ignored, cells.notes, cells.doubts, tried, beside, cells.headers
    return Part(cells.name, cells.counted_in, cells.file.origin, cells.frame, *said)


def _find_remedy(
    file: File, open_table: Opener, reading: Reading, changes: Changes
) -> Reading | None:
    """Try the changes, and then any that those call for, until all is well and plausible."""
    given = reading
    for _ in range(_MOST_MENDS):
        try:
            changed = reading.changed(changes)
            if (changed.table, changed.options) == (reading.table, reading.options):
                break
            reading, kind = changed, changed.kind
            cells = kind.read(file, open_table(file, reading.of_file), reading)
            answers = cells.frame.drop_nulls(reading.table.answer).with_columns(file=0)
            if kind.merge:
                kind.merge([_as_part(cells)], answers)
        except MisfitError as error:
            changes = error.changes
        except InputError:
            break
        else:
            if not (changes := next((d.changes for d in cells.doubts if d.changes), {})):
                is_guess = (reading.layout, reading.column) != (given.layout, given.column)
                is_sound = len(answers) and (not is_guess or kind.is_plausible(cells))
                return reading if is_sound else None
    return None
