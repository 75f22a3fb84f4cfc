"""The layout in which columns hold the first, second, … choice."""

import logging
import re

import polars as pl

from plausibly.errors import InputError
from plausibly.readers.cells import Cells
from plausibly.readers.reading import Reading
from plausibly.readers.wide import PICK, filled, keep, lengthen, with_headers
from plausibly.wording import listed, quoted

log = logging.getLogger(__name__)

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905
_PLACE = re.compile(
    rf"(?<![a-z])({'|'.join(_ORDINALS)})(?![a-z])|(\d{{1,4}})(?:st|nd|rd|th)(?![a-z])"
    r"|(?:choice|pick|rank|place|preference)[\W_]*(\d{1,4})"
)


def from_choices(cells: Cells, reading: Reading) -> Cells:
    """Take the columns in the order that --use lists or their headers say, else as they come."""
    cells = with_headers(cells)
    if not reading.use:
        cells = _without_other_columns(cells)
    if not reading.use or any("*" in use or "?" in use for use in reading.use):
        cells = _in_order(cells)
    choices = filled(cells)
    if len(choices) and choices["text"].str.contains(r"^\d{1,2}([.,]0)?$").all():
        log.warning(
            "Every choice in %s is a small whole number, so it is probably a grid, with a column a "
            "label. If so, load it again with --layout grid.",
            cells.name,
        )
    places = choices.select("ranking", label="text", rank=(pl.col("column") + 1).cast(pl.String))
    return lengthen(cells, places, "choices, best first")


def _place(header: str) -> int | None:
    """Return the place that a header names outright: "Second", "2nd" or "choice_2"."""
    if not (found := _PLACE.search(header.lower())):
        return None
    return _ORDINALS.index(found[1]) + 1 if found[1] else int(found[2] or found[3])


def _without_other_columns(cells: Cells) -> Cells:
    """Leave out, or ask about, a column such as a name, a time or a comment."""
    headers, choices = [header for header, _ in cells.wide], filled(cells)
    if labels := choices.filter(pl.col("text").is_in(headers))["text"].head(1).to_list():
        raise InputError(
            f"{cells.name}: the header {quoted(labels[0])} is also a label, so the first row may "
            "be a ranking. Add a header row, or pick the columns with --use."
        )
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
            raise InputError(f"{cells.name}: {quoted(header)} may not be a choice. {PICK}")
    return keep(cells, placed) if len(placed) > 1 else cells


def _in_order(cells: Cells) -> Cells:
    headers = [header for header, _ in cells.wide]
    places = {place: at for at, place in enumerate(map(_place, headers)) if place is not None}
    if len(places) == len(headers):
        return keep(cells, [places[place] for place in sorted(places)])
    numbers = [[int(digits) for digits in re.findall(r"\d{1,9}", header)] for header in headers]
    named = [_place(header) for header in headers if _place(header) is not None]
    if (all(numbers) and numbers != sorted(numbers)) or named != sorted(places):
        raise InputError(
            f"{cells.name}: the columns {listed(headers, 10)} are not in the order of their "
            "numbers. List one ranking's from the first choice down, as in --use FIRST,SECOND."
        )
    return cells
