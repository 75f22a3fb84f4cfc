"""From the tasks and answers of any tool's export to the cells of each input table."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells, as_frame
from plausibly.ingest.formats.file import File
from plausibly.ingest.formats.records import NESTED, as_text, value_at
from plausibly.ingest.formats.table import SAMPLE, Table
from plausibly.ingest.reading import MisfitError, Reading
from plausibly.ingest.tables import DOCUMENTS, GOLD, RANKINGS
from plausibly.ingest.tools.export import Answer, Export, Record, ToolTask
from plausibly.ingest.vectors import as_vectors
from plausibly.wording import counted, listed, quoted


class _LocatedTask(NamedTuple):
    """A task, where it is, and what the paths that options name lead to in its record."""

    at: int
    task: ToolTask
    values: Record  # by path
    named: Record  # by column


def read_export(tool: type[Export], table: Table, file: File, reading: Reading) -> Cells:
    """Return an export's rankings, its gold or its documents."""
    export = tool(file, reading, [record for _, record in islice(table.each_record(), SAMPLE)])
    answers = _KeptAnswers(export, table)
    cells = _FILLERS[reading.table](answers)
    cells.notes[:0] = [f"Read {table.name} as an export of {tool.title}.", *export.notes]
    if answers.has_questions:
        cells.notes.append(
            f"It has the questions {listed(answers.questions)}, so its cases are called "
            "TASK/QUESTION. --where question=NAME reads one of them."
        )
    return cells


class _KeptAnswers:
    """The tasks and answers of an export that --where keeps."""

    def __init__(self, export: Export, table: Table) -> None:
        self.export, self.table, self.reading = export, table, export.reading
        self.conditions = self.reading.conditions
        every = list(self._read_tasks())
        self._refuse_unfound(every)
        self.tasks = [found for found in every if self._is_kept(found.values)]
        given = [(found, answer) for found in self.tasks for answer in found.task.answers]
        is_aside = {answer.question: answer.is_aside for _, answer in given}
        main = [question for question in is_aside if not is_aside[question]] or [*is_aside]
        wanted = self.conditions.get("question")
        self.questions = [question for question in is_aside if question in (wanted or main)]
        self.has_questions = len(self.questions) > 1
        # Answers about the review queue's documents are no rankings, but known labels.
        self.on_cases: list[tuple[_LocatedTask, Answer]] = []
        self.on_documents: list[tuple[_LocatedTask, Answer]] = []
        for found, answer in given:
            reader = found.named.get("reader_id", answer.reader)
            if answer.question in self.questions and self._is_kept({"reader_id": reader}):
                kept = self.on_documents if found.task.reviews == "document_id" else self.on_cases
                kept.append((found, answer))

    def rankings(self) -> Cells:
        """Return the votes, and beside them the known labels of any reviewed documents."""
        rows, seen = list[Record](), Counter[tuple[str | None, ...]]()
        votes = ((found, answer) for found, answer in self.on_cases if answer.is_vote)
        for number, (found, answer) in enumerate(votes, start=1):
            case = self._case(found, answer)
            reader = as_text(found.named.get("reader_id", answer.reader))
            seen[case, reader] += 1
            turn = as_text(found.task.round), f"({n})" if (n := seen[case, reader]) > 1 else None
            round_ = None if reader is None else " ".join(filter(None, turn))
            ranking: Record = {"at": found.at, "ranking": number, "round": round_}
            ranking |= {"omitted": "unseen"} if answer.is_comparison else {}
            ranking |= found.named | {"case_id": case, "reader_id": reader}
            ties = answer.ties
            ties = [[label] for tie in ties for label in tie] if self.reading.ordered else ties
            places = [(label, rank) for rank, tie in enumerate(ties, start=1) for label in tie]
            rows += [ranking | {"label": label, "rank": n} for label, n in places] or [ranking]
        known, doubts = self._known_labels()
        cells = self._cells(self.reading, rows, "ranking")
        cells.doubts = doubts
        cells.beside = self._cells(Reading.of(DOCUMENTS), known) if known else None
        if n_dropped := sum(found.task.n_dropped for found in self.tasks):
            dropped = counted(n_dropped, "answer")
            cells.notes.append(f"Left out {dropped}, as cancelled, skipped or rejected.")
        return cells

    def gold(self) -> Cells:
        """Return the answers that are marked as true, or if the tool has no such mark, all."""
        answers = [(found, answer) for found, answer in self.on_cases if answer.is_gold]
        if "reader_id" in self.conditions or not (answers or self.export.marks_gold):
            answers = self.on_cases
        elif not (answers or self.export.file.has_siblings):
            raise InputError(
                f"{self.table.name} has no annotation that is marked as ground truth. Mark some, "
                "or take one reader's as gold with --where reader_id=NAME."
            )
        rows = [
            {"at": found.at, "case_id": self._case(found, answer), "label": label}
            for found, answer in answers
            for label in next(iter(answer.ties), ())
        ]
        return self._cells(self.reading, rows)

    def documents(self) -> Cells:
        """Link each document to its task's case. Its known label is its gold, if that is one."""
        gold, rows = defaultdict[int, set[str | None]](set), []
        for found, answer in () if self.has_questions else self.on_cases:
            if answer.is_gold and answer.ties:
                gold[found.at].update(map(as_text, answer.ties[0]))
        for at, task, _, named in (found for found in self.tasks if not found.task.reviews):
            id_ = named.get("document_id", task.id)
            row = {"at": at, "document_id": id_} | ({} if self.has_questions else {"case_id": id_})
            row |= {} if task.text is None or isinstance(task.text, NESTED) else {"text": task.text}
            row |= {"known_label": gold[at].pop()} if len(gold[at]) == 1 else {}
            rows.append(row | named)
        known, doubts = self._known_labels()
        cells = self._cells(self.reading, [*rows, *known])
        cells.doubts = doubts
        return cells

    def _read_tasks(self) -> Iterator[_LocatedTask]:
        column = self.reading.column
        of_answers = {"question", "reader_id", column.get("label")} - {column.get("reader_id")}
        paths = {*filter(None, column.values()), *self.conditions} - of_answers
        for number, (at, record) in enumerate(self.table.each_record()):
            try:
                task = self.export.task(record, number)
            except InputError:
                raise
            except (LookupError, TypeError, AttributeError, ValueError) as error:
                raise InputError(
                    f"{self.table.place(at)} is not as {self.export.title} writes it. Export it "
                    f"again, or name its columns with --column. ({error!r})"
                ) from None
            values = {path: value_at(record, path) for path in paths}
            named = {name: values.get(path) for name, path in column.items() if name != "label"}
            yield _LocatedTask(at, task, values, named)

    def _refuse_unfound(self, tasks: list[_LocatedTask]) -> None:
        name = self.table.name
        for path in tasks[0].values if tasks else ():
            if all(found.values[path] is None for found in tasks):
                headers = listed(self.table.headers, 10)
                raise InputError(f"{name} has no column or path {quoted(path)}. It has {headers}.")
        is_answered = any(found.task.answers or found.task.n_dropped for found in tasks)
        needs_answers = "label" in self.reading.table.answer and not self.export.file.has_siblings
        if needs_answers and not is_answered:
            raise InputError(
                f"{name} has no classification, ranking or comparison, as an export of "
                f"{self.export.title} would. Spans, boxes and a model's predictions are not read."
            )

    def _is_kept(self, values: Record) -> bool:
        tested = self.conditions.keys() & values
        return all((as_text(values[key]) or "").strip() in self.conditions[key] for key in tested)

    def _case(self, found: _LocatedTask, answer: Answer) -> str | None:
        case = as_text(found.named.get("case_id", found.task.id))
        is_review = found.task.reviews and answer.question == "label"
        is_split = self.has_questions and case is not None and not is_review
        return f"{case}/{answer.question}" if is_split else case

    def _known_labels(self) -> tuple[list[Record], list[MisfitError]]:
        """A reviewed document gets the one label that its readers gave, or that is marked true."""
        by_document = defaultdict(list)
        reviews = [(found, a) for found, a in self.on_documents if a.question == "label"]
        for found, answer in reviews or self.on_documents:
            if answer.ties and answer.ties[0]:
                by_document[str(as_text(found.task.id))].append((found.at, answer))
        rows, disputed = list[Record](), list[str]()
        for document, given in by_document.items():
            deciding = [a for _, a in given if a.is_gold] or [answer for _, answer in given]
            label, *others = {as_text(label) for answer in deciding for label in answer.ties[0]}
            if others:
                disputed.append(document)
            else:
                rows.append({"at": given[0][0], "document_id": document, "known_label": label})
        message = (
            f"{self.table.name}: readers disagree on {counted(len(disputed), 'document')}, left "
            f"unchanged: {listed(disputed)}. Mark the right annotation as ground truth and export "
            "JSON, or take one reader's with --where reader_id=NAME."
        )
        return rows, [MisfitError(message)] if disputed else []

    def _cells(self, reading: Reading, rows: list[Record], *counters: str) -> Cells:
        target = reading.table
        names = [*target.required, *(n for n in target.optional if any(n in row for row in rows))]
        values = (
            [row["at"], *map(row.get, counters), *(as_text(row.get(name)) for name in names)]
            for row in rows
        )
        frame = as_vectors(as_frame(["at", *counters, *names], values), target.vector, self.table)
        return Cells(self.export.file, reading, self.table.counted_in, frame, knows_numbers=True)


_FILLERS = {
    RANKINGS: _KeptAnswers.rankings,
    GOLD: _KeptAnswers.gold,
    DOCUMENTS: _KeptAnswers.documents,
}
