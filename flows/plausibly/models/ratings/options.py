"""What a run can be told about fitting ratings."""

from plausibly.models.protocol import ChainCount, DrawCount, Options, Seed, Trusted, Warmup
from plausibly.models.relearning import Relearn


class RatingOptions(Options):
    """The options of the ratings' model. A change to any hashed one fits every question again."""

    method = 2
    unhashed = ("relearn",)

    trusted: Trusted = []  # noqa: RUF012
    seed: Seed = 0
    chains: ChainCount = 4
    warmup: Warmup = 50
    draws: DrawCount = 400
    relearn: Relearn = None
