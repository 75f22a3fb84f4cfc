"""From the parts of a load to rows that are fit to store."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.comparing import OverlapError
from plausibly.ingest.folders import find_files, open_files
from plausibly.ingest.formats.arrow import read_frame
from plausibly.ingest.formats.file import File
from plausibly.ingest.formats.postgres import fetch
from plausibly.ingest.formats.suffixes import named_format, open_table
from plausibly.ingest.parts import MADE_UP, Part, read_part
from plausibly.ingest.rankings import settle
from plausibly.ingest.reading import Reading
from plausibly.ingest.tables import DOCUMENTS, GOLD, LABELS, MATCHES, PREDICTIONS, RANKINGS
from plausibly.inputs import Blanked, InputTable
from plausibly.wording import counted, listed, quoted

BESIDE = Reading(DOCUMENTS)  # of what a part has `beside` its own rows
_NOTES = 12
_HASHED_AT_ONCE = 2**18


@dataclass(frozen=True)
class Rows:
    """Checked rows, with what was left behind."""

    table: InputTable
    frame: pl.DataFrame
    blank: int  # rows that lack one of the table's `answer` columns
    duplicates: int
    ignored: list[str]  # headers
    notes: list[str]
    warnings: list[tuple[str, Reading | None]]
    origins: list[str]  # of the files, which number the units that nothing else identifies
    blanked: Blanked | None
    made_up: pl.DataFrame  # the cases or models that no column named, and what `made_up` each
    beside: "Rows | None"  # the known labels that came with a review's rankings

    def describe(self) -> list[str]:
        """Say how they were read, and what was skipped or ignored."""
        lacking = " or ".join(f"no {name}" for name in self.table.answer)
        lines = [
            self.blank and f"Skipped {counted(self.blank, 'row')} with {lacking}.",
            self.duplicates and f"Skipped {counted(self.duplicates, 'duplicate row')}.",
            self.ignored
            and f"Ignored {counted(len(self.ignored), 'column')}: {listed(self.ignored)}.",
        ]
        notes = self.notes[:_NOTES] + ["And so on for the other files."] * (
            len(self.notes) > _NOTES
        )
        return notes + [line for line in lines if isinstance(line, str)]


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
    return combine(parts, reading, found.notes, append=append)


def read_path(path: Path, home: Path, reading: Reading, *, are_many: bool) -> list[Part]:
    """Read one file, or each table of an archive."""
    files = open_files(path, home, reading, are_many=are_many)
    return [read_part(file, open_table, reading) for file in files]


def read_table(name: str, frame: object, reading: Reading) -> Rows:
    """Read a data frame as if it were a file called `name`."""
    return combine([_read_frame(File(name, name, "", "", b""), frame, reading)], reading)


def read_postgres(address: str, table: str | None, query: str | None, reading: Reading) -> Part:
    """Read a table or a query."""
    return _read_frame(*fetch(address, table, query), reading)


def _read_frame(file: File, frame: object, reading: Reading) -> Part:
    named_format(reading)
    return read_part(file, lambda _, its: read_frame(file.name, frame, its), reading)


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
    table, parts = reading.table, _cases_apart([*{part.origin: part for part in parts}.values()])
    reviews = [part.beside for part in parts if part.beside]
    every = pl.concat(
        (its.frame.with_columns(file=n) for n, its in enumerate(parts)), how="diagonal"
    )
    has_blanks = any(every[name].has_nulls() for name in table.answer)
    answered = every.drop_nulls(table.answer) if has_blanks else every
    if answered.is_empty() and not (may_be_empty or reviews):
        raise InputError(_nothing_in(parts, reading))
    if table is RANKINGS:
        answered = settle(answered, reading)
    if table.identity and len(parts) > 1:
        answered = _ids_apart(answered, table) if append else answered
        _refuse_restarted_ids(parts, answered, table)
    columns = table.columns_among(every.columns)
    distinct = _without_duplicates(answered, columns, table.vector)
    if table is PREDICTIONS:
        _refuse_contradictions(parts, distinct, ("label", "case_id", "model"), "score")
    if table is MATCHES and distinct["match_id"].n_unique() < len(distinct):
        single = distinct.filter(pl.col("weight").is_null() & pl.col("winner").is_not_null())
        key = "match_id", *MATCHES.answer, *["reader_id"] * bool(single["reader_id"].count())
        _refuse_contradictions(
            parts,
            single.unique([*key, "winner"], maintain_order=True),
            key,
            "winner",
            ids_may_restart=True,
        )
    if table is GOLD:
        _refuse_contradictions(parts, distinct, GOLD.unit, "label")
    merged = _one_row_each(parts, distinct, table) if table in (LABELS, DOCUMENTS) else distinct
    return Rows(
        table=table,
        frame=merged.select(columns),
        blank=len(every) - len(answered),
        duplicates=len(answered) - len(distinct),
        ignored=list(dict.fromkeys(header for part in parts for header in part.ignored)),
        notes=list(dict.fromkeys([*notes, *(note for part in parts for note in part.notes)])),
        warnings=[warning for part in parts for warning in part.warnings],
        origins=[part.origin for part in parts] if table.numbered else [],
        blanked=_blanked(every, reading) if reading.missing else None,
        made_up=_made_up(answered, table),
        beside=combine(reviews, BESIDE) if reviews else None,
    )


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


def _refuse_restarted_ids(parts: Sequence[Part], rows: pl.DataFrame, table: InputTable) -> None:
    """Several files may give one id, as two judges' do, so long as it names the same thing."""
    key, names = table.unit[0], table.identity if table.merges else table.answer
    if rows[key].n_unique() == len(rows):
        return
    given = rows.filter(pl.all_horizontal(pl.col(names) != ""))
    things = given.group_by(key, "file", maintain_order=True).agg(
        pl.col("at").first(), thing=pl.struct(names).hash().unique().sum()
    )
    things = things.unique([key, "thing"], keep="first", maintain_order=True)
    for id_ in things.filter(pl.col(key).is_duplicated())[key].head(1):
        first, second, *_ = things.filter(pl.col(key) == id_).select("file", "at").rows()
        raise OverlapError(
            f"{parts[second[0]].place(second[1])}: {table.noun} {quoted(id_)} has another "
            f"{' or '.join(names)} than in {parts[first[0]].place(first[1])}.",
            is_with_stored=False,
        )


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
    ids = [name for name in table.unit if name.endswith("_id") or name == "model"]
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


def _one_row_each(parts: Sequence[Part], rows: pl.DataFrame, table: InputTable) -> pl.DataFrame:
    """Merge the rows of each label or document."""
    if rows.n_unique(table.unit) == len(rows):
        return rows
    for name in table.optional:
        values = rows.drop_nulls(name) if name == table.vector else rows.filter(pl.col(name) != "")
        values = values.unique([*table.unit, name], keep="first", maintain_order=True)
        _refuse_contradictions(parts, values, table.unit, name)
    return rows.group_by(table.unit, maintain_order=True).agg(
        pl.col(name).drop_nulls().first() if name == table.vector else pl.col(name).max()
        for name in table.optional
    )


def _refuse_contradictions(
    parts: Sequence[Part],
    rows: pl.DataFrame,
    key: Sequence[str],
    name: str,
    *,
    ids_may_restart: bool = False,
) -> None:
    """Fail if a key comes twice, in rows that all differ in it or in the column `name`."""
    if rows.n_unique(key) < len(rows):
        repeated = rows.filter(pl.struct(key).is_duplicated())
        which = repeated.row(0, named=True)
        first, second, *_ = (
            repeated.filter(pl.col(k).eq_missing(which[k]) for k in key).select("file", "at").rows()
        )
        what = ", ".join(f"{k.removesuffix('_id')} {quoted(which[k])}" for k in key if which[k])
        if first == second:
            raise InputError(
                f"{parts[first[0]].place(first[1])}: {what} has more than one {name}. Keep one, or "
                "if they are several readers', pick one reader's with --where."
            )
        message = (
            f"{parts[second[0]].place(second[1])}: {what} has another {name} than in "
            f"{parts[first[0]].place(first[1])}. Keep one of the rows."
        )
        if ids_may_restart and first[0] != second[0]:
            raise OverlapError(message, is_with_stored=False)
        raise InputError(message)
