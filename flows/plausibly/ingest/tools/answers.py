"""What every tool's export comes down to: tasks, and the answers that readers gave to them."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, ClassVar, NamedTuple

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells
from plausibly.ingest.formats.file import File
from plausibly.ingest.formats.records import NESTED, as_text, value_at
from plausibly.ingest.formats.table import SAMPLE, Table, trimmed
from plausibly.ingest.reading import PAIR, Doubt, Reading
from plausibly.ingest.tables import DOCUMENTS, GOLD, RANKINGS
from plausibly.ingest.vectors import as_vectors
from plausibly.inputs import InputTable
from plausibly.wording import counted, listed, quoted

Record = dict[str, Any]
Ties = Sequence[Sequence[object]]  # labels, from the best down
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


class Task(NamedTuple):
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

    title: ClassVar[str]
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

    @abstractmethod
    def task(self, record: Record, number: int) -> Task:
        """Read a record. They are numbered from 0."""

    def rivals(self, record: Record, data: Record, *sides: str) -> list[object]:
        """Return the names of the two things that were compared, or else of their sides."""
        paths = [self.reading.column.get(name) for name in PAIR[:2]]
        names = [
            (its and value_at(record, its)) or data.get(n)
            for its, n in zip(paths, PAIR[:2], strict=True)
        ]
        return names if all(names) else [*sides]


def text_of(data: Record) -> object:
    """Return the text among a task's fields: the one that is called so, or else the longest."""
    texts = {
        key: its for key, its in data.items() if isinstance(its, str) and "://" not in its[:12]
    }
    named = [texts[key] for name in _TEXTS for key in texts if key.lower() == name]
    return (
        named[0] if named else max((t for t in texts.values() if " " in t), key=len, default=None)
    )


def by_rank(ranked: Sequence[tuple[object, object]]) -> Ties:
    """Group labels by their ranks. Those that have none were not ranked."""
    places = [(label, float(text)) for label, rank in ranked if (text := as_text(rank))]
    return [[its for its, at in places if at == rank] for rank in sorted({at for _, at in places})]


def is_prose(values: Sequence[object]) -> bool:
    """Whether some answers to one question were typed, and not chosen."""
    texts = [value for value in values if isinstance(value, str)]
    n_words = sum(len(text.split()) for text in texts)
    return n_words > 3 * len(texts) and len({*texts}) > 0.8 * len(texts)


def read_export(
    tool: type[Export], table: Table, file: File, reading: Reading
) -> tuple[Cells, Cells | None]:
    """Return an export's rankings, its gold or its documents.

    Answers about the review queue's documents are no rankings. They come second, as known labels.
    """
    export = tool(file, reading, [record for _, record in islice(_records(table), SAMPLE)])
    tasks = list(_tasks(export, table))
    _refuse_unfound(export, table, tasks)
    tasks = [its for its in tasks if _is_kept(its.values, reading)]
    questions = _questions(tasks, reading)
    answers = [
        (its, answer)
        for its in tasks
        for answer in its.task.answers
        if answer.question in questions and _is_kept(_of_answer(its, answer), reading)
    ]
    notes = [f"Read {table.name} as an export of {tool.title}.", *export.notes]
    reviewed = [its for its in answers if its[0].task.reviews == "document_id"]
    answers = [its for its in answers if its[0].task.reviews != "document_id"]
    known, doubts = _known_labels(table, reviewed) if reading.table is not GOLD else ([], [])
    if reading.table is DOCUMENTS:
        others = [its for its in tasks if not its.task.reviews]
        rows = [*_documents(others, answers, is_linked=len(questions) <= 1), *known]
    elif reading.table is GOLD:
        rows = _gold(export, table, answers, len(questions) > 1)
    else:
        rows = _rankings(answers, len(questions) > 1, reading)
        n_dropped = sum(its.task.n_dropped for its in tasks)
        said = f"Left out {counted(n_dropped, 'answer')}, as cancelled, skipped or rejected."
        notes += [said] * bool(n_dropped)
    if len(questions) > 1:
        notes.append(
            f"It has the questions {listed(questions)}, so its cases are called TASK/QUESTION. "
            "--where question=NAME reads one of them."
        )
    cells = replace(_as_cells(table, reading.table, rows), notes=notes, doubts=doubts)
    return cells, _as_cells(
        table, DOCUMENTS, known
    ) if known and reading.table is RANKINGS else None


def _as_cells(table: Table, target: InputTable, rows: list[Record]) -> Cells:
    names = [name for name in target.columns if any(name in row for row in rows)]
    names = list(dict.fromkeys([*target.required, *names]))
    texts = {
        name: pl.Series([as_text(row.get(name)) for row in rows], dtype=pl.String) for name in names
    }
    counters = ["at", *["ranking"] * (target is RANKINGS)]
    numbers = {n: pl.Series([row[n] for row in rows], dtype=pl.Int64) for n in counters}
    frame = pl.DataFrame(numbers | texts).with_columns(trimmed(pl.col(pl.String)))
    if (vector := target.vector) in frame.columns:
        place = f"{table.name}, {table.counted_in}"
        frame = frame.with_columns(as_vectors(place, str(vector), frame[str(vector)], frame["at"]))
    return Cells(table.name, table.counted_in, frame, knows_numbers=True)


class _Found(NamedTuple):
    at: int
    task: Task
    values: Record  # of the paths that --column and --where name
    named: Record  # by column


def _records(table: Table) -> Iterator[tuple[int, Record]]:
    return (pair for at, rows in table.records() for pair in zip(at, rows, strict=True))


def _tasks(export: Export, table: Table) -> Iterator[_Found]:
    reading = export.reading
    paths = {*filter(None, reading.column.values()), *reading.conditions}
    paths -= {"question", "reader_id", reading.column.get("label")} - {
        reading.column.get("reader_id")
    }
    for number, (at, record) in enumerate(_records(table)):
        try:
            task = export.task(record, number)
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            if isinstance(error, InputError):
                raise
            raise InputError(
                f"{table.name}, {table.counted_in} {at} is not as {export.title} writes it. Export "
                f"it again, or name its columns with --column. ({error!r})"
            ) from None
        values = {path: value_at(record, path) for path in paths}
        named = {n: values.get(path) for n, path in reading.column.items() if n != "label"}
        yield _Found(at, task, values, named)


def _refuse_unfound(export: Export, table: Table, tasks: list[_Found]) -> None:
    for path in tasks[0].values if tasks else ():
        if all(its.values[path] is None for its in tasks):
            raise InputError(
                f"{table.name} has no column or path {quoted(path)}. It has "
                f"{listed(table.headers, 10)}."
            )
    is_unanswered = not any(its.task.answers or its.task.n_dropped for its in tasks)
    if is_unanswered and export.reading.table is not DOCUMENTS and not export.file.has_siblings:
        raise InputError(
            f"{table.name} has no classification, ranking or comparison, as an export of "
            f"{export.title} would. Spans, boxes and a model's predictions are not read."
        )


def _is_kept(values: Record, reading: Reading) -> bool:
    tests = reading.conditions.items()
    return all((as_text(values[key]) or "").strip() in its for key, its in tests if key in values)


def _of_answer(found: _Found, answer: Answer) -> Record:
    return {"question": answer.question, "reader_id": found.named.get("reader_id", answer.reader)}


def _questions(tasks: list[_Found], reading: Reading) -> list[str]:
    asked = {answer.question: answer.is_aside for its in tasks for answer in its.task.answers}
    if wanted := reading.conditions.get("question"):
        return [question for question in asked if question in wanted]
    return [question for question, is_aside in asked.items() if not is_aside] or [*asked]


def _case(found: _Found, answer: Answer, has_several: bool) -> object:
    case = found.named.get("case_id", found.task.id)
    is_ours = found.task.reviews and answer.question == "label"
    is_split = has_several and case is not None and not is_ours
    return f"{as_text(case)}/{answer.question}" if is_split else case


def _rankings(
    answers: list[tuple[_Found, Answer]], has_several: bool, reading: Reading
) -> list[Record]:
    rows, seen = [], Counter[tuple[object, ...]]()
    for number, (found, answer) in enumerate((its for its in answers if its[1].is_vote), start=1):
        case, reader = (
            as_text(_case(found, answer, has_several)),
            _of_answer(found, answer)["reader_id"],
        )
        seen[case, as_text(reader)] += 1
        repeat = seen[case, as_text(reader)] if reader is not None else 1
        round_ = [
            as_text(found.task.round) if reader is not None else None,
            f"({repeat})" if repeat > 1 else None,
        ]
        ranking: Record = {
            "at": found.at,
            "ranking": number,
            "round": " ".join(filter(None, round_)),
        }
        ranking |= {"omitted": "unseen"} if answer.is_comparison else {}
        ranking |= {name: its for name, its in found.named.items() if name not in PAIR}
        ranking |= {"case_id": case, "reader_id": reader}
        ties = [[its] for tie in answer.ties for its in tie] if reading.ordered else answer.ties
        places = [{"label": its, "rank": n} for n, tie in enumerate(ties, start=1) for its in tie]
        rows += [ranking | place for place in places or [{}]]
    return rows


def _gold(
    export: Export, table: Table, answers: list[tuple[_Found, Answer]], has_several: bool
) -> list[Record]:
    """Take the answers that are marked as true, or if the tool has no such mark, all."""
    marked = [its for its in answers if its[1].is_gold]
    is_picked = "reader_id" in export.reading.conditions
    if not (marked or is_picked) and export.marks_gold:
        if export.file.has_siblings:
            return []
        raise InputError(
            f"{table.name} has no annotation that is marked as ground truth. Mark some, or take "
            "one reader's as gold with --where reader_id=NAME."
        )
    return [
        {"at": found.at, "case_id": _case(found, answer, has_several), "label": label}
        for found, answer in (answers if is_picked else marked or answers)
        for label in next(iter(answer.ties), ())
    ]


def _known_labels(
    table: Table, answers: list[tuple[_Found, Answer]]
) -> tuple[list[Record], list[Doubt]]:
    """A reviewed document gets the one label that its readers gave, or that is marked as true."""
    by_document: dict[str, list[tuple[int, Answer]]] = {}
    ours = [its for its in answers if its[1].question == "label"]
    for found, answer in ours or answers:
        if answer.ties and answer.ties[0]:
            by_document.setdefault(str(as_text(found.task.id)), []).append((found.at, answer))
    rows, disputed = list[Record](), list[str]()
    for document, given in by_document.items():
        deciding = [its for _, its in given if its.is_gold] or [its for _, its in given]
        labels = {as_text(label) for answer in deciding for label in answer.ties[0]}
        if len(labels) == 1:
            rows.append({"at": given[0][0], "document_id": document, "known_label": labels.pop()})
        else:
            disputed.append(document)
    message = (
        f"{table.name}: readers disagree on {counted(len(disputed), 'document')}, left unchanged: "
        f"{listed(disputed)}. Mark the right annotation as ground truth and export JSON, or take "
        "one reader's with --where reader_id=NAME."
    )
    return rows, [Doubt(message)] * bool(disputed)


def _documents(
    tasks: list[_Found], answers: list[tuple[_Found, Answer]], *, is_linked: bool
) -> list[Record]:
    """Each is linked to its task's case, and has a known label if it has just one as gold."""
    known: dict[int, set[str | None]] = {}
    for found, answer in (its for its in answers if its[1].is_gold and its[1].ties and is_linked):
        known.setdefault(found.at, set()).update(map(as_text, answer.ties[0]))
    rows = []
    for at, task, _, named in tasks:
        id_ = named.get("document_id", task.id)
        row = {"at": at, "document_id": id_} | ({"case_id": id_} if is_linked else {})
        row |= {} if task.text is None or isinstance(task.text, NESTED) else {"text": task.text}
        row |= {"known_label": known[at].pop()} if len(known.get(at, ())) == 1 else {}
        rows.append(row | named)
    return rows
