"""From a file's cells to rankings: which rows make each, and the case that it belongs to."""

from dataclasses import replace

import polars as pl

from plausibly.ingest.ambiguities import explain_defaults, question, refuse_survey_headers
from plausibly.ingest.cells import Cells, part_of_id
from plausibly.ingest.checks import check_cells
from plausibly.ingest.choices import from_choices
from plausibly.ingest.grid import from_grid
from plausibly.ingest.pairs import from_pairs
from plausibly.ingest.reading import Reading
from plausibly.ingest.tables import RANKINGS

_UNIT = RANKINGS.unit


def arrange(cells: Cells, stem: str, origin: str, reading: Reading) -> tuple[Cells, pl.DataFrame]:
    """Return a file's checked rankings in the long layout, with what it left unsaid filled in.

    A ranking that nothing else identifies gets the round `origin` and its number in the file. So
    loading that file again replaces it, and no other file's rankings do.
    """
    refuse_survey_headers(cells)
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

    question(cells, frame.drop_nulls(RANKINGS.answer), reading)
    notes = explain_defaults(cells, defaults["case_id"], reading)
    return replace(cells, notes=[*cells.notes, *notes]), frame


def settle(rows: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """Given the answers of all files, keep each ranking apart, and apply the options."""
    if reading.layout != "long" or not rows["own_case"].all():
        # A reader's further rows are further rankings. So are their rows in another file, unless
        # the files name their cases, and so are parts of one long table.
        is_apart = ~pl.col("own_case") | (reading.layout != "long")
        repeat = pl.struct(pl.when(is_apart).then("file"), "ranking").rank("dense").over(_UNIT)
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
