"""What to read from some files, and how: the options of `plausibly load`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

from plausibly.errors import InputError
from plausibly.ingest.tables import PREDICTIONS, RANKINGS, Omitted
from plausibly.inputs import InputTable
from plausibly.wording import quoted

Layout = Literal["long", "choices", "grid", "pairs", "matrix"]

PAIR = ("model_a", "model_b", "winner")
# What a row can say of its whole ranking, in any layout.
OF_A_RANKING = ("case_id", "reader_id", "weight", "round", "omitted")
# The options and layouts that only some tables take.
_ONLY_FOR = {
    RANKINGS: (
        *("use", "higher_is_better", "case", "omitted", "label_names"),
        *("layout choices", "layout grid", "layout pairs"),
    ),
    PREDICTIONS: ("use", "label_names", "model", "layout grid", "layout matrix"),
}
_FOR_COLUMNS = ("column", "skip_rows", "missing", "higher_is_better")


@dataclass(frozen=True)
class Reading:
    """The table to fill, and the options. In `column`, a blank header says that there is none."""

    table: InputTable
    layout: Layout = "long"
    column: Mapping[str, str] = field(default_factory=dict)
    use: Sequence[str] = ()
    skip_rows: int = 0
    missing: Sequence[str] = ()
    higher_is_better: bool = False
    case: str | None = None
    omitted: Omitted | None = None
    sheet: str | None = None
    label_names: Path | None = None
    model: str | None = None
    encoding: str = "utf-8-sig"

    def __post_init__(self) -> None:
        if self.layout not in get_args(Layout):
            raise InputError(f"--layout is {self.layout!r}. Use {', '.join(get_args(Layout))}.")
        texts = [*self.column.values(), *self.use, *self.missing, self.case or ""]
        if odd := [text for text in texts if not isinstance(text, str)]:
            raise InputError(f"{odd[0]!r} is not text. Give each header, case or value as a str.")
        for option in f"layout {self.layout}", *(name for name, on in vars(self).items() if on):
            tables = [table.name for table, its in _ONLY_FOR.items() if option in its]
            if tables and self.table.name not in tables:
                flag = option.replace("_", "-")
                raise InputError(f"--{flag} is only for {' and '.join(tables)}. Leave it out.")
        if self.table is PREDICTIONS and self.label_names and self.layout != "matrix":
            raise InputError("--label-names names the columns of --layout matrix. Give that too.")
        if self.layout == "matrix" and self.column:
            raise InputError("--layout matrix has no headers. Leave out --column.")
        if self.use and not self.is_wide:
            raise InputError("--use picks the columns of --layout choices or grid. Give one.")
        if self.higher_is_better and self.layout in ("choices", "pairs"):
            raise InputError(f"--layout {self.layout} has no scores. Leave out --higher-is-better.")
        if self.skip_rows < 0:
            raise InputError(f"--skip-rows is {self.skip_rows}, but should be 0 or more.")
        for option, name in ("case", self.case), ("model", self.model):
            if name is not None and not name.strip():
                raise InputError(f"--{option} is blank. Give the {option} a name.")
        if unknown := [name for name in self.column if name not in self.columns]:
            raise InputError(
                f"--column names {quoted(unknown[0])}, which is none of {', '.join(self.columns)}. "
                f"Put Plausibly's name first, as in --column {self.columns[0]}=YOUR_HEADER."
            )

    @property
    def is_wide(self) -> bool:
        """Whether a ranking is spread over columns that have no fixed names."""
        return self.layout in ("choices", "grid")

    @property
    def has_scores(self) -> bool:
        """Whether a higher number is better."""
        return self.higher_is_better or self.table is PREDICTIONS

    @property
    def pick(self) -> str:
        """How to say which columns of a wide layout are meant."""
        name = (
            "" if self.table is PREDICTIONS else " Name a reader's with --column reader_id=HEADER."
        )
        return f"Pick the right columns with --use, or all with --use '*'.{name}"

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that are found by name."""
        if self.layout == "long":
            return self.table.columns
        if self.table is PREDICTIONS:
            return PREDICTIONS.unit
        return OF_A_RANKING + (PAIR if self.layout == "pairs" else ())

    @property
    def required(self) -> tuple[str, ...]:
        """Those of them that a file must have."""
        if self.table is PREDICTIONS:
            return tuple(name for name in self.columns if name != "model")
        if self.table is not RANKINGS:
            return self.table.required
        return {"long": ("label",), "pairs": PAIR}.get(self.layout, ())

    def refuse_arranging(self, name: str) -> None:
        """Fail if options say how to read columns, for a format that has none."""
        given = [option for option in _FOR_COLUMNS if getattr(self, option)]
        if given := given + ["layout"] * (self.layout != "long"):
            raise InputError(f"{name} has no columns. Leave out --{given[0].replace('_', '-')}.")
