"""Whether a run learns from the whole study, and from which of its cases."""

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
# It learns again once a reader has so many new cases, and they are a third of theirs.
NEW_CASES = 10
_SQL = "staging/learning"


class Study(NamedTuple):
    """The cleaned input."""

    rankings: Saved
    cases: Saved
    gold: Saved
    catalogue: Saved


def may_learn(staging: Staging, cases: Saved, gold: Saved, options: RankingOptions) -> bool:
    """Return whether the run tries a learned prior."""
    if options.learns is not None:
        return options.learns
    return bool(gold.n_rows or staging.row(f"{_SQL}/compared", cases=cases).n >= LEAST_CASES)


def stage_learning(
    staging: Staging, study: Study, options: RankingOptions, *, learns: bool
) -> tuple[Work | None, Relation]:
    """Return the work of learning or checking, and the cases with the hashes that follow."""
    is_wanted, is_published = learns or options.validate, staging.has_published("learnings")
    alone: Relation = study.cases
    if options.learns is None:
        alone = query(f"{_SQL}/lone_cases", cases=study.cases, fits=staging.published("fits"))
    if not (is_wanted or is_published):
        return None, alone
    fingerprint = (
        f"{options.fingerprint} learn: {options.learns}" if learns else options.fingerprint
    )
    facts = study._asdict() | {"fingerprint": fingerprint, "learn": learns}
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

    is_kept = False
    if learns and is_published and study.cases.n_rows:
        learnings, labels = map(staging.published, ("learnings", "learned_labels"))
        stored = query(f"{_SQL}/stored_unit", learnings=learnings)
        as_stored = query(f"{_SQL}/cases", **facts, unit=stored, learned_labels=labels)
        drift = staging.row(
            f"{_SQL}/drift",
            cases=as_stored,
            fits=staging.published("fits"),
            learnings=learnings,
            unit=unit,
            rankings=study.rankings,
            n_labels=study.catalogue.n_rows,
            new_cases=NEW_CASES,
        )
        is_near = drift.has_same_basis and drift.changed < DRIFT and not drift.has_new_reader
        is_kept = {
            "auto": (drift.has_parameters or drift.chose_flat) and is_near and not staging.full,
            "never": drift.has_parameters or (drift.chose_flat and drift.has_same_basis),
            "always": False,
        }[options.relearn or "auto"]
        if is_kept:
            unit, cases = stored, as_stored

    work = Work(
        staging.find_changes(LEARNINGS, unit, may_force=not is_kept),
        "case",
        doing="Learning from" if learns else "Checking the fit on",
        task="learn from {size}" if learns else "check {size}",
        shared={
            "rankings": query("staging/rankings/columns", rankings=study.rankings, wanted=sample),
            "gold": study.gold,
            "labels": query("staging/rankings/labels", catalogue=study.catalogue),
            "unit": unit,
        },
    )
    return work, cases if learns else alone
