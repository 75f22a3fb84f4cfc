"""Matches between two labels, to leaderboards under the model of Rao and Kupper."""

from plausibly.ingest.tables import MATCHES
from plausibly.models.matches.options import MatchOptions
from plausibly.models.matches.stage import TOURNAMENTS, stage_matches
from plausibly.models.matches.summary import summarise_boards
from plausibly.models.protocol import Batch, Model, Tables
from plausibly.runs import Run
from plausibly.wording import counted


class MatchModel(Model[MatchOptions]):
    """Fits all the matches together, as one unit."""

    options = MatchOptions
    only = "matches"
    noun = "match"
    inputs = (MATCHES,)
    outputs = (
        *("leaderboard", "win_probabilities", "match_effects", "match_predictions"),
        *("leaderboard_history", "next_matches", "leaderboard_at"),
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
