"""Ratings on a scale, to each case's score under an ordered probit."""

from plausibly.ingest.tables import RATINGS
from plausibly.models.forgetting import forget_readers, forget_rows
from plausibly.models.protocol import Batch, Model, Tables
from plausibly.models.ratings.options import RatingOptions
from plausibly.models.ratings.stage import SCALES, SCORES, stage_ratings
from plausibly.models.ratings.summary import summarise_scores
from plausibly.runs import Run
from plausibly.warehouse.history import History
from plausibly.warehouse.staging import Staging
from plausibly.wording import counted


class RatingModel(Model[RatingOptions]):
    """Learns each question as a unit, and then scores each case on it as a unit."""

    options = RatingOptions
    only = "ratings"
    noun = "rating"
    inputs = (RATINGS,)
    outputs = (
        *("case_scores", "rating_probabilities", "case_tags", "reader_habits"),
        *("question_agreement", "case_scores_at"),
    )
    history = History("given_ratings"), SCALES, SCORES
    stage = staticmethod(stage_ratings)
    summarise = staticmethod(summarise_scores)

    def learn(self, batch: Batch, options: RatingOptions) -> Tables:
        from plausibly.models.ratings.learn import learn_questions

        return learn_questions(batch, options)

    def infer(self, batch: Batch, options: RatingOptions) -> Tables:
        from plausibly.models.ratings.infer import score_batch

        return score_batch(batch)

    def forget(self, staging: Staging, first_kept: int) -> None:
        forget_rows(staging, "held_out_ratings", "case_id", unless_in="given_ratings")
        forget_rows(staging, "segment_effects", "segment", unless_in="case_segments")
        forget_readers(staging, "raters", unless_in="given_ratings")

    def describe_run(self, run: Run) -> str | None:
        return f"{counted(run.scores_fitted, 'score')} fitted" if run.scores_fitted else None
