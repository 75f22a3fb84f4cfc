"""The dermatology study's selectors: for each case, each reader's tied groups of label numbers."""

from collections.abc import Iterator

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells, as_frame
from plausibly.ingest.formats.file import File
from plausibly.ingest.formats.names import read_names
from plausibly.ingest.formats.records import as_text
from plausibly.ingest.reading import Reading
from plausibly.wording import quoted

_FORM = "Selectors are lists of cases, of readers, of ties, of label numbers: [[[[2], [0, 1]]]]"


def read_selectors(file: File, cases: list[list[object]], reading: Reading) -> Cells:
    """Number the cases from 0. Readers are anonymous."""
    reading.refuse_arranging(file.name)
    if not reading.label_names:
        raise InputError(
            f"{file.name} is a list of lists. If those are selectors, give the file that names "
            "their labels with --label-names. Otherwise write each row as an object."
        )
    names = read_names(reading.label_names, reading.encoding)
    by_number: dict[str | None, str] = {str(number): name for number, name in enumerate(names)}

    def rows(case: int, readers: object) -> Iterator[tuple[object, ...]]:
        def members(value: object) -> list[object]:
            if not isinstance(value, list):
                raise InputError(f"{file.name}, case {case} is not nested deeply enough. {_FORM}.")
            return value

        for reader, groups in enumerate(members(readers) or [[]], start=1):
            places = [
                (n, label) for n, tie in enumerate(members(groups), 1) for label in members(tie)
            ]
            for rank, value in places:
                if (number := as_text(value)) not in by_number:
                    raise InputError(
                        f"{file.name}, case {case}: {quoted(str(number))} is not the number of a "
                        f"label. {reading.label_names} names 0 to {len(names) - 1}. Check both."
                    )
                yield case, reader, str(case), by_number[number], str(rank)
            if not places:
                yield case, reader, str(case), None, None

    found = (row for case, readers in enumerate(cases) for row in rows(case, readers))
    frame = as_frame(["at", "ranking", "case_id", "label", "rank"], found)
    return Cells(file, reading, "case", frame)
