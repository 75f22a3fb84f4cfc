"""What a run can be told about fitting matches."""

from plausibly.models.protocol import Chains, Draws, Options, Seed, Warmup


class MatchOptions(Options):
    """The options of the matches' model. A change to any fits the leaderboards again."""

    seed: Seed = 0
    chains: Chains = 4
    warmup: Warmup = 50
    draws: Draws = 400
