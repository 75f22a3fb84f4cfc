"""What a load does about the stored rows that it meets.

An id that the user gave names the same thing again, so its row is a correction. Where the id was
made up from a file's name or a row's number, or now names something else, the load asks.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import polars as pl

from plausibly.ingest.comparing import (
    FEW,
    OverlapError,
    among,
    comparable,
    filled,
    origin_of,
)
from plausibly.ingest.reading import Intent
from plausibly.ingest.rows import Rows
from plausibly.ingest.versions import place_files, replaced_origins
from plausibly.inputs import InputTable
from plausibly.wording import counted, listed, plural


def may_overlap(rows: Rows, intent: Intent | None) -> bool:
    """Whether the stored rows are worth fetching for `reconcile`."""
    table = rows.table
    is_numbered = table.numbered and rows.frame[table.numbered].count()
    return bool(intent or table.identity or len(rows.made_up) or is_numbered)


def reconcile(rows: Rows, stored: pl.DataFrame, intent: Intent | None) -> Rows:
    """Return the rows with the ids to store them under, and the `origins` that they replace."""
    table = rows.table
    if stored.is_empty() and (len(rows.origins) < 2 or not may_overlap(rows, None)):
        return replace(rows, origins=[])
    incoming, stored = comparable(table, rows.frame, stored)
    is_numbered = incoming.select(origin_of(table).is_in(rows.origins).fill_null(False)).to_series()
    ids = {name: incoming[name] for name in table.unit}
    if intent == "append":
        incoming = _appended(rows, incoming, is_numbered, stored)
    elif not intent:
        _refuse_made_up_ids(rows, incoming, is_numbered, stored)
        _refuse_reused_ids(table, incoming.filter(~is_numbered), stored)
    renamed = [incoming[name] for name in table.unit if not incoming[name].equals(ids[name])]
    frame, origins = rows.frame.with_columns(renamed), list[str]()
    notes = ["Where an id was taken, the new one has a number in brackets."] * bool(renamed)
    if table.numbered:
        placings = place_files(table, incoming, rows.origins, stored, intent)
        origins = replaced_origins(placings)
        if moved := {old: new for old, (new, _) in placings.items() if new != old}:
            origin, serial = origin_of(table), pl.col(table.numbered).cast(pl.String)
            placed = origin.replace(moved) + serial.str.slice(origin.str.len_chars())
            frame = frame.with_columns(pl.coalesce(placed, serial).alias(table.numbered))
    return replace(rows, frame=frame, origins=origins, notes=[*notes, *rows.notes])


def _made_up(rows: Rows, frame: pl.DataFrame, how: str) -> pl.Series:
    key = rows.table.unit[:1]
    return among(frame, rows.made_up.filter(made_up=how), key)


def _refuse_made_up_ids(
    rows: Rows, incoming: pl.DataFrame, is_numbered: pl.Series, stored: pl.DataFrame
) -> None:
    """Row 1 of another file is seldom the same case, and a file's name seldom says whose it is."""
    table, key = rows.table, rows.table.unit[0]
    if rows.made_up.is_empty():
        return
    named = incoming.filter(_made_up(rows, incoming, "name") & ~is_numbered)
    counted_off = incoming.filter(_made_up(rows, incoming, "row"))
    for new, on in (named, table.unit), (counted_off, [key]):
        met = stored.filter(among(stored, new, on))
        columns = [*{*table.unit, *filled(met, met.columns)}]
        lost = met.filter(~among(met, new, columns))
        if len(lost) and (new is named or not among(new, met, columns).all()):
            raise OverlapError(
                f"The file has no {key}, so its name or its rows' numbers stand in for one, and "
                f"other {plural(2, table.noun)} are stored under "
                f"{listed(lost[key].unique(maintain_order=True).to_list())}."
            )


def _refuse_reused_ids(table: InputTable, incoming: pl.DataFrame, stored: pl.DataFrame) -> None:
    if not (table.identity and table.outcome):
        return
    met = stored.filter(among(stored, incoming, table.unit))
    others, n_met = _naming_others(table, met, incoming), met.n_unique(table.unit)
    if table.merges:
        # An edit is taken for one, unless it would inherit what was said of the old content.
        said = [name for name in table.optional if name not in (*table.identity, table.vector)]
        inherits = others.select(pl.any_horizontal(pl.col(said).is_not_null()).any()).item()
        others = others if inherits or len(others) > max(1, FEW * n_met) else others.clear()
    elif others.is_empty():
        # Where only outcomes differ, a few or all are corrections. Chance would change some.
        decided, said = met.drop_nulls(table.outcome), [*table.unit, table.outcome]
        changed = decided.filter(~among(decided, incoming, said))
        is_undone = not among(changed, incoming.drop_nulls(table.outcome), table.unit).all()
        if is_undone or max(1, FEW * n_met) < changed.n_unique(table.unit) < n_met:
            others = changed
    if ids := others[table.unit[0]].unique(maintain_order=True).to_list():
        raise OverlapError(
            f"The file has the {table.unit[0]} of {counted(len(ids), f'stored {table.noun}')}, "
            f"but with other content: {listed(ids)}."
        )


def _naming_others(table: InputTable, rows: pl.DataFrame, rivals: pl.DataFrame) -> pl.DataFrame:
    """Return the rows whose id names another thing among the rivals. A blank fits anything."""
    differs = pl.repeat(False, len(rows), eager=True)
    for name in table.identity:
        given = rivals.drop_nulls(name)
        is_given = rows[name].is_not_null() & among(rows, given, table.unit)
        differs |= is_given & ~among(rows, given, [*table.unit, name])
    return rows.filter(differs)


def _appended(
    rows: Rows, incoming: pl.DataFrame, is_numbered: pl.Series, stored: pl.DataFrame
) -> pl.DataFrame:
    """Give a number to each id that is taken, as in `7 (2)`."""
    table, key = rows.table, rows.table.unit[0]
    counted_off = _made_up(rows, incoming, "row")
    if among(incoming.filter(counted_off), stored, [key]).any():
        incoming = _numbering(incoming, counted_off, key, [key], stored)
    taken = incoming.filter(among(incoming, stored, table.unit) & ~is_numbered)
    if table.merges:
        taken = _naming_others(table, taken, stored)
    ids = table.unit if table.numbered else [key]
    return _numbering(incoming, among(incoming, taken, ids), table.numbered or key, ids, stored)


def _numbering(
    rows: pl.DataFrame, which: pl.Series, column: str, ids: Sequence[str], stored: pl.DataFrame
) -> pl.DataFrame:
    """Add the first number that sets all of some rows' ids apart from all others."""
    every = pl.concat([stored.select(ids), rows.select(ids)])
    taken, chosen = every.filter(pl.col(column).str.ends_with(")")), rows.filter(which).select(ids)
    tries = (
        pl.concat_str(column, pl.lit(f"({n})"), separator=" ", ignore_nulls=True) for n in count(2)
    )
    free = next(id_ for id_ in tries if not among(chosen.with_columns(id_), taken, ids).any())
    return rows.with_columns(pl.when(which).then(free).otherwise(column).alias(column))
