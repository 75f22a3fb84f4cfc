"""The options of a run: the models' own, a name for each input, and those of the pipeline.

The flags, the flow's parameters, plausibly.toml and the manual's table all come from `Settings`.
"""

import json
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field, ValidationError, ValidationInfo, create_model, field_validator

from plausibly.environment import conceal, expand, is_address
from plausibly.errors import InputError
from plausibly.files import ExportFormat, refuse_address
from plausibly.ingest.sources import Source, parse_sources
from plausibly.models.protocol import Device, Model, Options
from plausibly.models.registry import INPUTS, MODELS

# The two ways to name a cluster. A flag for either overrides both.
CLUSTER = {"scheduler", "workers"}
_FILE = "plausibly.toml"

if TYPE_CHECKING:
    Only = str
    _Declared = Options
else:
    Only = Literal[*dict.fromkeys(model.only for model in MODELS if model.only)]
    _Declared = create_model(
        "Declared",
        # Pydantic lists the fields of the last base first.
        __base__=tuple(model.options for model in MODELS[::-1] if model.options is not Options),
        **{table.name: (str, Field(table.name, description=table.help)) for table in INPUTS},
    )


class Settings(_Declared):
    """The options of a run."""

    analysis: str = "main"
    """The schema that gets the result views: letters, digits and underscores."""
    only: Only | None = None
    """Run one model, and carry the others' results forward. Predictions go with the rankings."""
    device: Device = "auto"
    """Where to sample. Asking for a gpu where there is none is an error."""
    scheduler: str | None = Field(default=None, min_length=1)
    """Sample on the Dask cluster at this address."""
    workers: int | None = Field(default=None, ge=1, le=256)
    """Sample on a local Dask cluster of this many processes, up to 256."""
    export: str | None = None
    """After publishing, export to this folder, .duckdb snapshot or postgresql:// address."""
    export_format: ExportFormat = "parquet"
    """The format of the files in that folder."""
    export_schema: str | None = None
    """The schema in Postgres. By default plausibly, or for another analysis plausibly_NAME."""
    skip_sources: bool = False
    """Use the input tables as they are, and don't mirror the sources of plausibly.toml."""
    full: bool = False
    """Refit unchanged cases, documents, matches and ratings too."""
    max_loss: float = Field(
        default=0.25,
        ge=0,
        le=1,
        description="Fail if over this share of results would vanish, or of rankings, ratings or "
        "matches is rejected.",
    )
    strict: bool = False
    """Fail on any rejected ranking, rating, gold label, document, prediction or match."""
    log_records: bool = False
    """Let the warnings and errors that Prefect gets quote ids, labels and texts."""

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
    def _as_safe_text(cls, place: object) -> object:
        return conceal(expand(str(place), strict=False)) if isinstance(place, str | Path) else place

    @field_validator("workers")
    @classmethod
    def _is_alone(cls, workers: int | None, others: ValidationInfo) -> int | None:
        if workers and others.data.get("scheduler"):
            raise ValueError("a --scheduler has its own workers. Give only one of the two")
        return workers

    @classmethod
    def stored(cls, text: str) -> Self:
        """Read a run's settings. What only another release understands takes its default."""
        defaults = cls().model_dump()
        values = {n: value for n, value in json.loads(text).items() if value != defaults.get(n)}
        try:
            return cls(**values)
        except ValidationError as error:
            strange = {fault["loc"][0] for fault in error.errors()}
            return cls(**{name: value for name, value in values.items() if name not in strange})

    @property
    def models(self) -> list[Model[Any]]:
        """The models that run."""
        return [model for model in MODELS if not self.only or model.only in (None, self.only)]

    @property
    def sources(self) -> dict[str, str]:
        """The table or view to read for each input."""
        return {table.name: getattr(self, table.name) for table in INPUTS}

    def options_of(self, model: Model[Any]) -> Options:
        """Return a model's own options, which still know whether the user gave them."""
        given = self.model_dump(include=set(model.options.model_fields), exclude_unset=True)
        options: Options = model.options(**given)
        return options


def read_settings(db: Path, given: Mapping[str, object]) -> Settings:
    """Lay the options given (None is not given) over those in plausibly.toml beside `db`."""
    path, written = db.parent / _FILE, _read_file(db)
    given = {name: value for name, value in given.items() if value is not None}
    written.pop("source", None)
    if not is_address(export := str(given.get("export"))):
        refuse_address("--export", export)
    if given.keys() & CLUSTER:
        written = {name: value for name, value in written.items() if name not in CLUSTER}
    if isinstance(place := written.get("export"), str) and place:
        written["export"] = anchored(place, path.parent, f"{path}: export")
    try:
        return Settings.model_validate(written | given)
    except ValidationError as error:
        in_file = error.errors()[0]["loc"][0] not in given
        raise InputError(explain(error, f"{path}: " if in_file else "--")) from None


def read_sources(db: Path) -> list[Source]:
    """Return the [[source]] entries of plausibly.toml beside `db`."""
    return parse_sources(_read_file(db).get("source", []), INPUTS, db.absolute().parent)


def anchored(export: str, folder: Path, option: str) -> str:
    """Start a relative export from `folder`, as a scheduled run starts in no particular one."""
    export = expand(export, strict=False)
    if is_address(export) or export.startswith("${"):
        return conceal(export)
    refuse_address(option, export)
    return str(folder / Path(export).expanduser())


def _read_file(db: Path) -> dict[str, Any]:
    path = db.parent / _FILE
    try:
        written = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise InputError(
            f'{path}: {error}. Write UTF-8 lines such as omitted = "unseen".'
        ) from None
    return {name.replace("-", "_"): value for name, value in written.items()}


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
