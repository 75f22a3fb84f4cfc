"""The columns of a table that a load wants."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.formats.file import File
from plausibly.ingest.formats.table import Table, refuse_too_many, trimmed
from plausibly.ingest.headers import Columns
from plausibly.ingest.lists import labels_in
from plausibly.ingest.reading import MisfitError, Reading
from plausibly.ingest.vectors import as_vectors
from plausibly.wording import counted, listed, quoted

# A column, which of its cells are at fault, and the cause and remedy.
Fault = tuple[str, pl.Expr, str]

IDS = "case_id", "reader_id", "round", "document_id", "match_id"
_LISTS = "label", "known_label", "segment"
SUMMARY = (
    r"(?i)^(grand |overall )?(average|avg|mean|median|totals?|sum|std|sd)( rank| score)?s?[.:]?$"
)


@dataclass
class Cells:
    """A file's wanted columns, on their way from text to checked rows. Each step changes them.

    `frame` has the named columns, as trimmed text that is NULL where blank, and `at`: each row's
    line or row number. Where the file's shape says which rows make a ranking, `ranking` numbers
    those. `wide` has the other columns of a wide layout, each named by its header.
    """

    file: File
    reading: Reading
    counted_in: str  # what `at` counts
    frame: pl.DataFrame
    wide: list[pl.Series] = field(default_factory=list)
    table: Table | None = None  # if they are a table's columns, and not a tool's or a format's
    headers: Mapping[str, str] = field(default_factory=dict)  # of the named columns
    ignored: list[str] = field(default_factory=list)  # the other headers
    notes: list[str] = field(default_factory=list)  # what the user should know of how it was read
    doubts: list[MisfitError] = field(default_factory=list)
    decimal_commas: bool = False  # so the rank 1,250 is one and a quarter
    knows_numbers: bool = False  # so 2.000 is two, and never two thousand
    suggestions: list[MisfitError] = field(default_factory=list)  # other sound ways to read it
    beside: "list[Cells]" = field(default_factory=list)  # what the same file gives to other tables

    @property
    def name(self) -> str:
        """What messages call the file."""
        return self.file.name

    @property
    def wide_headers(self) -> list[str]:
        """The headers of the `wide` columns."""
        return [column.name.rstrip() for column in self.wide]

    def place(self, at: int) -> str:
        """Name a row, for a message."""
        return f"{self.name}, {self.counted_in} {at}"

    def doubt(self, message: str, **changes: object) -> None:
        """Warn that the cells may be misread, and that other options would mend that."""
        self.doubts.append(MisfitError(message, **changes))

    def suggest(self, message: str, **changes: object) -> None:
        """Note another way to read the cells, which only their owner can choose."""
        self.suggestions.append(MisfitError(message, **changes))

    def stop(self, message: str, **changes: object) -> None:
        """Fail, as the cells are probably misread, unless the user has said that they are not."""
        if not self.reading.as_is:
            raise MisfitError(f"{message} If it is read rightly, give --as-is.", **changes)

    def doubt_code(self, at: int, code: str, meaning: str) -> None:
        """Warn of a label that may only say that there is none."""
        message = f"{self.place(at)}: {quoted(code)} is read as a label, but may mean {meaning}."
        self.doubt(message, missing=[code])

    def unread(self, name: str, header: str, otherwise: str) -> MisfitError:
        """Return the error for an ignored column that may be a missing one."""
        return MisfitError(
            f"{self.name} has no column {name}, but {quoted(header)} may be one. Give --column "
            f"{name}=HEADER, or --column {name}= to {otherwise}.",
            column={name: header},
        )

    def blank_missing(self) -> None:
        """Blank the cells that --missing names. But -1 or NA is as good an id as any."""
        if values := list({value.strip() for value in self.reading.missing}):
            texts = self.frame.select(pl.col(pl.String, pl.Categorical)).columns
            kept = pl.col([name for name in texts if name not in (*IDS, "model", "weight")])
            self.frame = self.frame.with_columns(pl.when(~kept.is_in(values)).then(kept))
            self.wide = [column.replace(values, None) for column in self.wide]

    def refuse(self, frame: pl.DataFrame, *faults: Fault) -> None:
        """Fail on the first of the frame's rows that has one of the faults."""
        if not faults:
            return
        fault = pl.coalesce(pl.when(test).then(n) for n, (_, test, _) in enumerate(faults))
        faulty = frame.lazy().with_columns(fault=fault).drop_nulls("fault").collect()
        if len(faulty):
            row = faulty.row(0, named=True)
            name, _, cause = faults[row["fault"]]
            n_rows = faulty["at"].n_unique()
            more = f" {counted(n_rows, 'row')} can't be read in all." if n_rows > 1 else ""
            shown = quoted(row[name]) if row[name] else "blank"
            raise InputError(f"{self.place(row['at'])}: {name} is {shown}, {cause}.{more}")


def as_frame(names: Sequence[str], rows: Iterable[Sequence[object]]) -> pl.DataFrame:
    """Return the frame of `Cells` for rows that were parsed one by one."""
    schema = {name: pl.Int64 if name in ("at", "ranking") else pl.String for name in names}
    return pl.DataFrame(list(rows), schema, orient="row").with_columns(trimmed(pl.col(pl.String)))


def headed(column: pl.Series, header: str) -> pl.Series:
    """Name a column. A last space keeps Polars from taking a header such as ^x$ for a pattern."""
    return column.alias(header + " " * (header.startswith("^") and header.endswith("$")))


def gather(file: File, table: Table, reading: Reading) -> Cells:
    """Read the wanted columns of the wanted rows."""
    columns, layout, vector = Columns(table, reading), reading.layout, reading.table.vector
    wanted = sorted({*columns.wanted, *[0] * layout.has_labels_in_header})
    others = [str(at) for at in wanted if layout.is_wide]
    text = pl.String if layout.reshape else reading.kind.text
    named = [_join(name, places).cast(text) for name, places in columns.named.items()]
    shape = {"at": pl.UInt32} | dict.fromkeys(map(str, wanted), pl.String)
    frames, n_rows, n_kept = [], 0, 0
    for block in chain([pl.DataFrame(schema=shape)], table.read(wanted)):
        _refuse_ragged(block, columns)
        # A row like a header that has no named column could be a ranking.
        if named and "is_header" in block:
            block = block.filter(~pl.col("is_header"))
        n_rows += len(block)
        for at, values in columns.conditions.items():
            block = block.filter(pl.col(str(at)).fill_null("").is_in(values))
        refuse_too_many(table.name, n_kept := n_kept + len(block), len(columns.wide))
        _refuse_nested(block, columns)
        block = block.select(pl.col("at").cast(pl.UInt32), *named, *others)
        frames.append(as_vectors(block, vector, table))
    cells = Cells(
        file,
        reading,
        table.counted_in,
        pl.concat(frames),
        table=table,
        headers={
            n: ",".join(columns.headers[at] for at in found) for n, found in columns.named.items()
        },
        ignored=columns.ignored,
        notes=[*table.notes],
        doubts=[MisfitError(warning) for warning in sorted(table.warnings)[:1]],
        decimal_commas=table.decimal_commas,
        knows_numbers=table.knows_numbers,
    )
    if reading.where:
        cells.notes.append(
            f"Kept {n_kept:,} of {counted(n_rows, 'row')} of {file.name} by --where."
        )
    if layout.is_wide:
        _leave_out_summary(cells)
    titles = {at: table.titles.get(at, columns.headers[at]) for at in columns.wide}
    cells.wide = [headed(cells.frame[str(at)], title) for at, title in titles.items()]
    cells.frame = cells.frame.drop(others)
    return cells


def part_of_id(text: pl.Expr) -> pl.Expr:
    """Escape slashes, so that different parts never join to the same id."""
    return text.str.replace_many({"%": "%25", "/": "%2F"})


def _join(name: str, places: list[int]) -> pl.Expr:
    parts = [pl.col(str(at)) for at in places]
    if len(parts) == 1:
        return parts[0].alias(name)
    if name.endswith("_id") or name in ("round", "cluster"):
        joined = pl.concat_str((part_of_id(part.fill_null("")) for part in parts), separator="/")
    else:
        joined = pl.concat_str(parts, separator=" ", ignore_nulls=True)
    return pl.when(pl.any_horizontal(part.is_not_null() for part in parts)).then(joined).alias(name)


def _refuse_ragged(block: pl.DataFrame, columns: Columns) -> None:
    if "width" not in block:
        return
    target, layout = columns.reading.table, columns.reading.layout
    # A row that stops before its text is the rest of a text whose line break was not quoted. But
    # an outcome may be unknown as yet.
    whole = {*target.required, *layout.required, "text"} - {target.outcome}
    whole = set() if layout.is_wide else whole
    needed = {name: max(places) for name, places in columns.named.items() if name in whole}
    columns.table.refuse_long_rows(block)
    short = block.filter(pl.col("width") <= max(needed.values(), default=0))
    for at, width, last in short.select("at", "width", "last").head(1).rows():
        lacking = next(name for name, position in needed.items() if position >= width)
        raise InputError(
            f"{columns.table.place(at)}: the row ends at {quoted(last)}, before the column "
            f"{lacking}. Complete it or remove it."
        )


def _refuse_nested(block: pl.DataFrame, columns: Columns) -> None:
    """Only a cell of labels may be a list. A grid passes over one as it does any other text."""
    table, reading, named = columns.table, columns.reading, columns.named
    of_labels = {*columns.wide, *(at for name in _LISTS for at in named.get(name, ()))}
    passed = {*columns.conditions, *columns.wide * reading.layout.has_labels_in_header}
    passed |= {*named.get(reading.table.vector or "", ())}
    for at in (at for at in columns.wanted if f"{at} nested" in block and at not in passed):
        nested = block.filter(f"{at} nested").unique(str(at), keep="first", maintain_order=True)
        for row, text in nested.select("at", str(at)).rows():
            if at not in of_labels or labels_in(text) is None:
                header = table.headers[at]
                path = f"{header}[]" if text.startswith("[") else f"{header}.KEY"
                raise MisfitError(
                    f"{table.place(row)}: {quoted(header)} is a list or an object. Name what is "
                    f"meant in it by a path, such as {quoted(path)}."
                )


def _leave_out_summary(cells: Cells) -> None:
    """Leave out last rows such as Average, which a spreadsheet worked out from the others."""
    frame = cells.frame
    names = [name for name in ("case_id", "reader_id") if name in frame]
    names += ["0"] * cells.reading.layout.has_labels_in_header
    found = list[str]()
    for at in range(len(frame) - 1, max(len(frame) - 8, 0), -1) if names else ():
        row = frame.row(at, named=True)
        if words := [text for name in names if (text := row[name]) and re.match(SUMMARY, text)]:
            found, cells.frame = [words[0], *found], frame.head(at)
        elif found or any(row[name] for name in row if name not in ("at", *names)):  # no footnote
            break
    if found:
        cells.notes.append(f"Left out {listed(found)} at the end of {cells.name}, as a summary.")
