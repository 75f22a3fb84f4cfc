"""CrowdFlower, later Figure Eight and Appen: the full report, and the aggregated one."""

from functools import cached_property

from plausibly.errors import InputError
from plausibly.ingest.tools.export import (
    Answer,
    Export,
    Record,
    Ties,
    ToolTask,
    is_true,
    text_of,
    ties_in,
)
from plausibly.wording import listed


class CrowdFlower(Export):
    """Tainted judgments are no votes. A test question's true answer is in QUESTION_gold."""

    name, title = "crowdflower", "CrowdFlower (Appen)"
    marks_gold = True

    @staticmethod
    def may_have(headers: set[str]) -> bool:
        return "_unit_id" in headers and bool(headers & {"_worker_id", "_trusted_judgments"})

    def task(self, record: Record, number: int) -> ToolTask:
        is_tainted, is_test = is_true(record.get("_tainted")), is_true(record.get("_golden", True))
        worker, answers = record.get("_worker_id"), []
        for name, is_aside in self._questions.items():
            if not is_tainted and (ties := _ties(record.get(name))):
                answers.append(Answer(name, worker, ties, is_aside=is_aside))
            if is_test and (ties := _ties(record.get(f"{name}_gold"))):
                answers.append(
                    Answer(name, None, ties, is_vote=False, is_gold=True, is_aside=is_aside)
                )
        data = {key: record.get(key) for key in self._own_columns if key not in self._questions}
        return ToolTask(record["_unit_id"], text_of(data), answers, int(is_tainted))

    @cached_property
    def _own_columns(self) -> list[str]:
        """The job's data and its answers, which a report doesn't tell apart."""
        added = "_gold", "_gold_reason", ":confidence"
        return [h for h in self.table.headers if not (h.startswith("_") or h.endswith(added))]

    @cached_property
    def _questions(self) -> dict[str, bool]:
        """Each column of answers, and whether it holds free text or what a browser measured."""
        headers, own = self.table.headers, self._own_columns
        if "_worker_id" not in headers:
            self.warn_of_no_readers("Download the full report in place of the aggregated one")
        known = self.varying("_unit_id") | {key for key in own if f"{key}:confidence" in headers}
        known |= {key for key in own if any(record.get(f"{key}_gold") for record in self.sample)}
        with_gold = [key for key in own if f"{key}_gold" in headers]
        asked = [key for key in self.asked if key in headers]
        if not (found := asked or [key for key in own if key in known] or with_gold):
            raise InputError(
                f"{self.file.name} doesn't say which of {listed(own, 10)} holds the answers. Name "
                "it with --where question=HEADER."
            )
        # What is the same in all of a worker's judgments describes the worker, or their browser.
        by_worker = self.varying("_worker_id")
        asides = self.typed(found) | {key for key in found if key not in by_worker}
        return {key: key in asides for key in found}


def _ties(cell: object) -> Ties | None:
    """A cell has a line for each box that was ticked."""
    is_lines = isinstance(cell, str) and "\n" in cell and not cell.startswith(("[", "{"))
    return [str(cell).splitlines()] if is_lines else ties_in(cell)
