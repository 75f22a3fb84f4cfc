"""Check: stop a run whose input looks broken, and say what the others are about to do."""

import json
import logging

from plausibly.errors import InputError
from plausibly.settings import DOCUMENT_MODEL, MODEL, Settings, changed_options
from plausibly.steps.pull import Plan
from plausibly.summary import (
    describe_document_rejects,
    describe_prediction_rejects,
    describe_rejects,
    nothing_to_fit,
)
from plausibly.warehouse.documents import DocumentTally
from plausibly.warehouse.groups import Split
from plausibly.warehouse.predictions import PredictionTally
from plausibly.warehouse.staging import Tally
from plausibly.wording import counted, listed, quoted, some

log = logging.getLogger(__name__)

_OTHER_CATALOGUE = (
    "\nAdd missing labels with `plausibly load labels`, name another catalogue with --labels NAME, "
    "or do without one with --labels none."
)


def check(plan: Plan, settings: Settings) -> None:
    """Raise `InputError` if the run must not go on. Otherwise warn of what it leaves out."""
    tally, documents = plan.tally, plan.documents
    if not tally.rankings_used + tally.rankings_rejected + documents.documents + documents.rejected:
        raise InputError(nothing_to_fit(settings))
    examples = describe_rejects(tally) + _OTHER_CATALOGUE * bool(tally.strays)
    _refuse_rejects("ranking", tally.rankings_used, tally.rankings_rejected, examples, settings)
    _refuse_rejects(
        "document",
        documents.documents,
        documents.rejected,
        describe_document_rejects(documents),
        settings,
    )
    _refuse_losses("case", tally.cases_removed, tally.cases_published, settings)
    _refuse_losses("document", documents.removed, documents.published, settings)
    _check_classes(plan, settings)
    _check_predictions(plan.predictions, settings)
    _warn_of_rankings(tally)
    _warn_of_subsets(tally, settings)
    _warn_of_splits(plan.splits)
    _warn_of_documents(documents)
    _announce(plan, settings)
    if done := sum(batch.size for batch in plan.batches if batch.target.exists()):
        log.info("Resuming: an earlier run sampled %s of them.", f"{done:,}")


def _refuse_rejects(noun: str, used: int, rejected: int, examples: str, settings: Settings) -> None:
    if not rejected:
        return
    cause = f"{rejected:,} of {counted(used + rejected, noun)} can't be used"
    if not used:
        raise InputError(f"{cause}. Mend them.\n{examples}")
    if settings.strict:
        raise InputError(f"{cause}. Mend them, or run without --strict.\n{examples}")
    if noun == "ranking" and rejected / (used + rejected) > settings.max_loss:
        raise InputError(f"{cause}, {_too_much(settings)}\n{examples}")


def _refuse_losses(noun: str, removed: int, published: int, settings: Settings) -> None:
    if removed / max(published, 1) > settings.max_loss:
        cause = f"{removed:,} of {counted(published, f'published {noun}')} would vanish"
        raise InputError(f"{cause}, {_too_much(settings)}")


def _too_much(settings: Settings) -> str:
    return (
        f"which is more than --max-loss {settings.max_loss:g} allows. Nothing was published. Mend "
        "the input, or run with --max-loss 1."
    )


def _check_classes(plan: Plan, settings: Settings) -> None:
    documents = plan.documents
    if settings.classes and settings.classes < documents.classes:
        raise InputError(
            f"--classes is {settings.classes}, but the known labels and linked cases already name "
            f"{documents.classes}. Give at least that many, or leave it out."
        )
    if documents.documents and not documents.can_learn(settings):
        message = (
            f"There is nothing to learn from in {counted(documents.documents, 'document')}: none "
            "has a known_label, or a case_id with rankings. Add some, discover classes with "
            "--classes K, or if that table is not meant for Plausibly, give --documents none."
        )
        if not plan.tally.rankings_used:
            raise InputError(message)
        log.warning("%s", message)


def _check_predictions(tally: PredictionTally, settings: Settings) -> None:
    cause = f"{counted(tally.rejected, 'prediction')} can't be used in full"
    if tally.rejected and settings.strict:
        examples = describe_prediction_rejects(tally)
        raise InputError(f"{cause}. Mend them, or run without --strict.\n{examples}")
    if tally.rejected:
        log.warning("%s, listed in rejects:\n%s", cause, describe_prediction_rejects(tally, 3))
    if tally.unranked:
        log.warning(
            "No case that has rankings was predicted by %s, so there is nothing to score. Give "
            "both the same case_id.",
            listed(tally.unranked),
        )


def _warn_of_documents(documents: DocumentTally) -> None:
    if documents.rejected:
        examples = describe_document_rejects(documents, 3)
        log.warning(
            "Left out %s, listed in rejects:\n%s", counted(documents.rejected, "document"), examples
        )
    _warn_of_spellings(documents.respelt)
    if documents.dangling:
        dangling = counted(documents.dangling, "document")
        log.warning("Ignored the case_id of %s: that case has no rankings.", dangling)


def _warn_of_spellings(respelt: list[list[str]]) -> None:
    if respelt:
        readings = [f"{quoted(spelling)} as {quoted(label)}" for spelling, label in respelt]
        log.warning("Merged spellings of one label, reading %s.", some(readings, len(readings)))


def _warn_of_rankings(tally: Tally) -> None:
    if tally.rankings_rejected:
        rejected = counted(tally.rankings_rejected, "ranking")
        log.warning("Left out %s, listed in rejects:\n%s", rejected, describe_rejects(tally, 3))
    if tally.abstentions:
        log.warning("Skipped %s with no label or no rank.", counted(tally.abstentions, "row"))
    if tally.anonymous_repeats:
        log.warning(
            "Skipped %s with no reader_id. If each is another reader's, give it its own round.",
            counted(tally.anonymous_repeats, "duplicate row"),
        )
    _warn_of_spellings(tally.respelt)
    if tally.rankings_silent:
        log.warning(
            "Learnt nothing from %s in which all labels are tied: a tie means that the order is "
            "unknown, not that the labels are equally strong.",
            counted(tally.rankings_silent, "ranking"),
        )


def _warn_of_subsets(tally: Tally, settings: Settings) -> None:
    if tally.rankings_of_subsets and "omitted" not in settings.model_fields_set:
        log.warning(
            "%s each list a few of many labels, and don't say what leaving one out means. Read as "
            "--omitted below, they reward a label for appearing often. If readers saw only the "
            "labels that they ranked, run with --omitted unseen. If not, --omitted below says so.",
            counted(tally.rankings_of_subsets, "ranking"),
        )


def _warn_of_splits(splits: list[Split]) -> None:
    if splits:
        lines = [
            f"  case {quoted(case)}: {len(labels):,} groups, those of {listed(labels)}"
            for case, labels in splits[:3]
        ]
        log.warning(
            "In %s some groups of labels were never compared, so only the prior links the groups. "
            "Add a ranking across them.\n%s",
            counted(len(splits), "case"),
            "\n".join(lines),
        )


def _announce(plan: Plan, settings: Settings) -> None:
    before = json.loads(plan.previous.settings) if plan.previous else {}
    for options, n, noun, doing in (
        (MODEL, plan.tally.cases_to_fit, "case", "Fitting"),
        (DOCUMENT_MODEL, plan.documents.to_label(settings), "document", "Labelling"),
    ):
        changes = changed_options(before, settings.model_dump(), options)
        if n and changes:
            log.info("%s: refitting %s.", changes, counted(n, noun))
        elif n:
            log.info("%s %s on the %s.", doing, counted(n, noun), plan.device.upper())
