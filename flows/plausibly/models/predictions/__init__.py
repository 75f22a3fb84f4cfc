"""Models' predictions. They are stored as they are, and the views score them against the cases."""

from plausibly.ingest.tables import PREDICTIONS
from plausibly.models.protocol import Model, Options, Staged, Summary
from plausibly.models.spellings import warn_of_split_ids
from plausibly.warehouse.history import History
from plausibly.warehouse.sql import query
from plausibly.warehouse.staging import Published, Staging
from plausibly.wording import counted, listed, plural, quoted

_SQL = "staging/predictions"


class Predictions(Model[Options]):
    """Nothing is sampled."""

    options = Options
    only = "rankings"
    noun = "prediction"
    inputs = (PREDICTIONS,)
    outputs = "model_scores", "model_comparisons", "prediction_sets", "prediction_set_scores"
    history = (History("predictions"),)
    stands_alone = False

    def stage(self, staging: Staging, options: Options) -> Staged:
        given, catalogue = staging.read(PREDICTIONS), staging.upcoming("catalogue")
        answers, parts = query(f"{_SQL}/answers", given=given), staging.parts(given, "case_id")
        matches = staging.save("staging/label_matches", answers=answers, catalogue=catalogue)
        scores = staging.save(f"{_SQL}/scores", parts, answers=answers, matches=matches)
        sound = staging.save(f"{_SQL}/predictions", parts, scores=scores)
        tally = staging.row(f"{_SQL}/tally", predictions=sound, cases=staging.upcoming("fits"))
        rejects = staging.rejects(
            staging.save(f"{_SQL}/rejects", parts, scores=scores),
            lambda case, model: f"case {quoted(case or '')}, model {quoted(model or '')}",
            are_partial=True,
        )
        unranked = (
            f"No case that has rankings was predicted by {listed(tally.unranked)}, so there is "
            "nothing to score. Give both the same case_id."
        )
        return Staged(
            tally.used,
            rejects,
            cleaned={"predictions": sound},
            warnings=[
                *[unranked] * bool(tally.unranked),
                *warn_of_split_ids(staging, "case_id", sound, known=staging.upcoming("fits")),
            ],
            status=[
                f"Predictions by {counted(tally.models, 'model')}, {rejects.n:,} rejected in whole "
                "or part"
            ],
        )

    def summarise(self, published: Published, options: Options) -> Summary:
        n = published.row("summaries/models").models
        return Summary([(n, f"{plural(n, 'model')} in model_scores")] if n else [])
