"""Cleaning the ratings, and finding the questions to learn again and the scores that changed."""

import math
from collections.abc import Iterator
from types import SimpleNamespace

from plausibly.ingest.tables import RATINGS
from plausibly.models.protocol import Staged, Work
from plausibly.models.ratings.options import RatingOptions
from plausibly.models.relearning import DRIFT
from plausibly.models.spellings import merge_spellings, warn_of_spellings, warn_of_split_ids
from plausibly.models.trusted import find_nobody_trusted
from plausibly.warehouse.history import History
from plausibly.warehouse.saved import Parts
from plausibly.warehouse.staging import Losses, Staging
from plausibly.warehouse.steps import Steps
from plausibly.wording import counted, listed

SCALES = History(
    "scales",
    ("question",),
    details=("raters", "segment_effects", "rating_checks", "held_out_ratings"),
)
SCORES = History("scores", key=("case_id", "question"))
MAX_QUESTIONS = 2000
# A question is learned from random cases with up to so many ratings.
MOST_LEARNED = 2**20
# Questions share a task up to so many ratings.
_LEARNED_TOGETHER = 2**13
# A reader whose ratings have doubled since the learning, and grown by so many, is learned afresh.
_NEW_RATINGS = 10


def stage_ratings(staging: Staging, options: RatingOptions) -> Staged:
    """Reject what is off its scale, and hash each question and each of its cases."""
    answers, segments = staging.answers(RATINGS), staging.upcoming("case_segments")
    parts = Parts.enough("case_id", staging.read(RATINGS).n_rows)
    questions = merge_spellings(staging, answers, "question")
    steps = Steps(staging, "staging/ratings", answers=answers, questions=questions)
    steps.give(segments=segments, fingerprint=options.fingerprint, trusted=options.trusted)
    steps.query("typed")
    steps.save("scales")
    checked = steps.save("checked", parts)
    ratings = steps.save("ratings", parts)
    steps.save("memberships", parts)
    steps.save("cases", parts)
    relearn = options.relearn or "auto"
    learning = steps.save(
        "learning",
        may_keep=relearn == "never" or (relearn == "auto" and not staging.full),
        most=math.inf if relearn == "never" else DRIFT,
        new_ratings=_NEW_RATINGS,
        most_learned=MOST_LEARNED,
    )
    scales = staging.find_changes(SCALES, learning, may_force=relearn != "never")
    scores = staging.find_changes(SCORES, steps.query("hashed"))
    rejects = staging.rejects(checked, "rating", "case_id", "reader_id", "round", distinct=False)
    n = steps.row("tally")
    rows = {"ratings": ratings, "segments": steps["memberships"]}
    return Staged(
        ratings.n_rows,
        rejects._replace(is_guarded=True),
        Losses("score", n.published, n.removed),
        cleaned={"given_ratings": ratings},
        learn=Work(
            scales,
            "rating",
            doing="Learning from",
            task="learn {nth} of {n}: {size}",
            rows=rows | {"ratings": steps.query("sample", seed=options.seed), "units": learning},
            most_rows=_LEARNED_TOGETHER,
        ),
        infer=Work(scores, "score", task="score {nth} of {n}: {size}", rows=rows),
        fault=_find_fault(staging, n, options),
        warnings=[
            *warn_of_spellings(staging, questions, "question"),
            *warn_of_split_ids(staging, "case_id", steps["cases"], segments),
            *warn_of_split_ids(staging, "reader_id", ratings),
            *_warn(n, options),
        ],
        status=[
            f"{counted(scores.changed, 'score')} waiting to be fitted, {scores.unchanged:,} "
            f"unchanged, {n.removed:,} to be removed",
            f"{counted(ratings.n_rows, 'rating')} usable, {rejects.n:,} rejected",
        ],
        record={"scores_fitted": scores.changed},
    )


def _find_fault(staging: Staging, n: SimpleNamespace, options: RatingOptions) -> str | None:
    if n.questions > MAX_QUESTIONS:
        return (
            f"The ratings have {n.questions:,} questions, and the limit is {MAX_QUESTIONS:,}. A "
            "question is what is asked of many cases, such as fluency. If that column holds "
            "prompts, load it as the case or leave it out."
        )
    if options.trusted and n.questions and len(n.untrusted) == n.questions:
        return find_nobody_trusted(staging, options.trusted)
    return None


def _warn(n: SimpleNamespace, options: RatingOptions) -> Iterator[str]:
    if options.trusted and n.untrusted:
        yield f"No trusted reader rated {listed(n.untrusted)}, so there all readers count alike."
    if n.read_once:
        yield (
            f"No case has a second reader on {listed(n.read_once)}, so a case's quality can't be "
            "told from its reader's noise. Those scores and intervals rest on an assumed noise. "
            "Have 30 or more cases rated twice."
        )
