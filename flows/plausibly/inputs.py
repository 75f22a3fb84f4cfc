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
    is_made_with_the_others: bool = False  # a load of any such table makes them all
    types: Mapping[str, str] = field(default_factory=dict)  # of the columns that are not text
    merges: bool = False  # a loaded row fills in the stored one, instead of replacing it
    # The column that holds a file's path and a number, where nothing else identifies a unit.
    numbered: str | None = None
    # Columns that a table gets only with their first values, since programs insert by position.
    late: tuple[str, ...] = ()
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

    def family_among(self, names: Iterable[str]) -> list[str]:
        """Return the names that belong to the table's family of further columns."""
        prefix = self.family
        return sorted({name for name in names if prefix and name.startswith(prefix)} - {prefix})

    def columns_among(self, names: Iterable[str]) -> list[str]:
        """Return the table's columns, and then the names that belong to its family."""
        return [*self.columns, *self.family_among(names)]

    def is_number(self, name: str) -> bool:
        """Whether a column of the table, or of its family, holds a number."""
        return self.types.get(name) in ("double", "bigint") or name not in self.columns

    @property
    def kind(self) -> str:
        """The table's name on the command line."""
        return self.name.replace("_", "-")


class Blanked(NamedTuple):
    """Values that a load takes for blank, and so clears where an earlier load stored them."""

    values: Sequence[str]
    ids: "pl.DataFrame | None"  # of the load's rows; None if the table has no ids
