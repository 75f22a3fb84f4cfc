"""The options of the rankings' model."""

from typing import Literal

from pydantic import Field

from plausibly.ingest.tables import Omitted
from plausibly.models.protocol import Options, Seed


class RankingOptions(Options):
    """A change to any of these refits every case."""

    n_positional = 9

    reliability: int = Field(default=1, ge=1, le=10_000)
    """Count each ranking this many times."""
    omitted: Omitted = "below"
    """A label that a reader left out lost to all they listed (below), or was not shown (unseen)."""
    unlisted: Literal["pooled", "each", "none"] = "pooled"
    """Labels that no reader of a case listed share one prior, keep one each, or are left out."""
    prior_shape: float = Field(default=1.0, ge=0.01, le=10_000)
    """Gamma shape of each label's prior."""
    seed: Seed = 0
    chains: int = Field(default=4, ge=1, le=64)
    """Markov chains for each case."""
    warmup: int = Field(default=50, ge=0, le=100_000)
    """Sweeps that each chain discards."""
    draws: int = Field(default=400, ge=4, le=100_000)
    """Draws that each chain keeps. An unconverged case gets up to 16 times as many."""
    keep_draws: int = Field(default=0, ge=0, le=100_000)
    """Store this many posterior draws a case, in plausibility_draws. Raises --draws if it must."""
