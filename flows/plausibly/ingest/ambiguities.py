"""Signs that a file means something else than it would be read as.

Where reading on would lose rows or reverse their sense, the load stops and names the option that
settles it. Where the reading may well be right, it warns.
"""

import shlex
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from plausibly.ingest.cells import Cells
from plausibly.ingest.headers import COUNTS, SCORES, LackingError, column_name
from plausibly.ingest.layouts.lists import find_separator
from plausibly.ingest.reading import Doubt, MisfitError, Reading
from plausibly.ingest.tables import RANKINGS
from plausibly.wording import counted, listed, quoted

_UNIT = RANKINGS.unit
_RANKS = (*SCORES, "ranking", "ranks", "position", "place", "order", "preference", "priority")
_CODES = ["NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "\\N", "None", "nan", "NaN"]
_SIGNED = r"^(-\d+|1)(\.0)?$"
_MOST_LABELS = 5000  # that are looked over


def question(cells: Cells, frame: pl.DataFrame, reading: Reading) -> Iterator[Doubt]:
    """Look over a file's cells in the long layout, and the checked rankings that they gave."""
    answers = frame.lazy().drop_nulls(RANKINGS.answer)
    if "rank" in cells.frame and not reading.higher_is_better:
        yield from _question_ranks(cells, answers, reading)
    if "ranking" not in cells.frame:
        _refuse_merged_rankings(cells, answers, reading)
        _refuse_unread_ranks(cells, answers, reading)
        _refuse_unread_counts(cells, reading)
        yield from _doubt_blank_readers(cells, answers)
    for name in "case_id", "reader_id":
        ids = frame[name].unique().drop_nulls().cast(pl.String)
        if len(ids) and ids.str.contains(r"^\d+\.0$").all():
            yield Doubt(
                f"{cells.name}: every {name} ends in .0, as pandas writes whole numbers with gaps. "
                f"They are kept so, and {quoted(ids[0])} is not the same as {quoted(ids[0][:-2])}."
            )


def question_labels(
    cells: Cells, labels: pl.Series, reading: Reading, rankings: pl.DataFrame | None = None
) -> Iterator[Doubt]:
    """Warn of cells that look like lists, and refuse a code for no label."""
    if reading.has_labels_in_header or reading.layout == "pairs":
        return
    texts = sorted(labels.unique().drop_nulls().head(_MOST_LABELS))
    if "split" not in reading.options and (found := find_separator(texts)):
        mark, is_ordered = found
        example = next(text for text in texts if mark in text)
        yield Doubt(
            f"{cells.name}: {quoted(example)} is read as one label, but may be several.",
            {"split": mark, "ordered": is_ordered and reading.table is RANKINGS},
        )
    # A labelling tool or a format of ballots names only real labels.
    if (cells.headers or reading.is_wide) and "" not in reading.missing:
        _refuse_codes(cells, labels, rankings)


def _refuse_codes(cells: Cells, labels: pl.Series, rankings: pl.DataFrame | None) -> None:
    """Programs write these for a blank, and yet "None" is many a study's label."""
    texts = labels.unique().drop_nulls().cast(pl.String)
    codes = sorted(texts.filter(texts.is_in(_CODES)))
    numbers = {text.removesuffix(".0") for text in texts.filter(texts.str.contains(_SIGNED))}
    # Beside other negative numbers, or only 1, -1 is one end of a scale.
    if numbers <= {"-1", "1"} and (len(texts) - len(codes) > 2 or "1" not in numbers):
        codes += sorted(texts.filter(texts.is_in(["-1", "-1.0"])))
    if codes and rankings is not None:
        # A blank is never ranked above a label, and a row with no rank is skipped anyway.
        is_code, rank = pl.col("label").is_in(codes), pl.col("rank")
        rows = rankings.drop_nulls(RANKINGS.answer).with_columns(
            leads=rank < rank.filter(~is_code).max().over(*_UNIT, "ranking")
        )
        found = rows.filter(is_code).group_by("label").agg(pl.col("leads").any())
        codes = sorted(found.filter(~pl.col("leads"))["label"])
    if codes:
        raise MisfitError(
            f"{cells.name}: {listed(codes)} may be a label, or may mean that there is none. Give "
            f"--missing={shlex.quote(codes[0])} to read such cells as blank, or --missing '' to "
            "keep them as labels.",
            missing=codes,
        )


def absent(cells: Cells, reading: Reading, names: Sequence[str]) -> list[str]:
    """Return the columns that the file lacks, and that no option has said it lacks."""
    said = {*reading.column, *(["case_id"] if reading.case else [])}
    return [name for name in names if name not in cells.frame and name not in said]


def explain_defaults(cells: Cells, case: str, reading: Reading) -> list[str]:
    """Say what was assumed for each missing column."""
    meanings = {"case_id": f"it is one case, {quoted(case)}"}
    if not reading.ordered:
        meanings["rank"] = "every row is a first choice"
    if cells.ignored and "reader_id" in reading.columns:
        meanings["reader_id"] = "its readers are anonymous"
    return [
        f"{cells.name} has no {name}, so {meanings[name]}."
        + f" If an ignored column is that, give --column {name}=HEADER." * bool(cells.ignored)
        for name in absent(cells, reading, list(meanings))
    ]


def _refuse_merged_rankings(cells: Cells, answers: pl.LazyFrame, reading: Reading) -> None:
    """Without a case or a reader, a label that comes again is likely another ranking's."""
    if not (lacked := absent(cells, reading, ["case_id", "reader_id"])):
        return
    if not cells.ignored:
        answers = answers.unique([*_UNIT, "label", "rank"], keep="first", maintain_order=True)
    again = answers.filter(~pl.struct(*_UNIT, "label").is_first_distinct())
    for at, label in _first(again, "at", "label"):
        remedies = " and ".join(f"--column {name}=HEADER" for name in lacked)
        others = f" Its other columns are {listed(cells.ignored)}." if cells.ignored else ""
        raise LackingError(
            f"{cells.place(at)}: {quoted(label)} comes again, and with no column "
            f"{' or '.join(lacked)} it would be in the same ranking.{others} Tell the rankings "
            f"apart with {remedies}, or leave HEADER blank if there is none."
        )


def _refuse_unread_ranks(cells: Cells, answers: pl.LazyFrame, reading: Reading) -> None:
    headers = [header for header in cells.ignored if column_name(header) in _RANKS]
    if not (headers and absent(cells, reading, ["rank"])) or reading.ordered:
        return
    # A named reader's only label is their first choice, whatever its score.
    rows = answers.unique(["at", "case_id", "reader_id"]).select("case_id", "reader_id").collect()
    if rows.is_duplicated().any():
        raise MisfitError(
            f"{cells.name} has no column rank, but {quoted(headers[0])} may be one. Give --column "
            "rank=HEADER, with --higher-is-better if it is a score, or --column rank= to read "
            "every row as a first choice.",
            column={"rank": headers[0]},
        )


def _refuse_unread_counts(cells: Cells, reading: Reading) -> None:
    headers = [header for header in cells.ignored if column_name(header) in COUNTS]
    if headers and "reader_id" not in cells.frame and absent(cells, reading, ["weight"]):
        raise MisfitError(
            f"{cells.name} has no column weight, but {quoted(headers[0])} may count readers. Give "
            "--column weight=HEADER, or --column weight= to count each ranking once.",
            column={"weight": headers[0]},
        )


def _doubt_blank_readers(cells: Cells, answers: pl.LazyFrame) -> Iterator[Doubt]:
    if "reader_id" not in cells.frame or not cells.frame["reader_id"].has_nulls():
        return
    blank = answers.filter(pl.col("reader_id").is_null() & pl.col("round").is_null()).collect()
    if len(blank) and _first(answers.drop_nulls("reader_id"), "at"):
        yield Doubt(
            f"{cells.place(blank['at'][0])}: reader_id is blank, on {counted(len(blank), 'row')} "
            "in all. In each case such rows make one anonymous ranking. If they continue the "
            "reader above, fill them in."
        )


def _question_ranks(cells: Cells, answers: pl.LazyFrame, reading: Reading) -> Iterator[Doubt]:
    texts = cells.frame["rank"].unique().drop_nulls().cast(pl.String)
    if len(shares := texts.filter(texts.str.ends_with("%"))):
        for at, text in _first(
            cells.frame.lazy().filter(pl.col("rank").is_in(shares.implode())), "at", "rank"
        ):
            raise MisfitError(
                f"{cells.place(at)}: rank is {quoted(text)}, which is a score and not a place. "
                "Give --higher-is-better.",
                higher_is_better=True,
            )
    if column_name(header := cells.headers.get("rank", "")) in SCORES:
        message = (
            f"{cells.name}: the lowest {quoted(header)} is read as the best, which may be wrong."
        )
        yield Doubt(message, {"higher_is_better": True})
        return
    if column_name(header) in COUNTS and "weight" not in cells.frame:
        message = f"{cells.name}: {quoted(header)} is read as a rank, but may count votes."
        yield Doubt(message, {"column": {"rank": "", "weight": header}})
        return
    rank = pl.col("rank")
    # Places may count from 0. Then each ranking has one 0, though in a grid so may a code for none.
    is_code = (rank < 0) | (reading.layout == "grid") | (pl.len().over(*_UNIT, "rank") > 1)
    for at, code in _first(answers.filter(rank <= 0).filter(is_code), "at", "rank"):
        if _first(answers.filter(rank > 0), "at"):
            yield Doubt(
                f"{cells.place(at)}: the rank {code:g} is read as better than 1, but may mean not "
                "ranked.",
                {"missing": [f"{code:g}"]},
            )


def _first(rows: pl.LazyFrame, *names: str) -> list[tuple[Any, ...]]:
    return rows.select(names).head(1).collect().rows()
