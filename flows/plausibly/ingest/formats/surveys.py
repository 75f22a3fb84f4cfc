"""The further header rows that survey tools write, in which a grid finds its labels."""

import os
import re
from collections import defaultdict
from dataclasses import replace

import polars as pl

from plausibly.ingest.formats.table import Table
from plausibly.ingest.headers import called
from plausibly.ingest.reading import MisfitError, Reading


def read_survey_headers(table: Table, reading: Reading) -> Table:
    """Take further headers off the rows, and title each column of a grid "The question [label]"."""
    if not (reading.layout.is_wide or reading.column or called("ResponseId", table.headers)):
        return table
    rows = list(zip(*(column.head(3).fill_null("") for column in table.sample), strict=True))
    # Qualtrics follows its header with each question's text, and in CSV then its ImportId.
    extra = [
        n
        for n, row in enumerate(rows, start=1)
        if any(cell.startswith('{"ImportId"') or cell == "Response ID" for cell in row)
    ]
    if extra and reading.skip_rows:
        raise MisfitError(
            f"{table.name} has a survey tool's extra headers beyond --skip-rows. Leave that option "
            f"out, or give --skip-rows {table.above + table.under + extra[-1]}.",
            skip_rows=0,
        )
    if extra:
        titles, under = _of_qualtrics(table, rows[0], reading), extra[-1]
    elif rows and reading.layout.has_labels_in_header and not reading.skip_rows:
        titles = _of_spanning_questions(table, rows[0], reading)
        under = int(bool(titles))
    else:
        return table
    notes = [f"Read the first {under + 1} rows of {table.name} as its header."] * bool(under)
    return replace(
        table, titles={**table.titles, **titles}, under=under, notes=[*table.notes, *notes]
    )


def _of_qualtrics(table: Table, texts: tuple[str, ...], reading: Reading) -> dict[int, str]:
    """The columns Q1_1, Q1_2 are one question, and their texts end in " - label"."""
    titles = {at: "" for at, header in enumerate(table.headers) if header.endswith("_TEXT")}
    if not reading.layout.has_labels_in_header:
        return titles
    questions = defaultdict(list)
    for at, header in enumerate(table.headers):
        if at not in titles and " - " in texts[at]:
            questions[re.sub(r"_\d+$", "", header)].append(at)
    starts = {
        name: os.path.commonprefix([texts[at] for at in places]).rpartition(" - ")[0]  # noqa: RUF071
        for name, places in questions.items()
    }
    for name, positions in questions.items():
        is_distinct = starts[name] and [*starts.values()].count(starts[name]) == 1
        for at in positions:
            label = texts[at].removeprefix(f"{starts[name]} - ")
            titles[at] = _title(starts[name] if is_distinct else name, label)
    others = range(len(texts)) if questions and not reading.use else ()
    return dict.fromkeys(others, "") | titles


def _of_spanning_questions(table: Table, row: tuple[str, ...], reading: Reading) -> dict[int, str]:
    """SurveyMonkey names a question over its first column, and each column in the row below."""
    under_blank = [text for header, text in zip(table.headers, row, strict=True) if not header]
    is_text = [bool(re.search(r"[^\W\d]", text)) for text in under_blank]
    if row[0] or not (is_text and all(is_text)):
        return {}
    questions = pl.Series([*table.headers]).replace("", None).forward_fill().fill_null("")
    spanning = {questions[at] for at, header in enumerate(table.headers) if not header}
    return {
        at: _title(question, text) if question in spanning else ""
        for at, (question, text) in enumerate(zip(questions, row, strict=True))
        if question in spanning or not reading.use
    }


def _title(question: str, label: str) -> str:
    plain = " ".join(question.split()).replace("[", "(").replace("]", ")")
    return f"{plain} [{label}]"
