"""From the input tables to cases that are ready to fit, and what a run says of them."""

from collections.abc import Iterator
from types import SimpleNamespace

from plausibly.errors import InputError
from plausibly.ingest.tables import GOLD, LABELS, MAX_WEIGHT, RANKINGS, Omitted
from plausibly.models.protocol import Staged, Work
from plausibly.models.rankings.gold import stage_gold
from plausibly.models.rankings.groups import warn_of_groups
from plausibly.models.rankings.learning import Study, may_learn, stage_learning
from plausibly.models.rankings.omissions import Omissions, judge_omissions
from plausibly.models.rankings.options import RankingOptions
from plausibly.models.spellings import warn_of_spellings, warn_of_split_ids
from plausibly.warehouse.history import History
from plausibly.warehouse.saved import Saved
from plausibly.warehouse.sql import Relation, query
from plausibly.warehouse.staging import Staging
from plausibly.wording import counted, listed, quoted

FITS = History("fits", key=("case_id",), details=("fitted_labels",))
# A batch is smaller where its rows times --keep-draws would pass this.
BATCH_DRAWS = 2**24

_OTHER_CATALOGUE = (
    "Add missing labels with `plausibly load labels`, name another catalogue with --labels NAME, "
    "or do without one with --labels none."
)


def stage_rankings(staging: Staging, options: RankingOptions) -> Staged:
    """Clean the rankings a part of the cases at a time, and hash each case."""
    given = staging.read(RANKINGS)
    answers, catalogue, matches = _match_labels(staging)
    parts = staging.parts(given, "case_id")

    def clean(omitted: Omitted) -> tuple[Saved, Saved]:
        places = staging.save(
            "staging/rankings/places",
            parts,
            answers=answers,
            matches=matches,
            omitted=omitted,
            max_weight=MAX_WEIGHT,
        )
        return places, staging.save(
            "staging/rankings/cases",
            parts,
            places=places,
            catalogue=catalogue,
            fingerprint=options.fingerprint,
            unlisted=options.unlisted,
            reliability=options.reliability,
            learn=options.learns is not False,
        )

    places, hashed = clean(options.omitted or "below")
    omissions = Omissions() if options.omitted else judge_omissions(staging, places, hashed)
    if omissions.are_unseen:
        places, hashed = clean("unseen")
    rankings = staging.save("staging/rankings/rankings", parts, places=places)
    gold = stage_gold(staging, catalogue, hashed)
    learns = may_learn(staging, hashed, gold.rows, options)
    catalogue = gold.catalogue if learns else catalogue
    study = Study(rankings, hashed, gold.rows, catalogue)
    learning = stage_learning(staging, study, options, learns=learns)
    cases = staging.find_changes(FITS, learning.cases)
    losses = staging.losses(FITS.name, hashed, FITS.key, "case")
    tally = staging.row(
        "staging/rankings/tally", given=given, answers=answers, matches=matches, cases=hashed
    )
    rejects = staging.rejects(
        query("staging/rankings/rejects", places=places),
        _name_ranking,
        advice=_OTHER_CATALOGUE if tally.strays else None,
        is_guarded=True,
    )
    return Staged(
        tally.used,
        rejects,
        losses,
        other_rejects={GOLD: gold.rejects},
        cleaned={"catalogue": catalogue, "rankings": rankings, "gold": gold.rows},
        learn=learning.work,
        infer=Work(
            cases,
            "case",
            rows={"rankings": query("staging/rankings/columns", rankings=rankings, wanted=None)}
            | ({"gold": gold.rows} if learns else {}),
            shared={
                "labels": query("staging/rankings/labels", catalogue=catalogue),
                **learning.shared,
            },
            most_rows=BATCH_DRAWS // max(options.keep_draws, 1),
        ),
        fault=omissions.fault,
        warnings=[
            *filter(None, [omissions.warning]),
            *warn_of_spellings(staging, matches),
            *warn_of_split_ids(staging, "case_id", hashed, staging.read(GOLD)),
            *warn_of_split_ids(staging, "reader_id", rankings),
            *(() if learns else _explain_refit(staging, catalogue, cases.rows, options)),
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
        answers, _, matches = _match_labels(staging)
    except InputError:  # some other table is called rankings
        return []
    outside = staging.row("staging/rankings/outside", answers=answers, matches=matches)
    warning = (
        f"The catalogue now leaves {counted(outside.rankings, 'stored ranking')} outside it, for "
        f"listing {listed(outside.spellings)}. A run rejects them until you load those labels too."
    )
    return [warning] if outside.rankings else []


def _match_labels(staging: Staging) -> tuple[Relation, Saved, Saved]:
    """Settle the catalogue, and find in it each label of the rankings."""
    answers = query("staging/rankings/answers", given=staging.read(RANKINGS))
    labels = staging.read(LABELS)
    catalogue = staging.save("staging/rankings/catalogue", labels=labels, answers=answers)
    matches = staging.save("staging/label_matches", answers=answers, catalogue=catalogue)
    return answers, catalogue, matches


def _explain_refit(
    staging: Staging, catalogue: Saved, cases: Saved, options: RankingOptions
) -> Iterator[str]:
    if options.unlisted == "none" or staging.full:
        return
    n = staging.row("staging/rankings/new_labels", catalogue=catalogue, cases=cases)
    if n.refitted and n.before != catalogue.n_rows:
        yield (
            f"The catalogue has gone from {counted(n.before, 'label')} to {catalogue.n_rows:,}. A "
            "case's numbers depend on how many labels it leaves unlisted, so cases are refitted "
            "though their rankings are the same. To avoid that, load the whole catalogue once."
            + (f" New: {listed(n.added)}." if n.added else "")
        )


def _name_ranking(case: str | None, reader: str | None) -> str:
    return f"case {quoted(case or '')}, {f'reader {quoted(reader)}' if reader else 'anonymous'}"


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
    if tally.silent:
        yield (
            f"Learnt nothing from {counted(tally.silent, 'ranking')} in which all labels are tied: "
            "a tie means that the order is unknown, not that the labels are equally strong."
        )
