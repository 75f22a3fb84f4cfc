"""Cleaning the matches, and seeing whether any has changed."""

from dataclasses import replace

from plausibly.ingest.tables import MATCHES, MAX_WEIGHT
from plausibly.models.matches.options import MatchOptions
from plausibly.models.protocol import Staged, Work
from plausibly.models.spellings import warn_of_spellings, warn_of_split_ids
from plausibly.warehouse.history import History
from plausibly.warehouse.sql import identifiers, query
from plausibly.warehouse.staging import Losses, Staging
from plausibly.wording import counted, quoted

TOURNAMENTS = History(
    "tournaments", details=("ratings", "rivalries", "coefficients", "forecasts", "verdicts")
)
# The sampler holds a square matrix of the labels, and one for each board.
MAX_LABELS, MAX_BOARDS, MAX_EFFECTS, MAX_SQUARES = 10_000, 1000, 100, 10**8
_SQL = "staging/matches"


def stage_matches(staging: Staging, options: MatchOptions) -> Staged:
    """Reject what can't be used, count identical matches together, and hash them all as one."""
    given, named = staging.read(MATCHES), staging.family(MATCHES)
    is_numeric = staging.row(f"{_SQL}/numeric", given=given, effects=identifiers(named)).found
    names = [name for name, its in zip(named, is_numeric, strict=True) if its]
    effects = identifiers(names)
    spellings, boards = (
        staging.save(f"{_SQL}/spellings", given=given, columns=identifiers(columns))
        for columns in (MATCHES.answer, ["board"])
    )
    typed = staging.save(
        f"{_SQL}/typed",
        given=given,
        spellings=spellings,
        boards=boards,
        effects=effects,
        names=names,
        max_weight=MAX_WEIGHT,
    )
    played = staging.save(f"{_SQL}/played", typed=typed, effects=effects)
    unplayed = staging.save(f"{_SQL}/unplayed", typed=typed)
    n = staging.row(
        f"{_SQL}/tally",
        played=played,
        unplayed=unplayed,
        published=staging.published("tournaments"),
    )
    rejects = staging.rejects(
        query(f"{_SQL}/rejects", typed=typed),
        lambda name, _: f"match {quoted(name)}" if name else "a match with no id",
        is_guarded=True,
    )
    removed = max(n.published - n.played, 0)
    staged = Staged(
        n.played + n.unplayed,
        rejects,
        Losses("match", n.published, removed),
        warnings=[
            *warn_of_spellings(staging, spellings),
            *warn_of_spellings(staging, boards, "board"),
            *warn_of_split_ids(staging, "reader_id", played),
        ],
        fault=_past_a_limit(n.labels, n.boards, len(names), n.squares),
    )

    def status(state: str) -> list[str]:
        waiting = f", {n.unplayed:,} not yet played" * bool(n.unplayed)
        return [f"{counted(n.played, 'row')} of matches {state}{waiting}, {rejects.n:,} rejected"]

    if n.unplayed and not (n.played or n.published):
        obstacle = (
            f"There is nothing to learn from in {counted(n.unplayed, 'match')}: none has a winner. "
            "Add some that were played, or if that table is not meant for Plausibly, give "
            "--matches none."
        )
        return replace(staged, obstacle=obstacle, status=status("played"))
    hashed = query(
        f"{_SQL}/unit",
        played=played,
        unplayed=unplayed,
        fingerprint=f"{options.fingerprint}{names}",
    )
    unit = staging.find_changes(TOURNAMENTS, hashed)
    tables = {"played": played, "unplayed": unplayed}
    return replace(
        staged,
        infer=Work(unit, "match", task="rate {size}", shared=tables),
        status=status("waiting to be fitted" if unit.changed else "unchanged"),
        record={"matches_fitted": n.played if unit.changed else 0},
    )


def _past_a_limit(n_labels: int, n_boards: int, n_effects: int, squares: int) -> str | None:
    for found, most, what, remedy in (
        (n_labels, MAX_LABELS, "labels", "Split them among analyses"),
        (n_boards, MAX_BOARDS, "boards", "Merge some, or leave that column out"),
        (n_effects, MAX_EFFECTS, "effects", "Leave some out"),
        (squares, MAX_SQUARES, "as the sum of each board's labels squared", "Use fewer boards"),
    ):
        if found > most:
            return f"The matches have {found:,} {what}, and the limit is {most:,}. {remedy}."
    return None
