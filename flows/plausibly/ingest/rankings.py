"""From a file's cells to rankings: which rows make each, and the case that it belongs to."""

from dataclasses import replace

import polars as pl

from plausibly.ingest.ambiguities import explain_defaults, question, question_labels
from plausibly.ingest.cells import Cells, part_of_id
from plausibly.ingest.checks import check_cells
from plausibly.ingest.formats.file import File
from plausibly.ingest.layouts.choices import from_choices
from plausibly.ingest.layouts.counts import from_counts
from plausibly.ingest.layouts.grid import from_grid
from plausibly.ingest.layouts.lists import split_labels
from plausibly.ingest.layouts.one_hot import from_one_hot
from plausibly.ingest.layouts.pairs import from_pairs
from plausibly.ingest.layouts.readers import from_readers
from plausibly.ingest.layouts.slots import from_slots
from plausibly.ingest.reading import MisfitError, Reading
from plausibly.ingest.tables import RANKINGS

_UNIT = RANKINGS.unit
# A judge is shown only some labels, and gives many rankings of a case.
_COMPARISONS = "pairs", "slots"


def arrange(cells: Cells, file: File, reading: Reading) -> tuple[Cells, pl.DataFrame]:
    """Return a file's checked rankings in the long layout, with what it left unsaid filled in.

    A ranking that nothing else identifies gets as its round the file's origin and its number there.
    So loading that file again replaces it, and no other file's rankings do.
    """
    cells = _lengthened(cells, f"{file.stem}/" * file.has_siblings, reading)
    given = set(cells.frame.columns)
    defaults = {"case_id": (reading.case or file.stem).strip() or "case", "rank": "1"}
    filled = cells.frame.with_columns(
        pl.lit(v, pl.Categorical).alias(k) for k, v in defaults.items() if k not in given
    )
    frame = check_cells(replace(cells, frame=filled), RANKINGS)

    anonymous = pl.col("reader_id").is_null() & pl.col("round").is_null()
    row = pl.int_range(1, pl.len() + 1, dtype=pl.UInt32)
    if "ranking" in given:
        number = pl.col("ranking")
    elif reading.ordered:
        number = row
    elif "rank" not in given:  # plain votes
        number = pl.when(anonymous).then(row)
    else:  # with no reader and no round, the file is one reader's
        number = pl.lit(None if given & {"reader_id", "round"} else 1)
    frame = frame.with_columns(ranking=number.cast(pl.UInt32), own_case=pl.lit("case_id" in given))
    # A later file adds to a judge's comparisons.
    unnamed = pl.col("round").is_null() if reading.layout in _COMPARISONS else anonymous
    if frame["ranking"].count() and frame.select(unnamed.any()).item():
        serial = pl.concat_str(pl.lit(f"{file.origin}#"), "ranking").cast(pl.Categorical)
        frame = frame.with_columns(round=pl.when(unnamed).then(serial).otherwise("round"))

    frame = _with_lists(cells, frame, reading)
    doubts = [
        *question(cells, frame, reading),
        *question_labels(cells, frame["label"], reading, frame),
    ]
    cells = cells.noting(*explain_defaults(cells, defaults["case_id"], reading))
    return replace(cells, doubts=[*cells.doubts, *doubts]), frame


def settle(rows: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """Given the answers of all files, keep each ranking apart, and apply the options."""
    round_, has_a_row_each = (
        pl.col("round").cast(pl.String),
        reading.layout != "long" or reading.ordered,
    )
    if has_a_row_each or not rows["own_case"].all():
        # A reader's further rows are further rankings. So are their rows in another file, unless
        # the files name their cases, and so are parts of one long table.
        is_apart = ~pl.col("own_case") | has_a_row_each
        repeat = pl.struct(pl.when(is_apart).then("file"), "ranking").rank("dense").over(_UNIT)
        further = pl.concat_str(round_, pl.format("({})", repeat), separator=" ", ignore_nulls=True)
        rows = rows.with_columns(round=pl.when(repeat > 1).then(further).otherwise(round_))
    if reading.case:
        parts = round_, part_of_id(pl.col("case_id").cast(pl.String))
        pooled = pl.concat_str(parts, separator="/", ignore_nulls=True)
        rows = rows.with_columns(
            round=pl.when("own_case").then(pooled).otherwise(round_),
            case_id=pl.lit(reading.case.strip(), pl.Categorical),
        )
    if reading.higher_is_better:
        place = pl.col("rank").rank("dense", descending=True).over(_UNIT)
        rows = rows.with_columns(place.cast(pl.Float64))
    if omitted := reading.omitted or ("unseen" if reading.layout in _COMPARISONS else None):
        said = pl.col("omitted").cast(pl.String)
        saids = [said, said.max().over(_UNIT)] if rows["omitted"].count() else []
        rows = rows.with_columns(omitted=pl.coalesce(*saids, pl.lit(omitted)))
    return rows.drop("ranking", "own_case")


def _lengthened(cells: Cells, prefix: str, reading: Reading) -> Cells:
    """`prefix` begins the id of a case that is known only by its row."""
    if "ranking" in cells.frame:  # by its format
        return cells
    match reading.layout:
        case "choices":
            return from_choices(cells, reading)
        case "grid":
            return from_grid(cells, reading)
        case "pairs":
            return from_pairs(cells)
        case "counts":
            return from_counts(cells, prefix, reading)
        case "one-hot":
            return from_one_hot(cells, reading)
        case "readers":
            return from_readers(cells, prefix, reading)
        case "slots":
            return from_slots(cells, reading)
    return cells


def _with_lists(cells: Cells, frame: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """The labels of one cell tie, or under --ordered follow one another."""
    if reading.has_labels_in_header or reading.layout == "pairs":
        return frame
    if reading.ordered and "rank" in cells.headers:
        raise MisfitError(
            f"{cells.name} has a column rank, so --ordered has no order to give. Leave that out, "
            "or ignore the column with --column rank=",
            column={"rank": ""},
        )
    frame = split_labels(frame, "label", reading)
    if reading.ordered and frame["place"].max() != 1:
        place = pl.struct("rank", "place").rank("dense").over("ranking", *_UNIT).cast(pl.Float64)
        frame = frame.with_columns(rank=pl.when(pl.col("rank").is_not_null()).then(place))
    return frame.drop("place")
