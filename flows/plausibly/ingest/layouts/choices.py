"""The layout in which columns hold the first, second, … choice."""

import re

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells
from plausibly.ingest.checks import number, unless_missing
from plausibly.ingest.headers import COUNTS, USUAL, column_name
from plausibly.ingest.layouts import wide
from plausibly.ingest.protocol import Layout
from plausibly.ingest.reading import MisfitError
from plausibly.ingest.sample import LABEL, Sample
from plausibly.ingest.tables import MATCHES, RANKINGS
from plausibly.wording import counted, listed, quoted

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905
_PLACE = re.compile(
    rf"(?<![a-z])({'|'.join(_ORDINALS)})(?![a-z])|(\d{{1,4}})(?:st|nd|rd|th)(?![a-z])"
    r"|(?:choice|pick|rank|place|preference)[\W_]*(\d{1,4})"
)
# What election offices write where a ballot has no mark, or several, for a choice.
_UNDERVOTE, _OVERVOTE = r"(?i)^(under[ _-]?vote|skipped)\.?$", r"(?i)^over[ _-]?vote\.?$"


def _recognise(sample: Sample) -> list[str] | None:
    """Beside a column of answers, a first and a second are what readers were shown."""
    headers = [column.header for column in sample]
    places = _places(headers)
    others = (
        h for at, h in enumerate(headers) if at not in places and column_name(h) not in COUNTS
    )
    return headers if len(places) > 1 and not any(map(LABEL.search, others)) else None


def _reshape(cells: Cells) -> None:
    """Take the columns in the order that --use lists or their headers say, else as they come."""
    wide.leave_out_unheaded(cells)
    reading, texts = cells.reading, wide.filled(cells)["text"]
    is_listed = bool(reading.use) and not any("*" in use or "?" in use for use in reading.use)
    # Candidates may have numbers for names. But under rank_1 may be the rank of the first label.
    says_choices = len(_places([h for h in cells.wide_headers if "rank" not in h.lower()])) > 1
    are_small = len(texts) and texts.str.contains(r"^\d{1,2}([.,]0)?$").all()
    if are_small and not (says_choices or reading.no_header):
        cells.stop(
            f"Every choice in {cells.name} is a small whole number, so it is probably a grid, with "
            "a column a label.",
            layout="grid",
        )
    if not (is_listed or reading.no_header or are_small):
        _refuse_missing_header(cells, texts)
        if not reading.use:
            _leave_out_others(cells)
    if not is_listed:
        _put_in_order(cells)
    choices = _as_ballots(cells)
    _doubt_padding(cells, choices)
    places = choices.select("ranking", label="text", rank=(pl.col("column") + 1).cast(pl.String))
    wide.lengthen(cells, places, "choices, best first")


def _places(headers: list[str]) -> dict[int, int]:
    """Return by position the places that headers name outright: "Second", "2nd" or "choice_2"."""
    return {
        at: _ORDINALS.index(found[1]) + 1 if found[1] else int(found[2] or found[3])
        for at, header in enumerate(headers)
        if (found := _PLACE.search(header.lower()))
    }


def _refuse_missing_header(cells: Cells, texts: pl.Series) -> None:
    if len(labels := texts.filter(texts.is_in(cells.wide_headers))):
        raise MisfitError(
            f"{cells.name}: the header {quoted(labels[0])} is also a label, so the first row may "
            "be a ranking. Give --no-header or, if it is one, list the columns by name in --use.",
            no_header=True,
        )


def _leave_out_others(cells: Cells) -> None:
    """Leave out, or ask about, a column such as a name, a time or a comment."""
    headers, choices = cells.wide_headers, wide.filled(cells)
    placed = list(_places(headers))
    numbered = [at for at, header in enumerate(headers) if re.search(r"\d", header)]
    sharing = set(choices.filter(pl.col("column").n_unique().over("text") > 1)["column"])
    for at, column in enumerate(cells.wide):
        if len(placed) > 1:
            is_unclear = at in sharing and at not in placed
        else:
            values = column.drop_nulls()
            all_differ = len(values) > 2 and values.is_unique().all()
            is_odd = at not in numbered + placed and bool(numbered or all_differ)
            is_unclear = at not in sharing and is_odd and len(values) > 0
        if is_unclear:
            changes = {"use": [",".join(headers[n] for n in placed)]} if placed else {}
            raise wide.unclear(cells, column.name, "a choice", **changes)
    if len(placed) > 1:
        wide.keep(cells, placed)


def _put_in_order(cells: Cells) -> None:
    headers = cells.wide_headers
    places = _places(headers)
    named = list(places.values())
    numbers = [[int(digits) for digits in re.findall(r"\d{1,9}", header)] for header in headers]
    if len({*named}) == len(headers):
        wide.keep(cells, sorted(places, key=places.__getitem__))
    elif (all(numbers) and numbers != sorted(numbers)) or named != sorted({*named}):
        raise InputError(
            f"{cells.name}: the columns {listed(headers, 10)} are not in the order of their "
            "numbers. List one ranking's from the first choice down, as in --use FIRST,SECOND."
        )


def _as_ballots(cells: Cells) -> pl.DataFrame:
    """Apply the usual rules for counting ranked ballots, and say which were needed."""
    text, column = pl.col("text").str.normalize("NFKC"), pl.col("column")
    overvote = column.filter(text.str.contains(_OVERVOTE)).min().over("ranking")
    is_repeated = ~pl.struct("ranking", "text").is_first_distinct()
    rules = {
        "An overvote ends the ballot": column >= overvote,
        "An undervote is passed over": text.str.contains(_UNDERVOTE),
        "A label that is repeated keeps its best place": is_repeated,
    }
    choices = wide.filled(cells)
    marked = choices["ranking"].unique()
    for rule, applies in rules.items():
        choices = choices.with_columns(applies=applies.fill_null(False))
        if n_rows := choices.filter("applies")["ranking"].n_unique():
            cells.notes.append(f"{rule}, in {counted(n_rows, 'row')}.")
        choices = choices.filter(~pl.col("applies"))
    if len(blank := cells.frame[marked.filter(~marked.is_in(choices["ranking"].implode())) - 1]):
        n_blank = number("weight").fill_null(1).sum() if "weight" in blank else pl.len()
        cells.notes.append(f"That leaves {blank.select(n_blank).item():,.0f} of the ballots blank.")
    return choices


def _doubt_padding(cells: Cells, choices: pl.DataFrame) -> None:
    """Warn of a word for none that never precedes a label."""
    is_padding = unless_missing("text").is_null()
    last_label = pl.col("column").filter(~is_padding).max().over("ranking").fill_null(-1)
    padding = choices.with_columns(is_last=pl.col("column") > last_label).filter(is_padding)
    if len(padding) and padding["is_last"].all():
        cells.doubt_code(padding["at"][0], padding["text"][0], "no choice")


LAYOUT = Layout(
    "choices",
    [RANKINGS, MATCHES],
    wide.OF_A_RANKING,
    options=["use", "split", "ordered"],
    reshape=_reshape,
    usual=USUAL | {"weight": COUNTS},
    bears_out=lambda name, texts: name != "weight" or wide.are_numbers(texts),
    recognise=_recognise,
    holds=["choices"],
    is_poll=True,
)
