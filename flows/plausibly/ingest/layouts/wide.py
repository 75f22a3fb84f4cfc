"""What the wide layouts share: answers are spread over columns, and must become a row a label."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells, part_of_id
from plausibly.ingest.reading import MisfitError
from plausibly.wording import counted, listed, quoted

# What a row can say of its whole ranking, or of its whole case.
OF_A_RANKING = "case_id", "reader_id", "weight", "round", "omitted"
OF_A_CASE = "case_id", "round", "omitted"

_INDEX = re.compile(r"__index_level_\d+__|Unnamed: 0")  # as pandas names its own
_AN_ID = re.compile(
    r"(.*[\W_])?id|index|#|no\.?|case|reader|respondent|participant|voter|judge|rater", re.I
)


def are_numbers(texts: pl.Series) -> bool:
    """Return whether all the texts are plain numbers."""
    return texts.str.contains(r"^[-\d.,]+([eE][-+]?\d+)?$").all()


def could_name_rows(name: str, texts: pl.Series) -> bool:
    """Return whether a column could hold the rows' ids. Numbers that repeat are answers."""
    return not are_numbers(texts) or texts.is_unique().all()


def unclear(cells: Cells, header: str, doubt: str, **changes: object) -> MisfitError:
    """Return the error for a column that may hold no answers. By default the others are offered."""
    others = ",".join(other for other in cells.wide_headers if other != header)
    message = f"{cells.name}: {quoted(header)} may not be {doubt}. {_how_to_pick(cells)}"
    return MisfitError(message, **changes or {"use": [others]})


def keep(cells: Cells, positions: Sequence[int]) -> None:
    """Keep these of the wide columns, in this order, and count the others as ignored."""
    if not positions:
        cause = f"{cells.name} has no column that could hold a {cells.reading.table.noun}."
        raise InputError(f"{cause} {_how_to_pick(cells)}")
    kept = set(positions)
    cells.ignored += [h for at, h in enumerate(cells.wide_headers) if h and at not in kept]
    cells.wide = [cells.wide[at] for at in positions]


def leave_out(cells: Cells, positions: Collection[int]) -> None:
    """Count these of the wide columns as ignored."""
    keep(cells, [at for at in range(len(cells.wide)) if at not in positions])


def leave_out_unheaded(cells: Cells) -> None:
    """Drop the columns that have no header. They must hold nothing, or just row numbers."""
    for position, column in enumerate(cells.wide):
        steps = column.cast(pl.Int64, strict=False).diff().drop_nulls()
        # pandas and R write their row numbers first.
        is_index = position == 0 and column.str.contains(r"^\d+$").all() and (steps > 0).all()
        if column.count() and not (column.name or is_index):
            raise InputError(
                f"{cells.place(cells.frame['at'].filter(column.is_not_null())[0])}: "
                f"{quoted(column.drop_nulls()[0])} is in a column with no header. Give it one, or "
                "remove it."
            )
    keep(cells, [at for at, h in enumerate(cells.wide_headers) if h and not _INDEX.fullmatch(h)])


def looks_like_an_id(cells: Cells, position: int) -> bool:
    """Whether a wide column is named like one, or comes first and counts the rows."""
    column = cells.wide[position]
    steps = column.cast(pl.Int64, strict=False).diff()[1:].fill_null(0)
    counts_rows = position == 0 and len(steps) > 2 and (steps == 1).all()
    return bool(_AN_ID.fullmatch(column.name) or counts_rows)


def filled(cells: Cells) -> pl.DataFrame:
    """Return the wide cells that aren't blank: ranking, at, column, text."""
    rows = cells.frame.select("at").with_row_index("ranking", 1)
    return pl.concat(
        rows.with_columns(column=pl.lit(n, pl.Int64), text=column).drop_nulls("text")
        for n, column in enumerate(cells.wide)
    )


def labelled(cells: Cells) -> pl.DataFrame:
    """Return the `filled` cells, each with the label and the question that its header names."""
    return filled(cells).join(_labels_of(cells), on="column", maintain_order="left")


def number_cases(cells: Cells) -> None:
    """Give each row a case of its own, if no column does."""
    if "case_id" not in cells.frame:
        prefix = f"{cells.file.stem}/" if cells.file.has_siblings else ""
        row = "ranking" if "ranking" in cells.frame else pl.int_range(1, pl.len() + 1)
        case = pl.concat_str(pl.lit(prefix), row)
        cells.frame = cells.frame.with_columns(case_id=case)
        cells.notes.append(f"Numbered the cases of {cells.name} by their rows, from {prefix}1.")


def refuse_unread_cases(cells: Cells, others: Sequence[pl.Series]) -> None:
    """Ask about a column that holds no answers and differs on every row, as a case's id would."""
    if "case_id" in cells.frame or "case_id" in cells.reading.column:
        return
    unique = [column for column in others if not column.has_nulls() and column.is_unique().all()]
    if unique and len(cells.frame) > 1:
        header = min(unique, key=lambda column: max(column.str.len_chars())).name
        raise cells.unread("case_id", header, "number the rows")


def join_rows(cells: Cells, answers: pl.DataFrame, what: str) -> None:
    """Join each row to its answers. One with none stays, to be counted as an abstention."""
    rows, headers = cells.frame.with_row_index("ranking", 1), cells.wide_headers
    cells.frame = rows.join(answers, on="ranking", how="left", maintain_order="left_right")
    cells.notes.append(f"Read {counted(len(headers), 'column')} as {what}: {listed(headers, 10)}.")


def lengthen(cells: Cells, places: pl.DataFrame, what: str) -> None:
    """Join each row to its places. Where they answer several questions, each is a case."""
    join_rows(cells, places, what)
    frame = cells.frame
    if "question" in frame and len(questions := _labels_of(cells)["question"].unique()) > 1:
        case = pl.col("question").fill_null(questions[0])
        if "case_id" in frame:
            case = pl.concat_str(pl.col("case_id"), part_of_id(case), separator="/")
        frame = frame.with_columns(case_id=case)
        cells.notes.append(f"Each of its {len(questions)} questions is a case of its own.")
    cells.frame = frame.drop("question", strict=False)


def _how_to_pick(cells: Cells) -> str:
    has_readers = "reader_id" in cells.reading.columns
    reader = " Name a reader's with --column reader_id=HEADER." if has_readers else ""
    return f"Pick the right columns with --use, or all with --use '*'.{reader}"


def _labels_of(cells: Cells) -> pl.DataFrame:
    """Return each wide column's label, and its question if they are headed "A question [label]"."""
    headers = cells.wide_headers
    found = [match for header in headers if (match := re.fullmatch(r"(?s)(.+?) \[(.+)\]", header))]
    pairs: list[tuple[str | None, str]] = [(None, header) for header in headers]
    if len(found) == len(headers) >= 2 * len({match[1] for match in found}):
        pairs = [(match[1].strip(), match[2].strip()) for match in found]
    if twice := [label for (_, label), n in Counter(pairs).items() if n > 1]:
        raise InputError(f"{cells.name} has two columns called {quoted(twice[0])}. Rename one.")
    labels = pl.DataFrame(pairs, {"question": pl.String, "label": pl.String}, orient="row")
    return labels.with_columns(column=pl.int_range(pl.len()))
