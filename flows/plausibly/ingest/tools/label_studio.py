"""Label Studio: JSON, the flat JSON-MIN and CSV, and the file an annotation that storage keeps."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any

from plausibly.errors import InputError
from plausibly.ingest.formats.records import as_text, decoded, is_flat
from plausibly.ingest.tools.export import Answer, Export, Record, ToolTask, content_id, text_of
from plausibly.ingest.tools.label_studio_columns import KINDS, find_questions
from plausibly.wording import quoted

# What the flat forms add to a task's data and answers.
_BOOKKEEPING = {"id", "annotator", "annotation_id", "lead_time", "agreement"}
_BOOKKEEPING |= {"created_at", "updated_at", "history"}
# What a task has that `export --format label-studio` wrote, beside one of the ids.
_OF_OUR_QUEUE = {"reason", "priority"}
_IDS = "case_id", "document_id"
_UPLOAD = re.compile(r"upload/\d+/[0-9a-f]{8}-")  # what it puts before an uploaded file's name


class LabelStudio(Export):
    """Predictions, drafts, and annotations that were cancelled or rejected are no votes."""

    name, title = "label-studio", "Label Studio"
    marks_gold = True
    case_paths = "data.case_id", "task.data.case_id", "task.id", "case_id", "id"
    reader_paths = "annotations[].completed_by", "completed_by", "annotator"

    @staticmethod
    def may_have(headers: set[str]) -> bool:
        is_nested = "data" in headers and bool(headers & {"annotations", "completions"})
        is_flat = headers >= {"annotator", "annotation_id", "lead_time"}
        return is_nested or is_flat or headers >= {"task", "result", "completed_by"}

    @staticmethod
    def wrote(record: Record) -> bool:
        annotations = record.get("annotations") or record.get("completions") or []
        if isinstance(record.get("data"), dict) and isinstance(annotations, list):
            return all(isinstance(item, dict) and "result" in item for item in annotations)
        return "annotation_id" in record or isinstance(record.get("task"), dict)

    @staticmethod
    def is_plain(headers: Collection[str]) -> bool:
        return "annotation_id" in headers and not _is_of_our_queue(headers)

    def task(self, record: Record, number: int) -> ToolTask:
        if isinstance(record.get("task"), dict):
            return self._nested(record["task"], [record])
        if isinstance(data := record.get("data"), dict):
            annotations = record.get("annotations") or record.get("completions") or []
            task, first = self._nested(record, annotations), (annotations or [{}])[0]
        else:
            data = {key: record[key] for key in record if key not in self._not_data}
            task, first = self._flat(record, data), record | {"id": record.get("annotation_id")}
        return _with_content(task, data, first) if self.file.has_siblings else task

    def _nested(self, record: Record, annotations: list[Record]) -> ToolTask:
        data, answers = record["data"], []
        kept = [annotation for annotation in annotations if not _is_withdrawn(annotation)]
        for annotation in kept:
            reader = _name(annotation.get("completed_by"))
            is_gold = bool(annotation.get("ground_truth"))
            for result in annotation.get("result") or ():
                question, item = str(result.get("from_name")), result.get("item_index")
                found = self._answers(question, reader, result.get("value"), record, data)
                answers += [answer._replace(is_gold=is_gold, item=item) for answer in found]
        finished = [(_name(annotation.get("completed_by")), None) for annotation in kept]
        task = _task(record, data, answers, len(annotations) - len(kept))
        return task._replace(finished=finished)

    def _flat(self, record: Record, data: Record) -> ToolTask:
        reader, answers = _name(record.get("annotator")), list[Answer]()
        for question in self._questions:
            value = decoded(record.get(question))
            if value and isinstance(value, list) and is_flat(value):  # the path to a nested choice
                self._refuse_items(question, data)
                value = [value]
            for item in value if isinstance(value, list) else [value] * (value not in (None, "")):
                result = item if isinstance(item, dict) else {"choices": [item]}
                answers += self._answers(question, reader, result, record, data)
        task = _task(record, data, answers, 0)  # the flat forms have no cancelled annotations
        return task._replace(finished=[(reader, None)] * (reader is not None))

    def _refuse_items(self, question: str, data: Record) -> None:
        """The flat forms write a choice for each image or region as they do one nested choice."""
        if lists := [key for key, value in data.items() if isinstance(decoded(value), list)]:
            raise InputError(
                f"{self.file.name} doesn't say whether {quoted(question)} is one nested choice, or "
                f"a choice for each of {quoted(lists[0])}. Export the project as JSON, which does."
            )

    @cached_property
    def _not_data(self) -> set[str]:
        return {*self._questions, *_BOOKKEEPING}

    @cached_property
    def _questions(self) -> list[str]:
        """The columns of answers in a flat form."""
        headers = [key for key in self.table.headers if key not in _BOOKKEEPING]
        is_ours = {*headers} <= {*_OF_OUR_QUEUE, *_IDS, "text", "round", "label"}
        if is_ours and _is_of_our_queue(headers):
            return ["label"]
        return self.asked or find_questions(self, headers)

    def _answers(
        self, question: str, reader: object, value: object, record: Record, data: Record
    ) -> Iterator[Answer]:
        if not isinstance(value, dict) or not value.keys() <= KINDS:  # it is about a region
            return
        match value:
            case {"choices": list(labels)}:
                paths = ["/".join(label) if isinstance(label, list) else label for label in labels]
                yield Answer(question, reader, [paths])
            case {"taxonomy": list(paths)}:
                yield Answer(question, reader, [["/".join(path) for path in paths]])
            case {"rating": number} | {"number": number}:
                yield Answer(question, reader, [[number]], is_aside=True, rating=number)
            case {"selected": "left" | "right" as side}:
                left, right = self.rivals(record, data, "left", "right")
                ties = [[left], [right]] if side == "left" else [[right], [left]]
                yield Answer(question, reader, ties, is_comparison=True)
            case {"ranker": list(order)}:
                yield Answer(question, reader, [[id_] for id_ in order], is_comparison=True)
            case {"ranker": dict(buckets)}:
                # Buckets have no order among them. What stayed in the list is under "_".
                for name, order in buckets.items():
                    asked = question if name == question else f"{question}/{name}"
                    if name != "_":
                        yield Answer(asked, reader, [[id_] for id_ in order], len(buckets) == 1)


def _with_content(task: ToolTask, data: Record, annotation: Record) -> ToolTask:
    """Add what tells a task from another installation's. Its first annotation gives the stamp."""
    texts = [as_text(data[key]) or "" for key in sorted(data)]
    content = content_id(_UPLOAD.split(text)[-1] for text in texts)
    marks = [as_text(annotation.get(key)) for key in ("id", "created_at")]
    stamp = str([marks, [*map(_UPLOAD.findall, filter(None, texts))]]) if any(marks) else None
    has_own_id = any(data.get(key) not in (None, "") for key in _IDS)
    return task._replace(content=as_text(task.id) if has_own_id else content, stamp=stamp)


def _is_of_our_queue(fields: Collection[str]) -> bool:
    return {*fields} >= _OF_OUR_QUEUE and any(key in fields for key in _IDS)


def _task(record: Record, data: Record, answers: list[Answer], n_dropped: int) -> ToolTask:
    """A flat export has both ids' columns, and leaves blank the one that a task lacks."""
    key = next((key for key in _IDS if data.get(key) not in (None, "")), None)
    task = ToolTask(data[key] if key else record.get("id"), text_of(data), answers, n_dropped)
    return task._replace(reviews=key, round=data.get("round")) if _is_review(data) else task


def _is_review(data: Record) -> bool:
    """Tickets have reasons and priorities too, but ours are sentences and places in a queue."""
    forms = {"round": r"review \d+", "reason": r"(?s).+\.", "priority": r"\d+(\.0)?"}
    fits = {key for key, form in forms.items() if re.fullmatch(form, as_text(data.get(key)) or "")}
    return fits >= {"reason", "priority"} or fits >= {"round", "priority"}


def _name(user: Any) -> object:  # noqa: ANN401
    return user.get("email") or user.get("id") if isinstance(user, dict) else user or None


def _is_withdrawn(annotation: Record) -> bool:
    reviews = sorted(annotation.get("reviews") or (), key=lambda r: r.get("created_at") or "")
    action = annotation.get("last_action")
    is_rejected = action == "rejected" or (
        not action and any(r.get("accepted") is False for r in reviews[-1:])
    )
    return bool(annotation.get("was_cancelled") or annotation.get("skipped") or is_rejected)
