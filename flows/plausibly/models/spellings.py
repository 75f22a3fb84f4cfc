"""Telling the user which spellings were read as one label."""

from plausibly.warehouse.sql import Relation
from plausibly.warehouse.staging import Staging
from plausibly.wording import quoted, some


def warn_of_spellings(staging: Staging, matches: Relation) -> list[str]:
    """Warn if any `spelling` of these matches differs from its `label`."""
    readings = [
        f"{quoted(spelling)} as {quoted(label)}"
        for spelling, label in staging.rows("staging/respelt", matches=matches)
    ]
    warning = f"Merged spellings of one label, reading {some(readings, len(readings))}."
    return [warning] if readings else []
