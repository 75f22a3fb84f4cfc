"""Finding a table's header, and the columns in it that a load wants."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from statistics import median_low

from plausibly.errors import InputError
from plausibly.ingest.reading import PAIR, Reading
from plausibly.ingest.tables import DOCUMENTS, GOLD, LABELS, PREDICTIONS, RANKINGS
from plausibly.wording import listed, quoted

# The header is looked for in this many lines.
TOP = 50
SCORES = ("score", "confidence", "probability", "rating", "points")
TRUTHS = ("gold", "gold_label", "truth", "true_label", "ground_truth")

Fit = tuple[int, int, bool]


@dataclass(frozen=True)
class Columns:
    """Positions in `headers`. A named column has several if --column joins them."""

    headers: list[str]
    named: dict[str, list[int]]
    wide: list[int]  # the choices in order, or the labels of a grid

    @property
    def wanted(self) -> list[int]:
        """Every position to read."""
        return sorted({*self.wide, *(at for places in self.named.values() for at in places)})

    @property
    def ignored(self) -> list[str]:
        """The other headers."""
        wanted = set(self.wanted)
        return [header for at, header in enumerate(self.headers) if header and at not in wanted]


def column_name(header: str) -> str:
    """Return the column that a header stands for: " Case ID" is case_id."""
    return "_".join(header.lower().replace("-", " ").split())


def find_header(top: Sequence[Sequence[str]], reading: Reading) -> tuple[Fit, int]:
    """Return how well the best of these rows serves as the header, and its index.

    That is the first with the most of the wanted names and, among those, as long as most rows.
    """
    # In a wide layout a name such as "weight" could as well be a label in some row.
    names = ("case_id", "reader_id", *reading.column) if reading.is_wide else reading.columns
    lengths = [
        max((at for at, cell in enumerate(row, 1) if cell.strip()), default=0) for row in top
    ]
    usual = median_low([length for length in lengths if length] or [1])

    # Rows to skip that end in a blank one are a title, however wide.
    title = reading.skip_rows if lengths[: reading.skip_rows][-1:] == [0] else 0

    def fit(index: int) -> Fit:
        row = [cell.strip() for cell in top[index]]
        found = {name for name in names if _find(name, row, reading)}
        used = sum(bool(_matching(pattern, row)) for pattern in reading.use)
        is_whole = lengths[index] >= usual and index >= title
        return len(found & {*reading.required}), len(found) + used, is_whole

    fits = [fit(index) for index in range(len(top))] or [(0, 0, False)]
    return max(fits), fits.index(max(fits))


def match_headers(place: str, headers: Sequence[str], reading: Reading) -> Columns:
    """Return where the wanted columns are, or say which is missing."""
    headers = [header.strip() for header in headers]
    if reading.table is LABELS and _called("document_id", headers) and not reading.column:
        raise InputError(
            f"{place} has a document_id, so it labels documents and is no catalogue. Use "
            "`plausibly load documents`."
        )
    named = {name: _find(name, headers, reading) for name in reading.column}
    for name, header in reading.column.items():
        if header and not named[name]:
            raise InputError(
                f"{place} has no column {quoted(header)} for --column {name}. {_has(headers)}"
            )
    # What an option names is not also taken for what its header says.
    taken = {at for places in named.values() for at in places}
    taken |= {at for pattern in reading.use for at in _parts(pattern, headers)}
    free = ["" if at in taken else header for at, header in enumerate(headers)]
    named |= {name: _called(name, free) for name in reading.columns if name not in named}
    if reading.table is DOCUMENTS and not (named["known_label"] or "known_label" in reading.column):
        named["known_label"] = _called("label", free)
    if reading.table is GOLD and "label" not in reading.column:
        # Beside one of these, a column called label is some reader's or model's.
        truths = [at for name in TRUTHS for at in _called(name, free)]
        if len({column_name(headers[at]) for at in truths}) > 1:
            raise InputError(
                f"{place} has several columns that could hold the true label. {_has(headers)} "
                "Name one with --column label=HEADER."
            )
        named["label"] = truths or named["label"]
    if reading.higher_is_better and reading.layout == "long" and not reading.column.get("rank"):
        named["rank"] = _score(place, free)

    if missing := [name for name in reading.required if not named[name]]:
        raise InputError(
            f"{place} has no column {', '.join(missing)}. {_has(headers)} "
            f"{_remedy(missing[0], headers, reading)}"
        )
    for name, places in named.items():
        spellings = [column_name(headers[at]) for at in places]
        if len(places) > 1 and (name not in reading.column or len({*spellings}) < len(places)):
            raise InputError(f"{place} has two columns called {name}. Remove or rename one.")
    named = {name: places for name, places in named.items() if places}
    return Columns(headers, named, _wide(place, headers, named, reading) if reading.is_wide else [])


def _find(name: str, headers: Sequence[str], reading: Reading) -> list[int]:
    if name not in reading.column:
        others = TRUTHS if reading.table is GOLD and name == "label" else ()
        return [at for its in (name, *others) for at in _called(its, headers)]
    return _parts(reading.column[name], headers) if reading.column[name] else []


def _called(name: str, headers: Sequence[str]) -> list[int]:
    """Return the headers that are most nearly this name: "CaseID" serves if none is "case_id"."""
    for form in column_name, _letters:
        if form(name) and (found := [at for at, h in enumerate(headers) if form(h) == form(name)]):
            return found
    return []


def _letters(header: str) -> str:
    return re.sub(r"[\s_.\-\ufeff]", "", header.lower())


def _parts(given: str, headers: Sequence[str]) -> list[int]:
    """Find a header, or else all those of a list with commas."""
    if whole := [at for at, header in enumerate(headers) if header == given.strip()]:
        return whole
    parts = [_called(given, headers)]
    if not parts[0]:
        parts = [_called(part, headers) for part in given.split(",")]
    return [at for part in parts for at in part] if all(parts) else []


def _matching(pattern: str, headers: Sequence[str]) -> list[int]:
    """Return the headers that --use names. Only * and ? are special, since surveys use brackets."""
    if named := _parts(pattern, headers):
        return named
    found: list[int] = []
    for part in [pattern, *pattern.split(",")]:
        form = re.escape(part.strip()).replace(r"\*", ".*").replace(r"\?", ".")
        found += [
            at for at, h in enumerate(headers) if h and re.fullmatch(form, h, re.I | re.DOTALL)
        ]
    return list(dict.fromkeys(found))


def _score(place: str, headers: Sequence[str]) -> list[int]:
    found = [at for name in ("rank", *SCORES) for at in _called(name, headers)]
    if len(found) != 1:
        raise InputError(
            f"{place}: --higher-is-better can't tell which column holds the score. "
            f"{_has(headers)} Name it with --column rank=HEADER."
        )
    return found


def _wide(
    place: str, headers: list[str], named: dict[str, list[int]], reading: Reading
) -> list[int]:
    taken = {at for places in named.values() for at in places}
    wide = [] if reading.use else [at for at in range(len(headers)) if at not in taken]
    for pattern in reading.use:
        if not (found := [at for at in _matching(pattern, headers) if at not in taken]):
            raise InputError(f"{place} has no column for --use {quoted(pattern)}. {_has(headers)}")
        wide += found
        # Some surveys name a question once, over the first of its columns.
        wide += takewhile(lambda at: not headers[at], range(found[-1] + 1, len(headers)))
    if not wide:
        raise InputError(f"{place} has no columns for --layout {reading.layout}. {_has(headers)}")
    return list(dict.fromkeys(wide))


def _has(headers: Sequence[str]) -> str:
    return f"It has {listed([header for header in headers if header], 10) or 'no header'}."


def _remedy(name: str, headers: Sequence[str], reading: Reading) -> str:
    if any(header.startswith(("{", "[", "#")) for header in headers[:1]):
        return "If it is not CSV, name its format, as in --format jsonl."
    remedy = f"Name yours with --column {name}=HEADER"
    if reading.table is PREDICTIONS:
        return f"{remedy}. With a column a label use --layout grid, or with no header, matrix."
    if reading.table is not RANKINGS or reading.layout != "long":
        return f"{remedy}."
    if all(_called(column, headers) for column in PAIR):
        return "Use --layout pairs."
    return f"{remedy}, or if each row is a whole ranking, use --layout choices, grid or pairs."
