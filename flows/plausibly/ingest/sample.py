"""A table's first rows, and what its headers suggest that the columns hold."""

import re
from typing import NamedTuple

import polars as pl

from plausibly.ingest.cells import SUMMARY
from plausibly.ingest.checks import number, unless_missing
from plausibly.ingest.formats.table import Table
from plausibly.ingest.reading import Reading

READER = re.compile(
    r"reader|rater|annotator|worker|judge(?!ment)|coder|respond|response ?id|participant|voter|user"
    r"|doctor|reviewer|labell?er|expert|assessor|contributor|volunteer|evaluator|observer|grader"
    r"|panell?ist",
    re.I,
)
READER_ID = re.compile(
    rf"(?i)({READER.pattern})(ent)?[\W_]*(u*id|name|code|e?mail|no|number|key)?$"
)
CASE = re.compile(
    r"case|item|task|image|img|file|segment|sentence|question|prompt|patient|doc|example|instance"
    r"|sample|subject|ticket|post|tweet|unit|hit|srcindex|photo|clip|video|audio|query|stimul"
    r"|essay|article|submission|conversation|dialogue",
    re.I,
)
ID = re.compile(r"(?i:(^|[\W_]|uu?)ids?|^index|^no\.?|^#)$|[a-zT]I[dD]$")
LABEL = re.compile(
    r"label(?!l?er)|class|categor|answer|choice|diagnos|sentiment|intent|(?<![a-z])tag|vote(?!r)|rank|rating"
    r"|judge?ment|decision|verdict|response|annotation|^value$",
    re.I,
)
_TIME = r"^\d{4}-\d\d-\d\d|^\d\d?[/.]\d\d?[/.]\d{2,4}|^\d\d?:\d\d|^\w{3} \w{3} +\d\d? \d\d:"


class SampledColumn(NamedTuple):
    """The first cells of a column."""

    header: str
    cells: pl.Series
    texts: list[str]  # those that are not blank
    is_numeric: bool  # there are some, and all are numbers

    @property
    def is_unique(self) -> bool:
        """Whether each row has a text of its own."""
        return len({*self.texts}) == len(self.cells)

    @property
    def is_id(self) -> bool:
        """Whether the header is like that of an id."""
        return names_an_id(self.header)

    @property
    def has_fractions(self) -> bool:
        """Whether the cells are numbers, and not all whole."""
        return self.is_numeric and any(re.search(r"[.,]\d*[1-9]\d*$", text) for text in self.texts)

    @property
    def is_prose(self) -> bool:
        """Whether the cells are sentences."""
        return self.length > 12 and 2 * sum(" " in text for text in self.texts) > len(self.texts)

    @property
    def length(self) -> float:
        """The mean length of the texts."""
        return sum(map(len, self.texts)) / max(len(self.texts), 1)


Sample = list[SampledColumn]


def names_an_id(header: str) -> bool:
    """Whether a header is like that of an id."""
    return bool(CASE.fullmatch(header) or READER.fullmatch(header) or ID.search(header))


def sample_of(table: Table, reading: Reading, most: int | None = None) -> Sample:
    """Return those of the first `most` columns that hold no times, and that no option has named."""
    # The column of a segment may also be a part of the case's id.
    named = [header for name, header in reading.column.items() if name not in reading.kind.further]
    sample = []
    for header, whole in zip(table.headers[:most], table.sample[:most], strict=True):
        cells = whole.filter(~table.sample[0].str.contains(SUMMARY).fill_null(False))
        filled = cells.to_frame("text").select(unless_missing("text")).drop_nulls()
        is_time = len(filled) and filled["text"].str.contains(_TIME).all()
        is_numeric = len(filled) > 0 and filled.select(number("text").is_not_null().all()).item()
        if not (is_time or header in (*named, *reading.conditions)):
            sample.append(SampledColumn(header, cells, [*filled["text"]], is_numeric))
    return sample
