"""Check: stop a run whose input looks broken, and say what the others are about to do."""

import json
import logging

from plausibly.errors import InputError
from plausibly.settings import MODEL, Settings
from plausibly.steps.pull import Plan
from plausibly.summary import describe_rejects, nothing_to_fit
from plausibly.warehouse.staging import Tally
from plausibly.wording import counted, quoted, some

log = logging.getLogger(__name__)


def check(plan: Plan, settings: Settings) -> None:
    """Raise `InputError` if the run must not go on. Otherwise warn of what it leaves out."""
    _refuse_losses(plan.tally, settings)
    _warn(plan.tally)
    _announce(plan, settings)


def _refuse_losses(tally: Tally, settings: Settings) -> None:
    rankings = tally.rankings_used + tally.rankings_rejected
    if not rankings:
        raise InputError(nothing_to_fit(settings))
    rejected = f"{tally.rankings_rejected:,} of {counted(rankings, 'ranking')} can't be used"
    examples = describe_rejects(tally)
    if not tally.rankings_used:
        raise InputError(f"{rejected}. Mend them, or the catalogue.\n{examples}")
    if settings.strict and tally.rankings_rejected:
        raise InputError(f"{rejected}. Mend them, or run without --strict.\n{examples}")
    limit = f"which is more than --max-loss {settings.max_loss:g} allows. Nothing was published."
    if tally.rankings_rejected / rankings > settings.max_loss:
        raise InputError(f"{rejected}, {limit} Mend them, or run with --max-loss 1.\n{examples}")
    if tally.cases_removed / max(tally.cases_published, 1) > settings.max_loss:
        raise InputError(
            f"{tally.cases_removed:,} of {counted(tally.cases_published, 'published case')} would "
            f"vanish, {limit} Check what fills the rankings, or run with --max-loss 1."
        )


def _warn(tally: Tally) -> None:
    if tally.rankings_rejected:
        rejected = counted(tally.rankings_rejected, "ranking")
        log.warning("Left out %s, listed in rejects:\n%s", rejected, describe_rejects(tally, 3))
    if tally.abstentions:
        log.warning("Skipped %s with no label or no rank.", counted(tally.abstentions, "row"))
    if tally.respelt:
        readings = [f"{quoted(spelling)} as {quoted(label)}" for spelling, label in tally.respelt]
        log.warning("Merged spellings of one label, reading %s.", some(readings, len(readings)))
    if tally.rankings_silent:
        log.warning(
            "Learnt nothing from %s in which all labels are tied: a tie means that the order is "
            "unknown, not that the labels are equally strong.",
            counted(tally.rankings_silent, "ranking"),
        )


def _announce(plan: Plan, settings: Settings) -> None:
    now = settings.model_dump()
    before = now | json.loads(plan.previous.settings) if plan.previous else now
    changes = [
        f"{name.replace('_', '-')} {before[name]} → {now[name]}"
        for name in MODEL
        if before[name] != now[name]
    ]
    cases = counted(plan.tally.cases_to_fit, "case")
    if changes:
        log.info("%s: refitting %s.", ", ".join(changes), cases)
    elif plan.batches:
        log.info("Fitting %s on the %s.", cases, plan.device.upper())
