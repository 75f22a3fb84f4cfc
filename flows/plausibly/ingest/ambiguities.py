"""Signs that a file of rankings means something else than it would be read as.

Where reading on would lose rows or reverse their sense, the load stops and names the option that
settles it. Where the reading may well be right, it warns.
"""

import logging
from collections.abc import Sequence

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells
from plausibly.ingest.checks import refuse
from plausibly.ingest.headers import SCORES, column_name
from plausibly.ingest.reading import Reading
from plausibly.ingest.tables import RANKINGS
from plausibly.wording import counted, listed, quoted

log = logging.getLogger(__name__)

_UNIT = RANKINGS.unit
_RANKS = (*SCORES, "ranking", "ranks", "position", "place", "order", "preference", "priority")
_COUNTS = ("count", "counts", "votes", "voters", "n", "freq", "frequency", "total")


def question(cells: Cells, answers: pl.DataFrame, reading: Reading) -> None:
    """Look over a file's cells in the long layout, and the checked answers that they gave."""
    if "rank" in cells.frame and not reading.higher_is_better:
        _question_ranks(cells, answers, reading)
    if "ranking" not in cells.frame:
        _refuse_merged_rankings(cells, answers, reading)
        _refuse_unread_ranks(cells, answers, reading)
        _refuse_unread_counts(cells, reading)
        _warn_of_blank_readers(cells, answers)
    for name in "case_id", "reader_id":
        ids = answers[name].drop_nulls()
        if len(ids) and ids.str.contains(r"^\d+\.0$").all():
            log.warning(
                "%s: every %s ends in .0, as pandas writes whole numbers with gaps. They are kept "
                "so, and %s is not the same as %s.",
                *(cells.name, name, ids[0], ids[0].removesuffix(".0")),
            )


def refuse_survey_headers(cells: Cells) -> None:
    """Qualtrics follows its header with each question's text, and in CSV then its ImportId."""
    for column in [*cells.frame.select(pl.col(pl.String)), *(c for _, c in cells.wide)]:
        top = column.head(3)
        is_header = top.str.starts_with('{"ImportId"') | (top == "Response ID")
        if len(found := is_header.arg_true()[-1:]):
            raise InputError(
                f"{cells.place(cells.frame['at'][found[0]])} is a survey tool's extra header. Drop "
                f"it and those before it with --skip-rows {cells.skipped + found[0] + 1}."
            )


def _absent(cells: Cells, reading: Reading, names: Sequence[str]) -> list[str]:
    """Return the columns that the file lacks, and that no option has said it lacks."""
    said = {*reading.column, *(["case_id"] if reading.case else [])}
    return [name for name in names if name not in cells.frame and name not in said]


def _refuse_merged_rankings(cells: Cells, answers: pl.DataFrame, reading: Reading) -> None:
    """Without a case or a reader, a label that comes again is likely another ranking's."""
    if not (absent := _absent(cells, reading, ["case_id", "reader_id"])):
        return
    differing = (
        answers
        if cells.ignored
        else answers.unique([*_UNIT, "label", "rank"], keep="first", maintain_order=True)
    )
    if len(again := differing.filter(~pl.struct(*_UNIT, "label").is_first_distinct())):
        remedies = " and ".join(f"--column {name}=HEADER" for name in absent)
        others = f" Its other columns are {listed(cells.ignored)}." if cells.ignored else ""
        raise InputError(
            f"{cells.place(again['at'][0])}: {quoted(again['label'][0])} comes again, and with no "
            f"column {' or '.join(absent)} it would be in the same ranking.{others} Tell the "
            f"rankings apart with {remedies}, or leave HEADER blank if there is none."
        )


def _refuse_unread_ranks(cells: Cells, answers: pl.DataFrame, reading: Reading) -> None:
    headers = [header for header in cells.ignored if column_name(header) in _RANKS]
    if not (headers and _absent(cells, reading, ["rank"])):
        return
    # A named reader's only label is their first choice, whatever its score.
    if answers.select("case_id", "reader_id").is_duplicated().any():
        raise InputError(
            f"{cells.name} has no column rank, but {quoted(headers[0])} may be one. Give --column "
            "rank=HEADER, with --higher-is-better if it is a score, or --column rank= to read "
            "every row as a first choice."
        )


def _warn_of_blank_readers(cells: Cells, answers: pl.DataFrame) -> None:
    blank = answers.filter(pl.col("reader_id").is_null() & pl.col("round").is_null())
    if len(blank) and answers["reader_id"].count():
        log.warning(
            "%s: reader_id is blank, on %s in all. In each case such rows make one anonymous "
            "ranking. If they continue the reader above, fill them in.",
            cells.place(blank["at"][0]),
            counted(len(blank), "row"),
        )


def explain_defaults(cells: Cells, case: str, reading: Reading) -> list[str]:
    """Say what was assumed for each missing column."""
    meanings = {"case_id": f"it is one case, {quoted(case)}", "rank": "every row is a first choice"}
    if cells.ignored:
        meanings["reader_id"] = "its readers are anonymous"
    return [
        f"{cells.name} has no {name}, so {meanings[name]}."
        + f" If an ignored column is that, give --column {name}=HEADER." * bool(cells.ignored)
        for name in _absent(cells, reading, list(meanings))
    ]


def _refuse_unread_counts(cells: Cells, reading: Reading) -> None:
    headers = [header for header in cells.ignored if column_name(header) in _COUNTS]
    if headers and "reader_id" not in cells.frame and _absent(cells, reading, ["weight"]):
        raise InputError(
            f"{cells.name} has no column weight, but {quoted(headers[0])} may count readers. Give "
            "--column weight=HEADER, or --column weight= to count each ranking once."
        )


def _question_ranks(cells: Cells, answers: pl.DataFrame, reading: Reading) -> None:
    cause = "which is a score and not a place. Give --higher-is-better"
    refuse(cells, cells.frame, ("rank", pl.col("rank").str.ends_with("%"), cause))
    if column_name(header := cells.headers.get("rank", "")) in SCORES:
        log.warning(
            "%s: the lowest %s is read as the best. If the highest is, load it again with "
            "--higher-is-better.",
            *(cells.name, quoted(header)),
        )
        return
    # Places may count from 0. Then each ranking has one 0, though in a grid so may a code for none.
    rank, is_grid = pl.col("rank"), reading.layout == "grid"
    codes = answers.filter(
        (rank < 0) | ((rank == 0) & (is_grid | ((rank == 0).sum().over(_UNIT) > 1)))
    )
    if len(codes) and (answers["rank"] > 0).any():
        code = f"{codes['rank'][0]:g}"
        log.warning(
            "%s: the rank %s is read as better than 1. If it means not ranked, load the file again "
            "with --missing=%s.",
            *(cells.place(codes["at"][0]), code, code),
        )
