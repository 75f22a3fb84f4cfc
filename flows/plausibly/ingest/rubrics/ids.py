"""Which columns say what was rated, by whom and on what question."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import product

from plausibly.ingest.cells import headed
from plausibly.ingest.checks import as_numbers
from plausibly.ingest.formats.table import Table
from plausibly.ingest.headers import called, matching
from plausibly.ingest.lists import find_separator, labels_in
from plausibly.ingest.reading import Reading
from plausibly.ingest.rubrics.columns import MEASURE, SYSTEM, plain_name, rated_columns
from plausibly.ingest.sample import LABEL, READER_ID, Sample, SampledColumn
from plausibly.ingest.trials import TRIED_ROWS, Headers, Trial

# These match a header's `plain_name`.
_QUESTION = re.compile(r"question$|criteri|aspect|dimension|attribute|metric|facet|trait|categor")
_OUTPUT = re.compile(r"(response|output|summary|answer|completion|translation|hypothesis)(_?id)?$")
_WHO = re.compile(r"^(your_name|e_?mail(_address)?|initials|viewer|listener|teacher|marker)$")
_ROW = re.compile(r"^(row|rating|answer|annotation)?_?(id|index|no\.?|#)$")
_MOST_QUESTIONS = 30


class Rubric(Trial):
    """The first rows of a table of ratings, on which its ids are tried."""

    def __init__(self, table: Table, reading: Reading, path: str = "") -> None:
        self.path = path  # by which nested columns were made plain ones
        named = reading.column.keys() & {"question", "rating", "label"}
        super().__init__(table, reading, ["case_id", "reader_id", "round", *named], TRIED_ROWS)

    @cached_property
    def rated(self) -> Sample:
        """The columns of ratings, unless --column names one."""
        headers = self.table.headers
        untitled = {headers[at] for at, title in self.table.titles.items() if not title}
        columns = [column for column in self.free.values() if column.header not in untitled]
        if self.given.keys() & {"rating", "label"}:
            return []
        if use := self.reading.use:
            used = {headers[at] for pattern in use for at in matching(pattern, headers)}
            return [column for column in columns if column.header in used]
        found = rated_columns([headed(c.cells, c.header) for c in columns], self.reading)
        rated = [columns[at] for at in found]
        may_be_id = len(rated) > 1 and rated[0].header == headers[0] and not self.given["case_id"]
        return rated[1:] if may_be_id and _numbers_rows(rated[0], rated[1:]) else rated

    @cached_property
    def tags(self) -> Sample:
        """The columns whose cells list labels."""

        def has_lists(column: SampledColumn) -> bool:
            is_named = LABEL.search(column.header) or "topic" in column.header.lower()
            if is_named and any(map(labels_in, column.texts[:20])):
                return True
            return bool((is_named or not column.is_prose) and find_separator({*column.texts}))

        return [c for c in self.free.values() if c.length < 200 and has_lists(c)]

    @cached_property
    def ids(self) -> dict[str, Headers]:
        """The likeliest case, reader and question, of those that the table and its layout have."""
        answers = {column.header for column in (*self.rated, *self.tags)}
        able = [c for c in self.filled if c.header not in answers and c.texts[0][0] not in "[{"]
        readers = [column for column in able if _names_readers(column)]
        able = [column for column in able if column not in readers]
        if (reader := self.given["reader_id"]) is None:
            named = [(column.header,) for column in readers]
            reader = max(
                named, key=lambda reader: (self.recurs(reader), self.n(reader)), default=()
            )
        for question in (questions := self._questions(able)):
            case = self._case([c for c in able if c.header not in question], reader, question)
            if question == questions[-1] or (case and self._splits(case + reader, question)):
                break
        if case and not reader and self.given["reader_id"] is None:
            reader = self._unnamed_reader(able, case + question)
        found = {"case_id": case, "reader_id": reader, "question": question}
        return {name: found[name] for name in self.reading.columns if found.get(name)}

    @property
    def options(self) -> dict[str, str]:
        """The ids as --column gives them. A case that is a system's answer has that segment."""
        given = {name: ",".join(headers) for name, headers in self.ids.items()}
        options = {name: header for name, header in given.items() if not called(name, [header])}
        *prompt, last = self.ids.get("case_id", ("",))
        if prompt and SYSTEM.search(plain_name(last)) and "segment" not in self.reading.column:
            options |= {"segment": last, "cluster": ",".join(prompt)}
        return options

    def _questions(self, able: Sample) -> list[Headers]:
        if (given := self.given.get("question")) is not None:
            return [given]
        asking = [c for c in able if _QUESTION.search(plain_name(c.header))]
        asking = [c for c in asking if 1 < len({*c.texts}) <= _MOST_QUESTIONS]
        return [*((c.header,) for c in asking if "question" in self.reading.columns), ()]

    def _splits(self, case: Headers, other: Headers) -> bool:
        return self.n(case, other) > 1.2 * self.n(case)

    def _is_once(self, *ids: Headers) -> bool:
        return self.n(*ids, self.given["round"] or ()) >= 0.9 * len(self.rows)

    def _unnamed_reader(self, able: Sample, rest: Headers) -> Headers:
        """Return the one column of a few names that tells a case's rows apart."""
        words = [(c.header,) for c in able if not (c.is_numeric or c.is_prose)]
        found = [
            h for h in words if self.recurs(h) and self._splits(rest, h) and self._is_once(rest, h)
        ]
        return found[0] if len(found) == 1 else ()

    def _case(self, able: Sample, reader: Headers, question: Headers) -> Headers:
        """Return the columns under which a reader rates a case once, and most like a case's."""
        first = tuple(self.table.headers[:1])

        def signs(case: Headers) -> tuple[bool, bool, bool]:
            is_shared = self.recurs(case + question) and self.n(case) > 1
            is_named = (self.names_case(case) or case[:1] == first) and self.n(case) > 1
            has_panels = is_shared and bool(reader) and self.recurs(reader)
            return has_panels, is_named and not _ROW.search(plain_name(case[0])), is_shared

        cases = self._cases(able, bool(reader), question)
        cases = [case for case in cases if not reader or self._is_once(case, reader, question)]
        if not (cases := [case for case in cases if self.names_case(case) or any(signs(case)[:2])]):
            return ()
        best = max(cases, key=lambda case: (signs(case), -len(case), self.n(case)))
        alike = [case for case in cases if self.n(case) == self.n(best) == self.n(case, best)]
        # A text makes a poor id, and would go wherever the results do.
        return min(
            alike, key=lambda case: sum(self.free[h].is_prose for h in case if h in self.free)
        )

    def _cases(self, able: Sample, has_readers: bool, question: Headers) -> list[Headers]:
        """Return each column that could be the case, with any that tells two outputs apart."""
        if (given := self.given["case_id"]) == ():
            return []
        able = sorted(filter(self._may_be_id, able), key=lambda c: (not c.is_id, c.length))
        singles = [(column.header,) for column in able]
        systems = [single for single in singles if SYSTEM.search(plain_name(single[0]))]
        outputs = systems + [single for single in singles if _OUTPUT.search(plain_name(single[0]))]
        others = [single for single in singles if single not in systems]
        bases = [given] if given else others or systems * (not question)
        cases = [b + next((o for o in outputs if self._splits(b, o)), ()) for b in bases]
        pairs = product(filter(self.names_case, bases), filter(self.recurs, singles))
        return cases + [a + b for a, b in pairs if has_readers and self._splits(a, b)]

    def _may_be_id(self, column: SampledColumn) -> bool:
        is_named = self.names_case((column.header,)) or column.header == self.table.headers[0]
        is_measure = MEASURE.search(plain_name(column.header)) or column.has_fractions
        return column.is_id or not column.is_numeric or (is_named and not is_measure)


def _names_readers(column: SampledColumn) -> bool:
    is_named = READER_ID.search(column.header) or _WHO.search(plain_name(column.header))
    return bool(is_named) and column.length < 60


def _numbers_rows(column: SampledColumn, others: Sequence[SampledColumn]) -> bool:
    """Whether a column of whole numbers counts up, or is far more various than some others."""
    numbers = as_numbers([column.cells]).to_series().drop_nulls().drop_nans()
    if numbers.is_empty() or column.has_fractions:
        return False
    counts_up = (numbers.diff().is_in([0.0, 1.0]) | (numbers == numbers.min())).all()
    is_various = numbers.n_unique() > max(11, *(2 * len({*other.texts}) for other in others))
    return (counts_up and numbers.n_unique() > 2) or is_various
