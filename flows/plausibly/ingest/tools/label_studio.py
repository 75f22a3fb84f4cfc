"""Label Studio: JSON, the flat JSON-MIN and CSV, and the file an annotation that storage keeps."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import chain
from typing import Any

from plausibly.errors import InputError
from plausibly.ingest.formats.records import as_text, decoded
from plausibly.ingest.tools.export import Answer, Export, Record, ToolTask, is_prose, text_of
from plausibly.wording import listed

# What the flat forms add to a task's data and answers.
_BOOKKEEPING = {"id", "annotator", "annotation_id", "lead_time", "agreement"}
_BOOKKEEPING |= {"created_at", "updated_at"}
# What a task has that `export --format label-studio` wrote, beside one of the ids.
_OF_OUR_QUEUE = {"reason", "priority"}
_IDS = "case_id", "document_id"
_KINDS = {"choices", "taxonomy", "ranker", "selected", "rating"}
_USUAL_NAMES = ("label", "labels", "choice", "choices", "sentiment", "class", "category", "topic")


class LabelStudio(Export):
    """Predictions, drafts, and annotations that were cancelled or rejected are no votes."""

    name, title = "label-studio", "Label Studio"
    marks_gold = True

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
            record = record["task"] | {"annotations": [record]}
        if not isinstance(record.get("data"), dict):
            return self._flat(record)
        data, answers = record["data"], []
        annotations = record.get("annotations") or record.get("completions") or []
        kept = [annotation for annotation in annotations if not _is_withdrawn(annotation)]
        for annotation in kept:
            reader = _name(annotation.get("completed_by"))
            is_gold = bool(annotation.get("ground_truth"))
            for result in annotation.get("result") or ():
                question = str(result.get("from_name"))
                found = self._answers(question, reader, result.get("value"), record, data)
                answers += [answer._replace(is_gold=is_gold) for answer in found]
        return _task(record, data, answers, len(annotations) - len(kept))

    def _flat(self, record: Record) -> ToolTask:
        data = {key: record[key] for key in record if key not in {*self._questions, *_BOOKKEEPING}}
        reader, answers = _name(record.get("annotator")), list[Answer]()
        for question in self._questions:
            value = decoded(record.get(question))
            for item in value if isinstance(value, list) else [value] * (value not in (None, "")):
                result = item if isinstance(item, dict) else {"choices": [item]}
                answers += self._answers(question, reader, result, record, data)
        return _task(record, data, answers, int(reader is not None and not answers))

    @cached_property
    def _questions(self) -> list[str]:
        """The flat forms don't say which columns are answers, but a task's data never varies."""
        if named := self.reading.column.get("label"):
            return [named]
        headers = {key for record in self.sample for key in record}
        others = headers - {*_OF_OUR_QUEUE, *_IDS, *_BOOKKEEPING}
        if _is_of_our_queue(headers) and others <= {"text", "round", "label"}:
            return ["label"]
        if wanted := self.reading.conditions.get("question"):
            return wanted
        values: dict[str, dict[object, set[str | None]]] = defaultdict(lambda: defaultdict(set))
        typed = set()
        for record in self.sample:
            for key in (key for key in record if key not in _BOOKKEEPING):
                value = decoded(record[key])
                first = value[0] if isinstance(value, list) and value else value
                typed |= {key} if isinstance(first, dict) and first.keys() <= _KINDS else set()
                values[key][as_text(record.get("id"))].add(as_text(value))
        texts = {key: [*chain.from_iterable(tasks.values())] for key, tasks in values.items()}
        chosen = [key for key in values if key in typed or not is_prose(texts[key])]
        varying = [key for key in chosen if key in typed or len(texts[key]) > len(values[key])]
        if found := varying or [key for key in chosen if key.lower() in _USUAL_NAMES]:
            return found
        no_paths = [key for key in chosen if not any("/" in (text or "") for text in texts[key])]
        if len(no_paths) == 1:
            return no_paths
        raise InputError(
            f"{self.file.name} doesn't say which of {listed([*values])} holds the answers. Name it "
            "with --where question=HEADER, or export the project as JSON."
        )

    def _answers(
        self, question: str, reader: object, value: object, record: Record, data: Record
    ) -> Iterator[Answer]:
        if not isinstance(value, dict) or not value.keys() <= _KINDS:  # it is about a region
            return
        match value:
            case {"choices": list(labels)}:
                paths = ["/".join(label) if isinstance(label, list) else label for label in labels]
                yield Answer(question, reader, [paths])
            case {"taxonomy": list(paths)}:
                yield Answer(question, reader, [["/".join(path) for path in paths]])
            case {"rating": stars}:
                yield Answer(question, reader, [[stars]], is_aside=True)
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
