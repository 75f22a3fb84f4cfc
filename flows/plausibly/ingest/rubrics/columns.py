"""Which columns hold ratings, and whether their headers name questions or readers."""

import re
from collections.abc import Sequence
from statistics import median_low

import polars as pl

from plausibly.ingest.cells import SUMMARY
from plausibly.ingest.formats.table import SAMPLE
from plausibly.ingest.headers import MADE_OF_ANSWERS, READERS, USUAL, column_name
from plausibly.ingest.reading import Reading
from plausibly.ingest.sample import READER, names_an_id
from plausibly.ingest.scales import are_ratings, with_ratings
from plausibly.ingest.tables import RATINGS
from plausibly.ingest.trials import last_key

USUAL_HEADERS = USUAL | {
    "reader_id": (*READERS, "judge", "evaluator", "reviewer", "grader"),
    "question": ("criterion", "criteria", "aspect", "dimension"),
    "rating": ("score", "stars", "grade", "value", "label", "answer", "response"),
}

# These match a header's `plain_name`.
RATING = re.compile(r"(^|_)(rating|score|stars|grade|likert|mos)s?$")
SYSTEM = re.compile(r"^(system|model|generator|method|variant|condition|engine)(_?(id|name))?$")
MEASURE = re.compile(
    r"time|second|secs|minute|duration|latency|(^|_)(ms|rt|age|n)(_|$)|year|date|token|word|length"
    r"|count|cost|price|progress"
)
_CRITERION = re.compile(
    r"coheren|consisten|fluen|relevan|accura|helpful|harmless|correct|clarity|complete|concis"
    r"|gramma|quality|overall|faithful|factual|adequa|natural|readab|useful|safety|style|^tone"
    r"|creativ|original|organi[sz]ation|structure|informative|verbos|complexity|severity|satisf"
    r"|^q_?\d|^how_|\?$"
)
_NO_RATING = re.compile(
    r"(^|_)(total|sum|average|avg|mean|median|z_score|batch|version|idx|index|number|num|code|fold"
    r"|seed|trial|turn|timestamp|weight|gender|sex|text)$"
    r"|(comment|remark|note)s?$|^(total|sum|average|avg|mean|median)_|^unnamed"
)
_NUMBERED_READER = rf"(?:{READER.pattern}|human|ann|r)(?:[ _]?\d+|[ _][a-z](?![a-z]))"


def plain_name(header: str) -> str:
    """Return a header, or the end of a path, in lower case and with underscores."""
    return column_name(last_key(header))


def bears_out(name: str, texts: pl.Series) -> bool:
    """Return whether a column's cells fit its usual header: a response may be the text to rate."""
    return name != "rating" or are_ratings(texts, Reading.of(RATINGS))


def rated_columns(columns: Sequence[pl.Series], reading: Reading) -> list[int]:
    """Return the positions of the columns of ratings, which are no ids, totals or measurements."""
    able = [at for at, column in enumerate(columns) if _may_head_ratings(column.name)]
    texts = with_ratings((columns[at].drop_nulls().head(SAMPLE) for at in able), reading)
    size = pl.col("number").abs().fill_null(1)
    sizes = texts.group_by("column").agg(size.repeat_by("count").explode().median(), top=size.max())
    found = {able[column]: (middle, top) for column, middle, top in sizes.sort("column").rows()}
    measures = {at for at in found if MEASURE.search(plain_name(columns[at].name))}
    usual = median_low([top for at, (_, top) in found.items() if at not in measures] or [10])
    return [at for at in found if found[at][0] <= (usual if at in measures else max(usual, 100))]


def are_readers(headers: Sequence[str]) -> bool:
    """Whether some columns of ratings are each headed by a reader."""
    numbered = re.compile(rf"(?i){_NUMBERED_READER}|(rating|score|label)[ _]?\d+")
    return bool(reader_and_question(headers)) or all(map(numbered.fullmatch, headers))


def are_criteria(headers: Sequence[str]) -> bool:
    """Whether most of some columns of ratings are headed as a rubric's questions are."""
    names = [n for n in map(plain_name, headers) if _CRITERION.search(n) or RATING.search(n)]
    return 2 * len(names) >= len(headers) and not are_readers(headers)


def reader_and_question(headers: Sequence[str]) -> list[tuple[str, str]]:
    """Split headers such as rater1_fluency or "Fluency (rater 1)". Return none unless all split."""
    reader, gap = f"(?P<reader>{_NUMBERED_READER})", r"[\W_]+"
    for form in f"{reader}{gap}(?P<question>.+)", rf"(?P<question>.+?){gap}{reader}\W?":
        found = [match for header in headers if (match := re.fullmatch(form, header, re.I))]
        if len(found) == len(headers):
            return [(match["reader"], match["question"]) for match in found]
    return []


def _may_head_ratings(header: str) -> bool:
    name = plain_name(header)
    is_made = name in MADE_OF_ANSWERS or re.match(SUMMARY, header)
    is_id = names_an_id(last_key(header)) or SYSTEM.search(name)
    return not (is_made or is_id or _NO_RATING.search(name))
