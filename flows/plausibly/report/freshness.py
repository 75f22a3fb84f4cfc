"""Whether a run is up to date and whole: later failures, changed input, and rows left out."""

import re
from collections.abc import Iterator, Mapping
from itertools import starmap

from plausibly.errors import InputError
from plausibly.models.protocol import Staged
from plausibly.models.registry import MODELS
from plausibly.pipeline.attempt import running, start_records
from plausibly.pipeline.findings import fingerprint_run, found_before
from plausibly.pipeline.stage import stage_models
from plausibly.report.verdicts import Verdict
from plausibly.runs import Run
from plausibly.settings import Settings, read_sources
from plausibly.warehouse.connection import Warehouse
from plausibly.warehouse.runs import find_run, last_runs
from plausibly.warehouse.sql import Relation, identifiers
from plausibly.warehouse.staging import Staging
from plausibly.wording import counted, legible


def of_later_runs(warehouse: Warehouse, staging: Staging, run: Run) -> Iterator[Verdict]:
    """Say so if a run has failed since this one, whether or not that is recorded yet."""
    (latest,) = last_runs(staging.connection, staging.analysis, 1)
    unrecorded = [
        start.as_failure(0)
        for start in start_records(warehouse)
        if start.analysis == staging.analysis
        and start != running(warehouse)
        and not find_run(staging.connection, start.attempt)
    ]
    if (last := [latest, *unrecorded][-1]) != run:
        name = f"Run {last.run_id}" if last.run_id else "A run"
        # A document's text may stand in quotes, in brackets or on further lines.
        cause = legible(re.sub(r'(?s):?\s*["(\n].*', " …", last.error or ""), 200)
        yield Verdict(
            "caution",
            f"{name} failed after this one: {cause}",
            "These results may be out of date. Mend the cause, which `plausibly status` gives in "
            "full, and run again.",
        )


def of_input(
    warehouse: Warehouse, staging: Staging, settings: Settings, rejected: Mapping[str, int]
) -> Iterator[Verdict]:
    """Stage the input as a run would, and compare. `rejected` counts the run's rejects by kind."""
    for kind, n in rejected.items():
        yield Verdict(
            "caution",
            f"{counted(n, 'gold row' if kind == 'gold' else kind)} rejected.",
            "The results leave them out. Mend them in the input, and run again.",
            f"rejects?kind={kind}",
            [model.noun for model in MODELS if kind in model.reject_kinds],
        )
    try:
        before = found_before(staging, fingerprint_run(staging, settings))
        is_known = before and before.are_lasting and not before.warnings
        stages = [] if is_known else stage_models(staging, settings)
        has_sources = bool(read_sources(warehouse.path))
    except InputError as error:
        text = f"The input can't be read now: {legible(str(error), 200)}"
        yield Verdict("caution", text, "These results may be out of date. Mend it, and run again.")
        return
    changed = [
        model.noun
        for model, staged in stages
        if _has_changed(staging, staged, sum(rejected.get(kind, 0) for kind in model.reject_kinds))
    ]
    if changed:
        advice = "These results are of the earlier input. Run again to take the change in."
        yield Verdict("caution", "The input has changed since this run.", advice, subjects=changed)
    else:
        yield Verdict("sound", "The input tables are as this run read them.")
    if has_sources:
        advice = "They may be newer than these results. A run reads them."
        yield Verdict("unchecked", "The sources were not read again.", advice)
    warnings = [
        Verdict("caution", legible(warning, 300), subjects=[model.noun])
        for model, staged in stages
        for warning in staged.warnings
    ]
    yield from warnings
    if not (warnings or rejected):
        yield Verdict("sound", "No row was rejected or skipped.")


def _has_changed(staging: Staging, staged: Staged, n_rejected: int) -> bool:
    def differs(table: str, rows: Relation) -> bool:
        columns = identifiers(staging.columns(rows))
        both = {"staged": rows, "before": staging.published(table)}
        return bool(staging.row("report/differences", columns=columns, **both).differs)

    return bool(
        staged.waiting
        or staged.losses.removed
        or n_rejected != sum(rejects.n for rejects in staged.all_rejects)
        or any(starmap(differs, staged.cleaned.items()))
    )
