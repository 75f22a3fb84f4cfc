"""Finding a table's header, and the columns in it that a load wants."""

import re
from collections.abc import Sequence
from itertools import takewhile
from statistics import median_low

from plausibly.errors import InputError
from plausibly.ingest.formats.table import Table
from plausibly.ingest.reading import MisfitError, Reading
from plausibly.ingest.vectors import holds_vectors
from plausibly.wording import listed, quoted

# The header is looked for in this many lines.
TOP = 50
SCORES = ("score", "confidence", "probability", "rating", "points")
COUNTS = ("count", "counts", "votes", "voters", "n", "freq", "frequency", "total")
TRUTHS = ("gold", "gold_label", "truth", "true_label", "ground_truth")
# Such a column is made from the readers' answers, or judges them.
MADE_OF_ANSWERS = (
    *(*TRUTHS, "majority", "majority_vote", "majority_label", "consensus", "final", "final_label"),
)
RANKS = (*SCORES, "ranking", "ranks", "position", "place", "order", "preference", "priority")
READERS = ("reader", "worker", "annotator", "rater", "coder", "labeler", "labeller")
# What the field calls our columns. Any of the ids may end in _id.
USUAL: dict[str, Sequence[str]] = {
    "case_id": ("case", "item", "task"),
    "reader_id": READERS,
    "document_id": ("document", "doc", "item", "task"),
    "label": ("annotation", "answer", "response", "choice", "vote"),
    "known_label": ("label",),
}
_SPACING = re.compile(r"[\s_.\-\ufeff]")

Fit = tuple[int, int, bool]


class Columns:
    """Where a table has the wanted columns, as positions in `headers`. Raises if one is missing."""

    def __init__(self, table: Table, reading: Reading) -> None:
        self.table, self.reading = table, reading
        self.headers = [header.strip() for header in table.headers]
        self.required = reading.layout.required
        # A named column has several positions if --column joins them.
        self.named = {
            name: self._given(header, f"column {name}") if header else []
            for name, header in reading.column.items()
        }
        self.conditions: dict[int, list[str]] = {}  # the values that keep a row
        for header, values in reading.conditions.items():
            for at in self._given(header, "where")[:1]:
                self.conditions.setdefault(at, []).extend(values)
        self._find_named()
        self._refuse_unclear()
        self.named = {name: places for name, places in self.named.items() if self._is_read(name)}
        self.wide = self._find_wide() if reading.layout.is_wide else []  # such as a grid's labels

    @property
    def wanted(self) -> list[int]:
        """Every position to read."""
        return sorted({*self.wide, *self.conditions, *self._taken})

    @property
    def ignored(self) -> list[str]:
        """The other headers."""
        wanted = set(self.wanted)
        return [header for at, header in enumerate(self.headers) if header and at not in wanted]

    @property
    def lacking(self) -> list[str]:
        """The columns that are not yet found, and that no option has said there are none of."""
        names = self.reading.columns
        return [name for name in names if not self.named[name] and name not in self.reading.column]

    @property
    def free(self) -> list[str]:
        """The headers, with a blank for each that a column or --use has taken."""
        used = {at for pattern in self.reading.use for at in _parts(pattern, self.headers)}
        taken = self._taken | used
        return ["" if at in taken else header for at, header in enumerate(self.headers)]

    @property
    def shown(self) -> str:
        """A sentence that lists the headers."""
        return f"It has {listed([*filter(None, self.headers)], 40) or 'no header'}."

    @property
    def _taken(self) -> set[int]:
        return {at for places in self.named.values() for at in places}

    def _given(self, header: str, option: str) -> list[int]:
        if not (found := _parts(header, self.headers)) and header:
            raise InputError(
                f"{self.table.name} has no column {quoted(header)} for --{option}. {self.shown}"
            )
        return found

    def _find_named(self) -> None:
        reading, layout, free = self.reading, self.reading.layout, self.free
        for name in *reading.columns, *reading.table.family_among(map(column_name, free)):
            if name not in self.named:
                self.named[name] = self._preferred(name, free) or called(name, free)
        if layout.find_columns:
            layout.find_columns(self)
        for name in self.lacking:
            self.named[name] = self._usual(name)

    def _preferred(self, name: str, free: list[str]) -> list[int]:
        words = self.reading.layout.preferred.get(name, ())
        found = [at for word in words for at in called(word, free)]
        if len({column_name(free[at]) for at in found}) > 1:
            raise InputError(
                f"{self.table.name} has several columns that could hold the {name}. {self.shown} "
                f"Name one with --column {name}=HEADER."
            )
        return found

    def _usual(self, name: str) -> list[int]:
        """Return the column that has one of the field's usual headers for this one."""
        layout, free, is_id = self.reading.layout, self.free, name.endswith("_id")
        if name == "case_id" and self.reading.case:
            return []
        words = layout.usual.get(name, ())
        found = [at for w in words for at in (is_id and called(f"{w}_id", free)) or called(w, free)]
        if is_id and not found and (name in layout.required or layout.has_a_row_a_case):
            found = called("id", free)
        found = [at for at in found if self._is_borne_out(name, at)]
        if len(found) > 1:
            likeliest = max(found, key=lambda at: self.table.sample[at].n_unique())
            raise MisfitError(
                f"{self.table.name} has no column {name}, and {listed([free[at] for at in found])} "
                f"could each be that. Name one with --column {name}=HEADER.",
                column={name: free[likeliest]},
            )
        return found

    def _is_borne_out(self, name: str, at: int) -> bool:
        test, is_an_id = self.reading.layout.bears_out, _letters(self.headers[at]).endswith("id")
        return not test or is_an_id or test(name, self.table.sample[at].drop_nulls())

    def _refuse_unclear(self) -> None:
        place = self.table.name
        if missing := [name for name in self.required if not self.named[name]]:
            remedy = self._remedy(missing[0])
            raise MisfitError(f"{place} has no column {', '.join(missing)}. {self.shown} {remedy}")
        for name, places in self.named.items():
            spellings = {column_name(self.headers[at]) for at in places}
            if len(places) > (len(spellings) if name in self.reading.column else 1):
                raise InputError(f"{place} has two columns called {name}. Remove or rename one.")

    def _remedy(self, name: str) -> str:
        if not any(self.headers) or not len(self.table.sample[0]):
            return "If it is empty, write it again or leave it out."
        if self.headers[0].startswith(("{", "[", "#")):
            return "If it is not CSV, name its format, as in --format jsonl."
        for other in self.reading.kind.layouts:
            is_rival = len(other.required) > len(self.required)
            if is_rival and all(called(column, self.headers) for column in other.required):
                return f"Use --layout {other.name}."
        return f"Name yours with --column {name}=HEADER. {self.reading.layout.hint}".rstrip()

    def _is_read(self, name: str) -> bool:
        """A column that is headed like a vector, but holds none, is ignored."""
        if name == self.reading.table.vector and self.named[name]:
            return holds_vectors(self.table.sample[self.named[name][0]])
        return bool(self.named[name])

    def _find_wide(self) -> list[int]:
        headers, taken, reading = self.headers, {*self.conditions, *self._taken}, self.reading
        lacks = f"{self.table.name} has no column for"
        wide = [] if reading.use else [at for at in range(len(headers)) if at not in taken]
        for pattern in reading.use:
            if not (found := [at for at in matching(pattern, headers) if at not in taken]):
                raise InputError(f"{lacks} --use {quoted(pattern)}. {self.shown}")
            wide += found
            # Some surveys name a question once, over the first of its columns.
            wide += takewhile(lambda at: not headers[at], range(found[-1] + 1, len(headers)))
        if not wide:
            raise InputError(f"{lacks} --layout {reading.layout.name}. {self.shown}")
        return [at for at in dict.fromkeys(wide) if self.table.titles.get(at) != ""]


def find_header(top: Sequence[Sequence[str]], reading: Reading) -> tuple[Fit, int]:
    """Return how well the best of these rows serves as the header, and its index.

    That is the first with the most of the wanted names and, among those, as long as most rows.
    """
    if reading.no_header:
        return (0, 0, True), next((n for n, row in enumerate(top) if len(row) > 1), 0)
    layout = reading.layout
    # In a wide layout a name such as "weight" could as well be a label in some row.
    names = ("case_id", "reader_id") if layout.is_wide else reading.columns
    lengths = [
        max((at for at, cell in enumerate(row, 1) if cell.strip()), default=0) for row in top
    ]
    usual = median_low([length for length in lengths if length] or [1])
    # Rows to skip that end in a blank one are a title, however wide.
    title = reading.skip_rows if lengths[: reading.skip_rows][-1:] == [0] else 0

    own = [name for name in names if name not in reading.column]
    spelt = {_letters(w): name for name in own for w in (name, *layout.preferred.get(name, ()))}

    def fit(index: int) -> Fit:
        row = [cell.strip() for cell in top[index]]
        found = {spelt[letters] for letters in map(_letters, row) if letters in spelt}
        found |= {name for name, header in reading.column.items() if header and _parts(header, row)}
        used = sum(bool(matching(pattern, row)) for pattern in reading.use)
        is_whole = lengths[index] >= usual and index >= title
        return len(found & {*layout.required}), len(found) + used, is_whole

    fits = [fit(index) for index in range(len(top))] or [(0, 0, False)]
    return max(fits), fits.index(max(fits))


def column_name(header: str) -> str:
    """Return the column that a header stands for: " Case ID" is case_id."""
    return "_".join(header.lower().replace("-", " ").split())


def called(name: str, headers: Sequence[str]) -> list[int]:
    """Return the headers that are most nearly this name: "CaseID" serves if none is "case_id"."""
    for form in column_name, _letters:
        wanted = form(name)
        if wanted and (found := [at for at, h in enumerate(headers) if form(h) == wanted]):
            return found
    return []


def matching(pattern: str, headers: Sequence[str]) -> list[int]:
    """Return the headers that --use names. Only * and ? are special, since surveys use brackets."""
    if named := _parts(pattern, headers):
        return named
    found: list[int] = []
    for part in [pattern, *pattern.split(",")]:
        escaped = re.escape(part.strip()).replace(r"\*", ".*").replace(r"\?", ".")
        form = re.compile(escaped, re.IGNORECASE | re.DOTALL)
        found += [at for at, header in enumerate(headers) if header and form.fullmatch(header)]
    return list(dict.fromkeys(found))


def _letters(header: str) -> str:
    return _SPACING.sub("", header.lower())


def _parts(given: str, headers: Sequence[str]) -> list[int]:
    """Find a header, or else all those of a list with commas."""
    exact = [at for at, header in enumerate(headers) if header == given.strip()]
    if whole := exact or called(given, headers):
        return whole
    parts = [called(part, headers) for part in given.split(",")]
    return [at for part in parts for at in part] if all(parts) else []
