"""From the input tables to a corpus that is ready to label, and what a run says of it."""

from dataclasses import replace
from types import SimpleNamespace

from plausibly.ingest.tables import DOCUMENTS, MAX_COUNT, WORD_COUNTS
from plausibly.models.documents.embeddings import stage_embeddings
from plausibly.models.documents.learning import stage_labelling
from plausibly.models.documents.options import DocumentOptions
from plausibly.models.protocol import Staged
from plausibly.models.spellings import warn_of_spellings, warn_of_split_ids
from plausibly.warehouse.sql import query
from plausibly.warehouse.staging import Staging
from plausibly.wording import counted, quoted

_SQL = "staging/documents"


def stage_documents(staging: Staging, options: DocumentOptions) -> Staged:
    """Clean the documents, link them to their cases, and find what has to be labelled."""
    given, word_counts = staging.read(DOCUMENTS), staging.read(WORD_COUNTS)
    counts = staging.save(f"{_SQL}/counts", word_counts=word_counts, max_count=MAX_COUNT)
    corpus = staging.save(f"{_SQL}/corpus", given=given, counts=counts)
    known = staging.save(
        f"{_SQL}/known_labels", corpus=corpus, catalogue=staging.upcoming("catalogue")
    )
    embeddings = stage_embeddings(
        staging, corpus, options.embed or ("none" if options.textbook else None)
    )
    documents = staging.save(
        f"{_SQL}/documents",
        corpus=corpus,
        known_labels=known,
        cases=staging.upcoming("fits"),
        embedded=embeddings.embedded,
    )
    classes = staging.save(
        f"{_SQL}/classes",
        known_labels=known,
        documents=documents,
        rankings=staging.upcoming("rankings"),
    )
    tally = staging.row(
        f"{_SQL}/tally",
        documents=documents,
        classes=classes,
        published_classes=staging.published("classes"),
    )
    rejects = staging.rejects(
        query(f"{_SQL}/rejects", corpus=corpus), lambda name, _: f"document {quoted(name or '')}"
    )
    warnings = [*warn_of_spellings(staging, known), *embeddings.warnings]
    if tally.dangling:
        dangling = counted(tally.dangling, "document")
        warnings.append(f"Ignored the case_id of {dangling}: that case has no rankings.")
        warnings += warn_of_split_ids(staging, "case_id", given, known=staging.upcoming("fits"))
    texts = {"corpus": corpus, "counts": counts}
    staged = stage_labelling(staging, documents, classes, texts, embeddings, options)
    staged = replace(staged, used=tally.used, rejects=rejects, warnings=warnings)
    is_learning = bool(staged.learn and staged.learn.units.changed)

    def status(state: str, removed: int) -> list[str]:
        usable = counted(tally.used, "document")
        return [f"{usable} {state}, {rejects.n:,} rejected, {removed:,} to be removed"]

    n_classes = max(tally.classes, options.classes or 0)
    is_invented = tally.published_classes == 1
    if tally.used and n_classes < 2 and (is_learning or is_invented):
        obstacle = _too_few_classes(tally)
        state = "with only one class" if n_classes else "with nothing to learn from"
        if is_invented:  # this run goes on, so that those labels don't stay published
            none = staging.save(f"{_SQL}/none", documents=documents)
            staged = stage_labelling(staging, none, classes, texts, embeddings, options)
            warnings += ["A run withdraws the documents' labels, as they had one class.", obstacle]
        else:
            staged = Staged(obstacle=obstacle)  # the report shows warnings, and not this
            warnings.append("No document is labelled anew without a second class or --classes.")
        found = {"used": tally.used, "rejects": rejects, "warnings": warnings}
        return replace(staged, prepare=None, status=status(state, 0), **found)
    if is_learning and options.classes and options.classes < tally.classes:
        fault = (
            f"--classes is {options.classes}, but the known labels and linked cases already name "
            f"{tally.classes}. Give at least that many, or leave it out."
        )
        staged = replace(staged, fault=fault)

    if options.textbook and embeddings.embedder:
        staged = replace(staged, fault="--textbook uses words alone. Leave out it or --embed.")

    published = query("intermediate/documents", analysis=staging.analysis)
    losses = staging.losses(published, documents, ["document_id"], "document")
    state = "waiting to be labelled" if is_learning else "unchanged"
    if staged.waiting and not is_learning:
        state = f"with {staged.waiting:,} waiting for the stored classifier"
    return replace(staged, losses=losses, status=status(state, losses.removed))


def _too_few_classes(tally: SimpleNamespace) -> str:
    usable = counted(tally.used, "document")
    if tally.classes:
        return (
            f"A second class is needed to label {usable}: their known labels and linked cases name "
            f"only {quoted(tally.first_class)}. Give some a known_label of another class, or "
            "discover others with --classes K, where K is 2 or more."
        )
    return (
        f"There is nothing to learn from in {usable}: none has a known_label, or a case_id with "
        "rankings. Add some, discover two or more classes with --classes K, or if that table is "
        "not meant for Plausibly, give --documents none."
    )
