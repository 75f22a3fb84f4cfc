"""Label Studio: JSON, the flat JSON-MIN and CSV, and the file an annotation that storage keeps."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any

from plausibly.errors import InputError
from plausibly.ingest.formats.records import as_text, decoded
from plausibly.ingest.tools.answers import Answer, Export, Record, Task, is_prose, text_of
from plausibly.wording import listed

# What the flat forms add to a task's data and answers.
_BOOKKEEPING = {
    "id",
    "annotator",
    "annotation_id",
    "created_at",
    "updated_at",
    "lead_time",
    "agreement",
}
# What a task has that `export --format label-studio` wrote, beside one of the ids.
_OF_OUR_QUEUE = {"reason", "priority"}
_IDS = "case_id", "document_id"
_KINDS = {"choices", "taxonomy", "ranker", "selected", "rating"}
_USUAL_NAMES = ("label", "labels", "choice", "choices", "sentiment", "class", "category", "topic")


class LabelStudio(Export):
    """Predictions, drafts, and annotations that were cancelled or rejected are no votes."""

    title = "Label Studio"
    marks_gold = True

    @staticmethod
    def may_have(headers: set[str]) -> bool:
        return any(
            its <= headers
            for its in (
                *({"data", "annotations"}, {"data", "completions"}),
                *({"annotator", "annotation_id", "lead_time"}, {"task", "result", "completed_by"}),
            )
        )

    @staticmethod
    def wrote(record: Record) -> bool:
        annotations = record.get("annotations") or record.get("completions") or []
        is_nested = isinstance(record.get("data"), dict) and isinstance(annotations, list)
        if is_nested:
            return all(isinstance(its, dict) and "result" in its for its in annotations)
        return "annotation_id" in record or isinstance(record.get("task"), dict)

    @staticmethod
    def is_plain(headers: Collection[str]) -> bool:
        return "annotation_id" in headers and not _is_of_our_queue(headers)

    def task(self, record: Record, number: int) -> Task:
        if isinstance(record.get("task"), dict):
            record = record["task"] | {"annotations": [record]}
        if not isinstance(record.get("data"), dict):
            return self._flat(record)
        data, answers = record["data"], []
        annotations = record.get("annotations") or record.get("completions") or []
        kept = [its for its in annotations if not _is_withdrawn(its)]
        for annotation in kept:
            reader, is_gold = (
                _name(annotation.get("completed_by")),
                bool(annotation.get("ground_truth")),
            )
            for result in annotation.get("result") or ():
                question = str(result.get("from_name"))
                found = self._answers(question, reader, result.get("value"), record, data)
                answers += [answer._replace(is_gold=is_gold) for answer in found]
        return _task(record, data, answers, len(annotations) - len(kept))

    def _flat(self, record: Record) -> Task:
        data = {
            key: its for key, its in record.items() if key not in {*self._questions, *_BOOKKEEPING}
        }
        reader, answers = _name(record.get("annotator")), list[Answer]()
        for question in self._questions:
            value = decoded(record.get(question))
            for its in value if isinstance(value, list) else [value] * (value not in (None, "")):
                its = its if isinstance(its, dict) else {"choices": [its]}
                answers += self._answers(question, reader, its, record, data)
        return _task(record, data, answers, int(reader is not None and not answers))

    @cached_property
    def _questions(self) -> list[str]:
        """The flat forms don't say which columns are answers, but a task's data never varies."""
        if named := self.reading.column.get("label"):
            return [named]
        headers = {key for record in self.sample for key in record}
        if _is_of_our_queue(headers) and headers <= {
            *_OF_OUR_QUEUE,
            *_IDS,
            *_BOOKKEEPING,
            "text",
            "round",
            "label",
        }:
            return ["label"]
        values: dict[str, dict[object, set[str | None]]] = defaultdict(lambda: defaultdict(set))
        typed = set()
        for record in self.sample:
            for key in (key for key in record if key not in _BOOKKEEPING):
                value = decoded(record[key])
                first = value[0] if isinstance(value, list) and value else value
                typed |= {key} if isinstance(first, dict) and first.keys() <= _KINDS else set()
                values[key][as_text(record.get("id"))].add(as_text(value))
        texts = {key: [v for its in tasks.values() for v in its] for key, tasks in values.items()}
        chosen = [key for key in values if key in typed or not is_prose(texts[key])]
        varying = [key for key in chosen if key in typed or len(texts[key]) > len(values[key])]
        if wanted := self.reading.conditions.get("question"):
            return wanted
        if found := varying or [key for key in chosen if key.lower() in _USUAL_NAMES]:
            return found
        if (
            len(found := [key for key in chosen if not any("/" in (v or "") for v in texts[key])])
            == 1
        ):
            return found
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
                paths = ["/".join(its) if isinstance(its, list) else its for its in labels]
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
                yield Answer(question, reader, [[its] for its in order], is_comparison=True)
            case {"ranker": dict(buckets)}:
                # Buckets have no order among them. What stayed in the list is under "_".
                for name, order in buckets.items():
                    its = question if name == question else f"{question}/{name}"
                    if name != "_":
                        yield Answer(its, reader, [[id_] for id_ in order], len(buckets) == 1)


def _is_of_our_queue(fields: Collection[str]) -> bool:
    return {*fields} >= _OF_OUR_QUEUE and any(key in fields for key in _IDS)


def _task(record: Record, data: Record, answers: list[Answer], n_dropped: int) -> Task:
    """A flat export has both ids' columns, and leaves blank the one that a task lacks."""
    key = next((key for key in _IDS if data.get(key) not in (None, "")), None)
    task = Task(data[key] if key else record.get("id"), text_of(data), answers, n_dropped)
    return task._replace(reviews=key, round=data.get("round")) if _is_ours(data) else task


def _is_ours(data: Record) -> bool:
    """Tickets have reasons and priorities too, but ours are sentences and places in a queue."""
    forms = {"round": r"review \d+", "reason": r"(?s).+\.", "priority": r"\d+(\.0)?"}
    fits = {key for key, form in forms.items() if re.fullmatch(form, as_text(data.get(key)) or "")}
    return fits >= {"reason", "priority"} or fits >= {"round", "priority"}


def _name(user: Any) -> object:  # noqa: ANN401
    return user.get("email") or user.get("id") if isinstance(user, dict) else user or None


def _is_withdrawn(annotation: Record) -> bool:
    reviews = sorted(annotation.get("reviews") or (), key=lambda its: its.get("created_at") or "")
    action = annotation.get("last_action")
    is_rejected = action == "rejected" or (
        not action and any(r.get("accepted") is False for r in reviews[-1:])
    )
    return bool(annotation.get("was_cancelled") or annotation.get("skipped") or is_rejected)
