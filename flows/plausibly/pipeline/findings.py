"""What a run found in its input. A later run that meets the same input need not stage it."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Any, Self

from pydantic import BaseModel

from plausibly.models.protocol import Summary
from plausibly.pipeline.stage import Stage
from plausibly.settings import Settings
from plausibly.version import sampling_versions
from plausibly.warehouse.runs import last_findings
from plausibly.warehouse.staging import Staging
from plausibly.wording import counted


class Findings(BaseModel, frozen=True):
    """What staging gave a run to say and to record."""

    fingerprint: str
    warnings: list[str] = []
    record: dict[str, Any] = {}  # columns of `runs`
    summaries: list[Summary] = []  # of what the run published
    are_lasting: bool = False  # whether the next run would find just these in the same input

    @classmethod
    def of(cls, stages: Sequence[Stage], fingerprint: str, *, is_repeat: bool) -> Self:
        """Gather them. Only a run that repeats the one before has no work of its own to tell of."""
        return cls(
            fingerprint=fingerprint,
            warnings=[warning for stage in stages for warning in _warnings(stage)],
            record={name: n for _, staged in stages for name, n in staged.record.items()},
            are_lasting=is_repeat,
        )

    def for_the_next_run(self, summaries: list[Summary]) -> "Findings":
        """Leave out what held for this run alone. Any warning might be of that kind."""
        if self.are_lasting:
            return self.model_copy(update={"summaries": summaries})
        return Findings(
            fingerprint=self.fingerprint, summaries=summaries, are_lasting=not self.warnings
        )


def fingerprint_run(staging: Staging, settings: Settings) -> str:
    """Return a hash of all that staging depends on, beside what is published."""
    parts = [sampling_versions(), settings.model_dump_json(exclude={"full"})]
    for model in settings.models:
        parts += map(staging.fingerprint_input, model.inputs)
        options = settings.options_of(model)
        parts += options.fingerprint, model.fingerprint_files(staging, options)
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def found_before(staging: Staging, fingerprint: str) -> Findings | None:
    """Return what the last published run found, if it had this fingerprint."""
    kept = last_findings(staging.connection, staging.analysis)
    findings = Findings.model_validate_json(kept) if kept else None
    return findings if findings and findings.fingerprint == fingerprint else None


def _warnings(stage: Stage) -> Iterator[str]:
    staged = stage.staged
    others = {table.noun: rejects for table, rejects in staged.other_rejects.items()}
    for noun, rejects in (stage.model.noun, staged.rejects), *others.items():
        if rejects.n:
            some = counted(rejects.n, noun)
            what = f"{some} can't be used in full" if rejects.are_partial else f"Left out {some}"
            yield "\n".join([f"{what}, listed in rejects:", *rejects.describe(3)])
    yield from filter(None, [staged.obstacle, *staged.warnings])
