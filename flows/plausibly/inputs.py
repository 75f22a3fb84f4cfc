"""What an input table is, as files, the warehouse and the models all know it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import polars as pl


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
    # The column that holds a file's path and a number, where nothing else identifies a unit.
    numbered: str | None = None
    vector: str | None = None  # a column of lists of numbers, which is too bulky to stage
    family: str | None = None  # how the names begin of any further columns, which hold numbers
    # The columns that say which thing an id names. If they differ, the id was used again.
    identity: tuple[str, ...] = ()
    outcome: str | None = None  # what is found out about that thing, perhaps only later
    may_append: bool = False  # whether rows with a stored unit's id can be further ones

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that Plausibly reads."""
        return self.required + self.optional

    def columns_among(self, names: Iterable[str]) -> list[str]:
        """Return its columns, and then those of these names that belong to its family."""
        family = {its for its in names if self.family and its.startswith(self.family)}
        return [*self.columns, *sorted(family - {self.family})]

    def is_number(self, name: str) -> bool:
        """Whether one of `columns_among` holds a number."""
        return name != self.vector and (name in self.types or name not in self.columns)

    @property
    def kind(self) -> str:
        """Its name on the command line."""
        return self.name.replace("_", "-")

    @property
    def is_reserved(self) -> bool:
        """Whether no other table may have its name."""
        return self.if_unrelated is None


class Blanked(NamedTuple):
    """Values that a load takes for blank, and so clears where an earlier load stored them."""

    values: Sequence[str]
    ids: "pl.DataFrame | None"  # of the rows that it has; None if the table has no ids
