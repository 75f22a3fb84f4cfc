"""The input tables, as files and the warehouse both know them."""

from dataclasses import dataclass
from typing import Literal

Omitted = Literal["below", "unseen"]

MAX_WEIGHT = 1_000_000_000
MAX_COUNT = 1_000_000_000


@dataclass(frozen=True)
class InputTable:
    """An input table. Rows that agree on `unit` are replaced together, and called a `noun`."""

    name: str
    noun: str
    required: tuple[str, ...]
    optional: tuple[str, ...]
    unit: tuple[str, ...]
    answer: tuple[str, ...]  # a row that lacks one of these says nothing, and is skipped

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that Plausibly reads."""
        return self.required + self.optional

    @property
    def option(self) -> str:
        """The option of a run that names a team's own table in its place."""
        return "--" + self.name.replace("_", "-")


RANKINGS = InputTable(
    name="rankings",
    noun="ranking",
    required=("case_id", "reader_id", "label", "rank"),
    optional=("weight", "round", "omitted"),
    unit=("case_id", "reader_id", "round"),
    answer=("label", "rank"),
)
LABELS = InputTable(
    name="labels",
    noun="label",
    required=("label",),
    optional=("description", "category"),
    unit=("label",),
    answer=("label",),
)
DOCUMENTS = InputTable(
    name="documents",
    noun="document",
    required=("document_id",),
    optional=("text", "known_label", "case_id"),
    unit=("document_id",),
    answer=("document_id",),
)
WORD_COUNTS = InputTable(
    name="word_counts",
    noun="document",
    required=("document_id", "word", "count"),
    optional=(),
    unit=("document_id",),
    answer=("word", "count"),
)
PREDICTIONS = InputTable(
    name="predictions",
    noun="prediction",
    required=("model", "case_id", "label", "score"),
    optional=(),
    unit=("model", "case_id"),
    answer=("label", "score"),
)
