"""Amazon Mechanical Turk: a batch's results, which have a row for each assignment."""

from collections.abc import Iterator
from functools import cached_property

from plausibly.ingest.formats.records import as_text, decoded
from plausibly.ingest.tools.export import (
    COMMENT,
    Answer,
    Export,
    Record,
    ToolTask,
    is_typed,
    text_of,
    ties_in,
    with_buttons_joined,
)

_STATES = {"true": True, "false": False}


class MTurk(Export):
    """An assignment that was rejected, or is marked to be, is no vote. Nor is a row of totals."""

    name, title = "mturk", "Mechanical Turk"
    case_paths, reader_paths = ("HITId",), ("WorkerId",)
    capitalised = (
        *("HITId", "WorkerId", "AssignmentStatus", "Reject"),
        *("Input.", "Answer.taskAnswers", "Answer."),
    )

    @staticmethod
    def may_have(headers: set[str]) -> bool:
        return headers >= {"HITId", "WorkerId"} and any(h.startswith("Answer.") for h in headers)

    def task(self, record: Record, number: int) -> ToolTask:
        status = str(record.get("AssignmentStatus")).lower()
        is_rejected = bool(status == "rejected" or record.get("Reject") or not record["WorkerId"])
        answers = [
            Answer(name, record["WorkerId"], ties, len(ties) > 1, is_aside=name in self._typed)
            for name, value in ({} if is_rejected else _form(record)).items()
            if (ties := ties_in(value)) is not None
        ]
        text, finished = (
            text_of(_under("Input.", record)),
            [(record["WorkerId"], None)] * (not is_rejected),
        )
        return ToolTask(record["HITId"], text, answers, is_rejected, finished=finished)

    @cached_property
    def _typed(self) -> set[str]:
        """The fields that hold free text or measurements."""
        forms = [*map(_form, self.sample)]
        cells = {name: [form.get(name) for form in forms] for name in set[str]().union(*forms)}
        return {name for name in cells if COMMENT.search(name) or is_typed(cells[name])}


def _under(prefix: str, record: Record) -> Record:
    return {key.removeprefix(prefix): record[key] for key in record if key.startswith(prefix)}


def _form(record: Record) -> Record:
    """Return a form's fields, whether they have a column each or are JSON under taskAnswers."""
    given, form = _under("Answer.", record), Record()
    for part in decoded(given.pop("taskAnswers", None)) or ():
        given |= part
    for path, value in _leaves(given):
        # A box or a button is QUESTION.OPTION, or QUESTION.OPTION.on, and true or false.
        name, _, option = (path.removesuffix(".on") if path.count(".") > 1 else path).rpartition(
            "."
        )
        state = _STATES.get(str(as_text(value)).lower())
        if value in (None, "", "{}"):
            continue
        if name and option in ("label", "labels"):
            form[name] = value
        elif name and state is not None:
            form[name] = form.get(name, {}) | {option: state}
        else:
            form[path] = value
    return with_buttons_joined(form)


def _leaves(fields: Record, prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in fields.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
