"""Whether a run can be trusted: which checks held, which failed, and which were not made."""

from collections.abc import Iterator, Mapping
from types import SimpleNamespace
from typing import get_args

import polars as pl

from plausibly.models.protocol import Summary
from plausibly.models.registry import MODELS
from plausibly.report.checks import checks_of, of_checks
from plausibly.report.freshness import of_input, of_later_runs
from plausibly.report.verdicts import Kind, Verdict
from plausibly.runs import Run
from plausibly.settings import Settings
from plausibly.warehouse.connection import Warehouse
from plausibly.warehouse.staging import Staging
from plausibly.wording import counted

_MORE_DRAWS = "Those numbers are rough. Run again with a higher --draws."
_UNTESTED = "They may be too sure or too cautious. A check takes"


def judge(
    warehouse: Warehouse,
    staging: Staging,
    settings: Settings,
    run: Run,
    totals: SimpleNamespace,
    lists: Mapping[str, pl.DataFrame],
) -> list[Verdict]:
    """Return the verdicts, the cautions first."""
    (documents,) = (model for model in MODELS if model.noun == "document")
    by_subject = {
        "ranking": _of_cases(totals, checks_of("ranking", lists["checks"])),
        "rating": _of_scores(totals, checks_of("rating", lists["checks"])),
        "document": _of_documents(documents.summarise(staging, settings.options_of(documents))),
        "match": _of_boards(lists["ratings"], checks_of("match", lists["checks"])),
        "segment": _of_estimates(lists["estimates"]),
    }
    verdicts = [
        *of_later_runs(warehouse, staging, run),
        *of_input(warehouse, staging, settings, totals.rejected or {}),
        *(
            verdict._replace(subjects=[subject])
            for subject, found in by_subject.items()
            for verdict in found
        ),
    ]
    return sorted(verdicts, key=lambda verdict: get_args(Kind).index(verdict.kind))


def _of_cases(totals: SimpleNamespace, checks: pl.DataFrame) -> Iterator[Verdict]:
    if not totals.cases:
        return
    if totals.unconverged:
        text = f"{counted(totals.unconverged, 'case')} did not converge."
        yield Verdict("caution", text, _MORE_DRAWS, "cases?converged=no")
    else:
        yield Verdict("sound", "Every case converged.", address="cases?sort=ess")
    needs = "ten cases with a second reader or gold"
    if checks.is_empty():
        needs += ", and a run that learns or has --validate"
    step = "Run with --learn, which fits them to the data."
    if totals.is_learned or totals.gain is not None:
        step = "Gold for 50 random cases calibrates them. Unlike kinds of case fit better apart."
    yield from of_checks(
        checks,
        "of the fit",
        if_none=("The cases' probabilities were not checked.", f"{_UNTESTED} {needs}."),
        if_failed=f"Don't take the cases' probabilities at face value. {step}",
    )
    made = checks.drop_nulls("passed")["name"].to_list()
    if made and "gold" not in made:
        yield Verdict(
            "unchecked" if totals.is_learned else "sound",  # a flat prior claims no truth
            "The labels were checked against readers and not against the truth.",
            "Readers who err together look right. Load gold for 50 random cases.",
            "checks",
        )


def _of_scores(totals: SimpleNamespace, checks: pl.DataFrame) -> Iterator[Verdict]:
    if not totals.scores:
        return
    if totals.unconverged_scores:
        text = f"{counted(totals.unconverged_scores, 'score')} did not converge."
        yield Verdict("caution", text, _MORE_DRAWS, "scores?converged=no")
    else:
        yield Verdict("sound", "Every score converged.", address="scores")
    yield from of_checks(
        checks,
        "on hidden ratings",
        if_none=("The scores were not checked.", f"{_UNTESTED} ten cases with a second reader."),
        if_failed="Take those intervals as rough. If the readers are of unlike kinds, such as "
        "people and models, name the ones whose view you want with --trusted.",
    )


def _of_documents(summary: Summary) -> Iterator[Verdict]:
    yield from (Verdict("unchecked", text) for text in summary.caveats)
    if (accuracy := summary.record.get("estimated_accuracy")) is not None:
        text = f"Hidden labels put the documents' accuracy at about {accuracy:.0%}."
        yield Verdict("sound", text, address="classes")


def _of_boards(ratings: pl.DataFrame, checks: pl.DataFrame) -> Iterator[Verdict]:
    if ratings.is_empty():
        return
    if ratings["converged"].all():
        yield Verdict("sound", "Every leaderboard converged.", address="leaderboard")
    else:
        yield Verdict("caution", "A leaderboard did not converge.", _MORE_DRAWS, "leaderboard")
    if (ratings.filter(board="all")["linked_group"] > 1).any():
        yield Verdict(
            "caution",
            "Some groups of labels never met.",
            "Ranks mean something only within a group. The macro next_matches suggests links.",
            "leaderboard",
        )
    yield from of_checks(
        checks,
        "on hidden matches",
        if_none=("The win chances were not checked.", f"{_UNTESTED} about a hundred matches."),
        if_failed="Don't take the win chances at face value. A board or an effect for what the "
        "results depend on may mend that.",
    )


def _of_estimates(estimates: pl.DataFrame) -> Iterator[Verdict]:
    of_segments = estimates.filter(pl.col("segment") != "all")
    if of_segments.is_empty():
        return
    if (of_segments["basis"] == "gold").all():
        yield Verdict("sound", "Gold has corrected every segment's estimates.", address="estimates")
    else:
        yield Verdict(
            "unchecked",
            "Some segments' estimates rest on the readers alone.",
            "They share any bias that all the readers have. Give the cases of gold_plan(100) to "
            "trusted readers, and load their answers as gold, or for ratings name them with "
            "--trusted.",
            "estimates?every=yes&basis=readers",
        )
