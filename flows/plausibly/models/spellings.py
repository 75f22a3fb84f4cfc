"""Reading several spellings as one label, and telling the user of those and of ids kept apart."""

from plausibly.warehouse.saved import Saved
from plausibly.warehouse.sql import Relation, identifier, identifiers
from plausibly.warehouse.staging import Staging
from plausibly.warehouse.steps import Steps
from plausibly.wording import counted, quoted, some


def merge_spellings(staging: Staging, rows: Relation, *columns: str) -> Saved:
    """Return each `spelling` in some columns, with the commonest like it as its `label`."""
    return staging.save("staging/spellings", rows=rows, columns=identifiers(columns))


def match_labels(steps: Steps) -> Saved:
    """Find each `spelling` of the known `answers` in the known `catalogue`, as the `matches`."""
    steps.give(matches=steps.staging.save("staging/label_matches", **steps.known))
    return steps["matches"]


def warn_of_spellings(staging: Staging, matches: Relation, noun: str = "label") -> list[str]:
    """Warn if any `spelling` of these matches differs from its `label`."""
    readings = [
        f"{quoted(spelling)} as {quoted(label)}"
        for spelling, label in staging.rows("staging/respelt", matches=matches)
    ]
    warning = f"Merged spellings of one {noun}, reading {some(readings, len(readings))}."
    return [warning] if readings else []


def warn_of_split_ids(
    staging: Staging, column: str, *tables: Relation, known: Relation | None = None
) -> list[str]:
    """Warn if the tables' ids differ, from each other or the known ones, only in their spelling."""
    rows = staging.rows("staging/split_ids", column=identifier(column), tables=tables, known=known)
    sets = [spellings for (spellings,) in rows]
    examples = some([" and ".join(map(quoted, ids[:3])) for ids in sets[:3]], len(sets))
    warning = (
        f"Kept apart {counted(len(sets), 'set')} of {column}s that differ only in letter case, "
        f"Unicode form or a last .0: {examples}. If they are the same, give them one spelling."
    )
    return [warning] if sets else []
