"""From the input tables to a corpus that is ready to label, and what a run says of it."""

from dataclasses import replace
from types import SimpleNamespace

from plausibly.ingest.tables import DOCUMENTS, MAX_COUNT, WORD_COUNTS
from plausibly.models.documents.embeddings import stage_embeddings
from plausibly.models.documents.learning import stage_labelling
from plausibly.models.documents.options import DocumentOptions
from plausibly.models.protocol import Staged
from plausibly.models.spellings import warn_of_spellings, warn_of_split_ids
from plausibly.warehouse.sql import Relation
from plausibly.warehouse.staging import Losses, Staging
from plausibly.warehouse.steps import Steps
from plausibly.wording import counted, quoted


def read_corpus(staging: Staging) -> Steps:
    """Put the two input tables together, as the `corpus` and its word `counts`."""
    steps = Steps(staging, "staging/documents", given=staging.read(DOCUMENTS))
    steps.save("counts", word_counts=staging.read(WORD_COUNTS), max_count=MAX_COUNT)
    steps.save("corpus")
    return steps


def count_losses(staging: Staging, documents: Relation) -> Losses:
    """Count the published documents, and those that are not among `documents`."""
    published = staging.query("intermediate/documents")
    return staging.losses(published, documents, "document_id", "document")


def stage_documents(staging: Staging, options: DocumentOptions) -> Staged:
    """Clean the documents, link them to their cases, and find what has to be labelled."""
    steps, cases = read_corpus(staging), staging.upcoming("fits")
    known = steps.save("known_labels", catalogue=staging.upcoming("catalogue"))
    embeddings = stage_embeddings(steps, options.embed or ("none" if options.textbook else None))
    documents = steps.save("documents", cases=cases, embedded=embeddings.embedded)
    steps.save("classes", rankings=staging.upcoming("rankings"))
    tally = steps.row("tally")
    rejects = staging.rejects(steps["corpus"], "document", "document_id")
    warnings = [*warn_of_spellings(staging, known), *embeddings.warnings]
    if tally.dangling:
        dangling = counted(tally.dangling, "document")
        warnings.append(f"Ignored the case_id of {dangling}: that case has no rankings.")
        warnings += warn_of_split_ids(staging, "case_id", steps["given"], known=cases)

    staged = stage_labelling(steps, embeddings, options)
    is_learning = bool(staged.learn and staged.learn.units.changed)
    n_classes = max(tally.classes, options.classes or 0)
    if tally.used and n_classes < 2 and tally.published_classes == 1:
        # Those labels are certain only for want of a rival, so they must not stay published.
        steps.give(documents=steps.save("none"))
        staged = replace(stage_labelling(steps, embeddings, options), prepare=None)
        state = "with only one class"
        warnings += ["A run withdraws the documents' labels, as they had one class."]
        warnings += [_too_few_classes(tally)]
    elif is_learning and n_classes < 2:
        staged = Staged(obstacle=_too_few_classes(tally))
        state = "with only one class" if n_classes else "with nothing to learn from"
        # The report shows warnings, and not the obstacle.
        warnings.append("No document is labelled anew without a second class or --classes.")
    else:
        fault = staged.fault
        if options.textbook and embeddings.embedder:
            fault = "--textbook uses words alone. Leave out it or --embed."
        elif is_learning and options.classes and options.classes < tally.classes:
            fault = (
                f"--classes is {options.classes}, but the known labels and linked cases already "
                f"name {tally.classes}. Give at least that many, or leave it out."
            )
        staged = replace(staged, fault=fault, losses=count_losses(staging, documents))
        state = "waiting to be labelled" if is_learning else "unchanged"
        if staged.waiting and not is_learning:
            state = f"with {staged.waiting:,} waiting for the stored classifier"
    status = (
        f"{counted(tally.used, 'document')} {state}, {rejects.n:,} rejected, "
        f"{staged.losses.removed:,} to be removed"
    )
    return replace(staged, used=tally.used, rejects=rejects, warnings=warnings, status=[status])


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
