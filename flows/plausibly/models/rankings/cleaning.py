"""Cleaning the rankings, a part of the cases at a time, and in a long study only what changed."""

from collections.abc import Mapping
from typing import NamedTuple

from plausibly.ingest.tables import MAX_WEIGHT, Omitted
from plausibly.version import code_digest
from plausibly.warehouse.history import History
from plausibly.warehouse.saved import Parts, Revised, Saved
from plausibly.warehouse.steps import Steps

CLEANINGS, CLEANED_CASES = History("cleanings"), History("cleaned_cases")


class Cleaned(NamedTuple):
    """The sound rankings, and what lets the next run keep their cases."""

    rankings: Saved | Revised
    n_kept: int  # cases that an earlier run cleaned, and so are not among the `places`
    notes: Mapping[str, Saved | Revised]


def clean(study: Steps, omitted: Omitted, *, may_reuse: bool) -> Cleaned:
    """Make known all the `cases`, and the `places` and `repeats` of those not kept."""
    staging, parts = study.staging, Parts.enough("case_id", study["given"].n_rows)
    # Notes that were once begun must be kept up, or they would describe other rankings.
    if parts.n == 1 and not staging.has_published(CLEANINGS.name):
        return Cleaned(_clean_others(study, omitted, parts, None), 0, {})

    steps = study.within("reuse", code=code_digest(), omitted=omitted)
    steps.save("signatures")
    cleaning, kept = steps.save("cleaning"), steps.save("kept", may_reuse=may_reuse)
    n_others = study["given"].n_rows - steps.row("kept_rows").n
    rankings = _clean_others(study, omitted, Parts.enough("case_id", n_others), kept)
    steps.give(**{name: study[name] for name in ("cases", "places", "repeats")})
    to_keep = staging.revise(CLEANED_CASES.name, steps.save("to_keep"), kept, "case_id")
    study.give(cases=steps.save("all_cases"))
    return Cleaned(
        staging.revise("rankings", rankings, kept, "case_id"),
        kept.n_rows,
        {CLEANINGS.name: cleaning, CLEANED_CASES.name: to_keep},
    )


def _clean_others(study: Steps, omitted: Omitted, parts: Parts, kept: Saved | None) -> Saved:
    study.save("places", parts, kept=kept, omitted=omitted, max_weight=MAX_WEIGHT)
    study.save("repeats", parts)
    study.save("cases", parts)
    return study.save("rankings", parts)
