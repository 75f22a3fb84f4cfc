"""The documents' half of pulling and publishing."""

from dataclasses import dataclass, replace
from pathlib import Path

from plausibly.inputs import MAX_COUNT
from plausibly.settings import Settings
from plausibly.warehouse.connection import Connection
from plausibly.warehouse.parts import staged_file, write_staged
from plausibly.warehouse.scripts import read_parquet, records, script, set_variables

# The tables of `_plausibly` that labelling fills, each from a file of its name.
LABELLED = ("corpora", "classes", "class_words", "documents", "document_classes")


@dataclass(frozen=True)
class DocumentTally:
    """What the documents' tables hold, set against what is published."""

    documents: int
    dangling: int  # they name a case that has no rankings
    classes: int  # known, or listed in a linked case
    rejected: int
    published: int
    removed: int
    content_hash: str
    published_hash: str | None
    respelt: list[list[str]]  # spelling, label
    first_rejects: list[list[str | None]]  # document, reason

    def can_learn(self, settings: Settings) -> bool:
        """Whether there are documents, and classes to give them."""
        return bool(self.documents and (self.classes or settings.classes))

    def to_label(self, settings: Settings) -> int:
        """How many documents this run labels: all, or none."""
        changed = settings.full or self.content_hash != self.published_hash
        return self.documents if changed and self.can_learn(settings) else 0


def check_documents(connection: Connection, settings: Settings) -> DocumentTally:
    """After `check_inputs`, clean the documents into temporary tables, and count."""
    set_variables(connection, document_model=settings.document_model, max_count=MAX_COUNT)
    connection.execute(script("steps/link"))
    connection.execute(script("steps/check_documents"))
    tally = records(connection, script("steps/tally_documents"))[0]
    found = DocumentTally(**tally)
    # Skipped, or with nothing to learn from, the last labelling is carried forward whole.
    carried = settings.only == "rankings" or (found.documents and not found.can_learn(settings))
    return replace(found, removed=0) if carried else found


def stage_documents(connection: Connection, folder: Path) -> None:
    """Split the texts into words, and write all that labelling needs to `folder`."""
    connection.execute(script("steps/stage_documents"))
    write_staged(connection, folder, "documents", "words", "classes", "reused_links", "old_names")


def write_documents(
    connection: Connection, analysis: str, run_id: int, labelled: Path | None
) -> None:
    """End the published labelling, and put that in the folder `labelled`, if any, in its place."""
    connection.execute(
        "update _plausibly.corpora set until_run = ? where analysis = ? and until_run is null",
        [run_id, analysis],
    )
    if not labelled:
        return
    set_variables(connection, analysis=analysis, run_id=run_id)
    for table in LABELLED:
        whose = "getvariable('analysis') as analysis," if table == "corpora" else ""
        connection.execute(
            f"insert into _plausibly.{table} by name select getvariable('run_id') as since_run, "
            f"{whose} * from {read_parquet([staged_file(labelled, table)])}"
        )
