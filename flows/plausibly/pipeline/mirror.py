"""Mirror: bring the input tables into step with the sources in plausibly.toml.

The sources are read while the warehouse is closed. Then one transaction takes in all of them.
"""

import hashlib
import io
import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path

import polars as pl

from plausibly.errors import InputError, StorageError
from plausibly.ingest.comparing import OverlapError
from plausibly.ingest.corrections import (
    after,
    follow,
    loaded_by_hand,
    overlaid,
    recalled,
    refuse_overlaps,
    was_loaded,
)
from plausibly.ingest.folders import find_files, is_empty
from plausibly.ingest.parts import Part, offering, spell_warnings
from plausibly.ingest.reading import Reading
from plausibly.ingest.rows import BESIDE, Rows, combine, describe_found, read_path, read_postgres
from plausibly.ingest.sources import Source
from plausibly.inputs import InputTable
from plausibly.pipeline.attempt import Attempt
from plausibly.version import code_digest
from plausibly.warehouse import mirrors
from plausibly.warehouse.connection import Connection
from plausibly.warehouse.loading import store, stored_rows, withdraw
from plausibly.warehouse.migrations import migrate
from plausibly.wording import counted, listed

log = logging.getLogger(__name__)

_Stamps = Mapping[tuple[str, str], str]


@dataclass
class _Snapshot:
    """A source as it is now: the stamp of each file, and the parts of those that had to be read."""

    source: Source
    stamps: dict[str, str] = field(default_factory=dict)
    fresh: dict[str, list[mirrors.KeptPart]] = field(default_factory=dict)
    # What the files that were read give to other tables.
    beside: dict[InputTable, dict[str, list[mirrors.KeptPart]]] = field(default_factory=dict)

    def keep(self, file: str, parts: Sequence[Part]) -> None:
        """Take the parts of a file that is new or has changed."""
        self.fresh[file] = [_kept(part) for part in parts]
        for part in parts:
            for table, other in part.beside.items():
                self.beside.setdefault(table, {}).setdefault(file, []).append(_kept(other))

    @property
    def unchanged(self) -> Iterable[tuple[str, str]]:
        """The source's key, with each file whose parts the warehouse has already."""
        return product([self.source.key], self.stamps.keys() - self.fresh.keys())


def mirror(attempt: Attempt, sources: Sequence[Source]) -> None:
    """Raise, and change nothing, if a source is unreachable, has emptied, or has lost too much."""
    warehouse = attempt.warehouse
    with warehouse.open() as connection:
        migrate(connection)
        known = mirrors.stamps(connection)
    sources = [*{source.key: source for source in sources}.values()]
    own = [_snapshot(source, known, warehouse.path.absolute().parent) for source in sources]
    lent = (_beside(snapshot, reading, known) for snapshot in own for reading in BESIDE)
    snapshots = [*own, *filter(None, lent)]
    by_table = defaultdict[InputTable, list[_Snapshot]](list)
    with warehouse.open() as connection:
        mirrors.forget_parts(connection, known.keys() - {k for s in snapshots for k in s.unchanged})
        for snapshot in snapshots:
            by_table[snapshot.source.reading.table].append(snapshot)
            key = snapshot.source.key
            for file, parts in snapshot.fresh.items():
                mirrors.keep_parts(connection, key, file, snapshot.stamps[file], parts)
        for table, filling in by_table.items():
            _bring_into_step(connection, table, filling, attempt.settings.max_loss)
    n_read, n_all = sum(len(s.fresh) for s in own), sum(len(s.stamps) for s in own)
    log.info(
        "Mirrored %s: %s new or changed, %s unchanged.",
        *(counted(len(sources), "source"), f"{n_read:,}", f"{n_all - n_read:,}"),
    )


def _snapshot(source: Source, known: _Stamps, home: Path) -> _Snapshot:
    snapshot, reading, key = _Snapshot(source), source.reading, source.key
    with _naming(source):
        if source.url:
            parts = [read_postgres(source.url, source.table, source.query, reading)]
            snapshot.keep("", parts)
            kept = (files[""][0].content for files in (snapshot.fresh, *snapshot.beside.values()))
            snapshot.stamps[""] = hashlib.sha256(b"".join(kept)).hexdigest()
            if known.get((key, "")) == snapshot.stamps[""]:
                return _Snapshot(source, snapshot.stamps)
            _report(source, parts)
        elif source.path:
            found, read = find_files([source.path], reading), []
            for path in found.passed:
                if (key, ascii(str(path))) in known and is_empty(path):
                    raise InputError(f"{path} is now empty. Write it again, or remove it.")
            for path in found.paths:
                snapshot.stamps[file := ascii(str(path))] = _stamp(path, reading.label_names)
                if known.get((key, file)) != snapshot.stamps[file]:
                    read += (parts := read_path(path, home, reading, are_many=found.are_many))
                    snapshot.keep(file, parts)
            _report(source, read)
    return snapshot


def _beside(snapshot: _Snapshot, reading: Reading, known: _Stamps) -> _Snapshot | None:
    """Return what a source's files give to another table, as if that had the same source."""
    source = replace(
        snapshot.source, reading=reading, replace=False, intent=None, lender=snapshot.source.key
    )
    fresh, key = snapshot.beside.get(reading.table, {}), source.key
    stamps = {f: s for f, s in snapshot.stamps.items() if f in fresh or known.get((key, f)) == s}
    return _Snapshot(source, stamps, fresh) if stamps else None


def _stamp(*paths: Path | None) -> str:
    """Other code may read a file differently, so that counts as a change too."""
    facts = [path.stat() for path in paths if path and path.exists()]
    return str([code_digest(), *((f.st_size, f.st_mtime_ns, f.st_ctime_ns) for f in facts)])


def _bring_into_step(
    connection: Connection, table: InputTable, snapshots: Sequence[_Snapshot], max_loss: float
) -> None:
    """Make one input table follow its sources, but keep what was loaded by hand."""
    sources = [snapshot.source for snapshot in snapshots]
    state = [(s.source.key, s.source.replace, s.stamps) for s in snapshots]
    stamp = hashlib.sha256(str(state).encode()).hexdigest()
    last = mirrors.last_mirror(connection, table)
    is_untouched = last is not None and last.table_hash == mirrors.table_hash(connection, table)
    if last and is_untouched and last.stamp == stamp:
        return
    found = [_rows(connection, source, last) for source in sources]
    new = overlaid(table, [found[0].frame])
    for source, rows in zip(sources[1:], found[1:], strict=True):
        with _naming(source):
            new = after(new, rows, source.intent)
    old = pl.read_parquet(last.content) if last else new.clear()
    _refuse_loss(table, old, new, max_loss)
    is_exclusive, stored = any(source.replace for source in sources), new.clear()
    if not is_exclusive:
        units = pl.concat([old.select(table.unit), new.select(table.unit)])
        stored = stored_rows(connection, table, units, [o for rows in found for o in rows.origins])
    old = recalled(table, old, new, stored, is_untouched=is_untouched)
    by_hand = loaded_by_hand(table, old, stored)
    replaced, adopted = list[str](), [new.clear()]
    for source, rows in zip(sources, found, strict=True):
        with _naming(source):
            replaced += refuse_overlaps(rows, old, stored, by_hand, source.intent)
        if not (last and source.key in last.filled) and was_loaded(rows, by_hand):
            adopted.append(rows.frame)
    steps = follow(table, old, new, stored, overlaid(table, adopted))
    withdraw(connection, table, steps.cleared, steps.removed)
    store(connection, table, steps.written, replaced, replace=is_exclusive)
    if len(steps.overruled):
        ids = steps.overruled[table.unit[0]].drop_nulls().unique(maintain_order=True)
        log.warning(
            "Kept %s as loaded by hand, where a source says otherwise. To follow the source again, "
            "load its version by hand.\nSee %s.",
            counted(len(steps.overruled), table.noun),
            listed(ids.to_list()),
        )
    filled = [source.key for source, rows in zip(sources, found, strict=True) if len(rows.frame)]
    content = _as_parquet(steps.remembered)
    done = mirrors.Mirror(stamp, mirrors.table_hash(connection, table), filled, content)
    mirrors.keep_mirror(connection, table, done)


def _rows(connection: Connection, source: Source, last: mirrors.Mirror | None) -> Rows:
    kept = mirrors.kept_parts(connection, source.key)
    parts = [Part(*part[:3], pl.read_parquet(part.content)) for part in kept]
    with _naming(source):
        rows = combine(parts, source.reading, may_be_empty=True, append=source.intent == "append")
    if rows.frame.is_empty() and last and source.key in last.filled:
        raise InputError(
            f"{source.name} had rows and is now empty. Nothing was changed. Mend it, or take it "
            "out of that file."
        )
    return rows


def _refuse_loss(table: InputTable, old: pl.DataFrame, new: pl.DataFrame, max_loss: float) -> None:
    """Units are only counted, since anonymous ones are numbered anew when one before them goes."""
    before, now = (len(rows.select(table.unit).unique()) for rows in (old, new))
    if (before - now) / max(before, 1) > max_loss:
        raise InputError(
            f"The sources have lost {before - now:,} of {counted(before, table.noun)}, which is "
            f"more than --max-loss {max_loss:g} allows. Nothing was changed. Mend them, or run "
            "with --max-loss 1."
        )


@contextmanager
def _naming(source: Source) -> Iterator[None]:
    """Name the source in an error's first line, as only that reaches Prefect."""
    try:
        with offering(Reading.as_toml):
            yield
    except OverlapError as error:
        remedy = "If they are further ones, give the source append = true."
        if error.is_with_stored:
            remedy = (
                "If they are the same ones, give the source update = true. If they are further "
                "ones, give it append = true, and don't use again the name of a file or the id of "
                "a row that was loaded by hand."
            )
        raise InputError(
            f"{source.name} could mean two things, so nothing was changed:\n{error}\n{remedy}"
        ) from None
    except (InputError, OSError) as error:
        kind = InputError if isinstance(error, InputError) else StorageError
        raise kind(f"{source.name} can't be read:\n{error}") from None


def _report(source: Source, parts: Sequence[Part]) -> None:
    if parts:
        table, rows = source.reading.table, pl.concat((p.frame for p in parts), how="diagonal")
        found = describe_found(parts, rows.drop_nulls(table.answer), table)
        log.info("%s has new or changed rows.\n%s", source.name, found)
    suggestions = [suggestion for part in parts for suggestion in part.suggestions]
    for suggestion in spell_warnings(suggestions[:1], Reading.as_toml):
        log.info("%s", suggestion)
    warnings = [warning for part in parts for warning in part.warnings]
    for warning in spell_warnings(warnings, Reading.as_toml):
        log.warning("%s may be misread:\n%s", source.name, warning)


def _kept(part: Part) -> mirrors.KeptPart:
    return mirrors.KeptPart(part.name, part.counted_in, part.origin, _as_parquet(part.frame))


def _as_parquet(frame: pl.DataFrame) -> bytes:
    frame.write_parquet(content := io.BytesIO())
    return content.getvalue()
