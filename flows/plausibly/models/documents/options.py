"""What a run can be told about labelling documents."""

from pydantic import Field

from plausibly.models.protocol import Options, Seed
from plausibly.models.relearning import Relearn


class DocumentOptions(Options):
    """The options of the documents' model. A change to any hashed one labels them again."""

    method = 2
    unhashed = "relearn", "embed"  # the model's content is hashed, and not its name

    seed: Seed = 0
    classes: int | None = Field(default=None, ge=1, le=10_000)
    """Number of document classes. Those beyond the known ones are discovered."""
    textbook: bool = False
    """Label documents by the textbook model: raw counts, uniform priors, no calibration."""
    word_prior: float | None = Field(default=None, ge=1e-6, le=1e6)
    """Pseudo-count of the average word in each class. Chosen, or 1 under --textbook."""
    class_prior: float | None = Field(default=None, ge=1e-6, le=1e9)
    """Pseudo-count of each class. Chosen, or 1 under --textbook."""
    sweeps: int | None = Field(default=None, ge=1, le=100_000)
    """Sweeps in each chain, rounded up to fives: 5, or 60 to discover, or 200 under --textbook."""
    embed: str | None = Field(default=None, min_length=1)
    """Embed the texts with this ONNX sentence model: a Hugging Face name, a folder, or none."""
    relearn: Relearn = None
