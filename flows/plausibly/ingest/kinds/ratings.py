"""From a file's cells to ratings, each told apart from every other."""

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest import checks
from plausibly.ingest.cells import Cells, part_of_id
from plausibly.ingest.kinds import segments
from plausibly.ingest.layouts.wide import number_cases
from plausibly.ingest.parts import MADE_UP
from plausibly.ingest.protocol import Kind, Layout
from plausibly.ingest.reading import MisfitError, Reading
from plausibly.ingest.rubrics.columns import USUAL_HEADERS, bears_out
from plausibly.ingest.rubrics.guesses import guess_ratings, question_columns
from plausibly.ingest.scales import read_ratings
from plausibly.ingest.tables import RATINGS
from plausibly.ingest.ticks import with_blanks_as_noes, with_unchosen_labels
from plausibly.wording import counted

_UNIT = RATINGS.unit


def _check(cells: Cells) -> pl.DataFrame:
    """Return a file's checked ratings. `ranking` numbers the rows or the answers that gave them."""
    made_up = _name_cases(cells)
    frame = checks.completed(cells)
    frame = frame if "ranking" in frame else frame.with_row_index("ranking", 1)
    frame = frame.with_columns(pl.col("ranking").cast(pl.UInt32))
    unnamed = checks.needed("case_id", "rating needs a case", beside=("rating",))
    cells.refuse(frame, unnamed, *checks.rounded_ids(cells))
    frame = with_blanks_as_noes(cells, frame.drop_nulls("case_id"))
    frame = read_ratings(cells, _without_blanks(frame))
    # A cell that --missing names stays, to clear what an earlier load stored for it.
    frame = _numbered(cells, frame if any(cells.reading.missing) else _without_blanks(frame))
    if cells.table and not cells.reading.as_is:
        question_columns(cells, cells.table, frame)
    named = frame.drop_nulls(["reader_id", "rating"])
    if n := named.n_unique([*_UNIT, "rating"]) - named.n_unique(_UNIT):
        cells.notes.append(f"Kept {counted(n, 'further rating')} by the same reader, as a round.")
    frame = segments.set_aside(cells, frame)
    return frame.with_columns(made_up=pl.lit(made_up, MADE_UP)) if made_up else frame


def _name_cases(cells: Cells) -> str | None:
    """Fill in the cases if no column has them. Return how, if the user did not name them."""
    reading = cells.reading
    if "case_id" in (cells.headers if cells.table else cells.frame):
        if reading.case:
            raise InputError(f"{cells.name} names its own cases. Leave out --case.")
        return None
    if reading.case:
        cells.frame = cells.frame.with_columns(case_id=pl.lit(reading.case.strip()))
        return None
    if "case_id" not in cells.frame and "case_id" not in reading.column:
        raise MisfitError(
            f"{cells.name} has no column case_id. Name yours with --column case_id=HEADER. If all "
            "its rows rate one thing, give --case NAME, and if each rates another, "
            "--column case_id="
        )
    number_cases(cells)
    return "row"


def _without_blanks(frame: pl.DataFrame) -> pl.DataFrame:
    """A row of the file that has no rating at all stays, once, to be counted."""
    if not frame["rating"].has_nulls():
        return frame
    is_empty = (pl.col("rating").count().over("ranking") == 0) & pl.col(
        "ranking"
    ).is_first_distinct()
    return frame.filter(pl.col("rating").is_not_null() | is_empty)


def _numbered(cells: Cells, frame: pl.DataFrame) -> pl.DataFrame:
    """An anonymous rating with no round of its own gets the file's origin and a number for one.

    So every one counts, and loading that file again replaces it.
    """
    round_ = pl.col("round").str.replace(r"^(\d+)[.,]0$", "$1")
    unnamed = pl.col("reader_id").is_null()
    anonymous = frame.filter(unnamed).drop_nulls("round")
    if anonymous.n_unique(_UNIT) == len(anonymous):
        unnamed &= round_.is_null()
    number = pl.concat_str(pl.lit(f"{cells.file.origin}#"), "ranking")
    serial = pl.concat_str(number, part_of_id(round_), separator="/", ignore_nulls=True)
    return frame.with_columns(round=pl.when(unnamed).then(serial).otherwise(round_))


def _settle(rows: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """Given the ratings of all files, make a further round of a reader's further, different row."""
    rows = with_unchosen_labels(rows)
    if rows.n_unique(_UNIT) == len(rows):
        return rows
    row = "file", "ranking", "case_id", "reader_id"
    content = pl.struct("question", "rating").hash().sum().over(row)
    rows = rows.with_row_index("turn").with_columns(content=content)
    rows = rows.with_columns(pl.col("turn").min().over(*_UNIT, "content"))
    turn = pl.col("turn").rank("dense").over(_UNIT)
    further = pl.concat_str("round", pl.format("({})", turn), separator=" ", ignore_nulls=True)
    return rows.with_columns(round=pl.when(turn > 1).then(further).otherwise("round"))


def _is_a_study(cells: Cells) -> bool:
    """Whether a reader rates a case about once on each question, and not all ratings are alike."""
    rows = cells.frame.drop_nulls("rating")
    differ = rows["rating"].n_unique() > 1 or "field" in rows or len(rows) == 1
    return differ and rows.n_unique(_UNIT) >= 0.9 * len(rows)


KIND = Kind(
    RATINGS,
    [
        Layout(
            "long",
            [RATINGS],
            RATINGS.columns,
            required=["rating"],
            usual=USUAL_HEADERS,
            bears_out=bears_out,
            hint=(
                "If each column is a question, give --layout wide, and if each is a reader, "
                "--layout readers. For lists of labels, give --layout tags."
            ),
        )
    ],
    options=["case", "scale"],
    distinct=_UNIT,
    further=segments.COLUMNS,
    reads_missing=True,
    guess=guess_ratings,
    check=_check,
    is_plausible=_is_a_study,
    settle=_settle,
)
