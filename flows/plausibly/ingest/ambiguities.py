"""Signs that a file's rankings or labels mean something else than they would be read as.

Where reading on would lose rows or reverse their sense, the load stops and names the option that
settles it. Where the reading may well be right, it warns.
"""

import re
import shlex
from collections.abc import Sequence
from typing import Any

import polars as pl

from plausibly.ingest.cells import Cells
from plausibly.ingest.formats.table import SAMPLE, Table
from plausibly.ingest.guesses import (
    content_of_numbers,
    guess_layout,
    has_few_labels,
    layout_holding,
)
from plausibly.ingest.headers import COUNTS, RANKS, SCORES, called, column_name
from plausibly.ingest.lists import find_separator
from plausibly.ingest.reading import MisfitError
from plausibly.ingest.roles import ENOUGH_ROWS, QUESTION, Roles, Study
from plausibly.ingest.rubrics.guesses import as_ratings
from plausibly.ingest.sample import CASE, ID, LABEL
from plausibly.ingest.scales import is_a_scale
from plausibly.ingest.tables import RANKINGS, RATINGS
from plausibly.wording import counted, listed, quoted

_UNIT = RANKINGS.unit
_CODES = ["NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "\\N", "None", "nan", "NaN"]
_SIGNED = r"^(-\d+|1)(\.0)?$"
_TEXT = re.compile(r"(?i)text|url|content|title|name")
_MOST_LABELS = 5000  # that are looked over


def question(cells: Cells, frame: pl.DataFrame) -> None:
    """Look over a file's cells in the long layout, and the checked rankings that they gave."""
    answers = frame.lazy().drop_nulls(RANKINGS.answer)
    if "rank" in cells.frame and not cells.reading.higher_is_better:
        _question_ranks(cells, answers)
    if "ranking" not in cells.frame:
        _refuse_merged_rankings(cells, answers)
        _refuse_unread_columns(cells, answers)
        _doubt_blank_readers(cells, answers)
        if cells.table and cells.ignored:
            _question_roles(cells, cells.table)
    if cells.reading.layout.has_lists:
        _doubt_lists(cells, frame["label"])
        refuse_codes(cells, frame["label"], frame)
        _suggest_ratings(cells, frame)
    if cells.table:
        _doubt_layout(cells, cells.table)


def refuse_codes(cells: Cells, labels: pl.Series, rankings: pl.DataFrame | None = None) -> None:
    """Ask about the words that programs write for a blank, as "None" is many a study's label."""
    # A labelling tool or a format of ballots names only real labels.
    if not cells.table or "" in cells.reading.missing:
        return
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


def absent(cells: Cells, names: Sequence[str]) -> list[str]:
    """Return the columns that the file lacks, and that no option has said it lacks."""
    said = {*cells.reading.column, *(["case_id"] if cells.reading.case else [])}
    return [name for name in names if name not in cells.frame and name not in said]


def is_a_study(cells: Cells) -> bool:
    """Whether checked rankings differ, share few labels, and are about one a reader and case."""
    rows = cells.frame.drop_nulls(RANKINGS.answer)
    place = pl.col("rank").rank("dense", descending=cells.reading.higher_is_better)
    content = pl.struct("label", place).hash().sum()
    rankings = rows.group_by(*_UNIT, "ranking").agg(content=content)
    if len(rankings) < ENOUGH_ROWS:
        return has_few_labels(cells) or len(rankings) < len(rows)
    layout, named = cells.reading.layout, rankings.drop_nulls("reader_id")
    may_repeat = layout.is_comparison or "round" in cells.headers
    is_once = may_repeat or named.n_unique(["case_id", "reader_id"]) >= 0.9 * len(named)
    # Each question of a poll may have labels of its own.
    is_shared = rows.n_unique(["case_id", "label"]) >= 1.5 * rows["label"].n_unique()
    is_shared = is_shared or layout.is_poll or rows["case_id"].n_unique() == 1
    return has_few_labels(cells) and is_once and is_shared and rankings["content"].n_unique() > 1


def _question_roles(cells: Cells, table: Table) -> None:
    """Stop if other columns make a study, and the headers that were taken make none or a worse."""
    used, reading = cells.headers, cells.reading
    guessed = [
        name
        for name in ("case_id", "label")
        if name in used and name not in reading.column and not called(name, [used[name]])
    ]
    if "label" in guessed and (changes := as_ratings(table, reading)):
        cause = f"{cells.name} seems to hold ratings, and no labels in {quoted(used['label'])}."
        cells.stop(cause, **changes)
    is_one_case = absent(cells, ["case_id"]) and not reading.ordered
    if "label" in guessed and "rank" not in used and not has_few_labels(cells):
        changes = guess_layout(table, reading)
        if changes or is_one_case:
            cause = (
                f"{cells.name} seems misread: few of the labels in {quoted(used['label'])} recur."
            )
            cells.stop(f"{cause} Its other columns are {listed(cells.ignored, 40)}.", **changes)
    signs = [QUESTION, *([CASE, ID, LABEL, _TEXT] if guessed or is_one_case else [])]
    if not any(sign.search(header) for sign in signs for header in cells.ignored):
        return
    study = Study(table, reading, SAMPLE)
    own = Roles(*(study.given[n] or ((used[n],) if n in used else ()) for n in Roles._fields))
    best = [roles._replace(reader_id=own.reader_id) for roles in study.likeliest()]
    rivals = [r for r in best if study.names_label(r.label) and study.names_case(r.case_id)]
    rivals = [roles for roles in rivals if own.case_id or study.recurs(roles.case_id)]
    if rivals and not any(study.covers(own, roles) for roles in best):
        case = f"{listed(own.case_id)} as the case" if own.case_id else "one case"
        cells.stop(
            f"{cells.name} seems misread, with {case} and {listed(own.label)} as the label. Its "
            f"other columns are {listed(cells.ignored, 40)}. Name the right ones with --column "
            "case_id=HEADER, joining several with commas, and --column label=HEADER."
        )


def _refuse_merged_rankings(cells: Cells, answers: pl.LazyFrame) -> None:
    """Without a case or a reader, a label that comes again is likely another ranking's."""
    if not (lacked := absent(cells, ["case_id", "reader_id"])):
        return
    if not cells.ignored:
        answers = answers.unique([*_UNIT, "label", "rank"], keep="first", maintain_order=True)
    again = answers.filter(~pl.struct(*_UNIT, "label").is_first_distinct())
    for at, label in _first(again, "at", "label"):
        remedies = " and ".join(f"--column {name}=HEADER" for name in lacked)
        others = f" Its other columns are {listed(cells.ignored)}." if cells.ignored else ""
        raise MisfitError(
            f"{cells.place(at)}: {quoted(label)} comes again, and with no column "
            f"{' or '.join(lacked)} it would be in the same ranking.{others} Tell the rankings "
            f"apart with {remedies}, or leave HEADER blank if there is none."
        )


def _refuse_unread_columns(cells: Cells, answers: pl.LazyFrame) -> None:
    """Ask about an ignored column that is named like the missing rank or weight."""
    ranks = [header for header in cells.ignored if column_name(header) in RANKS]
    if ranks and absent(cells, ["rank"]) and not cells.reading.ordered:
        # A named reader's only label is their first choice, whatever its score.
        rows = answers.unique(["at", "case_id", "reader_id"]).select("case_id", "reader_id")
        if rows.collect().is_duplicated().any():
            otherwise = "read every row as a first choice. A score needs --higher-is-better too"
            raise cells.unread("rank", ranks[0], otherwise)
    counts = [header for header in cells.ignored if column_name(header) in COUNTS]
    if counts and "reader_id" not in cells.frame and absent(cells, ["weight"]):
        raise cells.unread("weight", counts[0], "count each ranking once")


def _doubt_blank_readers(cells: Cells, answers: pl.LazyFrame) -> None:
    if "reader_id" not in cells.frame or not cells.frame["reader_id"].has_nulls():
        return
    blank = answers.filter(pl.col("reader_id").is_null() & pl.col("round").is_null()).collect()
    if len(blank) and _first(answers.drop_nulls("reader_id"), "at"):
        cells.doubt(
            f"{cells.place(blank['at'][0])}: reader_id is blank, on {counted(len(blank), 'row')} "
            "in all. In each case such rows make one anonymous ranking. If they continue the "
            "reader above, fill them in."
        )


def _question_ranks(cells: Cells, answers: pl.LazyFrame) -> None:
    rank, header = pl.col("rank"), cells.headers.get("rank", "")
    texts = cells.frame["rank"].unique().drop_nulls().cast(pl.String)
    if len(shares := texts.filter(texts.str.ends_with("%"))):
        at, text = _first(cells.frame.lazy().filter(rank.is_in(shares.implode())), "at", "rank")[0]
        raise MisfitError(
            f"{cells.place(at)}: rank is {quoted(text)}, which is a score and not a place. Give "
            "--higher-is-better.",
            higher_is_better=True,
        )
    if column_name(header) in SCORES:
        message = f"the lowest {quoted(header)} is read as the best, which may be wrong."
        cells.doubt(f"{cells.name}: {message}", higher_is_better=True)
    elif column_name(header) in COUNTS and "weight" not in cells.frame:
        message = f"{cells.name}: {quoted(header)} is read as a rank, but may count votes."
        cells.doubt(message, column={"rank": "", "weight": header})
    else:
        _question_codes(cells, answers)


def _question_codes(cells: Cells, answers: pl.LazyFrame) -> None:
    """Ask about a rank of 0 or less. But fractions, or several negative ranks, are a scale."""
    rank = pl.col("rank")
    code, *others = sorted(answers.select(rank.unique()).collect().to_series()) or [1]
    if code > 0 or code % 1 or not others or others[0] < 0 or any(other % 0.5 for other in others):
        return
    counts = answers.group_by(*_UNIT, "ranking").agg(n=(rank == 0).sum()).collect()["n"]
    # Places that count from 0 give each ranking one 0, and so does a grid with one label unranked.
    # Outside a grid, a few rankings may have more, for a tie.
    is_grid = cells.reading.layout.has_labels_in_header
    n_single = (counts == 1).sum() * (1 if is_grid else 2)
    may_be_first = code == 0 and (counts > 0).all() and n_single >= len(counts)
    if others[-1] > 0 and (is_grid or not may_be_first):
        ((at,),) = _first(answers.filter(rank == code), "at")
        cells.stop(
            f"{cells.place(at)}: the rank {code:g} is read as better than 1. If it means not "
            f"ranked, give --missing={code:g}.",
            missing=[f"{code:g}"] * (not may_be_first),
        )


def _doubt_lists(cells: Cells, labels: pl.Series) -> None:
    texts = sorted(labels.unique().drop_nulls().head(_MOST_LABELS))
    if not cells.reading.split and (found := find_separator(texts)):
        mark, is_ordered = found
        example = next(text for text in texts if mark in text)
        message = f"{cells.name}: {quoted(example)} is read as one label, but may be several."
        cells.doubt(message, split=mark, ordered=is_ordered)


def _suggest_ratings(cells: Cells, frame: pl.DataFrame) -> None:
    """Labels such as 1 to 5 may be a scale, or as well the codes of classes."""
    reading, labels = cells.reading, frame["label"].unique().drop_nulls().cast(pl.String)
    if reading.case or not is_a_scale(labels) or frame["rank"].drop_nulls().n_unique() > 1:
        return
    header = cells.headers.get("label") if cells.table else reading.column.get("label")
    cells.suggest(
        f"The labels {listed(sorted(labels))} are read as classes with no order. If they are "
        "a scale, load them as ratings.",
        table=RATINGS,
        layout=reading.layout.name,
        use=reading.use or None,
        column={"rating": header} if header else {},
    )


def _doubt_layout(cells: Cells, table: Table) -> None:
    """Warn of rankings that fit their layout, but look like something else."""
    reading = cells.reading
    if reading.lookalikes and (changes := as_ratings(table, reading)):
        cells.doubts.clear()  # they follow from this one
        cells.suggestions.clear()
        message = (
            f"{cells.name}: its columns are read as labels, but look like a rubric's questions."
        )
        cells.doubt(message, **changes)
        return
    if "ranks" in reading.layout.holds and reading.lookalikes:
        content = content_of_numbers([column.head(SAMPLE) for column in cells.wide])
        # With blanks between them, marks are as well first places.
        is_unlike = content != "marks" or any((column == "0").any() for column in cells.wide)
        if is_unlike and (other := layout_holding(content, reading)) in reading.lookalikes:
            cells.doubts.clear()  # they follow from this one
            cells.doubt(
                f"{cells.name}: its numbers are read as ranks, 1 being best, but look like votes.",
                **{**guess_layout(table, reading), "layout": other},
            )
    is_poll = reading.layout.is_poll or reading.ordered
    if cells.ignored and absent(cells, ["case_id"]) and not is_poll:
        named = guess_layout(table.shortened(), reading).get("column", {})
        if "case_id" in named or len(cells.frame) >= SAMPLE:
            n_rows = counted(cells.frame["at"].n_unique(), "row")
            cells.doubt(f"{cells.name} is read as one case, from {n_rows}.", column=named)


def _first(rows: pl.LazyFrame, *names: str) -> list[tuple[Any, ...]]:
    return rows.select(names).head(1).collect().rows()
