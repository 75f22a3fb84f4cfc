"""What each input table's cells must hold. A row that can't be read refuses its file."""

import polars as pl

from plausibly.errors import InputError
from plausibly.inputs import DOCUMENTS, MAX_COUNT, MAX_WEIGHT, RANKINGS, WORD_COUNTS, InputTable
from plausibly.readers.cells import Cells
from plausibly.wording import counted, quoted

# A column, which of its cells are at fault, and the cause and remedy.
Fault = tuple[str, pl.Expr, str]


def check_cells(cells: Cells, table: InputTable) -> pl.DataFrame:
    """Return `at` and all the table's columns: trimmed, typed, and NULL where blank or absent."""
    frame = cells.frame.select(
        pl.col("at").cast(pl.Int64),
        *(
            pl.col(name).str.strip_chars().replace("", None)
            if name in cells.frame
            else pl.lit(None, pl.String).alias(name)
            for name in table.columns
        ),
    )
    if table is RANKINGS:
        omitted = pl.col("omitted").str.to_lowercase()
        _refuse(
            cells,
            frame,
            _needed("case_id", pl.col("label").is_not_null(), "ranking needs a case"),
            _grouped(cells, "rank", ","),
            _unless(
                "rank", _number("rank").is_finite(), "is not a number. Use 1 for the best label"
            ),
            *_whole(cells, "weight", 1, MAX_WEIGHT, "Give the number of readers"),
            _unless(
                "omitted", omitted.is_in(["below", "unseen"]), "is unknown. Use below or unseen"
            ),
        )
        whole_round = pl.col("round").str.replace(r"^(\d+)[.,]0$", "$1")
        return frame.with_columns(
            _number("rank"), _number("weight").cast(pl.Int64), omitted, whole_round
        )
    if table is WORD_COUNTS:
        _refuse(
            cells,
            frame,
            _needed("document_id", pl.col("word").is_not_null(), "word needs a document"),
            *_whole(cells, "count", 0, MAX_COUNT, "Give the times that the word occurs"),
        )
        return frame.with_columns(_number("count").cast(pl.Int64))
    if table is DOCUMENTS:
        has_content = pl.any_horizontal(pl.col(DOCUMENTS.optional).is_not_null())
        _refuse(cells, frame, _needed("document_id", has_content, "document needs one"))
        # NULL keeps a stored value. A blank text or case_id clears it, and goes on as "".
        return frame.with_columns(
            pl.col(c).fill_null("") for c in ("text", "case_id") if c in cells.frame
        )
    return frame


def _number(name: str) -> pl.Expr:
    return pl.col(name).str.normalize("NFKC").str.replace(",", ".").cast(pl.Float64, strict=False)


def _needed(name: str, where: pl.Expr, why: str) -> Fault:
    return name, pl.col(name).is_null() & where, f"but every {why}. Fill it in on each row"


def _unless(name: str, test: pl.Expr, cause: str) -> Fault:
    return name, pl.col(name).is_not_null() & ~test.fill_null(False), f"which {cause}"


def _grouped(cells: Cells, name: str, marks: str) -> Fault:
    is_typed = cells.counted_in == "line"  # Parquet knows its numbers
    grouped = pl.col(name).str.contains(rf"^-?[1-9]\d{{0,2}}[{marks}]\d{{3}}$") & is_typed
    return name, grouped, "which could be thousands or a decimal. Write it without the separator"


def _whole(cells: Cells, name: str, least: int, most: int, remedy: str) -> list[Fault]:
    fits = _number(name).is_between(least, most) & (_number(name) % 1 == 0)
    cause = f"is not a whole number from {least} to {most:,}. {remedy}"
    return [_grouped(cells, name, ".,"), _unless(name, fits, cause)]


def _refuse(cells: Cells, frame: pl.DataFrame, *faults: Fault) -> None:
    fault = pl.coalesce(pl.when(test).then(n) for n, (_, test, _) in enumerate(faults))
    faulty = frame.with_columns(fault=fault).drop_nulls("fault")
    if len(faulty):
        row = faulty.row(0, named=True)
        name, _, cause = faults[row["fault"]]
        more = f" {counted(len(faulty), 'row')} can't be read in all." if len(faulty) > 1 else ""
        shown = quoted(row[name]) if row[name] else "blank"
        raise InputError(f"{cells.place(row['at'])}: {name} is {shown}, {cause}.{more}")
