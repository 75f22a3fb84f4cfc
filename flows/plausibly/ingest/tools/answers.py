"""From the tasks and answers of any tool's export to the cells of each input table."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells, as_frame
from plausibly.ingest.formats.file import File
from plausibly.ingest.formats.records import NESTED, as_text, value_at
from plausibly.ingest.formats.table import Table
from plausibly.ingest.reading import MisfitError, Reading
from plausibly.ingest.tables import DOCUMENTS, GOLD, RANKINGS, RATINGS
from plausibly.ingest.ticks import ANY_FIELD, REMEDY
from plausibly.ingest.tools.export import Answer, Export, Record, ToolTask
from plausibly.ingest.tools.questions import as_ratings, forms_of
from plausibly.ingest.vectors import as_vectors
from plausibly.wording import counted, listed, quoted

_MARKS = "content", "stamp", "field", "form"  # that `installations` and `ticks` read


class _LocatedTask(NamedTuple):
    """A task, where it is, and what the paths that options name lead to in its record."""

    at: int
    task: ToolTask
    values: Record  # by path
    named: Record  # by column


def read_export(tool: type[Export], table: Table, file: File, reading: Reading) -> Cells:
    """Return an export's rankings, its gold or its documents."""
    export = tool(file, reading, tool.as_written(table))
    answers = _KeptAnswers(export)
    cells = _FILLERS[reading.table](answers)
    cells.headers = answers.sources()
    cells.notes[:0] = [f"Read {table.name} as an export of {tool.title}.", *export.notes]
    cells.notes += answers.describe()
    cells.doubts += map(MisfitError, sorted(export.warnings))
    return cells


class _KeptAnswers:
    """The tasks and answers of an export that --where keeps."""

    def __init__(self, export: Export) -> None:
        self.export, self.table, self.reading = export, export.table, export.reading
        self.conditions = self.reading.conditions
        every = list(self._read_tasks())
        self._refuse_unfound(every)
        self.tasks = [found for found in every if self._is_kept(found.values)]
        given = [(found, answer) for found in self.tasks for answer in found.task.answers]
        is_aside = {answer.question: answer.is_aside for _, answer in given}
        # A table with a column for the question takes them all, and sorts them out for itself.
        takes_all = "question" in self.reading.table.columns
        self.questions = self._pick_questions(
            dict.fromkeys(is_aside, False) if takes_all else is_aside
        )
        self.asides = [] if export.asked else [q for q in is_aside if q not in self.questions]
        self.has_questions = len(self.questions) > 1 and not takes_all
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
            case = (ids := self._ids(found, answer))["case_id"]
            reader = as_text(found.named.get("reader_id", answer.reader))
            seen[case, reader] += 1
            turn = as_text(found.task.round), f"({n})" if (n := seen[case, reader]) > 1 else None
            round_ = None if reader is None else " ".join(filter(None, turn))
            ranking: Record = {"at": found.at, "ranking": number, "round": round_}
            ranking |= {"omitted": "unseen"} if answer.is_comparison else {}
            ranking |= found.named | {"reader_id": reader} | ids
            ties = answer.ties
            ties = [[label] for tie in ties for label in tie] if self.reading.ordered else ties
            places = [(label, rank) for rank, tie in enumerate(ties, start=1) for label in tie]
            rows += [ranking | {"label": label, "rank": n} for label, n in places] or [ranking]
        known, doubts = self._known_labels()
        cells = self._cells(self.reading, rows, "ranking")
        cells.doubts = doubts
        cells.beside = [self._cells(Reading.of(DOCUMENTS), known)] if known else []
        return cells

    def ratings(self) -> Cells:
        """Return the ratings, and the chosen labels in the form that `ticks` describes."""
        votes = [(found, answer) for found, answer in self.on_cases if answer.is_vote]
        forms = forms_of(self.export, (answer for _, answer in votes))
        rows, numbers, seen = list[Record](), dict[object, int](), Counter[object]()
        for found, answer in *(vote for vote in votes if vote[1].question in forms), *self._empty():
            reader = as_text(found.named.get("reader_id", answer.reader))
            seen[(who := (id(found), reader, answer.item)), answer.question] += 1
            number = numbers.setdefault((who, seen[who, answer.question]), len(numbers) + 1)
            row: Record = {"at": found.at, "ranking": number, "round": found.task.round}
            row |= found.named | {"reader_id": reader} | self._ids(found, answer)
            rows += [row | cells for cells in as_ratings(answer, forms.get(answer.question))]
        cells = self._cells(self.reading, rows, "ranking")
        has_siblings = self.export.file.has_siblings
        others = [
            q for q in self.questions if forms.get(q) in (None, *["single"] * (not has_siblings))
        ]
        if others == self.questions and not has_siblings:
            raise InputError(
                f"{cells.name} asks {listed(others)}, with no rating or choice of several. {REMEDY}"
            )
        if others:
            cells.notes.append(
                f"Left out {listed(others)}, as single choices, rankings, measurements or free "
                "text. --where question=NAME reads one."
            )
        return cells

    def gold(self) -> Cells:
        """Return the answers that are marked as true, or if the tool has no such mark, all."""
        answers = [(found, answer) for found, answer in self.on_cases if answer.is_gold]
        if "reader_id" in self.conditions or not (answers or self.export.marks_gold):
            answers = self.on_cases
        elif not (answers or self.export.file.has_siblings):
            raise InputError(
                f"{self.table.name} has no answer that is marked as ground truth. Mark some, "
                "or take one reader's as gold with --where reader_id=NAME."
            )
        rows, tied = dict[object, Record](), set[object]()
        for found, answer in answers:
            ids, labels = self._ids(found, answer), next(iter(answer.ties), ())
            if len(labels) > 1 and self.export.marks_gold:
                tied.add(ids["case_id"])
                continue
            for label in map(as_text, labels):  # once, though each of a task's rows may repeat it
                rows.setdefault((ids["case_id"], label), {"at": found.at, "label": label} | ids)
        cells = self._cells(self.reading, [*rows.values()])
        if tied:
            cells.doubt(
                f"{cells.name}: left out {counted(len(tied), 'case')} with several true labels."
            )
        return cells

    def documents(self) -> Cells:
        """Link each document to its task's case. Its known label is its gold, if that is one."""
        gold, rows = defaultdict[int, set[str | None]](set), dict[object, Record]()
        for found, answer in () if self.has_questions else self.on_cases:
            if answer.is_gold and answer.ties and answer.item is None:
                gold[found.at].update(map(as_text, answer.ties[0]))
        for at, task, _, named in (found for found in self.tasks if not found.task.reviews):
            id_ = named.get("document_id", task.id)
            row = {"document_id": id_} | ({} if self.has_questions else {"case_id": id_})
            row |= {} if task.text is None or isinstance(task.text, NESTED) else {"text": task.text}
            row |= {"known_label": gold[at].pop()} if len(gold[at]) == 1 else {}
            row |= named
            marks = {"content": task.content, "stamp": task.stamp} if task.content else {}
            rows.setdefault(tuple(map(as_text, row.values())), {"at": at} | row | marks)
        known, doubts = self._known_labels()
        cells = self._cells(self.reading, [*rows.values(), *known])
        cells.doubts = doubts
        return cells

    def describe(self) -> list[str]:
        """Say how the questions were read, and what was left out."""
        n_dropped = sum(found.task.n_dropped for found in self.tasks)
        lines = {
            f"Left out {counted(n_dropped, 'answer')}, as cancelled, skipped or rejected.": (
                n_dropped and "reader_id" in self.reading.table.unit
            ),
            f"It has the questions {listed(self.questions)}, so its cases are called "
            "TASK/QUESTION. --where question=NAME reads one of them.": self.has_questions,
            f"Left out {listed(self.asides)}, as ratings, measurements or free text. --where "
            "question=NAME reads one, and `plausibly load ratings` all the ratings.": self.asides,
        }
        return [line for line, applies in lines.items() if applies]

    def sources(self) -> dict[str, str]:
        """Return the fields that gave the cases, the readers and the labels, where one did."""
        export, column = self.export, self.reading.column
        found = {"label": self.questions[0]} if len(self.questions) == 1 else {}
        for name, paths in ("case_id", export.case_paths), ("reader_id", export.reader_paths):
            given = (
                p for p in paths if any(value_at(r, p) is not None for r in export.sample[:100])
            )
            found |= {name: path} if (path := column.get(name) or next(given, None)) else {}
        return found

    def _empty(self) -> Iterator[tuple[_LocatedTask, Answer]]:
        """Yield an answer with no label for each question that a reader saw, answered or not."""
        for found in self.tasks:
            has_items = any(answer.item is not None for answer in found.task.answers)
            if has_items or found.task.reviews == "document_id":
                continue
            for reader, question in dict.fromkeys(found.task.finished):
                if self._is_kept({"reader_id": found.named.get("reader_id", reader)}):
                    yield found, Answer(question or ANY_FIELD, reader, [])

    def _pick_questions(self, is_aside: dict[str, bool]) -> list[str]:
        """Return the main questions, or those that --where names in full or by their last part."""
        if not (wanted := self.conditions.get("question")):
            return [question for question in is_aside if not is_aside[question]] or [*is_aside]
        named = [q for q in is_aside if q in wanted or q.rpartition("/")[2] in wanted]
        if is_aside and not (named or self.export.file.has_siblings):
            raise InputError(
                f"{self.table.name} has no question {listed(wanted)}. Name one of "
                f"{listed([*is_aside], 10)}."
            )
        return named

    def _read_tasks(self) -> Iterator[_LocatedTask]:
        column = self.reading.column
        of_answers = {"question", "reader_id", *self.export.asked} - {column.get("reader_id")}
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
            named = {name: values.get(column[name]) for name in column.keys() - {"label", "rating"}}
            yield _LocatedTask(at, task, values, named)

    def _refuse_unfound(self, tasks: list[_LocatedTask]) -> None:
        name = self.table.name
        for path in tasks[0].values if tasks else ():
            if all(found.values[path] is None for found in tasks):
                headers = listed(self.table.headers, 10)
                raise InputError(f"{name} has no column or path {quoted(path)}. It has {headers}.")
        is_answered = any(found.task.answers or found.task.n_dropped for found in tasks)
        needs_answers = not self.reading.table.merges and not self.export.file.has_siblings
        if needs_answers and not is_answered:
            raise InputError(
                f"{name} has no classification, rating, ranking or comparison, as an export of "
                f"{self.export.title} would. Spans, boxes and a model's predictions are not read."
            )

    def _is_kept(self, values: Record) -> bool:
        if not self.conditions:
            return True
        tested = self.conditions.keys() & values
        return all((as_text(values[key]) or "").strip() in self.conditions[key] for key in tested)

    def _ids(self, found: _LocatedTask, answer: Answer) -> Record:
        """Return an answer's case, and what tells that from another installation's."""
        task, case = found.task, as_text(found.named.get("case_id", found.task.id))
        ending = "" if answer.item is None else f"/{as_text(answer.item)}"
        if self.has_questions and not (task.reviews and answer.question == "label"):
            ending += f"/{answer.question}"
        ids = {"case_id": case and case + ending}
        return (
            ids | {"content": task.content + ending, "stamp": task.stamp} if task.content else ids
        )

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
        given = {name for row in rows for name in row}
        names = [
            *target.required,
            *(n for n in (*target.optional, *reading.kind.further, *_MARKS) if n in given),
        ]
        values = (
            [row["at"], *map(row.get, counters), *(as_text(row.get(name)) for name in names)]
            for row in rows
        )
        frame = as_vectors(as_frame(["at", *counters, *names], values), target.vector, self.table)
        return Cells(self.export.file, reading, self.table.counted_in, frame, knows_numbers=True)


_FILLERS = {
    RANKINGS: _KeptAnswers.rankings,
    RATINGS: _KeptAnswers.ratings,
    GOLD: _KeptAnswers.gold,
    DOCUMENTS: _KeptAnswers.documents,
}
