"""Which of an export's questions give ratings, and which give labels that could be ticks."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

import polars as pl

from plausibly.ingest.formats.records import as_text
from plausibly.ingest.scales import are_ratings
from plausibly.ingest.tools.export import Answer, Export, Record

# A single choice is left out in the end, unless another file of the load shows it to be multiple.
Form = Literal["rating", "multiple", "single"]


def forms_of(export: Export, answers: Iterable[Answer]) -> dict[str, Form]:
    """Return the form of each question, but for rankings, comparisons and free text."""
    by_question = defaultdict(list)
    for answer in answers:
        by_question[answer.question].append(answer)
    found = {question: _form(export, given) for question, given in by_question.items()}
    return {question: form for question, form in found.items() if form}


def as_ratings(answer: Answer, form: Form | None) -> list[Record]:
    """Return the cells of each row that an answer gives."""
    labels = [label for tie in answer.ties for label in tie]
    if form == "rating":
        given = labels if answer.rating is None else [answer.rating]
        return [{"question": answer.question, "rating": value} for value in given]
    ticks: list[Record] = [{"question": label, "rating": 1} for label in labels] or [{"rating": 0}]
    return [tick | {"field": answer.question, "form": form or "single"} for tick in ticks]


def _form(export: Export, answers: list[Answer]) -> Form | None:
    reading = export.reading
    if any(answer.rating is not None for answer in answers):
        return "rating"
    if any(
        a.is_comparison or len(a.ties) > 1 or (a.is_aside and not export.asked) for a in answers
    ):
        return None
    chosen = [answer.ties[0] if answer.ties else [] for answer in answers]
    has_several = any(a.is_multiple for a in answers) or any(len(labels) > 1 for labels in chosen)
    if has_several or reading.layout.reshape:
        return "multiple"
    texts = pl.Series([as_text(label) for labels in chosen for label in labels], dtype=pl.String)
    if are_ratings(texts, reading) or (export.asked and all(chosen)):
        return "rating"
    return "single" if all(chosen) else "multiple"
