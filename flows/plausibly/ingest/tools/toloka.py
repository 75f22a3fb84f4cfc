"""Toloka: a pool's results, which have a row for each task of each page that a worker was given."""

from functools import cached_property

from plausibly.ingest.tools.export import (
    Answer,
    Export,
    Record,
    ToolTask,
    content_id,
    text_of,
    vote_and_gold,
)
from plausibly.wording import listed

_TASK, _WORKER = "ASSIGNMENT:task_id", "ASSIGNMENT:worker_id"
_UNCOUNTED = "REJECTED", "SKIPPED", "EXPIRED", "ACTIVE"


class Toloka(Export):
    """Pages that were rejected, skipped, expired or not yet sent are no votes."""

    name, title = "toloka", "Toloka"
    marks_gold = True
    case_paths, reader_paths = (_TASK,), (_WORKER,)
    capitalised = "INPUT:", "OUTPUT:", "GOLDEN:", "ASSIGNMENT:", "ACCEPT:"

    @staticmethod
    def may_have(headers: set[str]) -> bool:
        return all(any(h.startswith(kind) for h in headers) for kind in ("INPUT:", "OUTPUT:"))

    def task(self, record: Record, number: int) -> ToolTask:
        data = {name: record.get(f"INPUT:{name}") for name in self._inputs}
        is_counted, answers = _is_counted(record), list[Answer]()
        for name, is_aside in self._outputs.items():
            blank = Answer(name, record.get(_WORKER), [], is_aside=is_aside)
            vote = record.get(f"OUTPUT:{name}") if is_counted else None
            answers += vote_and_gold(blank, vote, record.get(f"GOLDEN:{name}"))
        # The ids of an assignment and of a task suite are those of a whole page.
        id_ = record.get(_TASK) or content_id(data.values())
        finished = [(record.get(_WORKER), None)] * is_counted
        return ToolTask(id_, text_of(data), answers, int(not is_counted), finished=finished)

    @cached_property
    def _inputs(self) -> list[str]:
        headers = sorted(header for header in self.table.headers if header.startswith("INPUT:"))
        if _TASK not in self.table.headers and not self.reading.column:
            self.notes.append(f"With no {_TASK}, a task is known by its {listed(headers)}.")
        return [header.removeprefix("INPUT:") for header in headers]

    @cached_property
    def _outputs(self) -> dict[str, bool]:
        """Each field that workers filled in, and whether it is free text."""
        headers = [header for header in self.table.headers if header.startswith("OUTPUT:")]
        headers = [header for header in self.asked if header in headers] or headers
        if _WORKER not in self.table.headers:
            self.warn_of_no_readers(f"Download the results with the column {_WORKER}")
        typed = self.typed(headers)
        return {header.removeprefix("OUTPUT:"): header in typed for header in headers}


def _is_counted(record: Record) -> bool:
    """Where other rows name a worker, one that doesn't is a total or a note."""
    is_sent = str(record.get("ASSIGNMENT:status")).upper() not in _UNCOUNTED
    return is_sent and record.get("ACCEPT:verdict") != "-" and record.get(_WORKER, "") is not None
