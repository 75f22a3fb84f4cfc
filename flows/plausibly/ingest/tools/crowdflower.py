"""CrowdFlower, later Figure Eight and Appen: the full report, and the aggregated one."""

from functools import cached_property

from plausibly.errors import InputError
from plausibly.ingest.tools.export import (
    Answer,
    Export,
    Record,
    ToolTask,
    is_true,
    text_of,
    vote_and_gold,
)
from plausibly.wording import listed


class CrowdFlower(Export):
    """Tainted judgments are no votes. A test question's true answer is in QUESTION_gold."""

    name, title = "crowdflower", "CrowdFlower (Appen)"
    marks_gold = True
    case_paths, reader_paths = ("_unit_id",), ("_worker_id",)

    @staticmethod
    def may_have(headers: set[str]) -> bool:
        return "_unit_id" in headers and bool(headers & {"_worker_id", "_trusted_judgments"})

    def task(self, record: Record, number: int) -> ToolTask:
        is_tainted, is_test = is_true(record.get("_tainted")), is_true(record.get("_golden", True))
        answers = list[Answer]()
        for name, is_aside in self._questions.items():
            blank = Answer(name, record.get("_worker_id"), [], is_aside=is_aside)
            vote = None if is_tainted else record.get(name)
            answers += vote_and_gold(blank, vote, record.get(f"{name}_gold") if is_test else None)
        data = {key: record.get(key) for key in self._own_columns if key not in self._questions}
        finished = [(record.get("_worker_id"), None)] * (not is_tainted)
        return ToolTask(record["_unit_id"], text_of(data), answers, is_tainted, finished=finished)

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
        with_gold = [key for key in own if f"{key}_gold" in headers]
        # One unit's data may have been edited while the job ran.
        differing = self.varying("_unit_id").items()
        known = {key for key, n in differing if n > 1 or key in (with_gold or own)}
        known |= {key for key in own if f"{key}:confidence" in headers}
        known |= {key for key in own if any(record.get(f"{key}_gold") for record in self.sample)}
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
