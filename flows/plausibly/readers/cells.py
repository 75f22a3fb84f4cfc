"""What every format's reader returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from plausibly.errors import InputError
from plausibly.inputs import DOCUMENTS, LABELS, InputTable
from plausibly.wording import quoted, some


@dataclass(frozen=True)
class Cells:
    """A file's input columns, unchecked. The column `at` holds each row's line or row number."""

    path: Path
    frame: pl.DataFrame
    counted_in: str  # "line" or "row"
    ignored: list[str]  # the headers of its other columns

    def place(self, at: int) -> str:
        """Name a row, for a message."""
        return f"{self.path}, {self.counted_in} {at}"


def column_name(header: str) -> str:
    """Return the column that a header stands for: " Case ID" is case_id."""
    return "_".join(header.lower().replace("-", " ").split())


def match_headers(
    path: Path, headers: Sequence[str], table: InputTable
) -> tuple[dict[str, int], list[str]]:
    """Return the position of each input column, and the headers that are none."""
    names = [column_name(header) for header in headers]
    if table is LABELS and "document_id" in names:
        raise InputError(
            f"{path} has a document_id, so it labels documents and is no catalogue. Use "
            "`plausibly load documents`."
        )
    if table is DOCUMENTS and "known_label" not in names:
        names = ["known_label" if name == "label" else name for name in names]
    if missing := [column for column in table.required if column not in names]:
        raise InputError(
            f"{path} has no column {', '.join(missing)}. A file of {table.name} needs the "
            f"headers {', '.join(table.required)}; this one has "
            f"{some([quoted(header) for header in headers], len(headers), 10) or 'none'}."
        )
    if twice := [column for column in table.columns if names.count(column) > 1]:
        raise InputError(f"{path} has two columns called {twice[0]}. Remove or rename one.")
    others = [
        h.strip()
        for h, name in zip(headers, names, strict=True)
        if name and name not in table.columns
    ]
    return {column: names.index(column) for column in table.columns if column in names}, others
