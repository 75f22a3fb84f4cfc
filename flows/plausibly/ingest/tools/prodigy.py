"""Prodigy: what `db-out` writes for choices, binary decisions, comparisons and reviews."""

from dataclasses import dataclass, field
from functools import cached_property

from plausibly.ingest.formats.records import as_text, decoded
from plausibly.ingest.tools.export import Answer, Export, Record, Ties, ToolTask, text_of

_QUESTION = "label"


@dataclass
class Prodigy(Export):
    """Only an accepted answer is a vote, but in a comparison, where rejecting picks the other."""

    name, title = "prodigy", "Prodigy"
    # The labels that each reader has accepted for an input, one at a time. They tie.
    _accepted: dict[object, list[object]] = field(default_factory=dict)

    @staticmethod
    def may_have(headers: set[str]) -> bool:
        marks = {"_input_hash", "_task_hash", "_view_id", "_session_id", "_annotator_id", "accept"}
        return "answer" in headers and bool(headers & marks or {"text", "label"} <= headers)

    @staticmethod
    def wrote(record: Record) -> bool:
        return record.get("answer") in ("accept", "reject", "ignore")

    def task(self, record: Record, number: int) -> ToolTask:
        if (answer := record.get("answer")) not in (None, "", "accept", "reject", "ignore"):
            raise ValueError(f"the answer is {answer!r}, and not accept, reject or ignore")
        text = record.get("text") or text_of(decoded(record.get("input")) or {})
        text = text or record.get("html")
        keys = "case_id", "_input_hash", "id", "text", "image"
        id_ = next((record[key] for key in keys if record.get(key) is not None), number)
        if not (versions := decoded(record.get("versions"))):
            names = "reader_id", "_annotator_id", "_session_id"
            reader = next(filter(None, map(record.get, names)), None)
            return ToolTask(id_, text, *self._votes(id_, record, [reader]))
        # A review holds each session's answer, and the one that was settled on.
        found = [self._votes(id_, given, given.get("sessions") or [None]) for given in versions]
        answers = [answer for votes, _ in found for answer in votes]
        if ties := self._ties(record):
            answers.append(Answer(_QUESTION, None, ties, is_vote=False, is_gold=True))
        return ToolTask(id_, text, answers, sum(n for _, n in found))

    def _votes(
        self, id_: object, record: Record, readers: list[object]
    ) -> tuple[list[Answer], int]:
        if (ties := self._ties(record)) is None:
            return [], len(readers) * (record.get("answer") in ("reject", "ignore"))
        answers = []
        for reader in readers:
            key = as_text(id_), as_text(reader)
            if reader is None or "accept" in record:
                answers.append(Answer(_QUESTION, reader, ties, is_comparison=len(ties) > 1))
            elif key in self._accepted:
                self._accepted[key] += ties[0]
            else:
                self._accepted[key] = [*ties[0]]
                answers.append(Answer(_QUESTION, reader, [self._accepted[key]]))
        return answers, 0

    def _ties(self, record: Record) -> Ties | None:
        answer, chosen = record.get("answer"), decoded(record.get("accept"))
        if isinstance(chosen, dict) and answer in ("accept", "reject"):
            mapping = decoded(record.get("mapping")) or {}
            names = mapping | {side: name for name, side in mapping.items()}
            sides = (names.get(side, side) for side in ("accept", "reject"))
            ties = [[rival] for rival in self.rivals(record, record, *sides)]
            return ties if answer == "accept" else ties[::-1]
        if answer != "accept":
            return None
        if isinstance(chosen, list):
            others = [option for option in _options(record) if option not in chosen]
            return [chosen, others] if chosen and self._shows_only_some else [chosen]
        return [[record["label"]]] if record.get("label") is not None else None

    @cached_property
    def _shows_only_some(self) -> bool:
        """Whether the options differ from task to task, as the contestants of a tournament do."""
        shown = filter(None, map(_options, self.sample))
        return len({frozenset(map(as_text, options)) for options in shown}) > 1


def _options(record: Record) -> list[object]:
    return [item["id"] for item in decoded(record.get("options")) or () if isinstance(item, dict)]
