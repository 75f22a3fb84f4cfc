"""Zooniverse: the classification export, which has a row for each volunteer's pass at a subject."""

import re
from collections.abc import Iterator
from typing import Any

from plausibly.ingest.formats.records import decoded, is_flat
from plausibly.ingest.tables import GOLD, RANKINGS, RATINGS
from plausibly.ingest.tools.export import Answer, Export, Record, ToolTask, is_true

_PICTURE = re.compile(r"!\[([^\]]*)\]\([^)]*\)")
_UNKNOWN = "unknown answer label"  # what the export has for an answer that the workflow has lost


class Zooniverse(Export):
    """Every workflow calls its tasks T0, T1 and so on, so a question is WORKFLOW/TASK."""

    name, title = "zooniverse", "Zooniverse"
    tables = RANKINGS, RATINGS, GOLD
    marks_gold = True
    case_paths, reader_paths = ("subject_ids", "subject_data"), ("user_name", "user_id")

    @staticmethod
    def may_have(headers: set[str]) -> bool:
        has_subjects = bool(headers & {"subject_ids", "subject_data"})
        return has_subjects and headers >= {"workflow_id", "annotations"}

    def task(self, record: Record, number: int) -> ToolTask:
        subjects = record.get("subject_ids") or ";".join(decoded(record["subject_data"]))
        reader = record.get("user_name") or record.get("user_id")
        is_gold = is_true(record.get("gold_standard"))
        answers, finished = list[Answer](), list[tuple[object, str | None]]()
        for annotation in decoded(record["annotations"]) or ():
            for task, given, is_aside in _choices(annotation):
                question = f"{record['workflow_id']}/{task}"
                labels = [_label(label) for label in given if label not in (None, "", _UNKNOWN)]
                answer = Answer(question, reader, [labels], is_gold=is_gold, is_aside=is_aside)
                answers += [answer] * bool(labels)
                finished += [(reader, question)] * (not given)
        return ToolTask(subjects, None, answers, finished=finished)


def _choices(annotation: Record) -> Iterator[tuple[str, list[object], bool]]:
    """Yield each task's key, its labels, and whether they were typed. Drawings give none."""
    if "markIndex" in annotation:  # a question about something drawn
        return
    task = annotation["task"]
    value: Any = annotation.get("value")
    match value:
        case [{"task": _}, *_]:  # a combo
            for part in value:
                yield from _choices(part)
        case [{"choice": _}, *_]:  # a survey
            yield task, [chosen["choice"] for chosen in value], False
        case {"select_label": _} | [{"select_label": _}, *_]:  # one dropdown, or several
            menus = value if isinstance(value, list) else [value]
            for place, menu in enumerate(menus):
                key = f"{task}.{place}" if len(menus) > 1 else task
                yield key, [menu.get("label", menu.get("value"))], False
        case list() if is_flat(value) and annotation.get("task_label") is not None:
            yield task, value, False
        case _ if is_flat([value]):
            # Only a question has its wording before its value. A text box has it after.
            yield task, [value], [*annotation][:2] == ["task", "value"]


def _label(answer: object) -> object:
    """An answer is Markdown, often with a picture whose address changes between versions."""
    if not isinstance(answer, str) or "![" not in answer:
        return answer
    return _PICTURE.sub("", answer).strip() or _PICTURE.sub(r"\1", answer).strip() or answer
