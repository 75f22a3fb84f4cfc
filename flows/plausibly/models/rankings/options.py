"""What a run can be told about fitting rankings."""

import warnings
from typing import Literal

from pydantic import Field, field_serializer

from plausibly.ingest.tables import Omitted
from plausibly.models.protocol import ChainCount, DrawCount, Options, Seed, Warmup
from plausibly.models.relearning import Relearn

# Pydantic's models have a deprecated method of that name, which neither we nor Prefect call.
warnings.filterwarnings(
    "ignore", 'Field name "validate" in "(RankingOptions|RefreshModel)" shadows'
)

# Giving an option that describes the flat prior asks for that prior.
_OF_THE_FLAT_PRIOR = {"reliability", "unlisted", "prior_shape"}


class RankingOptions(Options):
    """The options of the rankings' model. A change to any hashed one refits every case."""

    method = 2
    unhashed = "validate", "relearn"

    reliability: int = Field(default=1, ge=1, le=10_000)
    """Count each ranking this many times."""
    omitted: Omitted | None = Field(
        default=None,
        description="A label that a reader left out lost to all they listed (below), or was not "
        "shown (unseen). By default it is below, unless the rankings show otherwise.",
    )
    unlisted: Literal["pooled", "each", "none"] = "pooled"
    """Labels that no reader of a case listed share one prior, keep one each, or are left out."""
    prior_shape: float = Field(default=1.0, ge=0.01, le=10_000)
    """Gamma shape of each label's prior."""
    seed: Seed = 0
    chains: ChainCount = 4
    warmup: Warmup = 50
    draws: DrawCount = 400
    keep_draws: int = Field(default=0, ge=0, le=100_000)
    """Store this many posterior draws a case, in plausibility_draws. Raises --draws if it must."""
    learn: bool | None = Field(
        default=None,
        description="Learn base rates, confusions and each reader's skill from all cases, and use "
        "the gold. By default the data decide, but --reliability, --unlisted or --prior-shape "
        "means --no-learn.",
    )
    validate: bool = False  # type: ignore[assignment]
    """Hide readers, predict them, and publish fit_checks. A run that learns always does."""
    relearn: Relearn = None

    @property
    def learns(self) -> bool | None:
        """Whether to learn across cases, or None to let the data decide."""
        asks_for_flat = self.learn is None and self.model_fields_set & _OF_THE_FLAT_PRIOR
        return False if asks_for_flat else self.learn

    @field_serializer("learn")
    def _as_meant(self, learn: bool | None) -> bool | None:
        """A run's record can't show that an option was given, if it was given its default."""
        shows = self.model_dump(include=_OF_THE_FLAT_PRIOR, exclude_defaults=True)
        return learn if shows else self.learns

    @property
    def fingerprint(self) -> str:
        """Whether a case is learned, and how its omissions are read, is hashed with the case."""
        settled = self.model_copy(update={"learn": None, "omitted": self.omitted or "below"})
        return super(RankingOptions, settled).fingerprint
