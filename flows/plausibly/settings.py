"""The options of a run: one validated object for the command, the flow and plausibly.toml."""

import json
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from plausibly.errors import InputError
from plausibly.files import ExportFormat
from plausibly.inputs import Omitted

Unlisted = Literal["pooled", "each", "none"]
Half = Literal["rankings", "documents"]
Device = Literal["auto", "cpu", "gpu"]

# Raise this with each corrected result: it makes the next run refit every case.
METHOD = 1
# The options that a case's numbers depend on.
MODEL = (
    *("reliability", "omitted", "unlisted", "prior_shape"),
    *("seed", "chains", "warmup", "draws", "keep_draws"),
)
# The same two things for documents.
DOCUMENT_METHOD = 1
DOCUMENT_MODEL = ("seed", "classes", "textbook", "word_prior", "class_prior", "sweeps")
# The two ways to name a cluster. A flag for either overrides both.
CLUSTER = {"scheduler", "workers"}


class Settings(BaseModel):
    """The options of a run."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    analysis: str = "main"
    """The schema that gets the result views, so that other settings can live side by side."""
    reliability: int = Field(default=1, ge=1, le=10_000)
    """Count each ranking this many times."""
    omitted: Omitted = "below"
    """A label that a reader left out lost to all they listed (below), or was not shown (unseen)."""
    unlisted: Unlisted = "pooled"
    """Labels that no reader of a case listed share one prior, keep one each, or are left out."""
    prior_shape: float = Field(default=1.0, ge=0.01, le=10_000)
    """Gamma shape of each label's prior."""
    seed: int = Field(default=0, ge=0, lt=2**63)
    """Seed of the random numbers."""
    chains: int = Field(default=4, ge=1, le=64)
    """Markov chains for each case."""
    warmup: int = Field(default=50, ge=0, le=100_000)
    """Sweeps that each chain discards."""
    draws: int = Field(default=400, ge=4, le=100_000)
    """Draws that each chain keeps. An unconverged case gets up to 16 times as many."""
    keep_draws: int = Field(default=0, ge=0, le=100_000)
    """Store this many posterior draws a case, in plausibility_draws."""
    classes: int | None = Field(default=None, ge=1, le=10_000)
    """Number of document classes. Those beyond the known ones are discovered."""
    textbook: bool = False
    """Label documents by the textbook model: raw counts, uniform priors, no calibration."""
    word_prior: float | None = Field(default=None, ge=1e-6, le=1e6)
    """Pseudo-count of the average word in each class. Chosen, or 1 under --textbook."""
    class_prior: float | None = Field(default=None, ge=1e-6, le=1e9)
    """Pseudo-count of each class. Chosen, or 1 under --textbook."""
    sweeps: int | None = Field(default=None, ge=1, le=100_000)
    """Sweeps over the documents in each chain: 5, or 60 to discover, or 200 under --textbook."""
    only: Half | None = None
    """Run one half, and carry the other's results forward."""
    rankings: str = "rankings"
    """The table or view of rankings, as name or schema.name, or none."""
    labels: str = "labels"
    """The table or view that is the catalogue, or none for every label in the rankings."""
    documents: str = "documents"
    """The table or view of documents, or none."""
    word_counts: str = "word_counts"
    """The table or view of word counts, or none."""
    predictions: str = "predictions"
    """The table or view of models' predictions, or none."""
    device: Device = "auto"
    """Where to sample. Asking for a gpu where there is none is an error."""
    scheduler: str | None = Field(default=None, min_length=1)
    """Sample on the Dask cluster at this address."""
    workers: int | None = Field(default=None, ge=1, le=256)
    """Sample on a local Dask cluster of this many processes."""
    export: str | None = None
    """After publishing, export to this folder, or to a snapshot if it ends in .duckdb."""
    export_format: ExportFormat = "parquet"
    """The format of the files in that folder."""
    full: bool = False
    """Refit unchanged cases and documents too."""
    max_loss: float = Field(default=0.25, ge=0, le=1)
    """Fail if over this share of the results would vanish, or of rankings is rejected."""
    strict: bool = False
    """Fail on any rejected ranking, document or prediction."""

    @field_validator("analysis")
    @classmethod
    def _is_a_plain_name(cls, name: str) -> str:
        name = name.lower()
        if not re.fullmatch("[a-z][a-z0-9_]{0,62}", name):
            raise ValueError("should be a letter, then up to 62 letters, digits or underscores")
        if name in ("temp", "system", "information_schema", "pg_catalog"):
            raise ValueError("should not be a name that DuckDB keeps for itself")
        return name

    @field_validator("export", mode="before")
    @classmethod
    def _as_text(cls, path: object) -> object:
        return str(path) if isinstance(path, Path) else path

    @field_validator("workers")
    @classmethod
    def _is_alone(cls, workers: int | None, others: ValidationInfo) -> int | None:
        if workers and others.data.get("scheduler"):
            raise ValueError("a --scheduler has its own workers. Give only one of the two")
        return workers

    @property
    def model(self) -> str:
        """Everything but its own data that a case's numbers depend on, as text to hash."""
        return json.dumps([METHOD, *(getattr(self, name) for name in MODEL)])

    @property
    def document_model(self) -> str:
        """The same for the documents."""
        return json.dumps([DOCUMENT_METHOD, *(getattr(self, name) for name in DOCUMENT_MODEL)])


def read_settings(db: Path, given: Mapping[str, object]) -> Settings:
    """Lay the options given (None is not given) over those in plausibly.toml beside `db`."""
    path = db.parent / "plausibly.toml"
    try:
        written = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise InputError(
            f'{path}: {error}. Write UTF-8 lines such as omitted = "unseen".'
        ) from None
    given = {name: value for name, value in given.items() if value is not None}
    written = {name.replace("-", "_"): value for name, value in written.items()}
    if given.keys() & CLUSTER:
        written = {name: value for name, value in written.items() if name not in CLUSTER}
    if isinstance(export := written.get("export"), str) and export:
        # A scheduled run starts in no particular folder.
        written["export"] = str(path.parent / Path(export).expanduser())
    try:
        return Settings.model_validate(written | given)
    except ValidationError as error:
        in_file = error.errors()[0]["loc"][0] not in given
        raise InputError(explain(error, f"{path}: " if in_file else "--")) from None


def checked_settings(given: Mapping[str, object]) -> Settings:
    """Return the settings for a Python call that has no warehouse."""
    try:
        return Settings.model_validate({k: v for k, v in given.items() if v is not None})
    except ValidationError as error:
        raise InputError(explain(error)) from None


def changed_options(
    before: Mapping[str, object], now: Mapping[str, object], names: Iterable[str]
) -> str:
    """Word the differences, as in "reliability 1 → 3". An option that a run lacked is none."""
    return ", ".join(
        f"{name.replace('_', '-')} {before[name]} → {now[name]}".replace("None", "default")
        for name in names
        if name in before and before[name] != now[name]
    )


def explain(error: ValidationError, prefix: str = "--") -> str:
    """Word the first fault in some settings."""
    fault = error.errors()[0]
    option = prefix + str(fault["loc"][0]).replace("_", "-")
    if fault["type"] == "extra_forbidden":
        return f"{option} is not an option. `plausibly run --help` lists them."
    rule = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return f"{option} is {fault['input']!r}, but {rule}."
