"""Whether a run learns from the whole study, and from which of its cases."""

from collections.abc import Mapping
from typing import NamedTuple

from plausibly.models.protocol import Work
from plausibly.models.rankings.options import RankingOptions
from plausibly.models.relearning import Relearning
from plausibly.warehouse.history import History
from plausibly.warehouse.sql import Relation
from plausibly.warehouse.steps import Steps

FITS = History("fits", key=("case_id",), details=("fitted_labels",))
LEARNINGS = History(
    "learnings",
    details=("learned_labels", "learned_pairs", "learned_readers", "checks", "held_out_labels"),
)
# Learning takes random cases up to so many rows, then so many cases of each reader and with gold,
# and stops at four times the rows.
SAMPLE = {"most_rows": 2**17, "reader_cases": 40, "gold_cases": 2000}
# Without gold, a run learns by default once so many cases have a second reader.
LEAST_CASES = 20
# A reader who came after the learning is judged on their own from so many cases on.
NEW_CASES = 5


class LearningPlan(NamedTuple):
    """The work of learning or checking, and what follows from it for the cases."""

    work: Work | None
    cases: Relation  # with their hashes
    shared: Mapping[str, Relation]  # what a batch needs to judge newcomers, if there are any


def stage_learning(
    study: Steps, options: RankingOptions, *, learns: bool, n_rows: int
) -> LearningPlan:
    """Decide whether to learn afresh, keep what is published, only check, or do none of these."""
    staging, is_wanted = study.staging, learns or options.validate
    if not (is_wanted or staging.has_published(LEARNINGS.name)):
        return LearningPlan(None, study["cases"], {})
    fingerprint = options.fingerprint + f" learn: {options.learns}" * learns
    steps = study.within("learning", fingerprint=fingerprint, learn=learns, sample=study["cases"])
    if n_rows > SAMPLE["most_rows"] or not learns:
        steps.save("sample", seed=options.seed, **SAMPLE)
    rows = study.query("columns", wanted=steps["sample"])
    unit: Relation = steps.save("unit", wanted=is_wanted)
    cases = steps.query("hashed", newcomers=None) if learns else study["cases"]

    is_kept, shared = False, {}
    relearning = Relearning(staging, options.relearn or "auto", LEARNINGS, "n_cases", FITS)
    if learns and study["cases"].n_rows and (stored := relearning.stored):
        newcomers = steps.save("newcomers", new_cases=NEW_CASES)
        as_stored = steps.query("hashed", unit=stored)
        found = relearning.drift(unit, as_stored)
        if found.concentration is not None:
            is_kept = found.is_near or options.relearn == "never"
        elif found.gain is not None:
            # It chose the flat prior, under which a case's numbers depend on the number of labels.
            is_kept = found.is_near and found.n_labels == study["catalogue"].n_rows
        if is_kept:
            unit, cases = stored, as_stored
        if is_kept and newcomers.n_rows:
            shared = {"newcomers": newcomers, "sample": rows, "sample_gold": study["gold"]}

    work = Work(
        staging.find_changes(LEARNINGS, unit, may_force=not is_kept),
        "case",
        doing="Learning from" if learns else "Checking the fit on",
        task="learn from {size}" if learns else "check {size}",
        shared={"rankings": rows, "gold": study["gold"], "labels": study["labels"], "unit": unit},
    )
    return LearningPlan(work, cases, shared)
