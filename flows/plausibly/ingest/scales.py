"""Reading cells as ratings: numbers as people write them, yes and no, and scales in words."""

import csv
import re
import shlex
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import NoReturn

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest import checks
from plausibly.ingest.cells import Cells
from plausibly.ingest.reading import MisfitError, Reading
from plausibly.wording import listed, quoted

Scale = dict[str, float]  # by folded word

_NUMBER = r"([-+]?\d+(?:[.,]\d+)?)"
_OUT_OF = rf"^{_NUMBER} ?(?:/|of|out of) ?(\d+)(?: \p{{L}}+)?$"
_FORMS = (
    rf"^{_NUMBER} ?%?$",
    _OUT_OF,
    rf"^\(?{_NUMBER}(?: ?[-\u2013\u2014:=.()] ?\p{{L}}.*| \p{{L}}\D*)$",  # 4 - Good, or 4 stars
    rf"^\p{{L}}\D*\({_NUMBER}\)$",  # Good (4)
)
_DATE = r"^\d+[- ](jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)$"  # a spreadsheet's 4/5
_STAR = "[\u2605\u2b50]"
_NO_ANSWER = re.compile(r"(i )?(don.?t|do not) know|not (applicable|sure)|no opinion|skip(ped)?")
# These are only ever offered, each before those that have all its words.
_USUAL = (
    "Disagree,Neutral,Agree",
    "Strongly disagree,Disagree,Agree,Strongly agree",
    *(
        f"Strongly disagree,{below},{middle},{above},Strongly agree"
        for below, above in (
            ("Disagree", "Agree"),
            ("Somewhat disagree", "Somewhat agree"),
            ("Disagree,Somewhat disagree", "Somewhat agree,Agree"),
            ("Disagree,Slightly disagree", "Slightly agree,Agree"),
        )
        for middle in ("Neutral", "Neither agree nor disagree")
    ),
    "Very dissatisfied,Dissatisfied,Neutral,Satisfied,Very satisfied",
    "Bad,OK,Good",
    "Poor,Fair,Good,Excellent",
    "Poor,Fair,Good,Very good,Excellent",
    "Bad,Poor,Fair,Good,Excellent",
    "Very poor,Poor,Fair,Good,Very good",
    "Very poor,Poor,Average,Good,Excellent",
    "Never,Rarely,Sometimes,Often,Always",
    "Low,Medium,High",
    "Very low,Low,Medium,High,Very high",
    "None,Mild,Moderate,Severe",
    "Fail,Pass",
    *(f"No=0,{middle}=0.5,Yes=1" for middle in ("Partly", "Partially", "Somewhat", "Maybe")),
)


def number_in(name: str) -> pl.Expr:
    """Read the number in each cell of a column, as in 4, 4/5, "4 - Good" or four stars."""
    text = checks.folded(name).str.replace_all("\u2212", "-")
    written = pl.coalesce(*(text.str.extract(form) for form in _FORMS), text)
    value = written.str.replace(",", ".").cast(pl.Float64, strict=False)
    return (
        pl.when(text.str.contains(f"^({_STAR}|[\u2606\ufe0f ])+$"))
        .then(text.str.count_matches(_STAR))
        .when(value.is_finite() & ~text.str.contains(_DATE))
        .then(value)
    )


def is_missing(name: str, reading: Reading) -> pl.Expr:
    """Return whether each cell is one that --missing names, by its text or by its number."""
    if not reading.missing:
        return pl.lit(False)
    values = pl.DataFrame({name: [v.strip() for v in reading.missing]}, {name: pl.String})
    numbers = values.select(number_in(name)).to_series().drop_nulls()
    return pl.col(name).is_in([*values[name]]) | number_in(name).is_in([*numbers]).fill_null(False)


def stacked(columns: Iterable[pl.Series]) -> pl.DataFrame:
    """Return each `text` of some columns once, with its `column` from 0 and its `count` there."""
    series = [column.rename("text") for column in columns]
    cells = pl.DataFrame({"text": series}, {"text": pl.List(pl.String)}).with_row_index("column")
    return cells.explode("text").drop_nulls().group_by("column", "text").len("count")


def with_ratings(columns: Iterable[pl.Series], reading: Reading) -> pl.DataFrame:
    """Return the `stacked` texts of the columns that are mostly ratings, each with any `number`.

    A rating is a number, a mark, or a word of a given or a usual scale.
    """
    words = [word for scale in (*reading.scale, *_USUAL) for word in _parsed(scale)]
    is_given = checks.unless_missing("text").is_not_null() & ~is_missing("text", reading)
    texts = stacked(columns).filter(is_given).with_columns(number=number_in("text"))
    is_read = pl.col("number").is_not_null() | checks.folded("text").is_in(words)
    texts = texts.with_columns(
        read=is_read, marked=is_read | checks.is_chosen("text").is_not_null()
    )

    def share(name: str) -> pl.Expr:
        return ((pl.col("count") * pl.col(name)).sum() / pl.col("count").sum()).over("column")

    # Marks are so short that other columns have some by chance, as one of M and F does.
    return texts.filter((share("read") > 0.5) | (share("marked") > 0.8))


def are_ratings(texts: pl.Series, reading: Reading) -> bool:
    """Whether most of some cells are ratings."""
    return not with_ratings([texts], reading).is_empty()


def is_a_scale(labels: pl.Series) -> bool:
    """Whether some distinct labels are three to eleven numbers close together, or a usual scale."""
    if not 3 <= len(labels) <= 11:
        return False
    found = labels.to_frame("text").select(n=number_in("text"), word=checks.folded("text"))
    if found["n"].has_nulls():
        return bool(_covering(_USUAL, {*found["word"]}))
    return bool(max(found["n"]) - min(found["n"]) <= 10)


def read_ratings(cells: Cells, frame: pl.DataFrame) -> pl.DataFrame:
    """Return the frame with each rating as a number, or as NULL if it says that there is none."""
    key = ["question", "rating"]
    texts = (
        frame.select("at", *key).drop_nulls("rating").unique(key, keep="first", maintain_order=True)
    )
    texts = texts.filter(~is_missing("rating", cells.reading)).with_columns(
        value=number_in("rating"),
        word=checks.folded("rating"),
        is_code=checks.unless_missing("rating").is_null(),
    )
    _refuse_unclear_numbers(cells, texts)
    texts = _with_marks(_with_scales(cells, texts))
    if len(unread := texts.filter(pl.col("value").is_null(), ~pl.col("is_code"))):
        _refuse_words(cells, texts, unread)
    frame = frame.join(
        texts.select(*key, "value"), key, "left", nulls_equal=True, maintain_order="left"
    )
    return frame.with_columns(rating="value").drop("value")


@cache
def _parsed(scale: str) -> Scale:
    """Number a scale's words from 1, unless each has a number of its own. Two are no and yes."""
    items = next(csv.reader([" ".join(scale.splitlines())], skipinitialspace=True), [])
    parts = pl.Series("item", items, pl.String).str.extract_groups(rf"^(.*?) *(?:= *{_NUMBER} *)?$")
    words, numbers = parts.struct.unnest().select(checks.folded("1"), checks.number("2"))
    if len({*words} - {""}) < max(len(items), 2) or 0 < numbers.count() < len(items):
        raise InputError(
            f"--scale is {quoted(scale)}. List two or more different words, as in --scale "
            "Low,Medium,High, or give each its number, as in --scale No=0,Partly=0.5,Yes=1."
        )
    counted_up = (0, 1) if len(items) == 2 else range(1, len(items) + 1)
    return dict(zip(words, numbers if numbers.count() else map(float, counted_up), strict=True))


def _covering(scales: Sequence[str], words: Collection[str]) -> str | None:
    return next((scale for scale in scales if {*words} <= _parsed(scale).keys()), None)


def _words_of_questions(texts: pl.DataFrame) -> dict[str | None, tuple[set[str], set[str]]]:
    """Return each question's texts that have no number: the words, and the codes such as None."""
    word, is_code = pl.col("word"), pl.col("is_code")
    worded = texts.filter(pl.col("value").is_null()).group_by("question", maintain_order=True)
    found = worded.agg(word.filter(~is_code), codes=word.filter(is_code))
    return {question: ({*words}, {*codes}) for question, words, codes in found.rows()}


def _with_scales(cells: Cells, texts: pl.DataFrame) -> pl.DataFrame:
    """A question is on the given scale that has most of its words."""
    scales, rows = [*map(_parsed, cells.reading.scale)], []
    for question, (words, codes) in _words_of_questions(texts).items() if scales else ():
        scale = max(scales, key=lambda s: (len(s.keys() & words), len(s.keys() & codes), -len(s)))
        if scale.keys() & (words or codes):
            rows += [(question, word, value) for word, value in scale.items()]
            points = ", ".join(f"{quoted(word)} as {value:g}" for word, value in scale.items())
            cells.notes.append(f"Read {points}.")
    schema = {"question": pl.String, "word": pl.String, "point": pl.Float64}
    on = ["question", "word"]
    points_ = pl.DataFrame(rows, schema, orient="row")
    texts = texts.join(points_, on, "left", nulls_equal=True, maintain_order="left")
    return texts.with_columns(value=pl.coalesce("value", "point"))


def _with_marks(texts: pl.DataFrame) -> pl.DataFrame:
    """Yes and no are 1 and 0, but not on a longer scale. Beside a tick, an x is a cross."""
    value, word = pl.col("value"), pl.col("word")
    is_binary = value.is_in([0.0, 1.0]).all().over("question")
    is_cross = (word == "x") & word.is_in(checks.TICKS).any().over("question")
    mark = (checks.is_chosen("rating") & ~is_cross).cast(pl.Float64)
    return texts.with_columns(value=pl.coalesce(value, pl.when(is_binary).then(mark)))


def _refuse_unclear_numbers(cells: Cells, texts: pl.DataFrame) -> None:
    top = pl.col("word").str.extract(_OUT_OF, 2).cast(pl.Float64)
    highest = pl.max_horizontal(top.max().over("question"), pl.col("value").max().over("question"))
    cells.refuse(
        texts,
        *[checks.grouped("rating", ",")] * (not cells.decimal_commas),
        ("rating", top < highest, "but that question's scale goes higher. Write one number"),
    )


def _refuse_words(cells: Cells, texts: pl.DataFrame, unread: pl.DataFrame) -> NoReturn:
    at, question, text = unread.select("at", "question", "rating").row(0)
    what = f"the rating of {quoted(question)}" if question else "rating"
    cause = f"{cells.place(at)}: {what} is {quoted(text)}, which is not a number"
    blank = f"If a text means that there is no rating, give it as in --missing={shlex.quote(text)}."
    own = texts.filter(pl.col("question").eq_missing(question), ~pl.col("is_code"))
    if own.select(number_in("rating").is_not_null().mean() >= 0.5).item():
        raise InputError(f"{cause}. Mend it. {blank}")
    message = (
        f"{cause}{' or a word of --scale' * bool(cells.reading.scale)}. Its words are "
        f"{listed([*own['rating']], 12)}. List every point of their scale from lowest to highest, "
        "as in --scale 'Disagree,Neutral,Agree', and any text that means no rating in --missing. "
        "For labels that have no order, use --layout tags or `plausibly load rankings`."
    )
    skips = {
        word: text for word, text in unread["word", "rating"].rows() if _NO_ANSWER.fullmatch(word)
    }
    worded = texts.filter(pl.col("question").is_in(unread["question"].implode(), nulls_equal=True))
    found = [
        _covering(_USUAL, words - {*skips} | codes) or _covering(_USUAL, words - {*skips})
        for words, codes in _words_of_questions(worded.with_columns(value=None)).values()
    ]
    if cells.reading.scale or not all(found):
        raise InputError(message)
    # Questions that share a scale need not all have been given its ends.
    needed = {
        s for s in found if s and not any(_parsed(s).keys() < _parsed(o).keys() for o in found if o)
    }
    raise MisfitError(message, scale=sorted(needed), missing=[*skips.values()])
