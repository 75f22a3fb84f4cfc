"""From a file's cells to rankings: which rows make each, and the case that it belongs to."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from plausibly.errors import InputError
from plausibly.inputs import RANKINGS
from plausibly.readers.cells import Cells, part_of_id
from plausibly.readers.checks import check_cells
from plausibly.readers.choices import from_choices
from plausibly.readers.grid import from_grid
from plausibly.readers.headers import SCORES, column_name
from plausibly.readers.pairs import from_pairs
from plausibly.readers.reading import Reading
from plausibly.wording import counted, listed, quoted

log = logging.getLogger(__name__)

_UNIT = RANKINGS.unit
_RANKS = (*SCORES, "ranking", "ranks", "position", "place", "order", "preference", "priority")


def arrange(cells: Cells, stem: str, origin: str, reading: Reading) -> tuple[Cells, pl.DataFrame]:
    """Return a file's checked rankings in the long layout, with what it left unsaid filled in.

    A ranking that nothing else identifies gets the round `origin` and its number in the file. So
    loading that file again replaces it, and no other file's rankings do.
    """
    _refuse_survey_headers(cells)
    if reading.layout == "pairs":
        cells = from_pairs(cells)
    elif reading.is_wide:
        cells = (from_grid if reading.layout == "grid" else from_choices)(cells, reading)
    given = set(cells.frame.columns)
    defaults = {"case_id": (reading.case or stem).strip() or "case", "rank": "1"}
    filled = cells.frame.with_columns(
        pl.lit(v).alias(k) for k, v in defaults.items() if k not in given
    )
    frame = check_cells(replace(cells, frame=filled), RANKINGS)

    anonymous = pl.col("reader_id").is_null() & pl.col("round").is_null()
    if "ranking" in given:
        number = pl.col("ranking")
    elif "rank" not in given:  # plain votes
        number = pl.when(anonymous).then(pl.int_range(1, pl.len() + 1))
    else:  # with no reader and no round, the file is one reader's
        number = pl.lit(None if given & {"reader_id", "round"} else 1)
    frame = frame.with_columns(ranking=number.cast(pl.Int64), own_case=pl.lit("case_id" in given))
    # A judge of pairs gives many rankings of a case, so a later file adds to theirs.
    unnamed = pl.col("round").is_null() if reading.layout == "pairs" else anonymous
    serial = pl.concat_str(pl.lit(origin), pl.col("ranking"))
    frame = frame.with_columns(round=pl.when(unnamed).then(serial).otherwise("round"))

    answers = frame.drop_nulls(RANKINGS.answer)
    if "ranking" not in given:
        _refuse_merged_rankings(cells, answers, reading)
        _refuse_unread_ranks(cells, answers, reading)
        _warn_of_blank_readers(cells, answers)
    notes = _explain_defaults(cells, defaults["case_id"], reading)
    return replace(cells, notes=[*cells.notes, *notes]), frame


def settle(rows: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """Given the answers of all files, keep each ranking apart, and apply the options."""
    if reading.layout != "long":
        # A reader's further rows in a case are further rankings.
        repeat = pl.struct("file", "ranking").rank("dense").over(_UNIT)
        further = pl.concat_str(
            "round", pl.format("({})", repeat), separator=" ", ignore_nulls=True
        )
        rows = rows.with_columns(round=pl.when(repeat > 1).then(further).otherwise("round"))
    if reading.case:
        parts = pl.col("round"), part_of_id(pl.col("case_id"))
        pooled = pl.concat_str(parts, separator="/", ignore_nulls=True)
        rows = rows.with_columns(
            round=pl.when("own_case").then(pooled).otherwise("round"),
            case_id=pl.lit(reading.case.strip()),
        )
    if reading.higher_is_better:
        place = pl.col("rank").rank("dense", descending=True).over(_UNIT)
        rows = rows.with_columns(place.cast(pl.Float64))
    if omitted := reading.omitted or ("unseen" if reading.layout == "pairs" else None):
        said = pl.col("omitted").max().over(_UNIT)
        rows = rows.with_columns(pl.coalesce("omitted", said, pl.lit(omitted)))
    return rows.drop("ranking", "own_case")


def _refuse_survey_headers(cells: Cells) -> None:
    """Qualtrics follows its header with each question's text, and then its ImportId."""
    for column in [*cells.frame.drop("at").select(pl.col(pl.String)), *(c for _, c in cells.wide)]:
        if len(found := column.head(3).str.starts_with('{"ImportId"').arg_true()):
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


def _explain_defaults(cells: Cells, case: str, reading: Reading) -> list[str]:
    meanings = {"case_id": f"it is one case, {quoted(case)}", "rank": "every row is a first choice"}
    if cells.ignored:
        meanings["reader_id"] = "its readers are anonymous"
    return [
        f"{cells.name} has no {name}, so {meanings[name]}."
        + f" If an ignored column is that, give --column {name}=HEADER." * bool(cells.ignored)
        for name in _absent(cells, reading, list(meanings))
    ]
