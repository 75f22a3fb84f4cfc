"""Which columns of a long table are its case, its reader and its label.

Every choice is tried on the rows. One is plausible if it makes a study: several cases, few labels
that recur across them, and about one answer by a reader to a case. Headers decide among those.
"""

import re
from functools import cached_property
from itertools import product
from typing import NamedTuple

import polars as pl

from plausibly.ingest.formats.table import Table
from plausibly.ingest.headers import COUNTS, MADE_OF_ANSWERS, RANKS, called, column_name
from plausibly.ingest.reading import Reading
from plausibly.ingest.sample import CASE, LABEL, READER_ID, SampledColumn
from plausibly.ingest.trials import Headers, Trial, last_key

# Fewer rows than this show no pattern.
ENOUGH_ROWS = 8
QUESTION = re.compile(r"(?i)(question|task|aspect|criteri|dimension|attribute|facet|field)")

# What platforms record about an answer.
_BOOKKEEPING = re.compile(
    r"(?i)status|split|fold|country|city|channel|trust|time(?!nt)|duration|second|confiden|tainted|batch"
    r"|version|gold|correct|expected|predict|comment"
)


class Roles(NamedTuple):
    """One way to read a long table."""

    case_id: Headers
    reader_id: Headers
    label: Headers

    def as_options(self, reading: Reading) -> dict[str, str]:
        """Return the roles as --column gives them, but for those under their own names."""
        given = {name: ",".join(headers) for name, headers in self._asdict().items() if headers}
        return {n: h for n, h in given.items() if n in reading.column or not called(n, [h])}


class Study(Trial):
    """The first rows of a table, on which roles are tried."""

    def __init__(self, table: Table, reading: Reading, most_rows: int) -> None:
        super().__init__(table, reading, reading.columns, most_rows)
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

    def names_label(self, label: Headers) -> bool:
        """Whether a column's header is like that of labels."""
        return self.given["label"] is not None or bool(LABEL.search(last_key(label[0])))

    def _cases(self) -> list[Headers]:
        """Return each column that could be the case, alone and with each that asks a question."""
        able = [c for c in self.filled if not READER_ID.search(c.header)]
        able.sort(key=lambda column: (not column.is_id, column.length))
        alone = [(c.header,) for c in able if self.n((c.header,)) > 1 or len(c.cells) < ENOUGH_ROWS]
        cases = [*alone, ()] if (given := self.given["case_id"]) is None else [given]
        questions = [(h,) for (h,) in alone if QUESTION.search(last_key(h)) and self.recurs((h,))]
        return cases + [
            case + question
            for case, question in product(filter(self.names_case, cases), questions)
            if case and self.n(case, question) > 1.2 * max(self.n(case), self.n(question))
        ]

    def _readers(self) -> list[Headers]:
        """Return the column that is named like readers' ids, or else each one of words."""
        if (given := self.given["reader_id"]) is not None:
            return [given]
        if named := [(header,) for header in self.free if READER_ID.search(header)]:
            return [max(named, key=lambda reader: (self.recurs(reader), self.n(reader)))]
        able = [c for c in self.filled if not (c.is_numeric or CASE.search(c.header))]
        words = [(c.header,) for c in able if not LABEL.search(last_key(c.header))]
        return [*(reader for reader in words if self.recurs(reader) and self.n(reader) > 1), ()]

    def _labels(self) -> list[Headers]:
        if (given := self.given["label"]) is not None:
            return [given]
        able = sorted(filter(self._may_be_label, self.filled), key=lambda c: c.is_numeric)
        return [(column.header,) for column in able]

    def _may_be_label(self, column: SampledColumn) -> bool:
        key = last_key(column.header)
        is_made = column_name(key) in (*MADE_OF_ANSWERS, *COUNTS)
        is_other = is_made or READER_ID.search(key) or _BOOKKEEPING.search(key)
        is_id = (column.is_id or CASE.fullmatch(key)) and not LABEL.search(key)
        is_nested = column.texts[0].startswith(("{", "[{")) and '"choices"' not in column.texts[0]
        return not (is_other or is_id or column.has_fractions or is_nested or column.length > 100)

    def _is_unnamed(self, reader: Headers) -> bool:
        return any(header in self.free and not READER_ID.search(header) for header in reader)

    def _answers_once(self, case: Headers, reader: Headers, label: Headers = ()) -> bool:
        if not (reader or label):  # anonymous votes
            return True
        n_answers = self.n(case, reader, label, self.given["round"] or ())
        return n_answers >= 0.9 * len(self.rows) or len(self.rows) - n_answers < 2

    def _agreement(self, case: Headers, label: Headers) -> float:
        """Return how far beyond chance the rows of a case agree, as Fleiss's kappa does."""

        def n_pairs(*headers: str) -> int:
            sizes = self.rows.group_by(self.names(headers)).len()["len"]
            return int((sizes.cast(pl.Int64) ** 2).sum()) - len(self.rows)

        if not case or len(self.rows) < ENOUGH_ROWS or not self.recurs(case):
            return 0
        chance = n_pairs(*label) / (len(self.rows) * (len(self.rows) - 1))
        return (n_pairs(*case, *label) / n_pairs(*case) - chance) / max(1 - chance, 1e-9)

    def _score(self, roles: Roles) -> tuple[int, ...]:
        case, reader, label = roles
        signs = self.names_case(case) + (bool(case) and self.recurs(case))
        return signs, self.names_label(label), bool(reader)
