"""What a model stages its input with. Nothing here writes to the warehouse."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import duckdb

from plausibly.errors import InputError
from plausibly.inputs import InputTable
from plausibly.warehouse.catalog import Found, column_types, find, lacked_columns
from plausibly.warehouse.connection import Connection
from plausibly.warehouse.history import History
from plausibly.warehouse.saved import WHOLE, Parts, Revised, Saved, table_file
from plausibly.warehouse.sql import (
    Relation,
    Sql,
    execute,
    identifier,
    identifiers,
    is_empty,
    literal,
    query,
    read_parquet,
    records,
    run,
    value,
)
from plausibly.wording import legible, printable, quoted

log = logging.getLogger(__name__)


class Units(NamedTuple):
    """A model's units, each with whether it `changed`, and the summed `size` of either kind."""

    history: History
    rows: Saved
    changed: int
    unchanged: int


class Losses(NamedTuple):
    """How many published things there are, and how many the input no longer has."""

    noun: str = ""
    published: int = 0
    removed: int = 0


class Link(NamedTuple):
    """Some units' results in a history table: the published ones, unless the run samples them."""

    table: str
    key: tuple[str, ...]
    wanted: Relation | None  # their keys; None if the table has only one unit
    published: Relation


class Rejects(NamedTuple):
    """What a model can't use."""

    rows: Relation | None = None  # for the table rejects
    n: int = 0
    first: Sequence[str] = ()  # each with its reason
    advice: str | None = None
    is_guarded: bool = False  # more than --max-loss of them stop the run
    are_partial: bool = False  # some are used in part, so only --strict stops the run

    def describe(self, most: int) -> list[str]:
        """Return a line for each of the first few rejects."""
        lines = [f"  {line}" for line in self.first[:most]]
        return lines + [f"  and {self.n - len(lines):,} more"] * (self.n > len(lines))


@dataclass
class Published:
    """An open warehouse, as one analysis sees it."""

    connection: Connection
    analysis: str

    def row(self, file: str, /, **arguments: object) -> SimpleNamespace:
        """Return the one row of a file's query."""
        (row,) = self.records(file, **arguments)
        return row

    def records(self, file: str, /, **arguments: object) -> list[SimpleNamespace]:
        """Return the rows of a file's query, with their columns by name."""
        result = run(self.connection, file, analysis=self.analysis, **arguments)
        return [SimpleNamespace(**row) for row in records(result)]

    def rows(self, file: str, /, **arguments: object) -> Iterator[tuple[Any, ...]]:
        """Yield the rows of a file's query. Read them all before the next query."""
        result = run(self.connection, file, analysis=self.analysis, **arguments)
        return chain.from_iterable(iter(lambda: result.fetchmany(65_536), []))


@dataclass
class Staging(Published):
    """Runs queries into files in `folder`, so that none leans on what another left behind."""

    folder: Path
    history: Sequence[History] = ()
    sources: Mapping[str, str] = field(default_factory=dict)  # tables to read in an input's place
    full: bool = False  # whether every unit counts as changed
    # By history table, the cleaned input and the units of the models so far.
    staged: dict[str, Relation] = field(default_factory=dict)
    _inputs: dict[InputTable, Saved] = field(default_factory=dict)
    _fingerprints: dict[InputTable, str] = field(default_factory=dict)
    _found: dict[InputTable, Found | None] = field(default_factory=dict)
    _numbers: Iterator[int] = field(default_factory=count)

    def read(self, table: InputTable) -> Saved:
        """Return an input as tidy text, NULL in any column that it lacks. It is read only once."""
        if table not in self._inputs:
            with self._reading(table) as (source, present):
                columns = {
                    identifier(column): identifier(column) if column in present else Sql("null")
                    for column in table.columns_among(present)
                    if column != table.vector
                }
                self._inputs[table] = self.save("staging/input", columns=columns, source=source)
        return self._inputs[table]

    def answers(self, table: InputTable) -> Relation:
        """Return the rows of an input that are no abstentions."""
        return query("staging/answers", given=self.read(table), columns=identifiers(table.answer))

    def has_rows(self, table: InputTable) -> bool:
        """Return whether an input has a row, without reading it all."""
        with self._reading(table) as (source, _):
            return source is not None and not is_empty(self.connection, source)

    def fingerprint(self, rows: Relation | Sql, *columns: str) -> str:
        """Return text that changes with some columns of a relation."""
        return str(self.row("staging/fingerprint", source=rows, columns=identifiers(columns)).text)

    def fingerprint_input(self, table: InputTable) -> str:
        """Return text that changes with an input, at less cost than reading it."""
        if table not in self._fingerprints:
            with self._reading(table) as (source, present):
                rows = source and self.fingerprint(source, *present)
                self._fingerprints[table] = f"{present}{rows}"
        return self._fingerprints[table]

    def vectors(self, table: InputTable) -> Relation | None:
        """Return the column that `read` leaves out, with its rows' ids, if the input has it."""
        with self._reading(table) as (source, present):
            if table.vector not in present:
                return None
        key, column = identifiers(table.unit), identifier(table.vector)
        return query("staging/vectors", source=source, key=key, column=column)

    def columns(self, rows: Relation) -> list[str]:
        """Return the names of a relation's columns."""
        described = execute(self.connection, f"describe from {rows}", rows.parameters)
        return [name for name, *_ in described.fetchall()]

    def published(self, table: str) -> Relation:
        """Return the rows of a history table that hold now."""
        return self._history_of(table).held(table, self.analysis)

    def has_published(self, table: str) -> bool:
        """Return whether any row of a history table holds now."""
        return not is_empty(self.connection, self.published(table))

    def upcoming(self, table: str) -> Relation:
        """Return an earlier model's cleaned input or units, as they will be after this run."""
        return self.staged.get(table) or self.published(table)

    def revise(self, table: str, rows: Saved, kept: Saved, column: str) -> Revised:
        """Put some staged rows beside a history table's rows of the `kept` units."""
        whole = query(
            "staging/revised",
            rows=rows,
            kept=kept,
            before=self.published(table),
            column=identifier(column),
        )
        return Revised(whole.sql, whole.parameters, staged=rows, kept=kept, column=column)

    def link(self, table: str, rows: Relation | None = None, columns: Sequence[str] = ()) -> Link:
        """Ask for a history table's results: some columns of the units in `rows`, or all."""
        key = self._history_of(table).key
        wanted = rows and query("staging/keys", rows=rows, key=identifiers(key))
        published = query(
            "staging/linked_results",
            results=self.published(table),
            wanted=wanted,
            key=identifiers(key),
            columns=identifiers(columns),
        )
        return Link(table, key, wanted, published)

    def query(self, file: str, /, **arguments: object) -> Relation:
        """Return a file's query for this analysis. Nothing runs yet."""
        return query(file, analysis=self.analysis, **arguments)

    def save(self, file: str, parts: Parts = WHOLE, /, **arguments: object) -> Saved:
        """Run a file's query once for each part, with `$part` and `$parts` bound.

        An argument that was saved in the same parts gives each run only its own.
        """

        def of_part(part: int) -> Relation:
            own = {
                name: argument.part(part)
                for name, argument in arguments.items()
                if isinstance(argument, Saved) and argument.parts == parts
            }
            return self.query(file, part=part, parts=parts.n, **arguments | own)

        return self._write([of_part(part) for part in range(parts.n)], parts)

    def keep(self, relation: Relation) -> Path:
        """Write a relation to one file."""
        return self._write([relation], WHOLE).files[0]

    def find_changes(self, history: History, units: Relation, *, may_force: bool = True) -> Units:
        """Compare units with the published ones. If it `may_force` them, --full changes all.

        Each has the history's key and a `content_hash` of all that its results depend on. For
        batching it may have a `size` in the work's nouns, `n_rows`, a `shape` that like units
        share, and a `bulk` that is highest where a limit is likeliest to be passed.
        """
        rows = self.save(
            "staging/changes",
            units=units,
            before=self.published(history.name),
            key=identifiers(history.key),
            full=self.full and may_force,
        )
        return Units(history, rows, **vars(self.row("staging/count_changes", units=rows)))

    def losses(self, before: Relation, staged: Relation, column: str, noun: str) -> Losses:
        """Count the published rows `before`, and those whose id in the column is not staged."""
        counts = self.row("staging/losses", before=before, staged=staged, id=identifier(column))
        return Losses(noun, counts.published, counts.removed)

    def rejects(self, rows: Relation, kind: str, *columns: str, distinct: bool = True) -> Rejects:
        """Reject the rows that have a `fault`: like ones together if `distinct`, or else each.

        The `columns` hold a reject's id and, if it has them, its reader_id and round.
        """
        rejects = query(
            "staging/faults",
            rows=rows,
            kind=literal(kind),
            columns=identifiers(columns),
            distinct=Sql("distinct" if distinct else "all"),
        )
        first = self.records("staging/first_rejects", rejects=rejects)
        lines = [_describe_reject(row, columns) for row in first]
        return Rejects(rejects, first[0].n if first else 0, lines)

    def _history_of(self, table: str) -> History:
        return next(
            history for history in self.history if table in (history.name, *history.details)
        )

    def _write(self, relations: Sequence[Relation], parts: Parts) -> Saved:
        files = tuple(table_file(self.folder, str(next(self._numbers))) for _ in relations)
        n_rows, layout = 0, f"row_group_size {parts.group_rows}, write_bloom_filter false"
        for rows, file in zip(relations, files, strict=True):
            copy = f"copy (from {rows}) to {literal(file)} ({layout})"
            n_rows += value(execute(self.connection, copy, rows.parameters))
        return Saved(f"(from {read_parquet(files)})", files=files, parts=parts, n_rows=n_rows)

    @contextmanager
    def _reading(self, table: InputTable) -> Iterator[tuple[Sql | None, list[str]]]:
        """Yield an input's source, if it has one, and the input's columns that are there."""
        name = self.sources.get(table.name, table.name)
        remedy = f"Name the right table with --{table.kind} NAME, or give --{table.kind} none."
        if table not in self._found:
            self._found[table] = self._find(table, name, remedy)
        try:
            if found := self._found[table]:
                yield found.sql, [*column_types(self.connection, found, table, remedy)]
            else:
                yield None, []
        except (duckdb.ProgrammingError, duckdb.DataError) as error:
            raise InputError(
                f"{name} can't be read. Mend that view, or --{table.kind}. ({error})"
            ) from error

    def _find(self, table: InputTable, name: str, remedy: str) -> Found | None:
        """Find an input. What has its default name may be missing, or unrelated to Plausibly."""
        if name.lower() == "none":
            return None
        found = find(self.connection, name)
        if name.lower() != table.name:
            if not found:
                raise InputError(
                    f"--{table.kind} is {name!r}, but the warehouse has no such table or view."
                )
        elif found and (lacked := lacked_columns(self.connection, found, table)):
            message = "main.%s has no column %s, so the run goes without it. %s"
            log.warning(message, name, ", ".join(lacked), remedy)
            return None
        return found


def _describe_reject(row: SimpleNamespace, columns: Sequence[str]) -> str:
    """Word a reject, as in `case "a", reader "r2": its rows have different weights`."""
    nouns = [column.removesuffix("_id") for column in columns]
    names = [f"{nouns[0]} {quoted(row.id)}" if row.id else f"a {nouns[0]} with no id"]
    if row.reader_id:
        names.append(f"{nouns[1]} {quoted(row.reader_id)}")
    return f"{', '.join(names)}: {legible(printable(row.reason), 200)}"
