"""The options of the matches' model."""

from typing import Literal

from plausibly.models.protocol import ChainCount, DrawCount, Options, Seed, Trusted, Warmup


class MatchOptions(Options):
    """A change to any option of the matches' model fits the leaderboards again."""

    method = 2

    drift: Literal["auto", "none"] = "auto"
    """Whether strengths may move in time, where matches have played_at. auto learns how fast."""
    trusted: Trusted = []  # noqa: RUF012
    seed: Seed = 0
    chains: ChainCount = 4
    warmup: Warmup = 50
    draws: DrawCount = 400
