"""Whether a run learns from the whole study, and from which of its cases."""

from collections.abc import Mapping
from typing import NamedTuple

from plausibly.models.protocol import DRIFT, Work
from plausibly.models.rankings.options import RankingOptions
from plausibly.warehouse.history import History
from plausibly.warehouse.saved import Saved
from plausibly.warehouse.sql import Relation, query
from plausibly.warehouse.staging import Staging

LEARNINGS = History(
    "learnings", details=("learned_labels", "learned_pairs", "learned_readers", "checks")
)
# Learning takes random cases up to so many rows, then so many cases of each reader and with gold,
# and stops at four times the rows.
SAMPLE_ROWS, READER_CASES, GOLD_CASES = 2**17, 40, 2000
# Without gold, a run learns by default once so many cases have a second reader.
LEAST_CASES = 20
# A reader who came after the learning is judged on their own from so many cases on.
NEW_CASES = 5
_SQL = "staging/learning"


class Study(NamedTuple):
    """The cleaned input."""

    rankings: Saved
    cases: Saved
    gold: Saved
    catalogue: Saved


class Plan(NamedTuple):
    """The work of learning or checking, and what follows from it for the cases."""

    work: Work | None
    cases: Relation  # with their hashes
    shared: Mapping[str, Relation]  # what a batch needs to judge newcomers, if there are any


def may_learn(staging: Staging, cases: Saved, gold: Saved, options: RankingOptions) -> bool:
    """Return whether the run tries a learned prior."""
    if options.learns is not None:
        return options.learns
    return bool(gold.n_rows or staging.row(f"{_SQL}/compared", cases=cases).n >= LEAST_CASES)


def stage_learning(
    staging: Staging, study: Study, options: RankingOptions, *, learns: bool
) -> Plan:
    """Decide whether to learn afresh, keep what is published, only check, or do none of these."""
    is_wanted, is_published = learns or options.validate, staging.has_published("learnings")
    alone: Relation = study.cases
    if options.learns is None:
        alone = query(f"{_SQL}/lone_cases", cases=study.cases, fits=staging.published("fits"))
    if not (is_wanted or is_published):
        return Plan(None, alone, {})
    fingerprint = (
        f"{options.fingerprint} learn: {options.learns}" if learns else options.fingerprint
    )
    facts = study._asdict() | {"fingerprint": fingerprint, "learn": learns}
    sample = study.cases
    if study.rankings.n_rows > SAMPLE_ROWS or not learns:
        sample = staging.save(
            f"{_SQL}/sample",
            **facts,
            seed=options.seed,
            most_rows=SAMPLE_ROWS,
            limit_rows=4 * SAMPLE_ROWS,
            reader_cases=READER_CASES,
            gold_cases=GOLD_CASES,
        )
    unit: Relation = staging.save(f"{_SQL}/unit", **facts, sample=sample, wanted=is_wanted)
    cases = query(f"{_SQL}/cases", **facts, unit=unit, learned_labels=None)

    rows = query("staging/rankings/columns", rankings=study.rankings, wanted=sample)
    is_kept, shared = False, {}
    relearn = options.relearn or "auto"
    may_keep = relearn == "never" or (relearn == "auto" and not staging.full)
    if learns and is_published and may_keep and study.cases.n_rows:
        learnings, labels = map(staging.published, ("learnings", "learned_labels"))
        stored = query(f"{_SQL}/stored_unit", learnings=learnings)
        newcomers = staging.save(
            f"{_SQL}/newcomers",
            rankings=study.rankings,
            published=staging.published("rankings"),
            learnings=learnings,
            new_cases=NEW_CASES,
        )
        as_stored = query(
            f"{_SQL}/cases", **facts, unit=stored, learned_labels=labels, newcomers=newcomers
        )
        drift = staging.row(
            f"{_SQL}/drift",
            cases=as_stored,
            fits=staging.published("fits"),
            learnings=learnings,
            unit=unit,
            n_labels=study.catalogue.n_rows,
        )
        is_near = drift.has_same_basis and (relearn == "never" or drift.changed < DRIFT)
        is_kept = (drift.has_parameters and (is_near or relearn == "never")) or (
            drift.chose_flat and is_near
        )
        if is_kept:
            unit, cases = stored, as_stored
        if is_kept and newcomers.n_rows:
            shared = {"newcomers": newcomers, "sample": rows, "sample_gold": study.gold}

    work = Work(
        staging.find_changes(LEARNINGS, unit, may_force=not is_kept),
        "case",
        doing="Learning from" if learns else "Checking the fit on",
        task="learn from {size}" if learns else "check {size}",
        shared={
            "rankings": rows,
            "gold": study.gold,
            "labels": query("staging/rankings/labels", catalogue=study.catalogue),
            "unit": unit,
        },
    )
    return Plan(work, cases if learns else alone, shared)
