"""Which columns of a long table are its case, its reader and its label.

Every choice is tried on the rows. One is plausible if it makes a study: several cases, few labels
that recur across them, and about one answer by a reader to a case. Headers decide among those.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, product
from typing import NamedTuple

import polars as pl

from plausibly.ingest.formats.table import Table
from plausibly.ingest.headers import COUNTS, MADE_OF_ANSWERS, RANKS, called, column_name, matching
from plausibly.ingest.reading import Reading
from plausibly.ingest.sample import CASE, ID, LABEL, READER, SampledColumn, sample_of

# Fewer rows than this show no pattern.
ENOUGH_ROWS = 8
QUESTION = re.compile(r"(?i)(question|task|aspect|criteri|dimension|attribute|facet|field)")

_MOST_COLUMNS = 80  # that are tried
_READER_ID = re.compile(
    rf"(?i)({READER.pattern})(ent)?[\W_]*(u*id|name|code|e?mail|no|number|key)?$"
)
# What platforms record about an answer.
_BOOKKEEPING = re.compile(
    r"(?i)status|split|fold|country|city|channel|trust|time(?!nt)|duration|second|confiden|tainted|batch"
    r"|version|gold|correct|expected|predict|comment"
)

Headers = tuple[str, ...]  # that are read as one column. With none, the file lacks that column.


class Roles(NamedTuple):
    """One way to read a long table."""

    case_id: Headers
    reader_id: Headers
    label: Headers

    def as_options(self, reading: Reading) -> dict[str, str]:
        """Return the roles as --column gives them, but for those under their own names."""
        given = {name: ",".join(headers) for name, headers in self._asdict().items() if headers}
        return {n: h for n, h in given.items() if n in reading.column or not called(n, [h])}


class Study:
    """The first rows of a table, on which roles are tried."""

    def __init__(self, table: Table, reading: Reading, most_rows: int) -> None:
        self.table, self.reading = table, reading
        self.free = {
            column.header: column
            for column in sample_of(table, reading)[:_MOST_COLUMNS]
            if column.texts and column.header and column_name(column.header) not in reading.columns
        }
        self.given = {name: self._given(name) for name in reading.columns}
        self.rows = self._read(most_rows)
        self.counts: dict[frozenset[str], int] = {}
        self.ranks = [header for header in self.free if column_name(header) in RANKS]
        self.has_ranks = bool(self.ranks or self.given["rank"])

    @cached_property
    def pairings(self) -> list[tuple[Headers, Headers]]:
        """Each case and reader under which a reader answers a case about once."""
        return [
            (case, reader)
            for case, reader in product(self._cases(), self._readers())
            if not {*case} & {*reader} and (self.has_ranks or self._answers_once(case, reader))
            # Only cases that recur can show who their readers are.
            if self.recurs(case) or not self._is_unnamed(reader)
        ]

    @property
    def has_panels(self) -> bool:
        """Whether readers seem to share cases, each on a row of their own."""
        named = (pairing for pairing in self.pairings if self.names_case(pairing[0]))
        return any(reader and self.recurs(case) and self.recurs(reader) for case, reader in named)

    def likeliest(self) -> list[Roles]:
        """Return the plausible roles that the headers favour most, each different one once."""
        found = [
            Roles(case, reader, label)
            for (case, reader), label in product(self.pairings, self._labels())
            if not {*label} & {*case, *reader}
        ]
        # A case that comes once may only number the rows, while the true one is in two columns.
        grouping = {c for c in self._cases() if self.names_case(c) and self.recurs(c)}
        if self.given["case_id"] is None and any(self.n(case) > 1 for case in grouping):
            found = [roles for roles in found if roles.case_id and self.recurs(roles.case_id)]
        scores = {roles: self._score(roles) for roles in found if self.is_plausible(roles)}
        most = max(scores.values(), default=())
        best = [roles for roles in scores if scores[roles] == most]
        kept: list[Roles] = []
        for roles in sorted(best, key=lambda roles: -self.n(roles.case_id)):
            kept += [roles] * (not any(self.covers(other, roles) for other in kept))
        return kept

    def is_plausible(self, roles: Roles) -> bool:
        """Whether the roles make a study."""
        case, reader, label = roles
        n, n_labels = len(self.rows), self.n(label)
        if self.has_ranks and not self._answers_once(case, reader, label):
            return False
        if n >= ENOUGH_ROWS and self.given["label"] is None:
            is_local = self.n(case) > 1 and self.n(case, label) < 1.5 * n_labels
            # What never differs within a case, or within a reader, describes them.
            describes = any(
                self.n(ids, label) == self.n(ids) <= n - ENOUGH_ROWS for ids in (case, reader)
            )
            if is_local or describes or n_labels > n / 2:
                return False
        if self.names_label(label) and (self.names_case(case) or not case):
            return True
        # Where a header gives no sign, the readers must agree, or no other column be left.
        has_several = not self._answers_once(case, reader)
        others = {*self._labels()} - {(header,) for header in (*case, *reader, *label)}
        others -= {(header,) for header in self.ranks * has_several}
        is_word = label[0] not in self.free or not self.free[label[0]].is_numeric or n_labels <= 11
        is_last = not others and is_word and (self.names_case(case) or not case)
        return is_last or self._agreement(case, label) > 0.1

    def covers(self, roles: Roles, other: Roles) -> bool:
        """Whether some roles have the others' readers and labels, and the same or finer cases."""
        pairs = zip(roles[1:], other[1:], strict=True)
        is_finer = self.n(roles.case_id, other.case_id) == self.n(roles.case_id)
        return is_finer and all(self.n(a, b) == self.n(a) == self.n(b) for a, b in pairs)

    def recurs(self, headers: Headers) -> bool:
        """Whether the values of some columns come again and again."""
        return self.n(headers) <= 0.8 * len(self.rows)

    def names_label(self, label: Headers) -> bool:
        """Whether a column's header is like that of labels."""
        return self.given["label"] is not None or bool(LABEL.search(_last_key(label[0])))

    def n(self, *columns: Headers) -> int:
        """Count the different values that some columns have together."""
        key = frozenset(header for headers in columns for header in headers)
        if key not in self.counts:
            self.counts[key] = self.rows.n_unique(self._names(key)) if key else 1
        return self.counts[key]

    def _given(self, name: str) -> Headers | None:
        """Return the headers that an option or the column's own name settles."""
        headers, option = self.table.headers, self.reading.column.get(name)
        found = called(name, headers) if option is None else matching(option, headers)
        is_settled = found or option is not None or (name == "case_id" and self.reading.case)
        return tuple(headers[at] for at in found) if is_settled else None

    def _names(self, headers: Iterable[str]) -> list[str]:
        return [str(self.table.headers.index(header)) for header in headers]

    def _read(self, most_rows: int) -> pl.DataFrame:
        """Return the rows that --where keeps, with a number for each text."""
        headers, blocks = self.table.headers, list[pl.DataFrame]()
        names = self._names({*self.free, *chain(*filter(None, self.given.values()))})
        tests = {at: v for h, v in self.reading.conditions.items() for at in called(h, headers)}
        for block in self.table.read(sorted({*map(int, names), *tests})):
            block = block.filter(True, *(pl.col(str(at)).is_in(v) for at, v in tests.items()))
            blocks.append(block.select(pl.col(names).hash()))
            if sum(map(len, blocks)) >= most_rows:
                break
        return pl.concat(blocks).head(most_rows) if blocks else pl.DataFrame(schema=names)

    def _cases(self) -> list[Headers]:
        """Return each column that could be the case, alone and with each that asks a question."""
        able = [c for c in self._filled() if not _READER_ID.search(c.header)]
        able.sort(key=lambda column: (not column.is_id, column.length))
        alone = [(c.header,) for c in able if self.n((c.header,)) > 1 or len(c.cells) < ENOUGH_ROWS]
        cases = [*alone, ()] if (given := self.given["case_id"]) is None else [given]
        questions = [(h,) for (h,) in alone if QUESTION.search(_last_key(h)) and self.recurs((h,))]
        return cases + [
            case + question
            for case, question in product(filter(self.names_case, cases), questions)
            if case and self.n(case, question) > 1.2 * max(self.n(case), self.n(question))
        ]

    def _readers(self) -> list[Headers]:
        """Return the column that is named like readers' ids, or else each one of words."""
        if (given := self.given["reader_id"]) is not None:
            return [given]
        if named := [(header,) for header in self.free if _READER_ID.search(header)]:
            return [max(named, key=lambda reader: (self.recurs(reader), self.n(reader)))]
        able = [c for c in self._filled() if not (c.is_numeric or CASE.search(c.header))]
        words = [(c.header,) for c in able if not LABEL.search(_last_key(c.header))]
        return [*(reader for reader in words if self.recurs(reader) and self.n(reader) > 1), ()]

    def _labels(self) -> list[Headers]:
        if (given := self.given["label"]) is not None:
            return [given]
        able = sorted(filter(self._may_be_label, self._filled()), key=lambda c: c.is_numeric)
        return [(column.header,) for column in able]

    def _filled(self) -> Iterator[SampledColumn]:
        return (
            column for column in self.free.values() if 2 * len(column.texts) > len(column.cells)
        )

    def _may_be_label(self, column: SampledColumn) -> bool:
        key = _last_key(column.header)
        is_made = column_name(key) in (*MADE_OF_ANSWERS, *COUNTS)
        is_other = is_made or _READER_ID.search(key) or _BOOKKEEPING.search(key)
        is_id = (column.is_id or CASE.fullmatch(key)) and not LABEL.search(key)
        is_measure = column.is_numeric and any(re.search(r"[.,]\d*[1-9]", t) for t in column.texts)
        is_nested = column.texts[0].startswith(("{", "[{")) and '"choices"' not in column.texts[0]
        return not (is_other or is_id or is_measure or is_nested or column.length > 100)

    def names_case(self, case: Headers) -> bool:
        """Whether a column is like a case's id or text."""
        if not (column := self.free.get(case[0]) if case else None):
            return bool(case)
        key = _last_key(column.header)
        return bool(ID.search(key) or CASE.search(key) or column.length > 20)

    def _is_unnamed(self, reader: Headers) -> bool:
        return any(header in self.free and not _READER_ID.search(header) for header in reader)

    def _answers_once(self, case: Headers, reader: Headers, label: Headers = ()) -> bool:
        if not (reader or label):  # anonymous votes
            return True
        n_answers = self.n(case, reader, label, self.given["round"] or ())
        return n_answers >= 0.9 * len(self.rows) or len(self.rows) - n_answers < 2

    def _agreement(self, case: Headers, label: Headers) -> float:
        """Return how far beyond chance the rows of a case agree, as Fleiss's kappa does."""

        def n_pairs(*headers: str) -> int:
            sizes = self.rows.group_by(self._names(headers)).len()["len"]
            return int((sizes.cast(pl.Int64) ** 2).sum()) - len(self.rows)

        if not case or len(self.rows) < ENOUGH_ROWS or not self.recurs(case):
            return 0
        chance = n_pairs(*label) / (len(self.rows) * (len(self.rows) - 1))
        return (n_pairs(*case, *label) / n_pairs(*case) - chance) / max(1 - chance, 1e-9)

    def _score(self, roles: Roles) -> tuple[int, ...]:
        case, reader, label = roles
        signs = self.names_case(case) + (bool(case) and self.recurs(case))
        return signs, self.names_label(label), bool(reader)


def _last_key(header: str) -> str:
    """Return the end of a path into a list, such as answers[].by."""
    return header.rpartition("].")[2]
