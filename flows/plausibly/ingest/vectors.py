"""Cells that hold a list of numbers, such as an embedding."""

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.formats.table import Table
from plausibly.wording import quoted

VECTOR = pl.List(pl.Float32)
_BLANK = r"(?i)^(\[\s*\]|\{\}|nan?|n/a|none|null)$"
# Around each number: quotes, which keep a nested number's digits, or its type as NumPy prints it.
_WRAPPING = r'["()]|np\.float\d+'


def as_vectors(rows: pl.DataFrame, name: str | None, table: Table) -> pl.DataFrame:
    """Read the lists of a column, if the rows have it, as JSON, NumPy or Postgres writes them."""
    if name is None or name not in rows:
        return rows
    texts, vectors = rows[name], _parsed(rows[name])
    is_sound = vectors.list.eval(pl.element().is_finite().fill_null(False)).list.all()
    is_blank = texts.is_null() | texts.str.contains(_BLANK)
    for at, text in rows.filter(~is_sound.fill_null(False) & ~is_blank)["at", name].head(1).rows():
        raise InputError(
            f"{table.place(at)}: {name} is {quoted(text)}, which is not a whole list of finite "
            f"numbers. Save it as JSON or Parquet, or leave it out with --column {name}="
        )
    return rows.with_columns(pl.when(~is_blank).then(vectors).alias(name))


def holds_vectors(texts: pl.Series) -> bool:
    """Return whether a column's first cells are blank, or some are lists of numbers."""
    filled = texts.filter(~texts.str.contains(_BLANK))
    return filled.is_empty() or (_parsed(filled).list.drop_nulls().list.len() > 1).any()


def _parsed(texts: pl.Series) -> pl.Series:
    inside = texts.str.replace_all(_WRAPPING, "").str.strip_chars("[]{} \n")
    if not inside.str.contains(",", literal=True).all():
        inside = inside.str.replace_all(r"[\s,]+", ",")
    return inside.str.replace_all(" ", "", literal=True).str.split(",").cast(VECTOR, strict=False)
