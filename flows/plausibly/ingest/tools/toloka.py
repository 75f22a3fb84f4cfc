"""Toloka: a pool's results, which have a row for each task of each page that a worker was given."""

from functools import cached_property

from plausibly.ingest.tools.export import (
    Answer,
    Export,
    Record,
    ToolTask,
    content_id,
    text_of,
    ties_in,
)

_COUNTED = None, "", "SUBMITTED", "APPROVED"  # of the statuses


class Toloka(Export):
    """Pages that were rejected, skipped, expired or not yet sent are no votes."""

    name, title = "toloka", "Toloka"
    marks_gold = True

    @staticmethod
    def may_have(headers: set[str]) -> bool:
        return {header.partition(":")[0] for header in headers if ":" in header} >= {
            "INPUT",
            "OUTPUT",
        }

    def task(self, record: Record, number: int) -> ToolTask:
        data = {name: record.get(f"INPUT:{name}") for name in self._inputs}
        is_counted = (
            record.get("ASSIGNMENT:status") in _COUNTED and record.get("ACCEPT:verdict") != "-"
        )
        worker, answers = record.get("ASSIGNMENT:worker_id"), []
        for name, is_aside in self._outputs.items():
            if is_counted and (ties := ties_in(record.get(f"OUTPUT:{name}"))):
                answers.append(Answer(name, worker, ties, len(ties) > 1, is_aside=is_aside))
            if ties := ties_in(record.get(f"GOLDEN:{name}")):
                answers.append(
                    Answer(name, None, ties, is_vote=False, is_gold=True, is_aside=is_aside)
                )
        # The ids of an assignment and of a task suite are those of a whole page.
        id_ = record.get("ASSIGNMENT:task_id") or content_id(data.values())
        return ToolTask(id_, text_of(data), answers, int(not is_counted))

    @cached_property
    def _inputs(self) -> list[str]:
        return sorted(
            h.removeprefix("INPUT:") for h in self.table.headers if h.startswith("INPUT:")
        )

    @cached_property
    def _outputs(self) -> dict[str, bool]:
        """Each field that workers filled in, and whether it is free text."""
        headers = [header for header in self.table.headers if header.startswith("OUTPUT:")]
        headers = [header for header in self.asked if header in headers] or headers
        if "ASSIGNMENT:worker_id" not in self.table.headers:
            self.warn_of_no_readers("Download the results with the column ASSIGNMENT:worker_id")
        typed = self.typed(headers)
        return {header.removeprefix("OUTPUT:"): header in typed for header in headers}
