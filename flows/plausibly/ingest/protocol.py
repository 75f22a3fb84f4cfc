"""The records that a load is driven by: a `Kind` for each input table, and its `Layout`s."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from plausibly.ingest.cells import Cells
from plausibly.ingest.checks import check_cells
from plausibly.ingest.formats.file import File
from plausibly.ingest.formats.table import Table
from plausibly.ingest.guesses import Content, guess_columns, has_few_labels
from plausibly.ingest.headers import USUAL, Columns
from plausibly.ingest.parts import Part, read_cells
from plausibly.ingest.reading import Changes, Reading
from plausibly.ingest.sample import Sample
from plausibly.inputs import InputTable


@dataclass(frozen=True, eq=False)
class Layout:
    """One way in which files arrange an input table's rows."""

    name: str  # as --layout gives it. Layouts of different tables may share one.
    tables: Sequence[InputTable]  # it gives rows of the first, of which the others' are made
    columns: Sequence[str]  # those that are found by their headers
    required: Sequence[str] = ()
    options: Sequence[str] = ()  # beyond those of its kind. With "use", the layout is wide.
    reshape: Callable[[Cells], None] | None = None  # to a row an answer
    read: Callable[[File, Reading], Cells] | None = None  # in place of the file's format
    other_names: Sequence[str] = ()
    fits_exports: bool = False  # so naming it does not make a tool's export an ordinary table

    # How its columns are found.
    usual: Mapping[str, Sequence[str]] = field(default_factory=USUAL.copy)  # if ours is absent
    preferred: Mapping[str, Sequence[str]] = field(default_factory=dict)  # even beside ours
    renamed: Mapping[str, str] = field(default_factory=dict)  # other names that --column takes
    find_columns: Callable[[Columns], None] | None = None  # by any rule that those can't state
    # Whether a column's cells bear out a usual header, which could also be a label.
    bears_out: Callable[[str, pl.Series], bool] | None = None
    hint: str = ""  # what else to try where a column is missing

    # How it is recognised: by headers, of which it returns those that it reads, or by its cells.
    recognise: Callable[[Sample], list[str] | None] | None = None
    holds: Sequence[Content] = ()
    lookalikes: Sequence[str] = ()  # the layouts of the files that are often taken for this one

    # What it says of its answers.
    has_labels_in_header: bool = False
    has_lists: bool = True  # a cell may hold several labels
    has_a_row_a_case: bool = False
    is_comparison: bool = False  # a reader sees only some labels, and ranks a case many times
    is_poll: bool = False  # a file is often one case, which everyone ranks

    @classmethod
    def long(cls, table: InputTable) -> "Layout":
        """Return the layout in which a file's rows and columns are the table's own."""
        return cls("long", [table], table.columns, table.required)

    @property
    def is_wide(self) -> bool:
        """Whether answers are spread over columns that have no fixed names."""
        return "use" in self.options


@dataclass(frozen=True, eq=False)
class Kind:
    """How an input table is loaded, in whatever layout. The steps are in their order."""

    table: InputTable
    layouts: Sequence[Layout]  # the first is the default. The registry adds those that name it.
    options: Sequence[str] = ()  # that it takes in any layout, and that not every table takes
    # The columns in which rows differ, if each row is evidence, so that few may be skipped.
    distinct: Sequence[str] = ()
    # Columns that are read only where --column names them, for the rows `beside` its own.
    further: Sequence[str] = ()
    reads_missing: bool = False  # itself, since to it a blank cell may be an answer
    text: type[pl.DataType] = pl.String  # or Categorical, for many millions of rows

    # For each file: its cells; the options that may read it, if that fails; and its checked rows.
    read: Callable[[File, Table | Cells, Reading], Cells] = read_cells
    guess: Callable[[Table, Reading], Changes] = guess_columns
    check: Callable[[Cells], pl.DataFrame] = check_cells
    is_plausible: Callable[[Cells], bool] = has_few_labels  # or else a guess is not offered

    # For all the files' rows together, before and after exact duplicates are dropped.
    settle: Callable[[pl.DataFrame, Reading], pl.DataFrame] | None = None
    merge: Callable[[Sequence[Part], pl.DataFrame], pl.DataFrame] | None = None
