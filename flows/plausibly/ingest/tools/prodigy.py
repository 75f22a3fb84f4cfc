"""Prodigy: what `db-out` writes for choices, binary decisions, comparisons and reviews."""

from functools import cached_property

from plausibly.ingest.formats.records import as_text, decoded, value_at
from plausibly.ingest.tools.export import Answer, Export, Record, Ties, ToolTask, text_of

_QUESTION = "label"


class Prodigy(Export):
    """A rejection is a vote only in a binary task (a no) or in a comparison (for the other)."""

    name, title = "prodigy", "Prodigy"
    case_paths = "case_id", "_input_hash", "id", "text", "image"
    reader_paths = "reader_id", "_annotator_id", "_session_id"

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
        id_ = next((record[key] for key in self.case_paths if record.get(key) is not None), number)
        if not (versions := decoded(record.get("versions"))):
            reader = next(filter(None, map(record.get, self.reader_paths)), None)
            return ToolTask(id_, text, *self._votes(record, [reader]))
        # A review holds each session's answer, and the one that was settled on.
        found = [self._votes(given, given.get("sessions") or [None]) for given in versions]
        answers = [answer for votes, _ in found for answer in votes]
        settled, _ = self._votes(record, [None])
        answers += [answer._replace(is_vote=False, is_gold=True) for answer in settled]
        return ToolTask(id_, text, answers, sum(n for _, n in found))

    def _votes(self, record: Record, readers: list[object]) -> tuple[list[Answer], int]:
        """Return these readers' answers, or how many of them are no votes."""
        question, ties, rating = _QUESTION, self._ties(record), None
        if _is_yes_or_no(record) and self._has_noes:
            question, rating = str(record["label"]).strip(), int(record["answer"] == "accept")
            ties = [[question if rating else f"not {question}"]]
        if ties is None:
            return [], len(readers) * (record.get("answer") in ("reject", "ignore"))
        is_multiple = value_at(record, "config.choice_style") == "multiple"
        answer = Answer(question, None, ties, len(ties) > 1, rating=rating, is_multiple=is_multiple)
        return [answer._replace(reader=reader) for reader in readers], 0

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
    def _has_noes(self) -> bool:
        """Whether any label was rejected. If none was, each is the class that its reader gave."""
        records = (record for _, record in self.table.each_record())
        given = (
            v for record in records for v in (record, *(decoded(record.get("versions")) or ()))
        )
        return any(task.get("answer") == "reject" and _is_yes_or_no(task) for task in given)

    @cached_property
    def _shows_only_some(self) -> bool:
        """Whether the options differ from task to task, as the contestants of a tournament do."""
        shown = filter(None, map(_options, self.sample))
        return len({frozenset(map(as_text, options)) for options in shown}) > 1


def _is_yes_or_no(record: Record) -> bool:
    is_binary = record.get("label") is not None and record.get("accept") is None
    return is_binary and record.get("answer") in ("accept", "reject")


def _options(record: Record) -> list[object]:
    return [item["id"] for item in decoded(record.get("options")) or () if isinstance(item, dict)]
