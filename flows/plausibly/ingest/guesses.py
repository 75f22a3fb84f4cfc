"""Guessing from a table's first rows how it was meant to be read. A guess is only ever offered."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import polars as pl

from plausibly.ingest.cells import Cells
from plausibly.ingest.checks import as_numbers
from plausibly.ingest.formats.records import as_text, decoded, follow_paths, is_flat
from plausibly.ingest.formats.table import Table
from plausibly.ingest.headers import called, column_name
from plausibly.ingest.lists import find_separator
from plausibly.ingest.reading import Changes, Reading
from plausibly.ingest.roles import ENOUGH_ROWS, Study
from plausibly.ingest.sample import CASE, ID, LABEL, READER, Sample, sample_of
from plausibly.ingest.trials import TRIED_ROWS

# What the cells of a wide layout hold. A row's votes may agree, and its choices never do.
Content = Literal["marks", "ranks", "counts", "scores", "votes", "choices"]

_TOTAL = re.compile(r"(?i)total|^(sum|n|num)(_|$)")


def guess_columns(table: Table, reading: Reading) -> Changes:
    """Return the headers that stand for a table's missing columns, where one is the likeliest."""
    sample = sample_of(table, reading)
    headers = [column.header for column in sample]
    absent = [n for n in reading.columns if not (n in reading.column or called(n, headers))]
    lacked = [name for name in absent if name in reading.layout.required]
    free = [c for c in sample if c.texts and column_name(c.header) not in ("", *reading.columns)]
    named = {}
    prose = sorted((c for c in free if c.is_prose), key=lambda column: column.length)
    if "text" in absent and prose:
        named["text"] = prose[-1].header
    ids = [c for c in free if c.is_id or (c.is_unique and not LABEL.search(c.header))]
    ids = [c for c in ids if c.header not in named.values() and not READER.search(c.header)]
    ids.sort(key=lambda column: (not column.is_id, column.length))
    named |= {name: ids[0].header for name in lacked if name.endswith("_id") and ids}
    free = [column for column in free if column.header not in named.values()]
    numeric = [column for column in free if column.is_numeric]
    if "label" in lacked and len(numeric) > 1 and (wide := layout_holding("scores", reading)):
        return {"layout": wide, "column": named}
    words = [c for c in free if not (ID.search(c.header) or READER.search(c.header))]
    labels = [column for column in words if LABEL.search(column.header)]
    if "label" in lacked:
        labels = labels or [column for column in words if not column.is_numeric] or words
    if len(labels) == 1 and not called("label", headers):
        named |= {name: labels[0].header for name in absent if name in ("label", "known_label")}
    if len(numeric) == 1:
        named |= {name: numeric[0].header for name in lacked if name in reading.table.types}
    return {"column": named}


def guess_layout(table: Table, reading: Reading) -> Changes:
    """Return the layout that readers' answers have, and the headers of their ids.

    Return nothing if no reading makes a study, or if two do.
    """
    sample = sample_of(table, reading)
    changes: dict[str, Any] = {}
    if reading.layout.reshape or not _has("label", table, reading):
        changes = _nested(sample, reading) or _recognised(sample, reading)
    if "used" not in changes:  # the columns that a wide layout reads
        paths, changes = changes.get("paths", []), _by_cells(sample, reading)
        if not reading.layout.reshape:
            changes = _long_or(changes, table, reading, paths)
            if "used" not in changes:
                return changes
    named = changes.pop("column", {})
    taken = {*changes.pop("used", ()), *named.values()}
    free = [c for c in sample if c.texts and c.header not in taken]
    free = [c for c in free if column_name(c.header) not in reading.columns]
    lacked = [n for n in ("reader_id", "case_id") if not (n in named or _has(n, table, reading))]
    name = changes.get("layout", reading.layout.name)
    layout = next(layout for layout in reading.kind.layouts if layout.name == name)
    is_poll = layout.is_poll or changes.get("ordered", False)
    has_a_row_a_case = layout.has_a_row_a_case or named.get("label", "").endswith("[]")
    ids = _ids(free, is_poll=is_poll, has_a_row_a_case=has_a_row_a_case)
    return changes | {"column": {name: ids[name] for name in lacked if name in ids} | named}


def has_few_labels(cells: Cells) -> bool:
    """Whether checked cells have several labels, which recur, if they have rows enough to tell."""
    names = {"label", "known_label"} & {*cells.frame.columns} - {*cells.reading.table.unit}
    columns = (cells.frame[name].drop_nulls() for name in names)
    return all(len(c) < ENOUGH_ROWS or 1 < c.n_unique() <= 0.7 * len(c) for c in columns)


def layout_holding(content: Content, reading: Reading) -> str | None:
    """Return the name of the table's layout whose cells hold this."""
    return next((layout.name for layout in reading.kind.layouts if content in layout.holds), None)


def content_of_numbers(columns: Sequence[pl.Series]) -> Content:
    """Say what some columns of numbers look like."""
    rows = [[n for n in row if n is not None] for row in as_numbers(columns).rows()]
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
    """Look for an object of counts, the `paths` into a list of answers, or a list of labels."""
    used = {"used": [c.header for c in sample if c.texts and c.texts[0][0] in "[{"]}
    for column in sorted(sample, key=lambda column: not LABEL.search(column.header)):
        header, values = column.header, [decoded(text) for text in column.texts[:20]]
        lists = [value for value in values if isinstance(value, list)]
        items = [item for value in lists for item in value]
        fields = [field for value in values if isinstance(value, dict) for field in value.values()]
        are_votes = any(len({*map(str, value)}) < len(value) for value in lists)
        are_counts = fields and all(str(as_text(field or 0)).isdigit() for field in fields)
        if are_counts and re.search(f"{LABEL.pattern}|count|tally|dist", header, re.I):
            return used | {"layout": layout_holding("counts", reading), "use": [f"{header}.*"]}
        if items and all(isinstance(item, dict) for item in items):
            if any(LABEL.search(key) or READER.search(key) for key in (header, *items[0])):
                return {"paths": [f"{header}[].*"]}
        elif is_flat(items) and LABEL.search(header) and are_votes:
            return used | {"column": {"label": f"{header}[]"}}
    return {}


def _recognised(sample: Sample, reading: Reading) -> dict[str, Any]:
    """Ask each layout about the headers. Else look for no header, or a ranking in a cell."""
    for layout in reading.kind.layouts:
        if layout.recognise and (used := layout.recognise(sample)) is not None:
            return {"layout": layout.name, "used": used}
    texts = {"", *(text for column in sample for text in column.texts)}
    if len(sample) > 1 and all(column.header in texts for column in sample):
        return _holding(_content_of_words(sample), sample, reading) | {"no_header": True}
    words = [c for c in sample if c.texts and not c.is_numeric and c.texts[0][0] not in "[{"]
    marks = {column.header: find_separator(sorted({*column.texts})) for column in words}
    ordered = [(header, found[0]) for header, found in marks.items() if found and found[1]]
    if len(ordered) == 1 and not reading.layout.reshape:
        ((header, mark),) = ordered
        return {"column": {"label": header}, "split": mark, "ordered": True, "used": []}
    return {}


def _by_cells(sample: Sample, reading: Reading) -> dict[str, Any]:
    """Return the wide layout that several columns of like cells suggest, if there is just one."""
    answers = [column for column in sample if not column.is_id]
    found = []
    numeric = [column for column in answers if column.is_numeric and column.header]
    numeric = [column for column in numeric if column.length < 9]  # longer ones are times or ids
    if len(numeric) > 1 and (content := _content_if_alike(numeric)):
        found.append(_holding(content, numeric, reading))
    if len(sharing := sharing_labels(answers)) > 1:
        found.append(_holding(_content_of_words(sharing), sharing, reading))
    return found[0] if len(found) == 1 else {}


def _content_if_alike(columns: Sample) -> Content | None:
    """Say what some columns of numbers hold, unless they could as well be unrelated measures."""
    if all(READER.search(column.header) for column in columns):
        return "votes"
    content = content_of_numbers([column.cells for column in columns])
    parts = [column for column in columns if not _TOTAL.search(column.header)]
    numbers = as_numbers([column.cells for column in parts]).fill_null(0).to_numpy()
    if len(numbers) < ENOUGH_ROWS:
        return content
    # Readers' answers rise and fall together, as do the scores of rival systems. Votes don't.
    if numbers.sum(1).var() > 1.3 * numbers.var(0).sum() and len(np.unique(numbers)) <= 11:
        return "votes" if len({c.header.rstrip("0123456789") for c in parts}) == 1 else None
    are_votes = numbers.min() == 0 or len(np.unique(numbers.sum(1))) < len(numbers) / 4
    is_led = len(np.unique(numbers.argmax(1))) == 1
    return None if is_led or (content == "counts" and not are_votes) else content


def _long_or(
    wide: dict[str, Any], table: Table, reading: Reading, paths: list[str]
) -> dict[str, Any]:
    """Choose between a wide layout and the columns of a long one. If both fit, choose neither."""
    if paths:
        wide, table = {}, follow_paths(table, replace(reading, use=paths))
    study = Study(table, reading, TRIED_ROWS)
    found = study.likeliest()
    named = [roles.label[0] for roles in found if study.names_label(roles.label)]
    # Beside readers who share cases, most numbers are notes on an answer, such as its time.
    is_sure = wide.get("layout") in (layout_holding(held, reading) for held in ("marks", "ranks"))
    is_sure = is_sure and "higher_is_better" not in wide
    is_sure |= bool(wide) and all(map(READER.search, wide["used"]))
    if wide and study.given["label"] is None and (is_sure or not study.has_panels):
        return wide if {*named} <= {*wide["used"]} else {}
    return {"column": found[0].as_options(reading)} if len(found) == 1 else {}


def _holding(content: Content, columns: Sample, reading: Reading) -> dict[str, Any]:
    changes = {"layout": layout_holding(content, reading), "used": [c.header for c in columns]}
    return changes | ({"higher_is_better": True} if content == "scores" else {})


def _content_of_words(columns: Sample) -> Content:
    """Readers sometimes agree, but nobody's second choice is their first."""
    rows = [[*filter(None, row)] for row in zip(*(c.cells for c in columns), strict=True)]
    return "votes" if any(len({*row}) < len(row) for row in rows) else "choices"


def _ids(free: Sample, *, is_poll: bool, has_a_row_a_case: bool) -> dict[str, str]:
    """In a poll everyone ranks the same things, so an id that differs on each row is a reader."""
    short = [column for column in free if column.length < 100 and column.header]
    readers = [c for c in short if READER.search(c.header)]
    readers += [c for c in short if is_poll and c.is_unique and ID.search(c.header)]
    varied = (c for c in short if len({*c.texts}) > 1 or len(c.cells) < ENOUGH_ROWS)
    others = [column for column in varied if column not in readers]
    if has_a_row_a_case:
        readers, cases = [], [column for column in others if column.is_unique]
    else:
        cases = [column for column in others if column.is_id or CASE.search(column.header)]
    # An id that never repeats may only number the rows.
    cases.sort(key=lambda column: (column.is_unique, not column.is_id, column.length))
    found = {"reader_id": readers, "case_id": cases}
    return {name: columns[0].header for name, columns in found.items() if columns}
