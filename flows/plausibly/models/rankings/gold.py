"""Cleaning the gold: the known true labels."""

from typing import NamedTuple

from plausibly.ingest.tables import GOLD, LABELS
from plausibly.warehouse.saved import Saved
from plausibly.warehouse.sql import query
from plausibly.warehouse.staging import Rejects, Staging
from plausibly.wording import counted, listed, quoted

_SQL = "staging/rankings"


class Gold(NamedTuple):
    """The gold of the cases that have rankings."""

    rows: Saved
    catalogue: Saved  # with the true labels that no reader chose, unless the user gave one
    rejects: Rejects
    warnings: list[str]
    status: list[str]


def stage_gold(staging: Staging, catalogue: Saved, cases: Saved) -> Gold:
    """Match each gold label to the catalogue, and reject those that can't be used."""
    given = staging.read(GOLD)
    if not given.n_rows:
        return Gold(given, catalogue, Rejects(), [], [])
    answers = query(f"{_SQL}/gold_answers", given=given)
    sources = {"answers": answers, "catalogue": catalogue, "labels": staging.read(LABELS)}
    known = staging.save(f"{_SQL}/gold_catalogue", **sources)
    matches = staging.save("staging/label_matches", answers=answers, catalogue=known)
    gold = staging.save(f"{_SQL}/gold", answers=answers, matches=matches)
    sound = staging.save(f"{_SQL}/sound_gold", gold=gold, cases=cases)
    rejects = staging.rejects(
        query(f"{_SQL}/gold_rejects", gold=gold), lambda case, _: f"case {quoted(case or '')}"
    )
    n = staging.row(f"{_SQL}/gold_tally", gold=gold, sound=sound, catalogue=catalogue)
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
    wider = staging.save(f"{_SQL}/gold_catalogue", **sources | {"answers": sound})
    return Gold(sound, wider, rejects, warnings, [status])
