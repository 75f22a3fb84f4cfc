"""Readers' rankings of a case, to the plausibility of each label under the Plackett-Luce model."""

from collections.abc import Sequence

from plausibly.ingest.tables import GOLD, LABELS, RANKINGS
from plausibly.inputs import InputTable
from plausibly.models.forgetting import forget_readers, forget_rows
from plausibly.models.protocol import Batch, Model, Tables
from plausibly.models.rankings.cleaning import CLEANED_CASES, CLEANINGS
from plausibly.models.rankings.learning import FITS, LEARNINGS
from plausibly.models.rankings.options import RankingOptions
from plausibly.models.rankings.stage import stage_rankings, warn_of_outsiders
from plausibly.models.rankings.summary import summarise_cases
from plausibly.runs import Run
from plausibly.warehouse.history import History
from plausibly.warehouse.staging import Staging
from plausibly.wording import counted


class RankingModel(Model[RankingOptions]):
    """Fits each case as a unit, under a flat prior or one that is learned from all the cases."""

    options = RankingOptions
    only = "rankings"
    noun = "ranking"
    inputs = RANKINGS, LABELS, GOLD
    outputs = (
        *("case_labels", "plausibilities", "all_plausibilities", "plausibility_draws"),
        *("category_plausibilities", "reader_agreement", "case_labels_at", "plausibilities_at"),
        *("reader_confusions", "label_confusions", "study_agreement"),
        "reading_plan",
    )
    history = (
        *map(History, ("catalogue", "rankings", "gold")),
        CLEANINGS,
        CLEANED_CASES,
        LEARNINGS,
        FITS,
    )
    stage = staticmethod(stage_rankings)
    summarise = staticmethod(summarise_cases)

    def learn(self, batch: Batch, options: RankingOptions) -> Tables:
        from plausibly.models.rankings.learn import learn_study

        return learn_study(batch, options)

    def infer(self, batch: Batch, options: RankingOptions) -> Tables:
        from plausibly.models.rankings.infer import fit_cases

        return fit_cases(batch, options)

    def forget(self, staging: Staging, first_kept: int) -> None:
        forget_rows(staging, "held_out_labels", "case_id", unless_in="gold")
        forget_readers(staging, "learned_readers", unless_in="rankings")

    def describe_run(self, run: Run) -> str | None:
        if not (run.cases_fitted or run.cases_reused or run.cases_removed):
            return None
        return (
            f"{counted(run.cases_fitted or 0, 'case')} fitted, {run.cases_reused:,} reused, "
            f"{run.cases_removed:,} removed; {counted(run.rankings_rejected or 0, 'ranking')} "
            "rejected"
        )

    def check_load(self, staging: Staging, table: InputTable) -> Sequence[str]:
        return warn_of_outsiders(staging) if table is LABELS else ()
