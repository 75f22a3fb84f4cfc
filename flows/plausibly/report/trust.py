"""Whether a run can be trusted: which checks held, which failed, and which were not made."""

import re
from collections.abc import Iterator, Mapping
from itertools import starmap
from types import SimpleNamespace
from typing import Literal, NamedTuple

import polars as pl

from plausibly.errors import InputError
from plausibly.pipeline.attempt import running, start_records
from plausibly.pipeline.stage import stage_models
from plausibly.pipeline.summary import summarise
from plausibly.runs import Run
from plausibly.settings import Settings, read_sources
from plausibly.warehouse.connection import Warehouse
from plausibly.warehouse.runs import find_run, last_runs
from plausibly.warehouse.saved import Saved
from plausibly.warehouse.sql import identifiers
from plausibly.warehouse.staging import Staging
from plausibly.wording import counted, legible

_KINDS = "caution", "unchecked", "sound"


class Verdict(NamedTuple):
    """One line of the report's status, and the page that has the rows behind it."""

    kind: Literal["caution", "unchecked", "sound"]
    text: str
    address: str | None = None


def judge(
    warehouse: Warehouse,
    staging: Staging,
    settings: Settings,
    run: Run,
    totals: SimpleNamespace,
    lists: Mapping[str, pl.DataFrame],
) -> list[Verdict]:
    """Return the verdicts, the cautions first."""
    rejected = totals.rejected or {}
    verdicts = [
        *_of_later_runs(warehouse, staging, run),
        *_of_input(warehouse, staging, settings, sum(rejected.values())),
        *(
            Verdict(
                "caution",
                f"{counted(n, 'gold row' if kind == 'gold' else kind)} rejected.",
                f"rejects?kind={kind}",
            )
            for kind, n in rejected.items()
        ),
        *_of_cases(totals, lists["checks"].filter(pl.col("question").is_null())),
        *_of_scores(totals, lists["checks"].filter(pl.col("question").is_not_null())),
        *_of_documents(totals, staging.row("summaries/documents").estimated_accuracy),
        *_of_boards(lists["ratings"]),
    ]
    for summary in summarise(staging.connection, settings):
        verdicts += [Verdict("caution", caveat) for caveat in summary.caveats]
    return sorted(verdicts, key=lambda verdict: _KINDS.index(verdict.kind))


def _of_later_runs(warehouse: Warehouse, staging: Staging, run: Run) -> Iterator[Verdict]:
    (latest,) = last_runs(staging.connection, staging.analysis, 1)
    unrecorded = [
        start.as_failure(0)
        for start in start_records(warehouse)
        if start.analysis == staging.analysis
        and start != running(warehouse)
        and not find_run(staging.connection, start.attempt)
    ]
    if (last := [latest, *unrecorded][-1]) != run:
        name = f"Run {last.run_id}" if last.run_id else "A run"
        # A document's text may stand in quotes, in brackets or on further lines.
        cause = legible(re.sub(r'(?s):?\s*["(\n].*', " …", last.error or ""), 200)
        yield Verdict(
            "caution", f"{name} failed after this one, so this may be out of date: {cause}"
        )


def _of_input(
    warehouse: Warehouse, staging: Staging, settings: Settings, n_rejected: int
) -> Iterator[Verdict]:
    def differs(table: str, rows: Saved) -> bool:
        columns = identifiers(staging.columns(rows))
        both = {"staged": rows, "before": staging.published(table)}
        return any(staging.rows("report/differences", columns=columns, **both))

    try:
        stages = [staged for _, staged in stage_models(staging, settings)]
        has_sources = bool(read_sources(warehouse.path))
    except InputError as error:
        yield Verdict("caution", f"The input can't be read now: {legible(str(error), 200)}")
        return
    if n_rejected != sum(rejects.n for staged in stages for rejects in staged.all_rejects) or any(
        staged.waiting or staged.losses.removed or any(starmap(differs, staged.cleaned.items()))
        for staged in stages
    ):
        yield Verdict("caution", "The input has changed since this run. Run again to take that in.")
    else:
        yield Verdict("sound", "The input tables are as this run read them.")
    if has_sources:
        yield Verdict("unchecked", "The sources were not read again, and may be newer.")
    warnings = [warning for staged in stages for warning in staged.warnings]
    yield from (Verdict("caution", legible(warning, 300)) for warning in warnings)
    if not (warnings or n_rejected):
        yield Verdict("sound", "No row was rejected or skipped.")


def _of_cases(totals: SimpleNamespace, checks: pl.DataFrame) -> Iterator[Verdict]:
    if not totals.cases:
        return
    if totals.unconverged:
        text = f"{counted(totals.unconverged, 'case')} did not converge. Raise --draws."
        yield Verdict("caution", text, "cases?converged=no")
    else:
        yield Verdict("sound", "Every case converged.", "cases?sort=ess")
    passed = checks["passed"].drop_nulls()
    if passed.is_empty():
        why = "too few cases have a second reader or gold" if len(checks) else "run with --validate"
        yield Verdict(
            "unchecked",
            f"The cases' probabilities were not checked: {why}.",
            "checks" if len(checks) else None,
        )
    else:
        text = f"{passed.sum()} of {counted(len(passed), 'check')} of the fit passed."
        yield Verdict("sound" if passed.all() else "caution", text, "checks")
        if n := checks["passed"].null_count():
            text = f"{counted(n, 'check')} of the fit had too few cases to tell."
            yield Verdict("unchecked", text, "checks")
        if checks.filter(name="gold")["passed"].drop_nulls().is_empty():
            yield Verdict(
                "unchecked" if totals.is_learned else "sound",  # a flat prior claims no truth
                "The labels were checked against readers and not against the truth, and readers "
                "who err together look right. Load gold for 50 random cases.",
                "checks",
            )


def _of_scores(totals: SimpleNamespace, checks: pl.DataFrame) -> Iterator[Verdict]:
    if not totals.scores:
        return
    if totals.unconverged_scores:
        text = f"{counted(totals.unconverged_scores, 'score')} did not converge. Raise --draws."
        yield Verdict("caution", text, "scores?converged=no")
    else:
        yield Verdict("sound", "Every score converged.", "scores")
    if (passed := checks["passed"].drop_nulls()).is_empty():
        text = "The scores were not checked: too few cases have a second reader."
        yield Verdict("unchecked", text)
    else:
        text = f"{passed.sum()} of {counted(len(passed), 'check')} on hidden ratings passed."
        yield Verdict("sound" if passed.all() else "caution", text, "checks")


def _of_documents(totals: SimpleNamespace, accuracy: float | None) -> Iterator[Verdict]:
    if totals.inferred and accuracy is not None:  # or else there is a caveat
        text = f"Hidden labels put the documents' accuracy at about {accuracy:.0%}."
        yield Verdict("sound", text, "classes")


def _of_boards(ratings: pl.DataFrame) -> Iterator[Verdict]:
    if ratings.is_empty():
        return
    if ratings["converged"].all():
        yield Verdict("sound", "Every leaderboard converged.", "leaderboard")
    else:
        yield Verdict("caution", "A leaderboard did not converge. Raise --draws.", "leaderboard")
    if (ratings.filter(board="all")["linked_group"] > 1).any():
        yield Verdict(
            "caution", "Some groups of labels never met, and have no order.", "leaderboard"
        )
    yield Verdict("unchecked", "The win chances were not checked on hidden matches.")
