"""Ticks as ratings: a box that a reader saw and did not tick is a no.

Where readers choose among labels, a file lists only what they chose. Until all the files of a load
are read, a row with a `field` is one such label under `question`, or with none there, an answer in
which nothing was chosen. A field counts only if some row gives its `form` as "multiple".
"""

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells
from plausibly.ingest.checks import TICKS, folded, is_chosen, unless_missing
from plausibly.ingest.formats.table import MAX_CELLS
from plausibly.ingest.reading import Reading
from plausibly.ingest.scales import is_missing
from plausibly.wording import counted, listed, quoted

ANY_FIELD = "*"  # of an answer that stands for every field which its reader left empty
REMEDY = (
    "Use `plausibly load rankings` for one label a case, --scale for words that have an order, "
    "--layout tags for a yes or a no on each label, or --where question=NAME for a measurement."
)
_ANSWER = ["file", "ranking", "case_id", "reader_id", "round"]
_FEW_TICKS = 5


def is_other_than_yes(name: str, reading: Reading) -> pl.Expr:
    """Return whether each cell has an answer that is no tick."""
    is_given = unless_missing(name).is_not_null() & ~is_missing(name, reading)
    return is_given & ~is_chosen(name).fill_null(False)


def with_blanks_as_noes(cells: Cells, frame: pl.DataFrame) -> pl.DataFrame:
    """Write 0 in the blanks of each question that has nothing but ticks."""
    reading, text, n = cells.reading, pl.col("rating"), pl.col("len")
    if not frame["rating"].has_nulls() or "" in reading.missing:
        return frame
    counts = frame.group_by("question", "rating", maintain_order=True).len()
    questions = counts.group_by("question", maintain_order=True).agg(
        has_others=is_other_than_yes("rating", reading).any(),
        has_marks=folded("rating").is_in(["x", *TICKS]).any(),
        n_yes=n.filter(is_chosen("rating")).sum(),
        n_blank=n.filter(text.is_null()).sum(),
    )
    are_all_ticks = bool(questions["n_yes"].sum()) and not questions["has_others"].any()
    # Beside other answers, a few of "1" or "yes" may be all that a question has been given so far.
    is_sparse = pl.col("n_yes").is_between(_FEW_TICKS, pl.col("n_blank"))
    is_ticked = ~pl.col("has_others") & (pl.col("has_marks") | is_sparse | are_all_ticks)
    ticked = questions.filter(is_ticked, pl.col("n_blank") > 0)["question"]
    if ticked.is_empty():
        return frame
    is_no = pl.col("question").is_in(ticked.implode(), nulls_equal=True)
    if reading.layout.is_wide and not are_all_ticks:
        is_no &= text.count().over("ranking") > 0  # or else the row is yet to be rated
    under = f" under {listed([*ticked])}" if not ticked.has_nulls() else ""
    cells.notes.append(f"Read each blank{under} as a no. --missing '' reads it as no rating.")
    return frame.with_columns(pl.coalesce(text, pl.when(is_no).then(pl.lit("0"))))


def with_unchosen_labels(rows: pl.DataFrame) -> pl.DataFrame:
    """Given the rows of all files, rate each label of a field 1 or 0 in each answer to it."""
    if "field" not in rows or not rows["field"].count():
        return rows
    rated, ticks = rows.filter(pl.col("field").is_null()), rows.drop_nulls("field")
    chosen = ticks.filter((pl.col("form") == "multiple").any().over("field")).drop_nulls("question")
    # Another spelling would be another label, and so a no to this one.
    spellings = chosen.group_by("question", maintain_order=True).len()
    commonest = pl.col("question").get(pl.col("len").arg_max()).over(folded("question"))
    chosen = chosen.with_columns(
        pl.col("question").replace(*spellings.select("question", to=commonest))
    )
    labels = chosen.select("field", "question").unique(maintain_order=True)
    fields = labels.select("field").unique(maintain_order=True)
    _refuse_unusable(rated, ticks, labels)

    given = ticks.drop("question", "rating")
    empty = (
        given.filter(field=ANY_FIELD)
        .drop("field")
        .join(fields, how="cross", maintain_order="left_right")
    )
    answers = pl.concat([given, empty], how="diagonal")
    answers = answers.unique([*_ANSWER, "field"], keep="first", maintain_order=True)
    if len(answers) * len(labels) > len(fields) * MAX_CELLS // 2:
        raise InputError(
            f"{counted(len(answers), 'answer')} on {counted(len(labels), 'label')} are more than "
            f"the limit of {MAX_CELLS // 2:,} ratings. Load the files apart, or as rankings."
        )
    key = [*_ANSWER, "field", "question"]
    ones = chosen.group_by(key).agg(pl.col("rating").max())
    full = answers.join(labels, "field", maintain_order="left_right")
    full = full.join(ones, key, "left", nulls_equal=True, maintain_order="left")
    is_clear = len(fields) == 1 and not {*labels["question"]} & {*rated["question"].unique()}
    name = pl.col("question") if is_clear else pl.concat_str("field", "question", separator="/")
    full = full.with_columns(pl.col("rating").fill_null(0), question=name)
    return pl.concat([rated, full], how="diagonal")


def _refuse_unusable(rated: pl.DataFrame, ticks: pl.DataFrame, labels: pl.DataFrame) -> None:
    fields = sorted({*ticks["field"].unique()} - {ANY_FIELD})
    if rated.is_empty() and labels.is_empty():
        raise InputError(f"The files have no ratings, and no answer with several labels. {REMEDY}")
    if mixed := sorted({*fields} & {*rated["question"].unique()}):
        raise InputError(
            f"{quoted(mixed[0])} has ratings in some files and labels in others. Give the order of "
            "its words with --scale, or read them all as labels with --layout tags."
        )
