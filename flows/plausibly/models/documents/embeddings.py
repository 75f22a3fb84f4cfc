"""Where the documents' embeddings come from: a team's own column, or a model that it named."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from plausibly.ingest.tables import DOCUMENTS
from plausibly.models.documents.model_files import find_model
from plausibly.models.protocol import Work
from plausibly.warehouse.history import History
from plausibly.warehouse.sql import Relation
from plausibly.warehouse.staging import Link
from plausibly.warehouse.steps import Steps
from plausibly.wording import counted, quoted

EMBEDDINGS = History("embeddings", key=("text_hash",))
MAX_LENGTH = 8192
_TEXTS_AT_ONCE = 2048


class Embeddings(NamedTuple):
    """The embeddings of a run."""

    steps: Steps
    embedded: Relation  # each document's `text_hash`, and a `content` to hash
    embedder: str = ""  # what made them. Blank if there are none.
    work: Work | None = None  # if a model makes them
    warnings: Sequence[str] = ()

    def tables(self, documents: Relation) -> dict[str, Relation]:
        """Return the embeddings that some documents brought with them, for a batch."""
        if self.work or not self.embedder:
            return {}
        return {"vectors": self.steps.query("of_documents", documents=documents)}

    def links(self, documents: Relation) -> list[Link]:
        """Ask for the embeddings that the model made of their texts, in this run or any other."""
        if not self.work:
            return []
        link = self.steps.staging.link(EMBEDDINGS.name, documents)
        return [link._replace(published=self.steps.query("stored", wanted=link.wanted))]


def stage_embeddings(corpus: Steps, model: str | None) -> Embeddings:
    """A model that is named wins over the column, and "none" uses neither."""
    steps = corpus.within("embeddings")
    if model and model.lower() != "none":
        return _by_model(steps, find_model(model).digest())
    none = Embeddings(steps, steps.query("texts", wanted=False))
    vectors = None if model else steps.staging.vectors(DOCUMENTS)
    steps.give(vectors=vectors)
    if not vectors or not (length := steps.row("length").usual):
        return none
    if length > MAX_LENGTH:
        warning = f"Ignored embeddings of {length:,} numbers, as the limit is {MAX_LENGTH:,}."
        return none._replace(warnings=[warning])
    own = steps.save("own", probe=[round(math.sin(at + 1), 6) for at in range(length)])
    n = steps.row("tally")
    warnings = [
        f"Labelled {counted(n.faulty, 'document')} by words alone, for want of one embedding of "
        f"{length:,} finite numbers. The first is {quoted(n.example or '')}."
    ] * bool(n.faulty)
    found = Embeddings(steps, own, f"column of {length}") if n.sound else none
    return found._replace(warnings=warnings)


def _by_model(steps: Steps, digest: str) -> Embeddings:
    steps.give(model=digest)
    texts = steps.save("texts", wanted=True)
    if not texts.n_rows:
        warning = "--embed has nothing to do, as no document has a text."
        return Embeddings(steps, texts, warnings=[warning])
    units = steps.staging.find_changes(EMBEDDINGS, steps.query("units"), may_force=False)
    work = Work(
        units,
        "text",
        doing="Embedding",
        task="embed {nth} of {n}: {size}",
        rows={"texts": steps.query("to_embed", units=units.rows)},
        most_rows=_TEXTS_AT_ONCE,
    )
    return Embeddings(steps, texts, digest, work)
