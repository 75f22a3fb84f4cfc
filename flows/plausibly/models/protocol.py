"""What a model is, which is all that the pipeline knows of one."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, ClassVar, Generic, Literal, TypeAlias, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from plausibly.inputs import InputTable
from plausibly.runs import Run
from plausibly.warehouse.history import History
from plausibly.warehouse.saved import Revised, Saved
from plausibly.warehouse.sql import Relation
from plausibly.warehouse.staging import Link, Losses, Published, Rejects, Staging, Units

if TYPE_CHECKING:
    import polars as pl

Device = Literal["auto", "cpu", "gpu"]
Seed = Annotated[int, Field(ge=0, lt=2**63, description="Seed of the random numbers.")]
ChainCount = Annotated[int, Field(ge=1, le=64, description="Markov chains for each case or board.")]
Warmup = Annotated[int, Field(ge=0, le=100_000, description="Sweeps that each chain discards.")]
DrawCount = Annotated[
    int,
    Field(
        ge=4,
        le=100_000,
        description="Draws that each chain keeps. An unconverged fit gets up to 16 times as many.",
    ),
]
Trusted = Annotated[
    list[str],
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
    Field(
        description="The readers of ratings and matches whose view is the one wanted, as in "
        "'human:*'. The others only help to predict them. Repeat it for more."
    ),
]
Tables: TypeAlias = "Mapping[str, pl.DataFrame]"


class Options(BaseModel):
    """All that a model's numbers depend on, beside its data. Each field is an option of a run."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    # Raise this with each corrected result: it makes the next run refit every unit.
    method: ClassVar[int] = 1
    # The fields that say what to do, and change no number.
    unhashed: ClassVar[tuple[str, ...]] = ()

    @property
    def fingerprint(self) -> str:
        """The options as text to hash. A new one at its default leaves the text as it was."""
        fields = type(self).model_fields
        given = {name: option for name, option in self if option != fields[name].default}
        hashed = sorted(given.keys() - {*self.unhashed})
        return json.dumps([self.method, *([name, given[name]] for name in hashed)])


@dataclass(frozen=True)
class Work:
    """Units to sample. The pipeline deals the changed ones into batches, and publishes results."""

    units: Units
    noun: str  # what the units' `size` counts
    doing: str = "Fitting"  # begins the message that announces it
    task: str = "sample {nth} of {n}: {size}"  # names a batch in Prefect
    # The tables of a batch: its units' rows of these,
    rows: Mapping[str, Relation] = field(default_factory=dict)
    # all the rows of these,
    shared: Mapping[str, Relation] = field(default_factory=dict)
    # and results of earlier models, from this run where it sampled them.
    links: Sequence[Link] = ()
    learned: Sequence[str] | None = None  # the tables of `learn` that `infer` needs, if not all
    most_rows: int | None = None  # in a batch, if that is fewer than are usual on the device


@dataclass(frozen=True)
class Staged:
    """What a model found in its input."""

    used: int = 0  # of the things that its `noun` names
    rejects: Rejects = field(default_factory=Rejects)
    losses: Losses = field(default_factory=Losses)
    # The rejects of the model's further inputs, which only --strict stops a run for.
    other_rejects: Mapping[InputTable, Rejects] = field(default_factory=dict)
    # Cleaned input, by the history table that keeps it.
    cleaned: Mapping[str, Saved | Revised] = field(default_factory=dict)
    notes: Mapping[str, Saved | Revised] = field(default_factory=dict)  # likewise, for its next run
    prepare: Work | None = None  # the later steps get its results through their links
    # Each batch of `infer` gets among its tables the results of the units of `learn` that its rows
    # name, or of the only one. Put their `content_hash` into the hashes of the units of `infer`.
    learn: Work | None = None
    infer: Work | None = None  # with none, the published results are carried forward
    fault: str | None = None  # why the run must stop
    obstacle: str | None = None  # why this model can't go on; the others may
    warnings: Sequence[str] = ()
    status: Sequence[str] = ()  # its lines in `plausibly status`
    record: Mapping[str, object] = field(default_factory=dict)  # its columns of `runs`

    @property
    def works(self) -> dict[str, Work]:
        """The work to do, in order, by the name of the model's method."""
        works = {"prepare": self.prepare, "learn": self.learn, "infer": self.infer}
        return {name: work for name, work in works.items() if work}

    @property
    def waiting(self) -> int:
        """How many things wait to be sampled."""
        return max((work.units.changed for work in self.works.values()), default=0)

    @property
    def all_rejects(self) -> list[Rejects]:
        """The rejects of each input table that has any."""
        return [rejects for rejects in (self.rejects, *self.other_rejects.values()) if rejects.n]


@dataclass(frozen=True)
class Batch:
    """All that a sampler gets. It may be on a machine that has none of the run's files."""

    tables: Tables
    device: Device
    progress: Callable[[float], object]  # to call with each further part of its `size` that is done


@dataclass(frozen=True)
class Summary:
    """What a model has published."""

    lines: Sequence[tuple[int, str]] = ()  # a count, and what it counts
    unconverged: int = 0  # of its units
    warnings: Sequence[str] = ()  # for every run, and for `plausibly status`
    caveats: Sequence[str] = ()  # only for a run that sampled for this model
    suggestion: tuple[str, str] | None = None  # what to look at, and a query with a {schema}
    advice: str | None = None  # what another option would add; a run at the terminal ends with it
    record: Mapping[str, object] = field(default_factory=dict)  # if `Staged` has no other


ModelOptions = TypeVar("ModelOptions", bound=Options)


class Model(ABC, Generic[ModelOptions]):
    """A model. Its module loads with every run's options, so it imports JAX only to sample."""

    options: type[ModelOptions]
    only: ClassVar[str | None]  # the value of --only that runs it; None for every value
    noun: ClassVar[str]  # one thing of its input, and its `kind` in the view rejects
    inputs: ClassVar[Sequence[InputTable]]
    outputs: ClassVar[Sequence[str]]  # its files in sql/marts/
    history: ClassVar[Sequence[History]]  # its tables in the schema _plausibly
    stands_alone: ClassVar[bool] = True  # whether its input alone is worth a run

    @property
    def reject_kinds(self) -> list[str]:
        """The values of `kind` that its rows in the view rejects may have."""
        return [self.noun, *(table.name for table in self.inputs[1:])]

    @abstractmethod
    def stage(self, staging: Staging, options: ModelOptions) -> Staged:
        """Clean the input in SQL, reject what can't be used, and find the units that changed."""

    def fingerprint_files(self, staging: Staging, options: ModelOptions) -> str:
        """Return text that changes with any file that `stage` reads. Most read only tables."""
        return ""

    def prepare(self, batch: Batch, options: ModelOptions) -> Tables:
        """Return what is costly to work out for some units, and so is kept between runs."""
        raise NotImplementedError

    def learn(self, batch: Batch, options: ModelOptions) -> Tables:
        """Return the parameters that all units share, as rows for their history tables."""
        raise NotImplementedError

    def infer(self, batch: Batch, options: ModelOptions) -> Tables:
        """Return some units' results, as rows for their history tables."""
        raise NotImplementedError

    @abstractmethod
    def summarise(self, published: Published, options: ModelOptions) -> Summary:
        """Count what stands published."""

    def describe_run(self, run: Run) -> str | None:
        """Say what a published run did for this model, if anything."""
        return None

    def forget(self, staging: Staging, first_kept: int) -> None:
        """After a prune, take deleted input out of the results that outlive it."""
        return

    def check_load(self, staging: Staging, table: InputTable) -> Sequence[str]:
        """Return warnings about what loading one of its inputs has done to the others."""
        return ()
