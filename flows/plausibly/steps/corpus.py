"""The job of labelling the documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from plausibly.files import appearing
from plausibly.steps.jobs import scan, write
from plausibly.warehouse.parts import staged_file
from plausibly.wording import counted

_LINK = ("case_id", "label", "plausibility", "n_unlisted", "unlisted_plausibility")


@dataclass(frozen=True)
class Documents:
    """The documents, and what there is to learn their labels from."""

    name: str
    documents: pl.DataFrame
    words: pl.DataFrame
    classes: pl.DataFrame
    links: pl.DataFrame  # the plausibilities of their cases
    old_names: pl.DataFrame  # of the classes that the last run discovered


@dataclass(frozen=True)
class StagedCorpus:
    """The job of labelling: the folder that has the documents, and the one for their results."""

    size: int
    content_hash: str
    source: Path
    sampled: Sequence[Path]  # this run's batches, which must be done first
    target: Path

    def read(self) -> Documents:
        """Return the staged tables."""
        documents, words, classes, reused, old_names = (
            scan(staged_file(self.source, name)).collect()
            for name in ("documents", "words", "classes", "reused_links", "old_names")
        )
        linked = documents["case_id"].drop_nulls().unique().to_frame().lazy()
        fresh = (scan(path).join(linked, on="case_id", how="semi") for path in self.sampled)
        links = pl.concat(
            [reused, *(part.select(_LINK).collect() for part in fresh)], how="vertical_relaxed"
        )
        name = f"label {counted(self.size, 'document')}"
        return Documents(
            name, documents.sort("document_id"), words, classes.sort("label"), links, old_names
        )

    def keep(self, tables: dict[str, pl.DataFrame]) -> None:
        """Write the results, a file a table."""
        corpora = tables["corpora"].with_columns(content_hash=pl.lit(self.content_hash))
        with appearing(self.target) as folder:
            folder.mkdir()
            for name, table in (tables | {"corpora": corpora}).items():
                write(table, staged_file(folder, name))
