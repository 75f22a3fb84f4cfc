"""Bringing the rows of the tables in Postgres into step with the views.

A row is changed in place, and deleted only once it has gone and nothing of a user's hangs on it.
"""

import logging
from collections.abc import Mapping
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from plausibly.postgres import ask
from plausibly.warehouse.marts import marts
from plausibly.warehouse.sql import Sql, identifier, identifiers, render, source
from plausibly.wording import counted

if TYPE_CHECKING:
    from adbc_driver_manager.dbapi import Cursor

log = logging.getLogger(__name__)


class _Reference(NamedTuple):
    """A foreign key that points at one of our tables."""

    schema: str
    table: str
    referring: list[str]
    referred: list[str]
    is_visible: bool

    @property
    def condition(self) -> str:
        """SQL for whether the key points at the row `target`. If some rows are hidden, it may."""
        if not self.is_visible:
            return "true"
        pairs = zip(identifiers(self.referring), identifiers(self.referred), strict=True)
        same = " and ".join(
            f"child.{referring} = target.{referred}" for referring, referred in pairs
        )
        return f"exists (select from {identifier(self.schema, self.table)} as child where {same})"


class _Copy(NamedTuple):
    """A view's table, and the scratch table that has the rows which it should have."""

    view: str
    table: Sql
    incoming: Sql
    columns: list[str]

    @property
    def key(self) -> list[str]:
        """The columns that say which row is which."""
        return [name for name in marts()[self.view].key if name in self.columns]

    def apply(self, cursor: "Cursor", file: str, **pieces: Sql | list[Sql]) -> int:
        """Run a statement of sql/postgres/ on the two tables, and return what it counts."""
        statement, _ = render(
            f"postgres/{file}",
            table=self.table,
            stored=Sql(f"only {self.table}"),  # a user's table may inherit from it
            incoming=self.incoming,
            key=identifiers(self.key),
            columns=identifiers(self.columns),
            values=identifiers(self.columns[1:]),  # every view begins with run_id
            **pieces,
        )
        return int(ask(cursor, statement)[0][0])


def columns_of(cursor: "Cursor", table: Sql) -> dict[str, bool]:
    """Return whether the server fills each of a table's columns by itself."""
    return dict(ask(cursor, source("postgres/columns"), table))


def renew_rows(cursor: "Cursor", schema: str, files: Mapping[str, Path]) -> None:
    """Give each view's table the rows of its Parquet file."""
    ((may_use_temp,),) = ask(cursor, "select has_database_privilege(current_database(), 'temp')")
    scratch = "pg_temp" if may_use_temp else schema
    copies = {view: _upload(cursor, schema, scratch, view, file) for view, file in files.items()}
    references = {}
    for view, copy in copies.items():
        # Queries go on. A write, or a new row that refers to one of ours, waits for the commit.
        cursor.execute(f"lock table only {copy.table} in exclusive mode")
        found = ask(cursor, source("postgres/references"), copy.table)
        references[view] = [_Reference(*row) for row in found]
    order = _referring_first(schema, references)
    n_gone = {view: copies[view].apply(cursor, "merge") for view in reversed(order)}
    for view in order:
        if n_gone[view]:
            _retire(cursor, copies[view], references[view])
        cursor.execute(f"drop table {copies[view].incoming}")


def _upload(cursor: "Cursor", schema: str, scratch: str, view: str, file: Path) -> _Copy:
    name = f"_plausibly_incoming_{view}"
    with pq.ParquetFile(file) as parquet:
        fields, incoming = parquet.schema_arrow, identifier(scratch, name)
        columns, table = ", ".join(identifiers(fields.names)), identifier(schema, view)
        # Neither kind of table is replicated.
        kind = "unlogged" if scratch == schema else "temporary"
        cursor.execute(f"create {kind} table {incoming} as select {columns} from {table} limit 0")
        rows = pa.RecordBatchReader.from_batches(fields, map(_without_nul, parquet.iter_batches()))
        cursor.adbc_ingest(name, rows, mode="append", db_schema_name=scratch)
    return _Copy(view, table, incoming, fields.names)


def _referring_first(schema: str, references: Mapping[str, list[_Reference]]) -> list[str]:
    """Order the views by the foreign keys that a user has put between their tables."""
    referrers = {
        view: {key.table for key in found if key.schema == schema} & references.keys() - {view}
        for view, found in references.items()
    }
    with suppress(CycleError):  # such keys have to be deferred, and then any order will do
        return list(TopologicalSorter(referrers).static_order())
    return list(references)


def _retire(cursor: "Cursor", copy: _Copy, references: list[_Reference]) -> None:
    filled_by_users = [
        f"target.{identifier(name)} is not null"
        for name, is_automatic in columns_of(cursor, copy.table).items()
        if name not in copy.columns and not is_automatic
    ]
    needs = ["false", *filled_by_users, *(reference.condition for reference in references)]
    kept = {*copy.key, *(name for reference in references for name in reference.referred)}
    results = identifiers(name for name in copy.columns if name not in kept)
    if n_kept := copy.apply(cursor, "retire", is_needed=Sql(" or ".join(needs)), results=results):
        log.info(
            "The table %s keeps the keys of %s that the results no longer have, as your own data "
            "may depend on them.",
            *(copy.view, counted(n_kept, "row")),
        )


def _without_nul(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Postgres can't hold that character in text."""
    columns = [
        pc.replace_substring(column, "\0", "\N{REPLACEMENT CHARACTER}")
        if column.type == pa.string()
        else column
        for column in batch.columns
    ]
    return pa.RecordBatch.from_arrays(columns, schema=batch.schema)
