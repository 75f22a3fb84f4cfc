"""History. A row holds in its analysis from the run `since_run` until the run `until_run`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from plausibly.warehouse.connection import Connection
from plausibly.warehouse.saved import Revised, Saved, table_file
from plausibly.warehouse.sql import (
    Relation,
    identifier,
    identifiers,
    is_empty,
    query,
    read_parquet,
    run,
)

# Batches written by one statement, which bounds the memory that sorting them takes.
_BATCHES_AT_ONCE = 8


@dataclass(frozen=True)
class History:
    """A table of the schema _plausibly that has the columns analysis, since_run and until_run.

    One that holds results has a row and a `content_hash` for each unit. Its `key` names the unit,
    and is empty if there is only one. Rows of its `details` belong to it by since_run and the key.
    """

    name: str
    key: tuple[str, ...] = ()
    details: tuple[str, ...] = ()

    def held(self, table: str, analysis: str) -> Relation:
        """Return the rows that hold now, of this table or of one of its details."""
        return query(
            "history/held" if table == self.name else "history/held_details",
            table=identifier(self.name),
            details=identifier(table),
            key=identifiers(self.key),
            analysis=analysis,
        )


REJECTS = History("rejects")


@dataclass(frozen=True)
class Writer:
    """Writes one run's changes."""

    connection: Connection
    analysis: str
    run_id: int

    def mirror(self, table: str, staged: Saved | Revised) -> None:
        """Make the rows that hold those staged, touching only the ones that differ."""
        spared: dict[str, object] = {"spared": None}
        if isinstance(staged, Revised):
            spared = {"spared": staged.kept, "unit": identifier(staged.column)}
            staged = staged.staged
        columns = identifiers(self.connection.sql(f"from {staged}").columns)
        split_by = staged.parts.column and identifier(staged.parts.column)
        held = query("history/held", table=identifier(table), analysis=self.analysis)
        ending = [] if is_empty(self.connection, held) else ["history/end_rows"]
        for part in range(staged.parts.n):
            rows, turn = staged.part(part), {"part": part, "parts": staged.parts.n, **spared}
            for file in *ending, "history/add_rows":
                self._run(
                    file, table, kept=rows, staged=rows, columns=columns, split_by=split_by, **turn
                )

    def renew(self, history: History, units: Saved, folders: Sequence[Path]) -> None:
        """End the results of units that changed or are gone, and add those in the folders."""
        key, kept = identifiers(history.key), query("staging/unchanged", units=units)
        self._run(
            "history/end_rows", history.name, kept=kept, columns=key, split_by=None, spared=None
        )
        for first in range(0, len(folders), _BATCHES_AT_ONCE):
            batches = folders[first : first + _BATCHES_AT_ONCE]
            for table in history.name, *history.details:
                self._run(
                    "history/add_results",
                    table,
                    results=read_parquet([table_file(folder, table) for folder in batches]),
                    units=units if table == history.name else None,
                    key=key,
                )

    def _run(self, file: str, table: str, **arguments: object) -> None:
        whose = {"analysis": self.analysis, "run_id": self.run_id}
        run(self.connection, file, table=identifier(table), **whose, **arguments)
