"""Which columns of Label Studio's CSV and JSON-MIN are answers, and which the tasks' own data."""

import re
from collections.abc import Sequence

from plausibly.errors import InputError
from plausibly.ingest.formats.records import as_text, decoded
from plausibly.ingest.tools.export import COMMENT, TEXTS, Export, Record, is_prose, is_typed
from plausibly.wording import listed

_NUMBERS = {"rating", "number"}
KINDS = {"choices", "taxonomy", "ranker", "selected", *_NUMBERS}  # of the results that are read
_USUAL_NAMES = ("label", "labels", "choice", "choices", "sentiment")  # in its own templates
_FILE = re.compile(r"^/|://|\.\w{3,4}$")
_REMEDY = "Name each question with --where question=HEADER, or export the project as JSON."


def find_questions(export: Export, headers: Sequence[str]) -> list[str]:
    """Return the columns of answers. Where the file doesn't prove them, warn or fail."""
    sample, name = export.sample, export.file.name
    kinds = {key: _kinds(sample, key) for key in headers}
    placed = {key for record in sample for key in _between_id_and_annotator(record)}
    proven = placed | {*export.varying("id")}
    found = [key for key in headers if kinds[key] or (kinds[key] is None and key in proven)]
    bare = [key for key in headers if kinds[key] is None and key not in found]
    unsure = [] if placed else [key for key in bare if _may_be_answer(sample, key)]
    if all((kinds[key] or KINDS) <= _NUMBERS for key in found):
        is_alone = len(unsure) == 1 and not found
        likely = [key for key in unsure if is_alone or key.lower() in _USUAL_NAMES]
        needs_labels = "label" in export.reading.table.answer or export.reading.table.outcome
        if not likely and ((unsure and needs_labels) or not found):
            columns = listed([*found, *unsure] or headers)
            raise InputError(f"{name} doesn't say which of {columns} holds the answers. {_REMEDY}")
        found += likely
    if unread := [key for key in unsure if key not in found]:
        export.warnings.add(
            f"{name} doesn't say which columns are answers. Read {listed(found)} as answers, and "
            f"{listed(unread)} as the tasks' own data. {_REMEDY}"
        )
    return [key for key in found if kinds[key] or not COMMENT.search(key)] or found


def _kinds(sample: Sequence[Record], key: str) -> set[str] | None:
    """Return the kinds of result that a column spells out, or None if it may hold bare choices.

    A column of prose, of regions or of a task's own objects has none.
    """
    values = [decoded(record.get(key)) for record in sample]
    items = (item for value in values for item in (value if isinstance(value, list) else [value]))
    if results := [item for item in items if isinstance(item, dict)]:
        return {kind for result in results if result.keys() <= KINDS for kind in result}
    once_a_task = {(as_text(record.get("id")), as_text(record.get(key))) for record in sample}
    return set() if is_prose([text for _, text in once_a_task]) else None


def _between_id_and_annotator(record: Record) -> list[str]:
    """JSON-MIN has a task's data, its id, the answers and the annotator, in that order.

    That tells nothing if the keys were moved, or if the data began with an id of its own.
    """
    keys = [*record]
    marks = "id", "annotator", "annotation_id", "lead_time"
    if keys[0] == "id" or not {*marks} <= {*keys}:
        return []
    start, end, after, last = map(keys.index, marks)
    return keys[start + 1 : end] if end + 1 == after < last else []


def _may_be_answer(sample: Sequence[Record], key: str) -> bool:
    """Texts, files and ids are data, and so is whatever a task has that nobody has annotated."""
    rows = [record for record in sample if record.get(key) not in (None, "")]
    texts = [*{as_text(row.get("id")): as_text(row[key]) or "" for row in rows}.values()]
    if key.lower() in TEXTS or not all(row.get("annotation_id") for row in rows):
        return False
    is_id = is_typed(texts) and key.lower() not in _USUAL_NAMES
    return not (is_id or all(map(_FILE.search, texts)))
