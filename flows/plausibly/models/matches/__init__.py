"""Matches between two labels, to leaderboards under the model of Rao and Kupper."""

from plausibly.ingest.tables import MATCHES
from plausibly.models.matches.stage import TOURNAMENTS, stage_matches
from plausibly.models.matches.summary import summarise_boards
from plausibly.models.protocol import (
    Batch,
    ChainCount,
    DrawCount,
    Model,
    Options,
    Seed,
    Tables,
    Warmup,
)
from plausibly.runs import Run
from plausibly.wording import counted


class MatchOptions(Options):
    """A change to any option of the matches' model fits the leaderboards again."""

    seed: Seed = 0
    chains: ChainCount = 4
    warmup: Warmup = 50
    draws: DrawCount = 400


class MatchModel(Model[MatchOptions]):
    """Fits all the matches together, as one unit."""

    options = MatchOptions
    only = "matches"
    noun = "match"
    inputs = (MATCHES,)
    outputs = (
        *("leaderboard", "win_probabilities", "match_effects", "match_predictions"),
        *("next_matches", "leaderboard_at"),
    )
    history = (TOURNAMENTS,)
    stage = staticmethod(stage_matches)
    summarise = staticmethod(summarise_boards)

    def infer(self, batch: Batch, options: MatchOptions) -> Tables:
        from plausibly.models.matches.infer import rate_labels

        return rate_labels(batch, options)

    def describe_run(self, run: Run) -> str | None:
        n = run.matches_fitted
        return f"{counted(n, 'row')} of matches fitted" if n else None
