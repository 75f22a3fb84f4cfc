"""The layout in which columns hold the first, second, … choice."""

import logging
import re

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells
from plausibly.ingest.checks import unless_missing
from plausibly.ingest.reading import Reading
from plausibly.ingest.wide import filled, keep, lengthen, with_headers
from plausibly.wording import listed, quoted

log = logging.getLogger(__name__)

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905
_PLACE = re.compile(
    rf"(?<![a-z])({'|'.join(_ORDINALS)})(?![a-z])|(\d{{1,4}})(?:st|nd|rd|th)(?![a-z])"
    r"|(?:choice|pick|rank|place|preference)[\W_]*(\d{1,4})"
)


def from_choices(cells: Cells, reading: Reading) -> Cells:
    """Take the columns in the order that --use lists or their headers say, else as they come."""
    cells = with_headers(cells, reading)
    is_listed = bool(reading.use) and not any("*" in use or "?" in use for use in reading.use)
    texts = filled(cells)["text"]
    if len(texts) and texts.str.contains(r"^\d{1,2}([.,]0)?$").all():
        log.warning(
            "Every choice in %s is a small whole number, so it is probably a grid, with a column a "
            "label. If so, load it again with --layout grid.",
            cells.name,
        )
    elif not is_listed:
        _refuse_missing_header(cells, texts)
        cells = cells if reading.use else _without_other_columns(cells, reading)
    cells = cells if is_listed else _in_order(cells, reading)
    choices = filled(cells)
    _warn_of_other_texts(cells, choices)
    places = choices.select("ranking", label="text", rank=(pl.col("column") + 1).cast(pl.String))
    return lengthen(cells, places, "choices, best first")


def _place(header: str) -> int | None:
    """Return the place that a header names outright: "Second", "2nd" or "choice_2"."""
    if not (found := _PLACE.search(header.lower())):
        return None
    return _ORDINALS.index(found[1]) + 1 if found[1] else int(found[2] or found[3])


def _refuse_missing_header(cells: Cells, texts: pl.Series) -> None:
    if len(labels := texts.filter(texts.is_in([header for header, _ in cells.wide]))):
        raise InputError(
            f"{cells.name}: the header {quoted(labels[0])} is also a label, so the first row may "
            "be a ranking. Add a header row or, if it is one, list the columns by name in --use."
        )


def _warn_of_other_texts(cells: Cells, choices: pl.DataFrame) -> None:
    """Warn of padding, which never precedes a label, and of a whole ranking in one cell."""
    is_padding = unless_missing(pl.col("text")).is_null()
    last_label = pl.col("column").filter(~is_padding).max().over("ranking").fill_null(-1)
    padding = choices.with_columns(is_last=pl.col("column") > last_label).filter(is_padding)
    if len(padding) and padding["is_last"].all():
        log.warning(
            "%s: %s is read as a label. If it means no choice, load the file again with "
            "--missing=%s.",
            *(cells.place(padding["at"][0]), quoted(padding["text"][0]), padding["text"][0]),
        )
    if len(cells.wide) == 1 and len(lists := choices.filter(pl.col("text").str.contains("[;>|]"))):
        log.warning(
            "%s: %s is read as one label. If it is a ranking, split it into a column a choice.",
            *(cells.place(lists["at"][0]), quoted(lists["text"][0])),
        )


def _without_other_columns(cells: Cells, reading: Reading) -> Cells:
    """Leave out, or ask about, a column such as a name, a time or a comment."""
    headers, choices = [header for header, _ in cells.wide], filled(cells)
    placed = [at for at, header in enumerate(headers) if _place(header) is not None]
    numbered = [at for at, header in enumerate(headers) if re.search(r"\d", header)]
    sharing = set(choices.filter(pl.col("column").n_unique().over("text") > 1)["column"])
    for at, (header, column) in enumerate(cells.wide):
        is_apart, values = at not in sharing, column.drop_nulls()
        if len(placed) > 1:
            is_unclear = at not in placed and not is_apart
        else:
            all_differ = len(values) > 2 and values.is_unique().all()
            is_odd = at not in numbered + placed and bool(numbered or all_differ)
            is_unclear = is_apart and is_odd and len(values) > 0
        if is_unclear:
            raise InputError(f"{cells.name}: {quoted(header)} may not be a choice. {reading.pick}")
    return keep(cells, placed, reading) if len(placed) > 1 else cells


def _in_order(cells: Cells, reading: Reading) -> Cells:
    headers = [header for header, _ in cells.wide]
    places = {place: at for at, place in enumerate(map(_place, headers)) if place is not None}
    if len(places) == len(headers):
        return keep(cells, [places[place] for place in sorted(places)], reading)
    numbers = [[int(digits) for digits in re.findall(r"\d{1,9}", header)] for header in headers]
    named = [_place(header) for header in headers if _place(header) is not None]
    if (all(numbers) and numbers != sorted(numbers)) or named != sorted(places):
        raise InputError(
            f"{cells.name}: the columns {listed(headers, 10)} are not in the order of their "
            "numbers. List one ranking's from the first choice down, as in --use FIRST,SECOND."
        )
    return cells
