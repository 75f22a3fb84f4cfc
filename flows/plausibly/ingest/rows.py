"""From the parts of a load to rows that are fit to store."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.contradictions import refuse_restarted_ids
from plausibly.ingest.folders import find_files, open_files, passing_over
from plausibly.ingest.formats.arrow import read_frame
from plausibly.ingest.formats.file import File
from plausibly.ingest.formats.postgres import fetch
from plausibly.ingest.formats.suffixes import named_format, open_table
from plausibly.ingest.parts import MADE_UP, Part, read_part
from plausibly.ingest.reading import MisfitError, Reading
from plausibly.ingest.tables import DOCUMENTS, SEGMENTS
from plausibly.ingest.tools.installations import kept_apart
from plausibly.inputs import Blanked, InputTable
from plausibly.wording import counted, listed

# What a part may have `beside` its own rows: a review's known labels, and its cases' segments.
BESIDE = Reading.of(DOCUMENTS), Reading.of(SEGMENTS)
_MOST_NOTES = 12
# What a load counts, and the columns that hold each.
_FOUND = {
    "document": ["document_id"],
    "model": ["model"],
    "case": ["case_id"],
    "reader": ["reader_id"],
    "label": ["label", "label_a", "label_b", "known_label"],
    "question": ["question"],
    "scale point": ["rating"],
    "segment": ["segment"],
    "cluster": ["cluster"],
    "word": ["word"],
    "outcome": ["winner"],
}
_HASHED_AT_ONCE = 2**18


@dataclass(frozen=True)
class Rows:
    """Checked rows, with what was left behind."""

    table: InputTable
    frame: pl.DataFrame
    blank: int  # rows that lack one of the table's `answer` columns
    duplicates: int
    found: str  # the cases, readers and labels, and their columns
    ignored: list[str]  # headers
    notes: list[str]
    warnings: list[MisfitError]
    suggestions: list[MisfitError]  # other sound ways to read the files, each with its remedy
    origins: list[str]  # of the files, which number the units that nothing else identifies
    blanked: Blanked | None
    made_up: pl.DataFrame  # the cases or models that no column named, and what `made_up` each
    beside: "list[Rows]"  # what the same files give to other tables

    def describe(self) -> list[str]:
        """Say how the rows were read, and what was skipped or ignored."""
        lacking = " or ".join(f"no {name}" for name in self.table.answer)
        n_ignored = len(self.ignored)
        lines = {
            "And so on for the other files.": len(self.notes) > _MOST_NOTES,
            f"Skipped {counted(self.blank, 'row')} with {lacking}.": self.blank,
            f"Skipped {counted(self.duplicates, 'duplicate row')}.": self.duplicates,
            f"Ignored {counted(n_ignored, 'column')}: {listed(self.ignored)}.": n_ignored,
        }
        skipped = [line for line, applies in lines.items() if applies]
        beside = [
            f"Also loaded {counted(len(other.frame), 'row')} into {other.table.name}. {other.found}"
            for other in self.beside
        ]
        return [self.found, *beside, *self.notes[:_MOST_NOTES], *skipped]


def read_files(
    paths: Sequence[Path], reading: Reading, home: Path = Path(), *, append: bool = False
) -> Rows:
    """Read files, folders and globs as the parts of one table. `home` is the warehouse's folder."""
    found = find_files(paths, reading)
    parts = [
        part
        for path in found.paths
        for part in read_path(path, home, reading, are_many=found.are_many)
    ]
    return combine(parts, reading, passing_over(found.passed), append=append)


def read_path(path: Path, home: Path, reading: Reading, *, are_many: bool) -> list[Part]:
    """Read one file, or each table of an archive."""
    files, passed = open_files(path, home, reading, are_many=are_many)
    first, *others = (read_part(file, open_table, reading) for file in files)
    return [replace(first, notes=[*passing_over(passed), *first.notes]), *others]


def read_table(name: str, frame: object, reading: Reading) -> Rows:
    """Read a data frame as if it were a file called `name`."""
    return combine([_read_frame(File(name, name, "", "", b""), frame, reading)], reading)


def read_postgres(address: str, table: str | None, query: str | None, reading: Reading) -> Part:
    """Read a table or a query."""
    return _read_frame(*fetch(address, table, query), reading)


def _read_frame(file: File, frame: object, reading: Reading) -> Part:
    named_format(reading)
    return read_part(file, lambda _, tried: read_frame(file.name, frame, tried), reading)


def combine(
    parts: Sequence[Part],
    reading: Reading,
    notes: Sequence[str] = (),
    *,
    may_be_empty: bool = False,
    append: bool = False,
) -> Rows:
    """Make one table of the parts, in which nothing is said twice or contradicted.

    With `append`, an id that comes again in another file names something else there.
    """
    kind, table = reading.kind, reading.table
    parts = _cases_apart(kept_apart([*{part.origin: part for part in parts}.values()], reading))
    beside = [
        combine(others, other, may_be_empty=True)
        for other in BESIDE
        if (others := [part.beside[other.table] for part in parts if other.table in part.beside])
    ]
    frames = [part.frame.with_columns(file=n) for n, part in enumerate(parts)]
    every = pl.concat(frames, how="diagonal")
    has_blanks = any(every[name].has_nulls() for name in table.answer)
    answered = every.drop_nulls(table.answer) if has_blanks else every
    # A review may be of documents alone, and its answers are then all beside.
    if answered.is_empty() and not (may_be_empty or any(rows.table.merges for rows in beside)):
        raise InputError(_nothing_in(parts, reading))
    n_blank = len(every) - len(answered)
    answered = kind.settle(answered, reading) if kind.settle else answered
    if table.identity and len(parts) > 1:
        answered = _ids_apart(answered, table) if append else answered
        refuse_restarted_ids(parts, answered, table)
    columns = table.columns_among(every.columns)
    distinct = _without_duplicates(answered, columns, table.vector)
    merged = kind.merge(parts, distinct) if kind.merge else distinct
    return Rows(
        table=table,
        frame=merged.select(columns),
        blank=n_blank,
        duplicates=len(answered) - len(distinct),
        found=describe_found(parts, merged, table),
        ignored=list(dict.fromkeys(header for part in parts for header in part.ignored)),
        notes=list(dict.fromkeys([*notes, *(note for part in parts for note in part.notes)])),
        warnings=[warning for part in parts for warning in part.warnings],
        suggestions=[suggestion for part in parts for suggestion in part.suggestions][:1],
        origins=[part.origin for part in parts] if table.numbered else [],
        blanked=_blanked(every, reading) if reading.missing else None,
        made_up=_made_up(answered, table),
        beside=beside,
    )


def describe_found(parts: Sequence[Part], rows: pl.DataFrame, table: InputTable) -> str:
    """Say how many cases, readers and labels some rows have, and which columns gave them."""
    phrases = []
    for noun, every in _FOUND.items():
        if names := [name for name in every if name in table.columns]:
            n = pl.concat(rows[name] for name in names).drop_nulls().n_unique()
            headers = {p.headers[name]: None for p in parts for name in names if name in p.headers}
            place = f" in {listed([*headers])}" * bool(headers)
            phrase = counted(n, noun) + place if n else f"no named {noun}"
            phrases += [phrase] * bool(n or {*names} & {*table.required, *table.unit[:2]})
    return f"Found {'; '.join(phrases)}."


def _cases_apart(parts: list[Part]) -> list[Part]:
    """Files that number their cases by row, and share a name, put their folders before those."""
    firsts = [
        part.frame["case_id"].cast(pl.String).str.replace(r"\d+\D*$", "").first()
        if "made_up" in part.frame and (part.frame["made_up"] == "row").any()
        else None
        for part in parts
    ]
    uses = Counter(firsts)

    def apart(part: Part) -> Part:
        case = pl.lit(f"{PurePosixPath(part.origin).parent}/") + pl.col("case_id").cast(pl.String)
        return replace(part, frame=part.frame.with_columns(case_id=case.cast(pl.Categorical)))

    return [
        apart(part) if first is not None and uses[first] > 1 else part
        for part, first in zip(parts, firsts, strict=True)
    ]


def _ids_apart(rows: pl.DataFrame, table: InputTable) -> pl.DataFrame:
    """Number an id's further uses, as in `7 (2)`. Rows that merge are the same thing if alike."""
    key, first = table.unit[0], pl.col("file")
    if table.merges:
        is_given = pl.all_horizontal(pl.col(table.identity).is_not_null())
        first = pl.when(is_given).then(first.min().over(key, *table.identity))
    turn = pl.col("turn").rank("dense").over(key)
    numbered = pl.when(turn > 1).then(pl.format("{} ({})", key, turn)).otherwise(key)
    return rows.with_columns(turn=first).with_columns(numbered.alias(key))


def _made_up(rows: pl.DataFrame, table: InputTable) -> pl.DataFrame:
    key = table.unit[0]
    if "made_up" not in rows:
        return pl.DataFrame(schema={key: pl.String, "made_up": MADE_UP})
    return rows.select(key, "made_up").drop_nulls().unique().cast({key: pl.String})


def _nothing_in(parts: Sequence[Part], reading: Reading) -> str:
    table, names = reading.table, ", ".join(part.name for part in parts[:5])
    needed = " and ".join(f"a {name}" for name in table.answer)
    things = table.name if table.name.endswith("s") else f"{table.noun}s"
    kept = " that --where keeps" * bool(reading.where)
    return f"There are no {things} in {names}: no row{kept} has {needed}. Add some."


def _blanked(every: pl.DataFrame, reading: Reading) -> Blanked:
    table = reading.table
    ids = [name for name in table.unit if name.endswith("_id") or name in ("model", "question")]
    if reading.case:
        every = every.with_columns(case_id=pl.lit(reading.case.strip()))
    units = every.select(ids).unique() if ids else None
    return Blanked([value.strip() for value in reading.missing], units)


def _without_duplicates(
    rows: pl.DataFrame, columns: Sequence[str], bulky: str | None
) -> pl.DataFrame:
    """Only rows whose hash comes twice are compared, as comparing all would triple the memory."""
    used = [name for name in columns if rows[name].count()] or columns[:1]
    blocks = rows.select(name for name in used if name != bulky).iter_slices(_HASHED_AT_ONCE)
    hashes = pl.concat([pl.Series(dtype=pl.UInt64), *(block.hash_rows() for block in blocks)])
    ordered = hashes.sort()
    if (twice := ordered[1:].filter(ordered[1:] == ordered[:-1])).is_empty():
        return rows
    suspects = hashes.is_in(twice.implode()).arg_true()
    is_first = rows[suspects].select(pl.struct(used).is_first_distinct()).to_series()
    return rows.filter(pl.repeat(True, len(rows), eager=True).scatter(suspects, is_first))
