"""Keeping what was loaded by hand, while the rest of a table follows its sources.

Whatever in the table differs from what the sources last gave was put there by hand. Rows that
agree with a source look like its own, so a mark records which of them were there before it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from plausibly.ingest.comparing import OverlapError, among, comparable, origin_of
from plausibly.ingest.overlaps import reconcile
from plausibly.ingest.reading import Intent
from plausibly.ingest.rows import Rows
from plausibly.ingest.versions import place_files, replaced_origins
from plausibly.inputs import InputTable
from plausibly.wording import counted, listed

# How the names of the marks' columns begin. Alone, it marks a whole unit.
MARK = "by hand:"


class Following(NamedTuple):
    """How to bring a table into step with its sources."""

    cleared: pl.DataFrame  # of a table that merges: the cells that are not NULL here
    removed: pl.DataFrame  # units
    written: pl.DataFrame
    overruled: pl.DataFrame  # units that stay otherwise than a source has them
    remembered: pl.DataFrame  # what the sources give, with the marks


def overlaid(table: InputTable, frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Return what a table would hold if these were loaded in turn."""
    parts = [rows.with_columns(turn=n) for n, rows in enumerate(comparable(table, *frames))]
    rows = pl.concat(parts)
    if table.merges:
        rows = rows.group_by(table.unit, maintain_order=True).agg(pl.all().drop_nulls().last())
    elif len(parts) > 1:
        rows = rows.filter(pl.col("turn") == pl.col("turn").max().over(table.unit))
    return rows.drop("turn")


def after(earlier: pl.DataFrame, rows: Rows, intent: Intent | None) -> pl.DataFrame:
    """Return what some sources give, with one more source's rows loaded after theirs."""
    table, rows = rows.table, reconcile(rows, earlier, intent)
    is_replaced = origin_of(table).is_in(rows.origins).fill_null(False)
    return overlaid(table, [earlier.filter(~is_replaced), rows.frame])


def follow(
    table: InputTable,
    remembered: pl.DataFrame,
    new: pl.DataFrame,
    stored: pl.DataFrame,
    adopted: pl.DataFrame,
) -> Following:
    """Compare what the sources gave and give with what is stored, a unit or a cell at a time.

    The `adopted` units are the sources' own wherever they agree, though they were there first.
    """
    unit = table.unit
    old, new, stored = comparable(table, remembered, new, stored)
    units = pl.concat([old.select(unit), new.select(unit)]).unique(maintain_order=True)
    is_adopted, was_given, is_given = (among(units, rows, unit) for rows in (adopted, old, new))
    is_stored = among(units, stored, unit)

    def marked(name: str) -> pl.Series:
        rows = remembered.filter(name) if name in remembered else remembered.clear()
        return among(units, rows, unit) & is_stored

    def of(rows: pl.DataFrame, which: pl.Series) -> pl.Series:
        return among(rows, units.filter(which), unit)

    def compare(columns: Sequence[str], mark: str) -> tuple[pl.Series, pl.Series, pl.Series]:
        """Return where the sources must not write, where they may withdraw, and the new mark."""
        before, now, held = (_digests(table, units, rows, columns) for rows in (old, new, stored))
        # A blank is a correction too, except where the row has lost what it is about.
        may_be_blank = table.merges and not {*columns} & {*table.identity}
        differs = held.ne_missing(before) & (is_stored if may_be_blank else held.is_not_null())
        if table.outcome and not table.merges:
            differs &= among(units, stored.drop_nulls(table.outcome), unit) | ~is_given
        # A number that a file gave says nothing once that file has another row there.
        is_numbered = units.select(origin_of(table).is_not_null()).to_series()
        differs &= ~is_numbered | before.eq_missing(now)
        agrees = held.eq_missing(now)
        is_marked = marked(mark) | (differs & agrees & held.is_not_null() & ~is_adopted)
        may_go = before.is_not_null() & now.is_null() & ~differs & ~is_marked
        return differs & ~agrees & now.is_not_null(), may_go, is_marked

    if not table.merges:
        overruled, may_go, is_marked = compare(new.columns, MARK)
        return Following(
            cleared=old.clear(),
            removed=units.filter(may_go),
            written=new.filter(~of(new, overruled)),
            overruled=units.filter(overruled),
            remembered=new.with_columns(of(new, is_marked).alias(MARK)),
        )

    is_own = marked(MARK) | (is_stored & ~was_given & ~is_adopted)
    marks, cleared, written = {MARK: of(new, is_own)}, old, new
    any_overruled = is_emptied = has_more = pl.repeat(False, len(units), eager=True)
    for name in table.optional:
        overruled, may_go, is_marked = compare([name], MARK + name)
        marks[MARK + name] = of(new, is_marked)
        cleared = cleared.with_columns(pl.when(of(old, may_go)).then(name))
        written = written.with_columns(pl.when(~of(new, overruled)).then(name))
        any_overruled = any_overruled | overruled
        is_emptied = is_emptied | (may_go & (name in table.identity))
        has_more = has_more | (among(units, stored.drop_nulls(name), unit) & ~may_go)
    removed = units.filter(~is_given & ~is_own & (is_emptied | ~has_more))
    return Following(
        cleared, removed, written, units.filter(any_overruled), new.with_columns(**marks)
    )


def recalled(
    table: InputTable,
    remembered: pl.DataFrame,
    new: pl.DataFrame,
    stored: pl.DataFrame,
    *,
    is_untouched: bool,
) -> pl.DataFrame:
    """Return what the sources last gave, from a warehouse that may have kept only the ids of that.

    If the table is untouched since, it has the rest. Otherwise the sources are taken as unchanged.
    """
    if MARK in remembered:
        return remembered
    if table.merges:
        return overlaid(table, [remembered])
    rows = overlaid(table, [stored] if is_untouched else [stored, new])
    return rows.filter(among(rows, remembered, table.unit))


def loaded_by_hand(table: InputTable, old: pl.DataFrame, stored: pl.DataFrame) -> pl.DataFrame:
    """Return the stored rows of the units that no source gave."""
    (stored,) = comparable(table, stored)
    return stored.filter(~among(stored, old, table.unit))


def was_loaded(rows: Rows, by_hand: pl.DataFrame) -> bool:
    """Whether most of a new source is stored already, as when its file used to be loaded."""
    units = rows.frame.select(rows.table.unit).unique().cast(pl.String)
    return 2 * among(units, by_hand, rows.table.unit).sum() > len(units)


def refuse_overlaps(
    rows: Rows,
    old: pl.DataFrame,
    stored: pl.DataFrame,
    by_hand: pl.DataFrame,
    intent: Intent | None,
) -> list[str]:
    """Raise where following a source would lose, repeat or mislabel what was loaded by hand.

    Return the origins of the files that were loaded by hand, and that the source now takes over.
    """
    table = rows.table
    if table.merges and intent != "update":
        _refuse_inheriting(table, *comparable(table, old, rows.frame, stored))
    settled = {*old.select(origin_of(table).unique()).to_series()}
    if {*rows.origins} <= settled or not rows.frame[str(table.numbered)].count():
        return []
    new, by_hand = comparable(table, rows.frame, by_hand)
    if intent == "append":  # copies are meant, but a source's rows can't go under another name
        by_hand = by_hand.filter(origin_of(table).is_in(rows.origins))
        settled |= {*rows.origins} - {*by_hand.select(origin_of(table).unique()).to_series()}
    placings = place_files(
        table, new, rows.origins, by_hand, intent if intent == "update" else None, settled
    )
    return replaced_origins(placings)


def _refuse_inheriting(
    table: InputTable, old: pl.DataFrame, new: pl.DataFrame, stored: pl.DataFrame
) -> None:
    """An outcome that was given by hand must not pass to other content under the same id."""
    if not table.outcome:
        return
    said, named = [*table.unit, table.outcome], [*table.unit, *table.identity]
    rows = stored.drop_nulls([table.outcome, *table.identity])
    is_by_hand = ~among(rows, old, said) & ~among(rows, new, said)
    is_changed = among(rows, new.drop_nulls(table.identity), table.unit) & ~among(rows, new, named)
    heirs = rows.filter(is_by_hand & among(rows, old, named) & is_changed)
    if ids := heirs[table.unit[0]].to_list():
        raise OverlapError(
            f"It has another {' or '.join(table.identity)} for {counted(len(ids), table.noun)} "
            f"whose {table.outcome} was loaded by hand: {listed(ids)}."
        )


def _digests(
    table: InputTable, units: pl.DataFrame, rows: pl.DataFrame, columns: Sequence[str]
) -> pl.Series:
    """Return a hash of what each unit has in these columns, or NULL if it has nothing."""
    given = rows.lazy().filter(pl.any_horizontal(pl.col(columns).is_not_null()))
    hashed = given.select(*table.unit, digest=pl.struct(columns).hash())
    digests = hashed.group_by(table.unit).sum().collect()
    joined = units.join(digests, table.unit, "left", nulls_equal=True, maintain_order="left")
    return joined["digest"]
