"""Argilla: records as its version 2 writes them, nested or flat, and as version 1 did."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from plausibly.errors import InputError
from plausibly.ingest.formats.records import as_text, decoded, is_flat
from plausibly.ingest.lists import labels_in
from plausibly.ingest.tools.export import (
    Answer,
    Export,
    Record,
    ToolTask,
    by_rank,
    is_prose,
    text_of,
)
from plausibly.wording import quoted


class _Response(NamedTuple):
    question: str
    user: object
    value: Any
    status: str | None


class Argilla(Export):
    """Suggestions, drafts and discarded responses are no votes."""

    name, title = "argilla", "Argilla"
    case_paths = "external_id", "id"
    reader_paths = "responses.*[].user_id", "responses[].user_id", "annotation_agent"

    @staticmethod
    def may_have(headers: set[str]) -> bool:
        is_nested = "responses" in headers and headers & {"fields", "suggestions", "external_id"}
        is_flat = any(h.endswith((".responses.users", "-suggestion-metadata")) for h in headers)
        return bool(is_nested or is_flat or {"annotation", "annotation_agent"} <= headers)

    def task(self, record: Record, number: int) -> ToolTask:
        responses = list(_responses(record))
        kept = [r for r in responses if (r.status or "").lower() not in ("draft", "discarded")]
        if record.keys() >= {"_server_id", "responses"} and any(not r.status for r in responses):
            self.warnings.add(
                f"{self.file.name} doesn't mark which responses are drafts or were discarded, so "
                "all count as votes. Argilla's flat export does: save "
                "dataset.records.to_list(flatten=True) as JSON, and load that."
            )
        answers = [answer for response in kept if (answer := self._answer(response))]
        fields = decoded(record.get("fields") or record.get("inputs")) or {
            key: record[key] for key in record if "suggestion" not in key and key != "metadata"
        }
        id_ = next((record[k] for k in self.case_paths if record.get(k) is not None), number)
        finished = [(response.user, None) for response in kept]
        return ToolTask(
            id_, text_of(fields), answers, len(responses) - len(kept), finished=finished
        )

    def _answer(self, response: _Response) -> Answer | None:
        question, user, value, _ = response
        kind = self._kinds.get(question)
        match value := _items(value) if isinstance(value, dict) else value:
            case [{"value": _}, *_]:
                ranked = [(item["value"], item.get("rank", n)) for n, item in enumerate(value, 1)]
                return Answer(question, user, by_rank(ranked), is_comparison=True)
            case None | [dict(), *_]:  # no answer, or spans
                return None
            case list() if kind == "ranking":
                self._refuse_lost_ranks(question)
                return Answer(question, user, [[label] for label in value], is_comparison=True)
            case list():
                return Answer(question, user, [value], is_multiple=True)
        rating = value if kind == "rating" or not isinstance(value, str) else None
        is_aside = kind == "text" or rating is not None
        return Answer(question, user, [[value]], is_aside=is_aside, rating=rating)

    def _refuse_lost_ranks(self, question: str) -> None:
        """The SDK drops each label's rank without sorting by it, so the options' order stays."""
        is_read = "label" in self.reading.table.answer and question in (self.asked or [question])
        if is_read and len(self._lists[question]) == 1:
            raise InputError(
                f"{self.file.name}: every answer to {quoted(question)} lists its options in the "
                "same order, as Argilla's SDK does when it has dropped their ranks. The button "
                "Push to Hub on the dataset's page keeps them: load the Parquet files that it "
                "writes. Or read another question with --where question=NAME."
            )

    @cached_property
    def _values(self) -> dict[str, list[Any]]:
        """The first answers to each question."""
        values = defaultdict(list)
        for response in chain.from_iterable(map(_responses, self.sample)):
            values[response.question].append(response.value)
        return values

    @cached_property
    def _lists(self) -> dict[str, set[tuple[str | None, ...]]]:
        """The different lists of labels among the first answers to each question."""
        lists = defaultdict(set)
        for question, values in self._values.items():
            for value in values:
                if value and isinstance(value, list) and is_flat(value):
                    lists[question].add(tuple(map(as_text, value)))
        return lists

    @cached_property
    def _kinds(self) -> dict[str, str]:
        """Each question's type, from the settings that were saved beside the records.

        Without them a type is judged from the answers. A ranking lists the same labels every time.
        """
        if isinstance(self.file.content, Path):
            with suppress(OSError, ValueError, LookupError, TypeError):
                saved = self.file.content.parent / ".argilla" / "settings.json"
                questions = json.loads(saved.read_bytes())["questions"]
                return {question["name"]: question["settings"]["type"] for question in questions}
        kinds = {question: "text" for question, given in self._values.items() if is_prose(given)}
        for question, lists in self._lists.items():
            if len({*map(frozenset, lists)}) == 1 and len(next(iter(lists))) > 1:
                kinds[question] = "ranking"
                self.notes.append(
                    f"Each answer to {quoted(question)} lists the same labels, so it is a ranking."
                )
        return kinds


def _responses(record: Record) -> Iterator[_Response]:
    match decoded(record.get("responses")):
        case dict(questions):
            for question, responses in questions.items():
                yield from _to_question(question, responses)
            return
        case list(responses) if all("values" in response for response in responses):
            for response in responses:
                user, status = response.get("user_id"), response.get("status")
                for question, given in (response["values"] or {"": {}}).items():
                    yield _Response(question, user, given.get("value"), status)
            return
    if (label := record.get("annotation")) is not None and "annotation_agent" in record:
        yield _Response("label", record["annotation_agent"], label, record.get("status"))
    for key in record:
        if key.endswith(".responses") and (values := _listed(record[key])):
            users = _listed(record.get(f"{key}.users")) or [None] * len(values)
            statuses = _listed(record.get(f"{key}.status")) or [None] * len(values)
            for user, value, status in zip(users, values, statuses, strict=True):
                yield _Response(key.removesuffix(".responses"), user, value, status)
        elif f"{key}-suggestion" in record:
            yield from _to_question(key, decoded(record[key]))


def _to_question(question: str, responses: object) -> Iterator[_Response]:
    for given in _items(responses or []):
        yield _Response(question, given.get("user_id"), given["value"], given.get("status"))


def _items(value: Any) -> Any:  # noqa: ANN401
    """Hugging Face datasets store a list of objects as an object of lists."""
    if not isinstance(value, dict):
        return value
    return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]


def _listed(value: object) -> Any:  # noqa: ANN401
    value = decoded(value)
    return labels_in(value) if isinstance(value, str) else value
