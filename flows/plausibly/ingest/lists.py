"""Cells that hold several labels: a JSON list, or text with a separator."""

import ast
import warnings
from collections import Counter
from collections.abc import Collection
from contextlib import suppress

import polars as pl

from plausibly.ingest.formats.records import as_text, decoded, is_flat
from plausibly.ingest.reading import Reading

_SEPARATORS = ";|#>,"
_LONGEST = 10_000  # characters of a list as Python writes it


def labels_in(text: str) -> list[str] | None:
    """Return the labels of a list, as JSON, pandas or Label Studio writes one into a cell."""
    value = decoded(text)
    if value is text and text.startswith("['") and len(text) < _LONGEST:
        with suppress(ValueError, SyntaxError, TypeError), warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(text.replace("' '", "', '"))  # NumPy writes no commas
    if isinstance(value, dict) and value.keys() == {"choices"}:
        value = value["choices"]
    if not isinstance(value, list) or not is_flat(value):
        return None
    return [as_text(item) or "" for item in value]


def split_labels(frame: pl.DataFrame, name: str, reading: Reading) -> pl.DataFrame:
    """Give each label of a cell a row, with its `place` from 1. An empty list leaves a blank."""
    texts = frame[name].unique().drop_nulls().cast(pl.String)
    if not reading.split:
        texts = texts.filter(texts.str.contains(r"^[\[{]"))
    if texts.is_empty():
        return frame.with_columns(place=1)
    blank = {"", *(value.strip() for value in reading.missing)}

    def split(text: str) -> list[str | None]:
        if (labels := labels_in(text)) is None:
            labels = text.split(reading.split) if reading.split else [text]
        trimmed = dict.fromkeys(label.strip() for label in labels)
        return [label for label in trimmed if label not in blank] or [None]

    lists = pl.DataFrame({name: texts, "part": pl.Series(map(split, texts), dtype=pl.List(str))})
    places = pl.int_range(1, pl.len() + 1, dtype=pl.Int32).over(name)
    parts = lists.explode("part").with_columns(place=places).cast({name: frame[name].dtype})
    joined = frame.join(parts, on=name, how="left", maintain_order="left_right")
    part = pl.col("part").cast(frame[name].dtype)
    return joined.with_columns(
        pl.when(pl.col("place").is_null()).then(name).otherwise(part).alias(name),
        pl.col("place").fill_null(1),
    ).drop("part")


def find_separator(texts: Collection[str]) -> tuple[str, bool] | None:
    """Return what seems to join labels in some distinct cells, and whether those are in order.

    It does if the parts come again in other cells. A comma is so often part of one label that all
    its parts must.
    """
    for mark in _SEPARATORS:
        lists = [tuple(filter(None, map(str.strip, text.split(mark)))) for text in texts]
        joined = [parts for parts in dict.fromkeys(lists) if len(parts) > 1]
        cells = Counter(part for parts in dict.fromkeys(lists) for part in set(parts))
        test = all if mark == "," else any
        n_shared = sum(test(cells[part] > 1 for part in parts) for parts in joined)
        is_shuffled = len({frozenset(parts) for parts in joined}) < len(joined)
        # Levels of a hierarchy, as in "cards > lost", never stand alone or swap places.
        stands_alone = any((part,) in lists for parts in joined[:100] for part in parts[1:])
        if joined and 2 * n_shared > len(joined) and (is_shuffled or stands_alone or mark in ";#"):
            return mark, is_shuffled and all(len(parts) > 1 for parts in lists if parts)
    return None
