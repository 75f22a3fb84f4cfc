"""Check: stop a run whose input looks broken, and say what the others are about to do."""

import json
import logging

from plausibly.errors import InputError
from plausibly.pipeline.pull import Plan
from plausibly.pipeline.stage import Stage
from plausibly.pipeline.summary import nothing_to_fit
from plausibly.settings import Settings, changed_options
from plausibly.warehouse.staging import Losses
from plausibly.wording import counted

log = logging.getLogger(__name__)


def check(plan: Plan, settings: Settings) -> None:
    """Raise `InputError` if the run must not go on. Otherwise warn of what it leaves out."""
    if plan.stages:
        _guard(plan, settings)
    for warning in plan.findings.warnings:
        log.warning("%s", warning)
    _announce(plan, settings)


def _guard(plan: Plan, settings: Settings) -> None:
    leading = [staged for model, staged in plan.stages if model.stands_alone]
    if not any(staged.used + staged.rejects.n for staged in leading):
        raise InputError(nothing_to_fit(settings))
    for stage in plan.stages:
        _refuse_rejects(stage, settings)
        for table, rejects in stage.staged.other_rejects.items():
            if rejects.n and settings.strict:
                cause = f"{counted(rejects.n, table.noun)} can't be used. Mend them, or run"
                raise InputError("\n".join([f"{cause} without --strict.", *rejects.describe(20)]))
    can_go_on = any(staged.used and not staged.obstacle for staged in leading)
    for _, staged in plan.stages:
        _refuse_losses(staged.losses, settings)
        if fault := staged.fault or (not can_go_on and staged.obstacle):
            raise InputError(fault)


def _refuse_rejects(stage: Stage, settings: Settings) -> None:
    noun, used, rejects = stage.model.noun, stage.staged.used, stage.staged.rejects
    if not rejects.n:
        return
    examples = "\n".join([*rejects.describe(20), *filter(None, [rejects.advice])])
    cause = f"{rejects.n:,} of {counted(used + rejects.n, noun)} can't be used"
    if rejects.are_partial:
        cause = f"{counted(rejects.n, noun)} can't be used in full"
    elif not used:
        raise InputError(f"{cause}. Mend them.\n{examples}")
    if settings.strict:
        raise InputError(f"{cause}. Mend them, or run without --strict.\n{examples}")
    if rejects.is_guarded and rejects.n / (used + rejects.n) > settings.max_loss:
        raise InputError(f"{cause}, {_too_much(settings)}\n{examples}")


def _refuse_losses(losses: Losses, settings: Settings) -> None:
    if losses.removed / max(losses.published, 1) > settings.max_loss:
        published = counted(losses.published, f"published {losses.noun}")
        raise InputError(f"{losses.removed:,} of {published} would vanish, {_too_much(settings)}")


def _too_much(settings: Settings) -> str:
    return (
        f"which is more than --max-loss {settings.max_loss:g} allows. Nothing was published. Mend "
        "the input, or run with --max-loss 1."
    )


def _announce(plan: Plan, settings: Settings) -> None:
    before = json.loads(plan.previous.settings) if plan.previous else {}
    for step in (step for step in plan.steps if step.jobs):
        things = counted(step.work.units.changed, step.work.noun)
        names = [n for n in step.model.options.model_fields if n not in step.model.options.unhashed]
        changes = changed_options(before, settings.model_dump(), names)
        if changes and step.infers:
            log.info("%s: refitting %s.", changes, things)
        else:
            log.info("%s %s on the %s.", step.work.doing, things, str(plan.device).upper())
        if done := sum(job.size for job in step.jobs if job.target.exists()):
            log.info("Resuming: an earlier run sampled %s of them.", f"{done:,}")
