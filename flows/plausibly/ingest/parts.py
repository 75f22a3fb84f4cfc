"""One file's checked rows and, where it does not fit, the options that would read it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.ambiguities import absent, question_labels
from plausibly.ingest.cells import Cells, gather
from plausibly.ingest.checks import check_cells
from plausibly.ingest.formats.file import File
from plausibly.ingest.formats.records import follow_paths
from plausibly.ingest.formats.table import SAMPLE, Table
from plausibly.ingest.guesses import guess, kind_of_numbers
from plausibly.ingest.headers import LackingError
from plausibly.ingest.layouts.lists import split_labels
from plausibly.ingest.layouts.surveys import read_survey_headers
from plausibly.ingest.matches import arrange_matches, from_rankings
from plausibly.ingest.predictions import arrange_predictions
from plausibly.ingest.rankings import arrange
from plausibly.ingest.reading import PAIR, Changes, Doubt, MisfitError, Reading
from plausibly.ingest.tables import DOCUMENTS, GOLD, MATCHES, PREDICTIONS, RANKINGS
from plausibly.ingest.tools import doubt_tool, find_tool
from plausibly.ingest.tools.answers import read_export
from plausibly.wording import counted

Opener = Callable[[File, Reading], Table | Cells]
Spelling = Callable[[Reading], str]
MADE_UP = pl.Enum(["name", "row"])  # the file's name, or a row's number
BESIDE = Reading(DOCUMENTS)  # of what a part has `beside` its own rows
_MOST_MENDS = 5
_MOST_WARNINGS = 5


class RemediedError(InputError):
    """A table can't be read as it was asked to be, but `remedy` has been seen to read it."""

    def __init__(self, message: str, remedy: Reading) -> None:
        super().__init__(message)
        self.remedy = remedy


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
    warnings: Sequence[tuple[str, Reading | None]] = ()  # each with the reading that it points to
    beside: "Part | None" = None  # the known labels that came with a review's rankings

    def place(self, at: int) -> str:
        """Name a row, for a message."""
        return f"{self.name}, {self.counted_in} {at}"


class _Checked(NamedTuple):
    cells: Cells
    frame: pl.DataFrame
    origin: str
    beside: Part | None = None


def read_part(file: File, open_table: Opener, reading: Reading) -> Part:
    """Read and check a file."""
    find_remedy = partial(_find_remedy, file, open_table, reading)
    try:
        cells, frame, origin, beside = _checked(file, open_table(file, reading.of_file), reading)
    except MisfitError as error:
        if remedy := find_remedy(error.changes):
            raise RemediedError(str(error), remedy) from None
        raise
    warnings = [(doubt.message, find_remedy(doubt.changes)) for doubt in cells.doubts]
    return Part(
        cells.name, cells.counted_in, origin, frame, cells.ignored, cells.notes, warnings, beside
    )


@contextmanager
def offering(spell: Spelling) -> Iterator[None]:
    """End an error with the options that would avoid it, as its user would give them."""
    try:
        yield
    except RemediedError as error:
        raise InputError(f"{error}\nThis reads it:\n  {spell(error.remedy)}") from None


def spell_warnings(warnings: Sequence[tuple[str, Reading | None]], spell: Spelling) -> list[str]:
    """Word the first warnings likewise."""
    return [
        message + (f"\nTo read it the other way:\n  {spell(remedy)}" if remedy else "")
        for message, remedy in warnings[:_MOST_WARNINGS]
    ]


def _find_remedy(
    file: File, open_table: Opener, reading: Reading, changes: Changes
) -> Reading | None:
    """Try the changes on the first rows, and then any that those call for, until all is well."""
    for _ in range(_MOST_MENDS):
        try:
            if (changed := reading.changed(changes)) == reading:
                break
            table = open_table(file, (reading := changed).of_file)
            cells, frame, *_ = _checked(
                file, table.shortened() if isinstance(table, Table) else table, reading
            )
        except MisfitError as error:
            changes = error.changes
        except InputError:
            break
        else:
            if not (changes := next((its.changes for its in cells.doubts if its.changes), {})):
                return reading if len(frame.drop_nulls(reading.table.answer)) else None
    return None


def _checked(file: File, table: Table | Cells, reading: Reading) -> _Checked:
    if reading.table is MATCHES and (ranked := _as_rankings(file, table, reading)):
        cells, frame, origin, _ = _checked(file, table, ranked)
        return _Checked(*from_rankings(cells, frame, origin, ranked), origin)
    if isinstance(table, Cells):
        return _Checked(*_arranged(table, file, reading), file.origin)
    if table.sheet:
        file = replace(file, origin=f"{file.origin}[{table.sheet}]")
    if tool := find_tool(table, file, reading):
        cells, known = read_export(tool, table, file, reading)
        beside = None
        if known:
            beside = Part(known.name, known.counted_in, file.origin, check_cells(known, DOCUMENTS))
        return _Checked(*_arranged(cells, file, reading), file.origin, beside)
    doubts = doubt_tool(table, file, reading)
    table = read_survey_headers(follow_paths(table, reading), reading)
    try:
        gathered = gather(table, reading)
        cells, frame = _arranged(gathered, file, reading)
    except LackingError as error:
        raise MisfitError(str(error), **guess(table, reading)) from None
    except InputError as error:
        if reading.layout == "grid" and (changes := _as_votes(table, reading)):
            raise MisfitError(str(error), **changes) from None
        raise
    if reading.table is RANKINGS:
        cells = _with_second_thoughts(table, cells, reading)
    return _Checked(replace(cells, doubts=[*doubts, *cells.doubts]), frame, file.origin)


def _as_rankings(file: File, table: Table | Cells, reading: Reading) -> Reading | None:
    """Return how to read a file that holds rankings, of which matches are to be made."""
    if reading.layout != "pairs":
        return reading.of_file
    if {*reading.column} - {*RANKINGS.columns, *MATCHES.answer}:
        return None
    sides = dict(zip(MATCHES.answer, PAIR, strict=False))
    ranked = replace(reading, table=RANKINGS, layout="long", column={})
    if not (isinstance(table, Cells) or find_tool(table, file, ranked)):
        return None
    named = {sides.get(name, name): header for name, header in reading.column.items()}
    return replace(ranked, layout="pairs" if named.keys() & {*PAIR} else "long", column=named)


def _arranged(cells: Cells, file: File, reading: Reading) -> tuple[Cells, pl.DataFrame]:
    cells = cells.blanking(reading.missing)
    if reading.table is RANKINGS:
        return _marking(*arrange(cells, file, reading), _made_up_case(cells, reading))
    if reading.table is MATCHES:
        return arrange_matches(cells, file.origin)
    if reading.table is PREDICTIONS:
        made_up = None if "model" in cells.frame or reading.model else "name"
        return _marking(*arrange_predictions(cells, file.stem, reading), made_up)
    frame = check_cells(cells, reading.table)
    if name := {GOLD: "label", DOCUMENTS: "known_label"}.get(reading.table):
        frame = split_labels(frame, name, reading).drop("place")
        doubts = [
            its for its in question_labels(cells, frame[name], reading) if "missing" in its.changes
        ]
        cells = replace(cells, doubts=[*cells.doubts, *doubts])
    return cells, frame


def _made_up_case(cells: Cells, reading: Reading) -> str | None:
    if "case_id" in cells.frame:
        return None
    if reading.has_a_row_a_case:
        return "name" if reading.case else "row"  # pooled, a row's number goes into its round
    return None if reading.case else "name"


def _marking(cells: Cells, frame: pl.DataFrame, made_up: str | None) -> tuple[Cells, pl.DataFrame]:
    return cells, frame.with_columns(made_up=pl.lit(made_up, MADE_UP)) if made_up else frame


def _as_votes(table: Table, reading: Reading) -> Changes:
    """Return the options for a grid whose cells are no ranks, but counts or marks."""
    if reading.has_scores or reading.missing:
        return {}
    changes = guess(table, reading)
    return changes if changes.get("layout") in ("counts", "one-hot") else {}


def _with_second_thoughts(table: Table, cells: Cells, reading: Reading) -> Cells:
    """Warn of rankings that fit their layout, but look like something else."""
    if reading.layout == "grid" and not (reading.has_scores or reading.missing):
        kind = kind_of_numbers([column.head(SAMPLE) for _, column in cells.wide])
        has_zeros = any((column == "0").any() for _, column in cells.wide)
        if kind["layout"] == "counts" or (kind["layout"] == "one-hot" and has_zeros):
            message = (
                f"{cells.name}: its numbers are read as ranks, 1 being best, but look like votes."
            )
            changes = {**guess(table, reading), **kind}
            return replace(cells, doubts=[Doubt(message, changes)])
    is_a_poll = reading.layout in ("choices", "grid", "pairs") or reading.ordered
    if cells.ignored and absent(cells, reading, ["case_id"]) and not is_a_poll:
        named = guess(table, reading).get("column", {})
        if "case_id" in named or len(cells.frame) >= SAMPLE:
            n_rows = counted(cells.frame["at"].n_unique(), "row")
            return cells.doubting(f"{cells.name} is read as one case, from {n_rows}.", column=named)
    return cells
