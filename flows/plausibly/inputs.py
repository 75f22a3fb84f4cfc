"""What an input table is, as files, the warehouse and the models all know it."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, eq=False)
class InputTable:
    """An input table. Rows that agree on `unit` are replaced together, and called a `noun`."""

    name: str
    noun: str
    required: tuple[str, ...]
    optional: tuple[str, ...]
    unit: tuple[str, ...]
    answer: tuple[str, ...]  # a row that lacks one of these says nothing, and is skipped
    help: str  # of the option that names a team's own table in its place
    types: Mapping[str, str] = field(default_factory=dict)  # of the columns that are not text
    merges: bool = False  # a loaded row fills in the stored one, instead of replacing it
    # What a run goes without, and warns of, if an unrelated table has this name. With none, the
    # name is reserved: such a table stops the run, and the first load makes this one.
    if_unrelated: str | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that Plausibly reads."""
        return self.required + self.optional

    @property
    def kind(self) -> str:
        """Its name on the command line."""
        return self.name.replace("_", "-")

    @property
    def is_reserved(self) -> bool:
        """Whether no other table may have its name."""
        return self.if_unrelated is None
