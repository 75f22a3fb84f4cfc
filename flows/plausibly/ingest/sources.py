"""The [[source]] entries of plausibly.toml: where an input table's rows are kept."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import ConfigDict, StrictBool, TypeAdapter, ValidationError

from plausibly.environment import expand, is_address, shown
from plausibly.errors import InputError
from plausibly.ingest.reading import Intent, LoadOptions, Reading, intent_of
from plausibly.inputs import InputTable
from plausibly.wording import quoted

_PLACE = "path", "url", "table", "query"
_TYPES = (
    get_type_hints(LoadOptions)
    | dict.fromkeys([*_PLACE, "layout", "label_names"], str)
    | dict.fromkeys(["use", "missing", "scale"], str | list[str])
    | dict.fromkeys(["column", "where"], str | list[str] | dict[str, StrictBool | str | list[str]])
    | dict.fromkeys(["append", "update", "replace"], bool)
)


@dataclass(frozen=True)
class Source:
    """One entry, with the environment's values filled in."""

    number: int  # from 1
    reading: Reading
    path: Path | None  # a file, a folder or a glob
    url: str | None
    table: str | None
    query: str | None
    replace: bool  # nothing else stays in the input table
    intent: Intent | None
    lender: str = ""  # the key of a source of another kind, whose files give these rows too

    @property
    def name(self) -> str:
        """What messages call the source."""
        return f"Source {self.number} of plausibly.toml"

    @property
    def key(self) -> str:
        """A hash that stays the same while the source reads the same place in the same way."""
        place = self.path, self.url and shown(self.url), self.table, self.query
        text = json.dumps([self.reading.table.name, *place, self.reading.options], default=str)
        return hashlib.sha256((text + self.lender).encode()).hexdigest()[:16]


def parse_sources(entries: object, tables: Sequence[InputTable], home: Path) -> list[Source]:
    """Check the entries. Relative paths start from `home`, as a scheduled run starts anywhere."""
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise InputError("plausibly.toml: write [[source]], in double brackets, above each source.")
    kinds, sources = {table.kind: table for table in tables}, []
    for number, entry in enumerate(entries, start=1):
        try:
            sources.append(_parse(number, entry, kinds, home))
        except InputError as error:
            raise InputError(f"Source {number} of plausibly.toml: {error}") from None
    return sources


def _parse(
    number: int, entry: Mapping[str, Any], kinds: Mapping[str, InputTable], home: Path
) -> Source:
    if not (table := kinds.get(str(entry.get("kind")).replace("_", "-"))):
        raise InputError(f"its kind should be one of {', '.join(kinds)}. Name one.")
    options = {k.replace("-", "_"): _checked(k, value) for k, value in entry.items() if k != "kind"}
    path, url, name, query = (options.pop(key, None) for key in _PLACE)
    if bool(path) == bool(url):
        raise InputError("it needs either a path or a url. Give one.")
    if url and not is_address(url):
        raise InputError("its url should begin with postgresql://. Give files as a path.")
    if bool(name) + bool(query) != bool(url) or (path and is_address(path)):
        raise InputError("a url takes either a table or a query, and a path neither. Mend it.")
    if "label_names" in options:
        options["label_names"] = home / Path(options["label_names"]).expanduser()
    replace = options.pop("replace", False)
    append, update = options.pop("append", False), options.pop("update", False)
    intent = intent_of(append=append, update=update, table=table)
    found = path and home / Path(path).expanduser()
    return Source(number, Reading.of(table, **options), found, url, name, query, replace, intent)


def _checked(key: str, value: object) -> Any:  # noqa: ANN401
    if (name := key.replace("-", "_")) not in _TYPES:
        raise InputError(
            f"{quoted(key)} is not an option of a source; `plausibly load --help` lists those. Put "
            "the options of a run above the first [[source]]."
        )
    try:
        kind: Any = _TYPES[name]
        adapter = TypeAdapter[Any](kind, config=ConfigDict(coerce_numbers_to_str=True))
        return _expanded(adapter.validate_python(value))
    except ValidationError as error:
        raise InputError(f"{key} {error.errors()[0]['msg'].removeprefix('Input ')}.") from None


def _expanded(value: object) -> object:
    match value:
        case str():
            return expand(value)
        case list():
            return [_expanded(item) for item in value]
        case dict():
            return {key: _expanded(item) for key, item in value.items()}
    return value
