"""Whether a run learns from all the documents, and which it leaves to the stored classifier."""

from plausibly.models.documents.embeddings import Embeddings
from plausibly.models.documents.options import DocumentOptions
from plausibly.models.protocol import Staged, Work
from plausibly.models.relearning import Relearning
from plausibly.warehouse.history import History
from plausibly.warehouse.sql import Relation
from plausibly.warehouse.staging import Link
from plausibly.warehouse.steps import Steps

CORPORA = History(
    "corpora", details=("classes", "class_words", "documents", "document_classes", "classifiers")
)
CLASSIFICATIONS = History("classifications", ("document_id",), ("classification_chances",))
WITHDRAWALS = History("withdrawals")
# With embeddings, the chains run on no more unread documents than this.
SAMPLE = 20_000
# A document takes far more memory than a row of rankings does.
_CLASSIFIED_AT_ONCE = 2**13
# The results of a linked case that give a document its prior.
_PRIORS = {
    "fits": ["case_id", "n_labels", "n_unlisted", "unlisted_plausibility", "unlisted_p_top1"],
    "fitted_labels": ["case_id", "label", "plausibility", "p_top1"],
}


def stage_labelling(steps: Steps, embeddings: Embeddings, options: DocumentOptions) -> Staged:
    """Return the work of labelling the known `documents`."""
    staging, embedder = steps.staging, embeddings.embedder
    documents = sample = steps["documents"]
    if embedder and documents.n_rows > SAMPLE:
        sample = steps.save("sample", most=SAMPLE)
    steps.give(sample=sample, covered=sample, embedder=embedder)
    unit: Relation = steps.save("unit", fingerprint=options.fingerprint + embedder)

    is_kept, fault = False, None
    relearn = options.relearn or ("auto" if embedder else "always")
    relearning = Relearning(staging, relearn, CORPORA, "n_documents", CLASSIFICATIONS)
    if documents.n_rows and (stored := relearning.stored):
        covered = steps.save("covered")
        found = relearning.drift(unit, steps.query("uncovered", unit=stored), covered.n_rows)
        has_classifier = found.basis is not None and steps.row("tally").published_classes > 1
        is_kept = bool(has_classifier and (found.is_near or relearn == "never"))
        unit = stored if is_kept else unit
        steps.give(unit=unit, covered=covered if is_kept else sample)
        if is_kept and found.embedder != embedder:
            fault = (
                "The stored classifier was learned with other embeddings, so --relearn never can't "
                "use it. Run once with --relearn always, or undo any change to --embed."
            )

    def tables(chosen: Relation) -> dict[str, Relation]:
        return {
            "documents": chosen,
            "words": steps.query("words", documents=chosen),
            **embeddings.tables(chosen),
        }

    def links(chosen: Relation) -> list[Link]:
        priors = (staging.link(table, chosen, columns) for table, columns in _PRIORS.items())
        return [*priors, *embeddings.links(chosen)]

    classes = {"named": steps["classes"]}
    learn = Work(
        staging.find_changes(CORPORA, unit, may_force=not is_kept),
        "document",
        doing="Labelling",
        task="label {size}",
        shared=tables(sample) | classes | {"discovered": steps.query("discovered"), "unit": unit},
        links=links(sample),
    )
    units = staging.find_changes(CLASSIFICATIONS, steps.query("uncovered"), may_force=not is_kept)
    changed = steps.save("changed", units=units.rows)
    infer = Work(
        units,
        "document",
        doing="Classifying",
        task="classify {nth} of {n}: {size}",
        rows=tables(changed),
        shared=classes,
        links=links(changed),
        learned=["classifiers"],
        most_rows=_CLASSIFIED_AT_ONCE,
    )
    return Staged(
        cleaned={WITHDRAWALS.name: steps.save("withdrawals", is_kept=is_kept)},
        prepare=embeddings.work,
        learn=learn,
        infer=infer,
        fault=fault,
        record={"documents_labelled": learn.units.changed + units.changed},
    )
