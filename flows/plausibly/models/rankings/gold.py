"""Cleaning the gold: the known true labels."""

from typing import NamedTuple

from plausibly.ingest.tables import GOLD
from plausibly.models.spellings import match_labels
from plausibly.warehouse.saved import Saved
from plausibly.warehouse.staging import Rejects
from plausibly.warehouse.steps import Steps
from plausibly.wording import counted, listed


class Gold(NamedTuple):
    """The gold of the cases that have rankings."""

    rows: Saved
    catalogue: Saved  # with the true labels that no reader chose, unless the user gave one
    rejects: Rejects
    warnings: list[str]
    status: list[str]


def stage_gold(study: Steps) -> Gold:
    """Match each gold label to the catalogue, and reject those that can't be used."""
    given = study.staging.read(GOLD)
    if not given.n_rows:
        return Gold(given, study["catalogue"], Rejects(), [], [])
    steps = study.within("gold", answers=study.staging.answers(GOLD), chosen=study["catalogue"])
    steps.save("catalogue")
    match_labels(steps)
    rejects = study.staging.rejects(steps.save("matched"), "gold", "case_id")
    sound, n = steps.save("sound"), steps.row("tally")
    warnings = []
    if n.unranked and not n.used:
        warnings.append(
            "No gold is used, as none of its cases has rankings. Give both one case_id."
        )
    if n.unchosen:
        warnings.append(
            f"No reader of any case chose the gold's {listed(n.unchosen)}. If the rankings spell "
            "it another way, mend the gold."
        )
    status = (
        f"{counted(n.used, 'gold label')} usable, {n.unranked:,} waiting for rankings, "
        f"{rejects.n:,} rejected"
    )
    return Gold(sound, steps.save("catalogue", answers=sound), rejects, warnings, [status])
