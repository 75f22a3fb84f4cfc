"""Cleaning the matches, and seeing whether any has changed."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from types import SimpleNamespace

from plausibly.ingest.tables import MATCHES, MAX_WEIGHT
from plausibly.models.matches.options import MatchOptions
from plausibly.models.protocol import Staged, Work
from plausibly.models.spellings import merge_spellings, warn_of_spellings, warn_of_split_ids
from plausibly.models.trusted import find_nobody_trusted
from plausibly.warehouse.history import History
from plausibly.warehouse.sql import identifiers
from plausibly.warehouse.staging import Losses, Staging
from plausibly.warehouse.steps import Steps
from plausibly.wording import counted

TOURNAMENTS = History(
    "tournaments",
    details=(
        *("ratings", "past_ratings", "rivalries", "coefficients", "forecasts", "verdicts"),
        "match_checks",
    ),
)
# The sampler holds a square matrix of the labels, and one for each board.
MAX_LABELS, MAX_BOARDS, MAX_EFFECTS, MAX_SQUARES = 10_000, 1000, 100, 10**8


def stage_matches(staging: Staging, options: MatchOptions) -> Staged:
    """Reject what can't be used, count identical matches together, and hash them all as one."""
    given = staging.read(MATCHES)
    steps = Steps(staging, "staging/matches", given=given, max_weight=MAX_WEIGHT)
    further = staging.columns(given)[len(MATCHES.columns) :]
    effects = [*compress(further, steps.row("numeric", effects=identifiers(further)).found)]
    spellings = merge_spellings(staging, given, *MATCHES.answer)
    boards = merge_spellings(staging, given, "board")
    steps.give(effects=identifiers(effects), names=effects, spellings=spellings, boards=boards)
    steps.give(trusted=options.trusted)
    typed = steps.save("typed")
    tables = {name: steps.save(name) for name in ("played", "unplayed")}
    n = steps.row("tally")
    rejects = staging.rejects(typed, "match", "match_id", "reader_id", distinct=False)
    staged = Staged(
        n.played + n.unplayed,
        rejects._replace(is_guarded=True),
        Losses("match", n.published, max(n.published - n.played, 0)),
        warnings=[
            *warn_of_spellings(staging, spellings),
            *warn_of_spellings(staging, boards, "board"),
            *warn_of_split_ids(staging, "reader_id", tables["played"]),
            *_warn(n, options),
        ],
        fault=_past_a_limit(n.labels, n.boards, len(effects), n.squares)
        or (find_nobody_trusted(staging, options.trusted) if n.played and not n.trusted else None),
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
    hashed = steps.query("unit", fingerprint=f"{options.fingerprint}{effects}")
    unit = staging.find_changes(TOURNAMENTS, hashed)
    return replace(
        staged,
        infer=Work(unit, "match", task="rate {size}", shared=tables),
        status=status("waiting to be fitted" if unit.changed else "unchanged"),
        record={"matches_fitted": n.played if unit.changed else 0},
    )


def _warn(n: SimpleNamespace, options: MatchOptions) -> Iterator[str]:
    if options.trusted and n.played and not n.trusted:
        yield "No trusted reader judged a match, so there all judges count for their worth."
    if n.has_times and n.undated:
        effect = "count as the oldest" if n.undated < n.played else "have no history"
        yield (
            f"In {counted(n.undated, 'row')} of matches played_at is blank or no date, so those "
            f"{effect}. Give a date such as 2024-03-31."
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
