"""From the input tables to a corpus that is ready to label, and what a run says of it."""

from dataclasses import replace

from plausibly.ingest.tables import DOCUMENTS, MAX_COUNT, WORD_COUNTS
from plausibly.models.documents.options import DocumentOptions
from plausibly.models.protocol import Staged, Work
from plausibly.models.spellings import warn_of_spellings, warn_of_split_ids
from plausibly.warehouse.history import History
from plausibly.warehouse.sql import query
from plausibly.warehouse.staging import Staging
from plausibly.wording import counted, quoted

CORPORA = History("corpora", details=("classes", "class_words", "documents", "document_classes"))
_SQL = "staging/documents"
_UNLISTED = "unlisted_plausibility", "unlisted_p_top1"


def stage_documents(staging: Staging, options: DocumentOptions) -> Staged:
    """Clean the documents, link them to their cases, and hash them all as one."""
    given, word_counts = staging.read(DOCUMENTS), staging.read(WORD_COUNTS)
    counts = staging.save(f"{_SQL}/counts", word_counts=word_counts, max_count=MAX_COUNT)
    corpus = staging.save(f"{_SQL}/corpus", given=given, counts=counts)
    known = staging.save(
        f"{_SQL}/known_labels", corpus=corpus, catalogue=staging.upcoming("catalogue")
    )
    documents = staging.save(
        f"{_SQL}/documents", corpus=corpus, known_labels=known, cases=staging.upcoming("fits")
    )
    classes = staging.save(
        f"{_SQL}/classes",
        known_labels=known,
        documents=documents,
        rankings=staging.upcoming("rankings"),
    )
    tally = staging.row(f"{_SQL}/tally", documents=documents, classes=classes)
    rejects = staging.rejects(
        query(f"{_SQL}/rejects", corpus=corpus), lambda name, _: f"document {quoted(name or '')}"
    )
    warnings = warn_of_spellings(staging, known)
    if tally.dangling:
        dangling = counted(tally.dangling, "document")
        warnings.append(f"Ignored the case_id of {dangling}: that case has no rankings.")
        warnings += warn_of_split_ids(staging, "case_id", given, known=staging.upcoming("fits"))
    staged = Staged(tally.used, rejects, warnings=warnings)

    def status(state: str, removed: int) -> list[str]:
        usable = counted(tally.used, "document")
        return [f"{usable} {state}, {rejects.n:,} rejected, {removed:,} to be removed"]

    if tally.used and not (tally.classes or options.classes):
        obstacle = (
            f"There is nothing to learn from in {counted(tally.used, 'document')}: none has a "
            "known_label, or a case_id with rankings. Add some, discover classes with --classes K, "
            "or if that table is not meant for Plausibly, give --documents none."
        )
        return replace(staged, obstacle=obstacle, status=status("with nothing to learn from", 0))
    if options.classes and options.classes < tally.classes:
        fault = (
            f"--classes is {options.classes}, but the known labels and linked cases already name "
            f"{tally.classes}. Give at least that many, or leave it out."
        )
        staged = replace(staged, fault=fault)

    hashed = query(f"{_SQL}/unit", documents=documents, fingerprint=options.fingerprint)
    unit = staging.find_changes(CORPORA, hashed)
    losses = staging.losses("documents", documents, ["document_id"], "document")
    linked = query(f"{_SQL}/linked", documents=documents)
    work = Work(
        unit,
        "document",
        doing="Labelling",
        task="label {size}",
        shared={
            "documents": query(f"{_SQL}/labelled", documents=documents),
            "words": query(f"{_SQL}/words", corpus=corpus, counts=counts, documents=documents),
            "classes": classes,
            "discovered": query(
                f"{_SQL}/discovered",
                published_documents=staging.published("documents"),
                published_classes=staging.published("classes"),
            ),
        },
        links=[
            staging.link("fits", linked, ["case_id", "n_labels", "n_unlisted", *_UNLISTED]),
            staging.link("fitted_labels", linked, ["case_id", "label", "plausibility", "p_top1"]),
        ],
    )
    return replace(
        staged,
        losses=losses,
        infer=work,
        status=status("waiting to be labelled" if unit.changed else "unchanged", losses.removed),
        record={"documents_labelled": unit.changed},
    )
