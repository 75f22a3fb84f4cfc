"""What to read from some files, and how: the options of `plausibly load`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from plausibly.errors import InputError
from plausibly.ingest.tables import Omitted
from plausibly.inputs import InputTable
from plausibly.wording import quoted

if TYPE_CHECKING:
    from plausibly.ingest.protocol import Kind, Layout

# What a user says of rows that could be either further ones or corrections of stored ones.
Intent = Literal["append", "update"]
Changes = Mapping[str, Any]  # to some options, and perhaps to the `table`
_OF_ANY_TABLE = "where", "no_header", "skip_rows", "sheet", "format", "encoding"


class MisfitError(InputError):
    """A table may mean something else than it was read as, and with `changes` it may be read so.

    Raised, it stops a load. Among the `doubts` of some cells, it warns.
    """

    def __init__(self, message: str, **changes: object) -> None:
        super().__init__(message)
        self.changes: Changes = changes
        self.remedy: Reading | None = None  # once the changes have been seen to read the table


@dataclass(frozen=True, kw_only=True)
class LoadOptions:
    """The options, but for the layout. In `column`, a blank header says that there is none."""

    column: Mapping[str, str] = field(default_factory=dict)
    use: Sequence[str] = ()
    split: str | None = None
    ordered: bool = False
    where: Sequence[str] = ()  # each HEADER=VALUE
    no_header: bool = False
    skip_rows: int = 0
    missing: Sequence[str] = ()
    scale: Sequence[str] = ()  # each the words of one scale, with commas between them
    higher_is_better: bool = False
    case: str | None = None
    omitted: Omitted | None = None
    sheet: str | None = None
    label_names: Path | None = None
    model: str | None = None
    format: str | None = None
    encoding: str = "utf-8-sig"
    as_is: bool = False


@dataclass(frozen=True)
class Reading(LoadOptions):
    """The kind of table to fill, the files' layout, and the options."""

    kind: "Kind"
    layout: "Layout"

    @classmethod
    def of(cls, table: InputTable, **options: Any) -> "Reading":  # noqa: ANN401
        """Check options as flags, plausibly.toml or Python give them. None is not given."""
        from plausibly.ingest import registry  # whose layouts import this module, and Polars

        given = {name: value for name, value in options.items() if value is not None}
        for name in given.keys() & {"column", "use", "where", "missing", "scale"}:
            given[name] = _as_list(given[name])
        if not all("," in str(words) for words in given.get("scale", ())):  # a list of its words
            words = (str(word).replace('"', '""') for word in given["scale"])
            given["scale"] = [",".join(f'"{w}"' if {*w} & {*',"'} else w for w in words)]
        kind = registry.kind_of(table)
        layouts = {n: layout for layout in kind.layouts for n in (layout.name, *layout.other_names)}
        name = given.pop("layout", kind.layouts[0].name)
        if not (layout := layouts.get(name)):
            others = " and ".join(registry.takers(f"layout {name}"))
            cause = f"{name} is only for {others}" if others else f"is {name!r}"
            raise InputError(f"--layout {cause}. Use {', '.join(layouts)}.")
        given["column"] = _headers(given.get("column", []), layout.renamed)
        reading = cls(kind, layout, **given)
        for option in (o for o in reading.options if o not in (*kind.options, *layout.options)):
            if able := ", ".join(other.name for other in kind.layouts if option in other.options):
                raise InputError(f"{_flag(option)} needs another --layout. Give one of {able}.")
            if tables := " and ".join(registry.takers(option)):
                raise InputError(f"{_flag(option)} is only for {tables}. Leave it out.")
        return reading

    def __post_init__(self) -> None:
        texts = [*self.use, *self.where, *self.missing, self.case or "", self.split or ""]
        if odd := [text for text in texts if not isinstance(text, str)]:
            raise InputError(f"{odd[0]!r} is not text. Give each header, case or value as a str.")
        if self.ordered and self.higher_is_better:
            raise InputError("--ordered puts the best label first. Leave out --higher-is-better.")
        if self.skip_rows < 0:
            raise InputError(f"--skip-rows is {self.skip_rows}, but should be 0 or more.")
        if self.split == "":
            raise InputError("--split is empty. Give the text between labels, as in --split ';'.")
        if odd := [test for test in self.where if "=" not in test]:
            raise InputError(f"--where is {quoted(odd[0])}. Write it as in --where split=train.")
        for option, name in ("case", self.case), ("model", self.model):
            if name is not None and not name.strip():
                raise InputError(f"--{option} is blank. Give the {option} a name.")
        known = dict.fromkeys([*self.columns, *self.kind.further])
        if unknown := [name for name in self.column if name not in known]:
            raise InputError(
                f"--column names {quoted(unknown[0])}, which is none of {', '.join(known)}. "
                f"Put Plausibly's name first, as in --column {self.columns[0]}=YOUR_HEADER."
            )

    @property
    def table(self) -> InputTable:
        """The table to fill."""
        return self.kind.table

    @property
    def options(self) -> dict[str, Any]:
        """The options that are not at their defaults."""
        defaults = {"layout": self.kind.layouts[0].name, **vars(LoadOptions())}
        values = vars(self) | {"layout": self.layout.name}
        return {name: v for name in defaults if (v := values[name]) and v != defaults[name]}

    @property
    def of_file(self) -> "Reading":
        """How the file itself is read, which is as rankings if matches are to be made of those."""
        own = self.layout.tables[0]
        return self if own is self.table else Reading.of(own, **self.options)

    @property
    def columns(self) -> list[str]:
        """The columns that are found by name."""
        further = [name for name in self.kind.further if name in self.column]
        return [*self.layout.columns, *further, *self.layout.tables[0].family_among(self.column)]

    @property
    def has_scores(self) -> bool:
        """Whether a higher number is better."""
        return self.higher_is_better or "score" in self.table.answer

    @property
    def conditions(self) -> dict[str, list[str]]:
        """For each header of --where, the values that keep a row."""
        found: dict[str, list[str]] = {}
        for header, _, value in (test.partition("=") for test in self.where):
            found.setdefault(header.strip(), []).append(value.strip())
        return found

    @property
    def lookalikes(self) -> Sequence[str]:
        """The layouts that the file may really have, unless an option shows that it has not."""
        return () if self.higher_is_better or self.missing else self.layout.lookalikes

    def changed(self, changes: Changes) -> "Reading":
        """Return a reading with other options. Columns and missing values add to the given ones.

        With another `table`, only the options that hold for that one too are kept.
        """
        options, column = self.options, self.column
        if (table := changes.get("table", self.table)) is not self.table:
            options = {name: value for name, value in options.items() if name in _OF_ANY_TABLE}
            names = (*table.columns, *self.kind.further)
            column = {name: header for name, header in column.items() if name in names}
        added = {
            "table": table,
            "column": {**column, **changes.get("column", {})},
            "missing": [*self.missing, *changes.get("missing", ())],
        }
        return Reading.of(**{**options, **changes, **added})

    def refuse_arranging(self, name: str) -> None:
        """Fail if options say how to read columns, for a format that has none."""
        arranging = "column", "where", "skip_rows", "missing", "higher_is_better", "split"
        for option in *arranging, "ordered", "layout":
            if option in self.options:
                raise InputError(f"{name} has no columns. Leave out {_flag(option)}.")

    def as_flags(self) -> list[str]:
        """Return the options as words of a command."""
        words = []
        for name, value in self.options.items():
            flag = _flag(name)
            for text in map(str, _as_list(value)):
                valued = [f"{flag}={text}"] if text.startswith("-") else [flag, text]
                words += [flag] if value is True else valued
        return words

    def as_arguments(self) -> str:
        """Return the options as keyword arguments."""
        return ", ".join(f"{name}={value!r}" for name, value in self.options.items())

    def as_toml(self) -> str:
        """Return the options and the kind as lines of a [[source]]."""
        values = {"kind": self.table.kind} | self.options
        values |= {"column": _as_list(self.column)} if self.column else {}
        return "\n  ".join(
            f"{name.replace('_', '-')} = {json.dumps(value, ensure_ascii=False, default=str)}"
            for name, value in values.items()
        )


def intent_of(*, append: bool, update: bool, table: InputTable) -> Intent | None:
    """Check the two options, of which at most one may be given."""
    if append and update:
        raise InputError("--append adds rows, and --update corrects them. Give one of the two.")
    if append and not table.may_append:
        raise InputError(f"--append is not for {table.name}, which never repeat. Leave it out.")
    return "append" if append else "update" if update else None


def _flag(option: str) -> str:
    return f"--{option.replace('_', '-')}"


def _as_list(value: Any) -> list[Any]:  # noqa: ANN401
    if isinstance(value, Mapping):
        pairs = [(name, item) for name, items in value.items() for item in _as_list(items)]
        return [f"{name}={json.dumps(v) if type(v) is bool else v}" for name, v in pairs]
    return [value] if isinstance(value, str) or not hasattr(value, "__iter__") else list(value)


def _headers(options: list[object], renamed: Mapping[str, str]) -> dict[str, str]:
    headers: dict[str, str] = {}
    for option in map(str, options):
        name, equals, header = (part.strip() for part in option.partition("="))
        if not equals or headers.setdefault(name.lower(), header) != header:
            raise InputError(
                f"--column is {quoted(option)}. Give each column once, as in --column "
                "case_id=patient."
            )
    return {renamed.get(name, name): header for name, header in headers.items()}
