"""What every tool's export comes down to: tasks, and the answers that readers gave to them."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, ClassVar, NamedTuple, TypeVar

from plausibly.ingest.formats.file import File
from plausibly.ingest.formats.records import as_text, value_at
from plausibly.ingest.reading import Reading
from plausibly.ingest.tables import DOCUMENTS, GOLD, RANKINGS, RIVALS
from plausibly.inputs import InputTable

Record = dict[str, Any]
Ties = Sequence[Sequence[object]]  # labels, from the best down
AnyPath = TypeVar("AnyPath", bound=PurePath)
_TEXTS = ("text", "content", "sentence", "body", "review", "prompt", "question", "instruction")


class Answer(NamedTuple):
    """One reader's answer to one question."""

    question: str
    reader: object
    ties: Ties
    is_comparison: bool = False  # they were shown only these labels
    is_vote: bool = True
    is_gold: bool = False
    is_aside: bool = False  # a rating or a comment, which counts only if nothing else was asked


class ToolTask(NamedTuple):
    """One thing that was put to readers."""

    id: object
    text: object
    answers: Sequence[Answer]
    n_dropped: int = 0  # answers that were cancelled, skipped or rejected
    # For a task of our review queue, whose id is that of something stored: the id's column.
    reviews: str | None = None
    round: object = None


@dataclass
class Export(ABC):
    """A file that a tool wrote. `sample` has its first records."""

    file: File
    reading: Reading
    sample: Sequence[Record]
    notes: list[str] = field(default_factory=list)

    name: ClassVar[str]  # as --format gives it
    title: ClassVar[str]
    tables: ClassVar[Sequence[InputTable]] = RANKINGS, GOLD, DOCUMENTS  # that it can fill
    marks_gold: ClassVar[bool] = False  # so an answer that is not marked is never gold

    @staticmethod
    @abstractmethod
    def may_have(headers: set[str]) -> bool:
        """Whether a table with these headers is worth a closer look."""

    @staticmethod
    def wrote(record: Record) -> bool:
        """Whether a record of such a table can only be this tool's."""
        return True

    @staticmethod
    def is_plain(headers: Collection[str]) -> bool:
        """Whether the export is also an ordinary table, in which every row counts."""
        return False

    @staticmethod
    def pick_files(paths: list[AnyPath], table: InputTable) -> list[AnyPath]:
        """Return the files of a folder to read, which are all unless the tool laid it out."""
        return paths

    @abstractmethod
    def task(self, record: Record, number: int) -> ToolTask:
        """Read a record. They are numbered from 0."""

    def rivals(self, record: Record, data: Record, *sides: str) -> list[object]:
        """Return the names of the two things that were compared, or else of their sides."""
        paths = {rival: self.reading.column.get(rival) for rival in RIVALS}
        names = [(path and value_at(record, path)) or data.get(n) for n, path in paths.items()]
        return names if all(names) else [*sides]


def text_of(data: Record) -> object:
    """Return the text among a task's fields: the one that is called so, or else the longest."""
    texts = {key: v for key, v in data.items() if isinstance(v, str) and "://" not in v[:12]}
    named = (texts[key] for name in _TEXTS for key in texts if key.lower() == name)
    return next(named, max((text for text in texts.values() if " " in text), key=len, default=None))


def by_rank(ranked: Sequence[tuple[object, object]]) -> Ties:
    """Group labels by their ranks. Those that have none were not ranked."""
    places = [(label, float(text)) for label, rank in ranked if (text := as_text(rank))]
    ranks = sorted({place for _, place in places})
    return [[label for label, place in places if place == rank] for rank in ranks]


def is_prose(values: Sequence[object]) -> bool:
    """Whether some answers to one question were typed, and not chosen."""
    texts = [value for value in values if isinstance(value, str)]
    n_words = sum(len(text.split()) for text in texts)
    return n_words > 3 * len(texts) and len({*texts}) > 0.8 * len(texts)
