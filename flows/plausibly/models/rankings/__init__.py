"""Readers' rankings of a case, to the plausibility of each label under the Plackett-Luce model."""

from collections.abc import Sequence

from plausibly.ingest.tables import LABELS, RANKINGS
from plausibly.inputs import InputTable
from plausibly.models.protocol import Batch, Model, Staged, Summary, Tables
from plausibly.models.rankings import stage
from plausibly.models.rankings.options import RankingOptions
from plausibly.runs import Run
from plausibly.warehouse.history import History
from plausibly.warehouse.sql import CLEAR
from plausibly.warehouse.staging import Published, Staging
from plausibly.wording import counted, plural, quoted, some


class Rankings(Model[RankingOptions]):
    """A unit is a case."""

    options = RankingOptions
    only = "rankings"
    noun = "ranking"
    inputs = RANKINGS, LABELS
    outputs = (
        *("case_labels", "plausibilities", "all_plausibilities", "plausibility_draws"),
        *("category_plausibilities", "reader_agreement", "case_labels_at", "plausibilities_at"),
    )
    history = History("catalogue"), History("rankings"), stage.FITS

    def stage(self, staging: Staging, options: RankingOptions) -> Staged:
        return stage.stage_rankings(staging, options)

    def infer(self, batch: Batch, options: RankingOptions) -> Tables:
        from plausibly.models.rankings.infer import fit_cases

        return fit_cases(batch, options)

    def summarise(self, published: Published, options: RankingOptions) -> Summary:
        n = published.row("summaries/cases")
        record = {"cases_fitted": 0, "cases_reused": n.cases, "cases_removed": 0}
        record |= {"rankings_rejected": 0}
        if not n.cases:
            return Summary(record=record)
        lines = [
            (n.clear, f"{plural(n.clear, 'case')} with a clear label (certainty {CLEAR} or more)"),
            (n.doubtful, "in doubt, where another reader would help"),
            (n.read_once, "with one ranking only, however certain it looks"),
            (n.cases - n.unconverged, f"of {n.cases:,} converged"),
        ]
        names = some([quoted(case) for case in n.first_unconverged], n.unconverged)
        rough = (
            f"{counted(n.unconverged, 'case')} did not converge: {names}. They are flagged in "
            "case_labels.converged. Raise --draws for firmer numbers."
        )
        query = "select case_id, label, certainty from {schema}case_labels order by 3 limit 10"
        return Summary(
            lines,
            warnings=[rough] if n.unconverged else [],
            suggestion=("the least certain cases", query),
            record=record,
        )

    def describe_run(self, run: Run) -> str | None:
        if not (run.cases_fitted or run.cases_reused or run.cases_removed):
            return None
        return (
            f"{counted(run.cases_fitted or 0, 'case')} fitted, {run.cases_reused:,} reused, "
            f"{run.cases_removed:,} removed; {counted(run.rankings_rejected or 0, 'ranking')} "
            "rejected"
        )

    def check_load(self, staging: Staging, table: InputTable) -> Sequence[str]:
        return stage.warn_of_outsiders(staging) if table is LABELS else ()
