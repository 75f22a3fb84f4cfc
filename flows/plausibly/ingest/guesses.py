"""Guessing from a table's first rows how it was meant to be read. A guess is only ever offered."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import polars as pl

from plausibly.ingest.cells import SUMMARY
from plausibly.ingest.checks import number, unless_missing
from plausibly.ingest.formats.records import as_text, decoded, is_flat
from plausibly.ingest.formats.table import Table
from plausibly.ingest.headers import called, column_name
from plausibly.ingest.lists import find_separator
from plausibly.ingest.reading import Changes, Reading

# What the cells of a wide layout hold. A row's votes may agree, and its choices never do.
Content = Literal["marks", "ranks", "counts", "scores", "votes", "choices"]

READER = re.compile(
    r"reader|rater|annotator|worker|judge|coder|respond|response ?id|participant|voter|user|doctor"
    r"|reviewer|labell?er|expert|assessor",
    re.I,
)
_CASE = re.compile(
    r"case|item|task|image|img|file|segment|sentence|question|prompt|patient|doc|example|instance"
    r"|sample|subject|ticket|post|tweet|unit|hit|srcindex",
    re.I,
)
_ID = re.compile(r"(?i:(^|[\W_]|uu?)id|^index|^no\.?|^#)$|[a-z]I[dD]$")
_LABEL = re.compile(
    r"label|class|categor|answer|choice|diagnos|sentiment|intent|tag|vote|rank", re.I
)
_TIME = r"^\d{4}-\d\d-\d\d|^\d\d?[/.]\d\d?[/.]\d{2,4}|^\d\d?:\d\d"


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
        is_named = _CASE.fullmatch(self.header) or READER.fullmatch(self.header)
        return bool(is_named or _ID.search(self.header))

    @property
    def length(self) -> float:
        """The mean length of the texts."""
        return sum(map(len, self.texts)) / max(len(self.texts), 1)


Sample = list[SampledColumn]


def sample_of(table: Table, reading: Reading) -> Sample:
    """Return the columns that hold no times, and that no option has named."""
    sample = []
    for header, whole in zip(table.headers, table.sample, strict=True):
        cells = whole.filter(~table.sample[0].str.contains(SUMMARY).fill_null(False))
        filled = cells.to_frame("text").select(unless_missing("text")).drop_nulls()
        is_time = len(filled) and filled["text"].str.contains(_TIME).all()
        is_numeric = len(filled) > 0 and filled.select(number("text").is_not_null().all()).item()
        if not (is_time or header in (*reading.column.values(), *reading.conditions)):
            sample.append(SampledColumn(header, cells, [*filled["text"]], is_numeric))
    return sample


def guess_columns(table: Table, reading: Reading) -> Changes:
    """Return the headers that probably stand for a table's missing columns."""
    sample = sample_of(table, reading)
    headers = [column.header for column in sample]
    lacked = [n for n in reading.layout.required if not (n in reading.column or called(n, headers))]
    free = [c for c in sample if c.texts and column_name(c.header) not in reading.columns]
    named = {}
    ids = sorted((c for c in free if c.is_id or c.is_unique), key=lambda c: (not c.is_id, c.length))
    for name in (name for name in lacked if name.endswith("_id") and ids):
        named[name] = ids[0].header
        free = [column for column in free if column is not ids[0]]
    numeric = [column for column in free if column.is_numeric]
    if "label" in lacked and len(numeric) > 1 and (wide := layout_holding("scores", reading)):
        return {"layout": wide, "column": named}
    if "label" in lacked and (label := _label(free)):
        named["label"] = label.header
    if len(numeric) == 1:
        named |= {name: numeric[0].header for name in lacked if name in reading.table.types}
    if "text" in {*reading.columns} - {*reading.column} and not called("text", headers):
        prose = sorted((c for c in free if c.length > 12), key=lambda column: column.length)
        named |= {"text": prose[-1].header} if prose else {}
    return {"column": named}


def guess_layout(table: Table, reading: Reading) -> Changes:
    """Return the layout that readers' answers probably have, and the headers of their ids."""
    sample = sample_of(table, reading)
    changes: dict[str, Any] = {}
    if reading.layout.reshape or not _has("label", table, reading):
        changes = _nested(sample, reading) or _recognised(sample, reading)
    named = changes.pop("column", {})
    taken = {*changes.pop("used", ()), *named.values()}
    free = [c for c in sample if c.texts and c.header not in taken]
    free = [c for c in free if column_name(c.header) not in reading.columns]
    lacked = [n for n in ("reader_id", "case_id") if not (n in named or _has(n, table, reading))]
    name = changes.get("layout", reading.layout.name)
    layout = next(layout for layout in reading.kind.layouts if layout.name == name)
    is_poll = layout.is_poll or changes.get("ordered", False)
    ids = _ids(free, is_poll=is_poll, has_a_row_a_case=layout.has_a_row_a_case)
    return changes | {"column": {name: ids[name] for name in lacked if name in ids} | named}


def layout_holding(content: Content, reading: Reading) -> str | None:
    """Return the name of the table's layout whose cells hold this."""
    return next((layout.name for layout in reading.kind.layouts if content in layout.holds), None)


def content_of_numbers(columns: Sequence[pl.Series]) -> Content:
    """Say what some columns of numbers look like."""
    table = pl.DataFrame({str(at): column for at, column in enumerate(columns)})
    numbers = table.select(map(number, table.columns))
    rows = [[n for n in row if n is not None] for row in numbers.rows()]
    values = {n for row in rows for n in row}
    if values <= {0, 1}:
        return "marks"
    positives = [positive for row in rows if (positive := [n for n in row if n > 0])]
    are_ranks = [min(row) < 2 and max(row) <= len(columns) for row in positives]
    if sum(are_ranks) >= 0.8 * len(positives) and min(values) < 2 and max(values) > 1:
        return "ranks"
    if all(n >= 0 and n % 1 == 0 for n in values):
        return "ranks" if all(sorted(row) == [*range(len(row))] for row in rows) else "counts"
    return "scores"


def sharing_labels(sample: Sample) -> Sample:
    """Return the columns of short words, most of which some other such column has too."""
    words = [c for c in sample if c.texts and not c.is_numeric and c.length < 200]
    seen = Counter(text for column in words for text in {*column.texts})
    return [c for c in words if 2 * sum(seen[text] > 1 for text in c.texts) > len(c.texts)]


def _has(name: str, table: Table, reading: Reading) -> bool:
    if name in reading.column or (name == "case_id" and reading.case):
        return True
    if not (positions := called(name, table.headers)):
        return False
    values = map(decoded, table.sample[positions[0]].head(20))
    items = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return not any(isinstance(item, dict) for item in items)


def _nested(sample: Sample, reading: Reading) -> dict[str, Any]:
    """Look for an object of counts, a list of answers, or a list of labels."""
    used = {"used": [c.header for c in sample if c.texts and c.texts[0][0] in "[{"]}
    for column in sorted(sample, key=lambda column: not _LABEL.search(column.header)):
        header, values = column.header, [decoded(text) for text in column.texts[:20]]
        lists = [value for value in values if isinstance(value, list)]
        items = [item for value in lists for item in value]
        fields = [field for value in values if isinstance(value, dict) for field in value.values()]
        if fields and all(str(as_text(field or 0)).isdigit() for field in fields):
            return used | {"layout": layout_holding("counts", reading), "use": [f"{header}.*"]}
        if items and all(isinstance(item, dict) for item in items):
            readers = [key for key in items[0] if READER.search(key)]
            if labels := [key for key in items[0] if _LABEL.search(key) and key not in readers]:
                named = {"label": labels[0]} | ({"reader_id": readers[0]} if readers else {})
                return used | {"column": {n: f"{header}[].{key}" for n, key in named.items()}}
        elif items and _LABEL.search(header) and is_flat(items):
            are_votes = any(len({*map(str, value)}) < len(value) for value in lists)
            return used | {"column": {"label": header + "[]" * are_votes}}
    return {}


def _recognised(sample: Sample, reading: Reading) -> dict[str, Any]:
    """Ask each layout about the headers, then go by the cells, and else look for one label."""

    def holding(content: Content, columns: Sample) -> dict[str, Any]:
        changes = {"layout": layout_holding(content, reading), "used": [c.header for c in columns]}
        return changes | ({"higher_is_better": True} if content == "scores" else {})

    for layout in reading.kind.layouts:
        if layout.recognise and (used := layout.recognise(sample)) is not None:
            return {"layout": layout.name, "used": used}
    texts = {"", *(text for column in sample for text in column.texts)}
    if len(sample) > 1 and all(column.header in texts for column in sample):
        return holding(_content_of_words(sample), sample) | {"no_header": True}
    answers = [column for column in sample if not column.is_id]
    if len(numeric := [c for c in answers if c.is_numeric and c.header]) > 1:
        if all(READER.search(column.header) for column in numeric):
            return holding("votes", numeric)
        return holding(content_of_numbers([column.cells for column in numeric]), numeric)
    if len(sharing := sharing_labels(answers)) > 1:
        return holding(_content_of_words(sharing), sharing)
    if reading.layout.reshape or not (label := _label([c for c in sample if c.texts])):
        return {}
    mark, is_ordered = find_separator(sorted({*label.texts})) or (None, False)
    return {"column": {"label": label.header}, "split": mark, "ordered": is_ordered}


def _content_of_words(columns: Sample) -> Content:
    """Readers sometimes agree, but nobody's second choice is their first."""
    rows = [[*filter(None, row)] for row in zip(*(c.cells for c in columns), strict=True)]
    return "votes" if any(len({*row}) < len(row) for row in rows) else "choices"


def _label(sample: Sample) -> SampledColumn | None:
    """Return the column that is named like labels, or else the words that repeat most."""

    def unlikeness(column: SampledColumn) -> tuple[bool, bool, bool, int]:
        is_unnamed = not _LABEL.search(column.header)
        return is_unnamed, column.is_id, column.is_numeric, len({*column.texts})

    able = [c for c in sample if not (_ID.search(c.header) or READER.search(c.header))]
    able = [c for c in able if column_name(c.header) not in ("rank", "weight", "round", "omitted")]
    return min(able, key=unlikeness, default=None)


def _ids(free: Sample, *, is_poll: bool, has_a_row_a_case: bool) -> dict[str, str]:
    """In a poll everyone ranks the same things, so an id that differs on each row is a reader."""
    short = [column for column in free if column.length < 100 and column.header]
    readers = [c for c in short if READER.search(c.header)]
    readers += [c for c in short if is_poll and c.is_unique and _ID.search(c.header)]
    others = [column for column in short if column not in readers]
    if has_a_row_a_case:
        readers, cases = [], [column for column in others if column.is_unique]
    else:
        cases = [column for column in others if column.is_id or _CASE.search(column.header)]
    # An id that never repeats may only number the rows.
    cases.sort(key=lambda column: (column.is_unique, not column.is_id, column.length))
    found = {"reader_id": readers, "case_id": cases}
    return {name: columns[0].header for name, columns in found.items() if columns}
