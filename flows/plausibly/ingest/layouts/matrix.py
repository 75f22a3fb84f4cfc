"""A bare matrix of scores, as `numpy.savetxt` writes it: a row a case, and a column a label."""

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells
from plausibly.ingest.formats.file import File
from plausibly.ingest.formats.names import read_lines, read_names
from plausibly.ingest.formats.table import refuse_too_many
from plausibly.ingest.protocol import Layout
from plausibly.ingest.reading import MisfitError, Reading
from plausibly.ingest.tables import PREDICTIONS
from plausibly.wording import counted

# Not blank, and no comment. A spreadsheet's error begins with # too; to skip it would shift ids.
_CASE = r"^\s*(?:[^\s#]|#N/A|#[A-Z/0]+[!?])"


def _read(file: File, reading: Reading) -> Cells:
    """Number the cases from 0. The file is plain text whatever its suffix, which may be .json."""
    if reading.column or reading.where:
        raise InputError("--layout matrix has no headers. Leave out --column and --where.")
    if not reading.label_names:
        raise InputError("--layout matrix needs --label-names FILE, with a line for each column.")
    names, text = read_names(reading.label_names, reading.encoding), pl.col("text")
    lines = read_lines(file, reading.encoding)[reading.skip_rows :].filter(text.str.contains(_CASE))
    refuse_too_many(file.name, len(lines), len(names))

    mark = next((mark for mark in ";\t," if lines["text"].head(1).str.contains(mark).any()), None)
    scores = text.str.split(mark) if mark else text.str.extract_all(r"\S+")
    rows = lines.select("at", case_id=pl.int_range(pl.len()).cast(pl.String), score=scores)
    if (rows["score"].list.slice(len(names)).list.join("").str.strip_chars() == "").all():
        rows = rows.with_columns(pl.col("score").list.head(len(names)))  # a delimiter at the end
    if len(odd := rows.filter(pl.col("score").list.len() != len(names))):
        raise InputError(
            f"{file.name}, line {odd['at'][0]} has {counted(len(odd['score'][0]), 'cell')}, but "
            f"{reading.label_names} names {counted(len(names), 'label')}. A matrix has a row a "
            "case, a column a label, and nothing else. For a table with ids, use --layout grid."
        )
    frame = rows.explode("score").with_columns(
        pl.col("score").str.strip_chars().str.strip_chars('"').replace("", None),
        label=pl.lit(pl.Series(names)).gather(pl.int_range(pl.len()) % len(names)),
    )
    # pandas heads a matrix with numbers. But two columns of 0 and 1 are as likely to be scores.
    numbers = [str(number) for number in range(len(names))] if len(names) > 2 else names
    if frame["score"].head(len(names)).to_list() in (names, numbers):
        raise MisfitError(
            f"{file.name}, line {rows['at'][0]} is a header, but a matrix has none. Drop it with "
            f"--skip-rows {rows['at'][0]}.",
            skip_rows=rows["at"][0],
        )
    note = f"Numbered the {counted(len(rows), 'case')} of {file.name} from 0."
    return Cells(file, reading, "line", frame, notes=[note], decimal_commas=mark == ";")


LAYOUT = Layout("matrix", [PREDICTIONS], PREDICTIONS.unit, options=["label_names"], read=_read)
