"""Where the documents' embeddings come from: a team's own column, or a model that it named."""

import math
from dataclasses import dataclass, field, replace

from plausibly.ingest.tables import DOCUMENTS
from plausibly.models.documents.model_files import find_model
from plausibly.models.protocol import Work
from plausibly.warehouse.history import History
from plausibly.warehouse.sql import Relation, query
from plausibly.warehouse.staging import Link, Staging
from plausibly.wording import counted, quoted

EMBEDDINGS = History("embeddings", key=("text_hash",))
MAX_LENGTH = 8192
_TEXTS_AT_ONCE = 2048
_SQL = "staging/embeddings"


@dataclass(frozen=True)
class Embeddings:
    """Those of a run. `embedded` has each document's `text_hash`, and a `content` to hash."""

    embedded: Relation
    embedder: str = ""  # what made them. Blank if there are none.
    own: Relation | None = None
    work: Work | None = None
    warnings: list[str] = field(default_factory=list)

    def tables(self, documents: Relation) -> dict[str, Relation]:
        """Return these documents' own, for a batch."""
        given = {"vectors": self.own, "embedded": self.embedded, "documents": documents}
        return {"vectors": query(f"{_SQL}/of_documents", **given)} if self.own else {}

    def links(self, documents: Relation) -> list[Link]:
        """Ask for those that the model made of their texts, in this run or any other."""
        wanted = query(f"{_SQL}/wanted", documents=documents)
        stored = query(f"{_SQL}/stored", wanted=wanted, model=self.embedder)
        return [Link(EMBEDDINGS.name, EMBEDDINGS.key, wanted, stored)] if self.work else []


def stage_embeddings(staging: Staging, corpus: Relation, model: str | None) -> Embeddings:
    """A model that is named wins over the column, and "none" uses neither."""
    if model and model.lower() != "none":
        return _by_model(staging, corpus, find_model(model).digest())
    none = Embeddings(query(f"{_SQL}/texts", corpus=corpus, wanted=False))
    vectors = None if model else staging.vectors(DOCUMENTS)
    if not vectors or not (length := staging.row(f"{_SQL}/length", vectors=vectors).usual):
        return none
    if length > MAX_LENGTH:
        warning = f"Ignored embeddings of {length:,} numbers, as the limit is {MAX_LENGTH:,}."
        return replace(none, warnings=[warning])
    probe = [round(math.sin(at + 1), 6) for at in range(length)]
    embedded = staging.save(f"{_SQL}/own", vectors=vectors, probe=probe)
    n = staging.row(f"{_SQL}/tally", embedded=embedded)
    warnings = [
        f"Labelled {counted(n.faulty, 'document')} by words alone, for want of one embedding of "
        f"{length:,} finite numbers. The first is {quoted(n.example or '')}."
    ] * bool(n.faulty)
    found = Embeddings(embedded, f"column of {length}", vectors) if n.sound else none
    return replace(found, warnings=warnings)


def _by_model(staging: Staging, corpus: Relation, digest: str) -> Embeddings:
    texts = staging.save(f"{_SQL}/texts", corpus=corpus, wanted=True)
    if not texts.n_rows:
        return Embeddings(texts, warnings=["--embed has nothing to do, as no document has a text."])
    published = staging.published(EMBEDDINGS.name)
    hashed = query(f"{_SQL}/units", texts=texts, published=published, model=digest)
    units = staging.find_changes(EMBEDDINGS, hashed, may_force=False)
    work = Work(
        units,
        "text",
        doing="Embedding",
        task="embed {nth} of {n}: {size}",
        rows={"texts": query(f"{_SQL}/to_embed", texts=texts, units=units.rows, corpus=corpus)},
        most_rows=_TEXTS_AT_ONCE,
    )
    return Embeddings(texts, digest, work=work)
