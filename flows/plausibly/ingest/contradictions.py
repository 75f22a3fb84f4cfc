"""Rows of one load that say different things under the same id."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.comparing import OverlapError
from plausibly.ingest.parts import Part
from plausibly.inputs import InputTable
from plausibly.wording import quoted


def one_row_each(
    key: Sequence[str], table: InputTable, parts: Sequence[Part], rows: pl.DataFrame
) -> pl.DataFrame:
    """Merge the rows that have the same key. They may fill each other's blanks, but not differ."""
    if rows.n_unique(key) == len(rows):
        return rows
    others = [name for name in table.columns if name not in key]
    for name in others:
        given = rows.drop_nulls(name) if name in table.types else rows.filter(pl.col(name) != "")
        refuse_contradictions(parts, given, key, name)
    return rows.group_by(key, maintain_order=True).agg(
        pl.col(name).drop_nulls().first() if name in table.types else pl.col(name).max()
        for name in others
    )


def refuse_contradictions(
    parts: Sequence[Part],
    rows: pl.DataFrame,
    key: Sequence[str],
    name: str,
    *,
    ids_may_restart: bool = False,
) -> None:
    """Fail if rows that have the same key differ in the column `name`."""
    if not (clash := _first_clash(rows, key, name)):
        return
    first, second = (parts[row["file"]].place(row["at"]) for row in clash)
    what = ", ".join(f"{k.removesuffix('_id')} {quoted(clash[0][k])}" for k in key if clash[0][k])
    if first == second:
        raise InputError(
            f"{first}: {what} has more than one {name}. Keep one, or if they are several readers', "
            "pick one reader's with --where."
        )
    message = f"{second}: {what} has another {name} than in {first}. Keep one of the rows."
    if ids_may_restart and clash[0]["file"] != clash[1]["file"]:
        raise OverlapError(message, is_with_stored=False)
    raise InputError(message)


def refuse_restarted_ids(parts: Sequence[Part], rows: pl.DataFrame, table: InputTable) -> None:
    """Several files may give one id, as two judges' do, so long as it names the same thing."""
    key, names = table.unit[0], table.identity if table.merges else table.answer
    if rows[key].n_unique() == len(rows):
        return
    given = rows.filter(pl.all_horizontal(pl.col(names) != ""))
    things = given.group_by(key, "file", maintain_order=True).agg(
        pl.col("at").first(), thing=pl.struct(names).hash().unique().sum()
    )
    if clash := _first_clash(things, [key], "thing"):
        first, second = (parts[row["file"]].place(row["at"]) for row in clash)
        raise OverlapError(
            f"{second}: {table.noun} {quoted(clash[0][key])} has another {' or '.join(names)} than "
            f"in {first}.",
            is_with_stored=False,
        )


def _first_clash(rows: pl.DataFrame, key: Sequence[str], name: str) -> list[dict[str, Any]]:
    """Return the first two rows that have the same key and differ in `name`, or none."""
    distinct = rows.unique([*key, name], keep="first", maintain_order=True)
    repeated = distinct.filter(pl.struct(key).is_duplicated())
    same = repeated.filter(pl.col(k).eq_missing(pl.col(k).first()) for k in key)
    return same.head(2).to_dicts()
