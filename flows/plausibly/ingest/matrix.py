"""A bare matrix of scores, as `numpy.savetxt` writes it: a row a case, and a column a label."""

from pathlib import Path

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells, refuse_too_many
from plausibly.ingest.names import read_names
from plausibly.ingest.reading import Reading
from plausibly.ingest.source import Source
from plausibly.wording import counted

# Not blank, and no comment. A spreadsheet's error begins with # too; to skip it would shift ids.
_CASE = r"^\s*(?:[^\s#]|#N/A|#[A-Z/0]+[!?])"


def read_matrix(source: Source, reading: Reading) -> Cells:
    """Number the cases from 0. Blank lines, and comments are no cases."""
    if not reading.label_names:
        raise InputError("--layout matrix needs --label-names FILE, with a line for each column.")
    names = read_names(Source.at(reading.label_names, Path()), reading.encoding)
    with source.open_text(reading.encoding) as file:
        lines = pl.DataFrame({"text": [line.rstrip("\r\n") for line in file]}, {"text": pl.String})
    lines = lines.with_row_index("at", 1)[reading.skip_rows :]
    text = pl.col("text")
    lines = lines.filter(text.str.contains(_CASE))
    refuse_too_many(source.name, len(lines), len(names))

    mark = next((mark for mark in ";\t," if lines["text"].head(1).str.contains(mark).any()), None)
    cells = text.str.split(mark) if mark else text.str.extract_all(r"\S+")
    rows = lines.select("at", case_id=pl.int_range(pl.len()).cast(pl.String), score=cells)
    if (rows["score"].list.slice(len(names)).list.join("").str.strip_chars() == "").all():
        rows = rows.with_columns(pl.col("score").list.head(len(names)))  # a delimiter at the end
    if len(odd := rows.filter(pl.col("score").list.len() != len(names))):
        raise InputError(
            f"{source.name}, line {odd['at'][0]} has {counted(len(odd['score'][0]), 'cell')}, but "
            f"{reading.label_names} names {counted(len(names), 'label')}. A matrix has a row a "
            "case, a column a label, and nothing else. For a table with ids, use --layout grid."
        )
    frame = rows.explode("score").with_columns(
        pl.col("score").str.strip_chars().str.strip_chars('"').replace("", None),
        label=pl.Series(names).gather(
            pl.int_range(len(rows) * len(names), eager=True) % len(names)
        ),
    )
    if len(rows) and frame["score"].head(len(names)).to_list() in (names, _numbers(len(names))):
        raise InputError(
            f"{source.name}, line {rows['at'][0]} is a header, but a matrix has none. Drop it with "
            f"--skip-rows {rows['at'][0]}."
        )
    note = f"Numbered the {counted(len(rows), 'case')} of {source.name} from 0."
    return Cells(source.name, "line", frame, notes=[note], decimal_commas=mark == ";")


def _numbers(n: int) -> list[str]:
    """The header that pandas gives a matrix. Two columns of 0 and 1 are as likely to be scores."""
    return [str(number) for number in range(n)] if n > 2 else []
