"""Whether a run learns from all the documents, and which it leaves to the stored classifier."""

from plausibly.models.documents.embeddings import Embeddings
from plausibly.models.documents.options import DocumentOptions
from plausibly.models.protocol import DRIFT, Staged, Work
from plausibly.warehouse.history import History
from plausibly.warehouse.saved import Saved
from plausibly.warehouse.sql import Relation, query
from plausibly.warehouse.staging import Link, Staging

CORPORA = History(
    "corpora", details=("classes", "class_words", "documents", "document_classes", "classifiers")
)
CLASSIFICATIONS = History("classifications", ("document_id",), ("classification_chances",))
WITHDRAWALS = History("withdrawals")
# With embeddings, the chains run on no more unread documents than this.
SAMPLE = 20_000
_SQL = "staging/documents"
_UNLISTED = "unlisted_plausibility", "unlisted_p_top1"


def stage_labelling(
    staging: Staging,
    documents: Saved,
    classes: Saved,
    texts: dict[str, Saved],
    embeddings: Embeddings,
    options: DocumentOptions,
) -> Staged:
    """Return the work to do. `texts` has the relations that words are counted from."""
    sample = documents
    if embeddings.embedder and documents.n_rows > SAMPLE:
        sample = staging.save(f"{_SQL}/sample", documents=documents, most=SAMPLE)
    unit: Relation = staging.save(
        f"{_SQL}/unit",
        documents=documents,
        sample=sample,
        fingerprint=options.fingerprint + embeddings.embedder,
        embedder=embeddings.embedder,
    )
    relearn = options.relearn or ("auto" if embeddings.embedder else "always")
    covered, learned, is_kept, fault = sample, staging.published("documents"), False, None
    if relearn != "always" and documents.n_rows and staging.has_published(CORPORA.name):
        corpora = staging.published(CORPORA.name)
        stored = query(f"{_SQL}/stored_unit", corpora=corpora)
        as_stored = staging.save(f"{_SQL}/covered", documents=documents, learned=learned)
        drift = staging.row(
            f"{_SQL}/drift",
            corpora=corpora,
            classes=staging.published("classes"),
            unit=unit,
            covered=as_stored,
            uncovered=query(
                f"{_SQL}/uncovered", documents=documents, covered=as_stored, unit=stored
            ),
            classifications=staging.published(CLASSIFICATIONS.name),
        )
        is_near = drift.has_same_basis and drift.changed < DRIFT and not staging.full
        if is_kept := drift.has_classifier and (relearn == "never" or is_near):
            unit, covered = stored, as_stored
        if is_kept and not drift.has_same_embedder:
            fault = (
                "The stored classifier was learned with other embeddings, so --relearn never can't "
                "use it. Run once with --relearn always, or undo any change to --embed."
            )

    def tables(some: Relation) -> dict[str, Relation]:
        return {
            "documents": query(f"{_SQL}/labelled", documents=some),
            "words": query(f"{_SQL}/words", documents=some, **texts),
            **embeddings.tables(some),
        }

    published_classes = staging.published("classes")
    discovered = query(f"{_SQL}/discovered", classes=published_classes, analysis=staging.analysis)
    learn = Work(
        staging.find_changes(CORPORA, unit, may_force=not is_kept),
        "document",
        doing="Labelling",
        task="label {size}",
        shared=tables(sample) | {"named": classes, "discovered": discovered, "unit": unit},
        links=[*_priors(staging, sample), *embeddings.links(sample)],
    )
    uncovered = query(f"{_SQL}/uncovered", documents=documents, covered=covered, unit=unit)
    units = staging.find_changes(CLASSIFICATIONS, uncovered, may_force=not is_kept)
    changed = staging.save(f"{_SQL}/changed", documents=documents, units=units.rows)
    infer = Work(
        units,
        "document",
        doing="Classifying",
        task="classify {nth} of {n}: {size}",
        rows=tables(changed),
        shared={"named": classes},
        links=[*_priors(staging, changed), *embeddings.links(changed)],
        learned=["classifiers"],
    )
    withdrawals = staging.save(
        f"{_SQL}/withdrawals", learned=learned, covered=covered, is_kept=bool(is_kept)
    )
    return Staged(
        cleaned={WITHDRAWALS.name: withdrawals},
        prepare=embeddings.work,
        learn=learn,
        infer=infer,
        fault=fault,
        record={"documents_labelled": learn.units.changed + units.changed},
    )


def _priors(staging: Staging, documents: Relation) -> list[Link]:
    linked = query(f"{_SQL}/linked", documents=documents)
    return [
        staging.link("fits", linked, ["case_id", "n_labels", "n_unlisted", *_UNLISTED]),
        staging.link("fitted_labels", linked, ["case_id", "label", "plausibility", "p_top1"]),
    ]
