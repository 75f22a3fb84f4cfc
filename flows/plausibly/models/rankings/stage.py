"""From the input tables to cases that are ready to fit, and what a run says of them."""

from collections.abc import Iterator
from types import SimpleNamespace

from plausibly.errors import InputError
from plausibly.ingest.tables import GOLD, LABELS, RANKINGS, Omitted
from plausibly.models.protocol import Staged, Work
from plausibly.models.rankings.cleaning import Cleaned, clean
from plausibly.models.rankings.gold import stage_gold
from plausibly.models.rankings.groups import warn_of_groups
from plausibly.models.rankings.learning import FITS, LEAST_CASES, stage_learning
from plausibly.models.rankings.omissions import Omissions, judge_omissions
from plausibly.models.rankings.options import RankingOptions
from plausibly.models.spellings import match_labels, warn_of_spellings, warn_of_split_ids
from plausibly.warehouse.saved import Saved
from plausibly.warehouse.staging import Staging
from plausibly.warehouse.steps import Steps
from plausibly.wording import counted, listed

# A batch is smaller where its rows times --keep-draws would pass this.
BATCH_DRAWS = 2**24

_OTHER_CATALOGUE = (
    "Add missing labels with `plausibly load labels`, name another catalogue with --labels NAME, "
    "or do without one with --labels none."
)


def stage_rankings(staging: Staging, options: RankingOptions) -> Staged:
    """Clean the rankings a part of the cases at a time, and hash each case."""
    steps = _match_labels(staging)
    steps.give(fingerprint=options.fingerprint, learn=options.learns is not False)
    steps.give(unlisted=options.unlisted, reliability=options.reliability)
    cleaned, omissions = _clean(steps, options.omitted)
    steps.give(rankings=(rankings := cleaned.rankings))
    tally, gold = steps.row("tally"), stage_gold(steps)
    learns = options.learns
    if learns is None:
        learns = bool(gold.rows.n_rows) or tally.compared >= LEAST_CASES
    steps.give(gold=gold.rows, catalogue=gold.catalogue if learns else steps["catalogue"])
    labels = steps.query("labels")
    learning = stage_learning(steps, options, learns=learns, n_rows=tally.n_rows)
    cases = staging.find_changes(FITS, learning.cases)
    losses = staging.losses(staging.published(FITS.name), steps["cases"], "case_id", "case")
    rejects = staging.rejects(steps["places"], "ranking", *RANKINGS.unit)
    return Staged(
        tally.used,
        rejects._replace(advice=_OTHER_CATALOGUE if tally.strays else None, is_guarded=True),
        losses,
        other_rejects={GOLD: gold.rejects},
        cleaned={table: steps[table] for table in ("catalogue", "rankings", "gold")},
        notes=cleaned.notes,
        learn=learning.work,
        infer=Work(
            cases,
            "case",
            rows={"rankings": steps.query("columns", wanted=None)}
            | ({"gold": gold.rows} if learns else {}),
            shared={"labels": labels, **learning.shared},
            most_rows=BATCH_DRAWS // max(options.keep_draws, 1),
        ),
        fault=omissions.fault,
        warnings=[
            *filter(None, [omissions.warning]),
            *warn_of_spellings(staging, steps["matches"]),
            *warn_of_split_ids(staging, "case_id", steps["cases"], staging.read(GOLD)),
            *warn_of_split_ids(staging, "reader_id", rankings),
            *(() if learns else _explain_refit(steps, cases.rows, options)),
            *_warn_of_rows(tally, options),
            *warn_of_groups(staging, rankings, cases.rows),
            *gold.warnings,
        ],
        status=[
            f"{counted(cases.changed, 'case')} waiting to be fitted, {cases.unchanged:,} "
            f"unchanged, {losses.removed:,} to be removed",
            f"{counted(tally.used, 'ranking')} usable, {rejects.n:,} rejected",
            *gold.status,
        ],
        record={
            "cases_fitted": cases.changed,
            "cases_reused": cases.unchanged,
            "cases_removed": losses.removed,
            "rankings_rejected": rejects.n,
        },
    )


def warn_of_outsiders(staging: Staging) -> list[str]:
    """Warn if stored rankings list a label that the catalogue lacks."""
    try:
        outside = _match_labels(staging).row("outside")
    except InputError:  # a view of that name can't be read
        return []
    warning = (
        f"The catalogue now leaves {counted(outside.rankings, 'stored ranking')} outside it, for "
        f"listing {listed(outside.spellings)}. A run rejects them until you load those labels too."
    )
    return [warning] if outside.rankings else []


def _clean(steps: Steps, omitted: Omitted | None) -> tuple[Cleaned, Omissions]:
    """Clean the rankings. Unless the user has said what an omission means, let them show it."""
    cleaned = clean(steps, omitted or "below", may_reuse=not steps.staging.full)
    if omitted or not steps.save("subsets").n_rows:
        return cleaned, Omissions()
    if cleaned.n_kept:  # the judgement needs their places too
        cleaned = clean(steps, "below", may_reuse=False)
    if (omissions := judge_omissions(steps)).are_unseen:
        cleaned = clean(steps, "unseen", may_reuse=not steps.staging.full)
    return cleaned, omissions


def _match_labels(staging: Staging) -> Steps:
    """Settle the catalogue, and find in it each label of the rankings."""
    steps = Steps(staging, "staging/rankings", given=staging.read(RANKINGS))
    steps.give(given_labels=staging.read(LABELS), answers=staging.answers(RANKINGS))
    steps.save("catalogue")
    match_labels(steps)
    return steps


def _explain_refit(steps: Steps, cases: Saved, options: RankingOptions) -> Iterator[str]:
    if options.unlisted == "none" or steps.staging.full:
        return
    n, catalogue = steps.row("new_labels", cases=cases), steps["catalogue"]
    if n.refitted and n.before != catalogue.n_rows:
        yield (
            f"The catalogue has gone from {counted(n.before, 'label')} to {catalogue.n_rows:,}. A "
            "case's numbers depend on how many labels it leaves unlisted, so cases are refitted "
            "though their rankings are the same. To avoid that, load the whole catalogue once."
            + (f" New: {listed(n.added)}." if n.added else "")
        )


def _warn_of_rows(tally: SimpleNamespace, options: RankingOptions) -> Iterator[str]:
    if options.learns and (options.unlisted, options.prior_shape) != ("pooled", 1):
        yield "--learn learns its prior from the cases, so --unlisted and --prior-shape do nothing."
    if tally.abstentions:
        yield f"Skipped {counted(tally.abstentions, 'row')} with no label or no rank."
    if tally.anonymous_repeats:
        yield (
            f"Skipped {counted(tally.anonymous_repeats, 'duplicate row')} with no reader_id. If "
            "each is another reader's, give it its own round."
        )
    if tally.repeats:
        yield (
            f"Counted {tally.repeats:,} rankings as {tally.repeaters:,}, since a reader's rounds "
            "of a case share one vote. To count each in full, give it the weight 1."
        )
    if tally.silent:
        yield (
            f"Learnt nothing from {counted(tally.silent, 'ranking')} in which all labels are tied: "
            "a tie means that the order is unknown, not that the labels are equally strong."
        )
