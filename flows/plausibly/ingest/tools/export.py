"""What every tool's export comes down to: tasks, and the answers that readers gave to them."""

import hashlib
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import PurePath
from typing import Any, ClassVar, NamedTuple, TypeVar

from plausibly.ingest.formats.file import File
from plausibly.ingest.formats.records import NESTED, as_text, decoded, is_flat, value_at
from plausibly.ingest.formats.table import SAMPLE, Table
from plausibly.ingest.reading import Reading
from plausibly.ingest.tables import DOCUMENTS, GOLD, RANKINGS, RATINGS, RIVALS
from plausibly.inputs import InputTable

Record = dict[str, Any]
Ties = Sequence[Sequence[object]]  # labels, from the best down
AnyPath = TypeVar("AnyPath", bound=PurePath)
TEXTS = ("text", "content", "sentence", "body", "review", "prompt", "question", "instruction")
COMMENT = re.compile(r"(?i)comment|feedback|remark|notes?$")  # in the name of a text box
_NUMBER = re.compile(r"-?[\d.]+")
_WHOLE = re.compile(r"^(-?\d+)\.0$")
_MANY = 30  # different answers to one question


class Answer(NamedTuple):
    """One reader's answer to one question."""

    question: str
    reader: object
    ties: Ties
    is_comparison: bool = False  # they were shown only these labels
    is_vote: bool = True
    is_gold: bool = False
    is_aside: bool = False  # a rating or a comment, which counts only if nothing else was asked
    item: object = None  # of the several that a task shows, the one that it is about
    rating: object = None  # the answer as a number, if the tool says that it is one
    is_multiple: bool = False  # the tool says that several labels could be chosen


class ToolTask(NamedTuple):
    """One thing that was put to readers."""

    id: object
    text: object
    answers: Sequence[Answer]
    n_dropped: int = 0  # answers that were cancelled, skipped or rejected
    # For a task of our review queue, whose id is that of something stored: the id's column.
    reviews: str | None = None
    round: object = None
    # Where each installation numbers its own tasks: an id for what the task shows, and a mark that
    # only another export of the same project has too.
    content: str | None = None
    stamp: str | None = None
    # Who finished it, each with a question that they saw, or None for all. Many tools write nothing
    # where no box was ticked.
    finished: Sequence[tuple[object, str | None]] = ()


@dataclass
class Export(ABC):
    """A file that a tool wrote."""

    file: File
    reading: Reading
    table: Table
    notes: list[str] = field(default_factory=list)
    warnings: set[str] = field(default_factory=set)

    name: ClassVar[str]  # as --format gives it
    title: ClassVar[str]
    tables: ClassVar[Sequence[InputTable]] = RANKINGS, RATINGS, GOLD, DOCUMENTS  # that it can fill
    marks_gold: ClassVar[bool] = False  # so an answer that is not marked is never gold
    # Where a record may have its task's id and its reader, so that a load can say which it used.
    case_paths: ClassVar[Sequence[str]] = ()
    reader_paths: ClassVar[Sequence[str]] = ()
    capitalised: ClassVar[Sequence[str]] = ()  # those of its headers, or their starts, that are

    @classmethod
    def as_written(cls, table: Table) -> Table:
        """Undo the letter case that a database or a spreadsheet gave to an export's headers."""

        def respelt(header: str) -> str:
            start = next((s for s in cls.capitalised if header.lower().startswith(s.lower())), "")
            return start + header[len(start) :]

        is_upper = "".join(table.headers).isupper()
        headers = [respelt(header.lower() if is_upper else header) for header in table.headers]
        return table if table.nested else replace(table, headers=headers)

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

    @cached_property
    def sample(self) -> list[Record]:
        """The first records."""
        return [record for _, record in islice(self.table.each_record(), SAMPLE)]

    @cached_property
    def asked(self) -> list[str]:
        """The questions that the options name, of which a table's columns are one each."""
        label = self.reading.column.get("label") or self.reading.column.get("rating")
        return [label] if label else self.reading.conditions.get("question", [])

    def varying(self, id_: str) -> Counter[str]:
        """Count for each column the ids whose rows differ there, as a task's data should not."""
        firsts: dict[str | None, Record] = {}
        found = set[tuple[str, str | None]]()
        for record in self.sample:
            first = firsts.setdefault(group := as_text(record.get(id_)), record)
            keys = first.keys() | record
            found |= {(k, group) for k in keys if as_text(first.get(k)) != as_text(record.get(k))}
        return Counter(key for key, _ in found)

    def typed(self, headers: Iterable[str]) -> set[str]:
        """Return those of some columns that hold free text or measurements."""
        cells = {key: [record.get(key) for record in self.sample] for key in headers}
        return {key for key in cells if COMMENT.search(key) or is_typed(cells[key])}

    def warn_of_no_readers(self, remedy: str) -> None:
        """Say that the file has lost who gave each answer, if the load is for answers."""
        if "reader_id" in self.reading.table.unit and "reader_id" not in self.reading.column:
            self.warnings.add(
                f"{self.file.name} names no workers, so each row counts as one anonymous vote, "
                f"however many agreed on it. {remedy}."
            )

    def rivals(self, record: Record, data: Record, *sides: str) -> list[object]:
        """Return the names of the two things that were compared, or else of their sides."""
        paths = {rival: self.reading.column.get(rival) for rival in RIVALS}
        names = [(path and value_at(record, path)) or data.get(n) for n, path in paths.items()]
        return names if all(names) else [*sides]


def text_of(data: Record) -> object:
    """Return the text among a task's fields: the one that is called so, or else the longest."""
    texts = {key: v for key, v in data.items() if isinstance(v, str) and "://" not in v[:12]}
    named = (texts[key] for name in TEXTS for key in texts if key.lower() == name)
    return next(named, max((text for text in texts.values() if " " in text), key=len, default=None))


def by_rank(ranked: Sequence[tuple[object, object]]) -> Ties:
    """Group labels by their ranks. Those that have none were not ranked."""
    places = [(label, float(text)) for label, rank in ranked if (text := as_text(rank))]
    ranks = sorted({place for _, place in places})
    return [[label for label, place in places if place == rank] for rank in ranks]


def ties_in(value: Any) -> Ties | None:  # noqa: ANN401
    """Read a form's field: a label, a list of them, ticked boxes, or a rank for each label."""
    match value := decoded(value):
        case {"label": label}:
            return [[label]]
        case {"labels": list(labels)} | list(labels) if is_flat(labels):
            return [labels]
        case dict() if all(isinstance(mark, bool) for mark in value.values()):
            return [[label for label, is_chosen in value.items() if is_chosen]]
        case dict() if all((as_text(rank) or "").isdigit() for rank in value.values()):
            return by_rank([*value.items()])
    return None if isinstance(value, NESTED) or value is None else [[value]]


def with_buttons_joined(content: Record) -> Record:
    """Make one field of Amazon's radio buttons, each of which has its own name and is on or off."""
    buttons = {
        name: next(iter(value.items()))
        for name, value in content.items()
        if isinstance(value, dict) and [*map(type, value.values())] == [bool]
    }
    if len(buttons) < 2:
        return content
    by_value = dict(buttons.values())
    by_name = {name: is_on for name, (_, is_on) in buttons.items()}
    others = {name: value for name, value in content.items() if name not in buttons}
    return others | {"buttons": by_value if len(by_value) == len(by_name) else by_name}


def vote_and_gold(blank: Answer, vote: object, gold: object) -> Iterator[Answer]:
    """Fill in an answer from each of a report's two cells for a question, unless that is empty."""
    if ties := _ties_in_cell(vote):
        yield blank._replace(ties=ties, is_comparison=len(ties) > 1)
    if ties := _ties_in_cell(gold):
        yield blank._replace(reader=None, ties=ties, is_vote=False, is_gold=True)


def _ties_in_cell(cell: object) -> Ties | None:
    """A cell may have a line for each box that was ticked."""
    if not isinstance(cell, str) or cell.startswith(("[", "{")):
        return ties_in(cell)
    # In a column with gaps, as one of gold is, pandas saves the label 1 as 1.0.
    return [[_WHOLE.sub(r"\1", line) for line in cell.splitlines()]] if cell else None


def is_prose(values: Sequence[object]) -> bool:
    """Whether some answers to one question are sentences, and not labels."""
    texts = [value for value in values if isinstance(value, str)]
    n_words = sum(len(text.split()) for text in texts)
    return n_words > 3 * len(texts) and len({*texts}) > 0.8 * len(texts)


def is_typed(values: Sequence[object]) -> bool:
    """Whether some cells are prose, or are too various to be labels, as times and ids are."""
    texts = [value for value in values if isinstance(value, str) and decoded(value) is value]
    lines = [line for text in texts for line in text.splitlines()]
    are_spread = len({*lines}) > len(lines) / 2 or all(map(_NUMBER.fullmatch, lines))
    return is_prose(lines) or (len({*lines}) >= _MANY and are_spread)


def is_true(value: object) -> bool:
    """Whether a cell says so, as a tool writes it or as a spreadsheet saves it."""
    return (as_text(value) or "").lower() in ("true", "t", "1")


def content_id(values: Iterable[object]) -> str:
    """Name a task by what it shows: a file's name or address, or else a hash, but never a text."""
    texts = [text.strip() for value in values if (text := as_text(value))]
    if len(texts) == 1 and re.fullmatch(r"[!-~]{1,200}", texts[0]):
        return texts[0]
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:12]
