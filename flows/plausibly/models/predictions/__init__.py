"""Models' predictions. They are stored as they are, and the views score them against the cases."""

import json
from dataclasses import replace

from plausibly.ingest.tables import PREDICTIONS
from plausibly.models.protocol import Model, Options, Staged, Summary
from plausibly.models.spellings import match_labels, warn_of_split_ids
from plausibly.version import code_digest
from plausibly.warehouse.history import History
from plausibly.warehouse.saved import Parts
from plausibly.warehouse.sql import Relation
from plausibly.warehouse.staging import Published, Staging
from plausibly.warehouse.steps import Steps
from plausibly.wording import counted, listed, plural, quoted

_CHECKED = "checked_predictions"


class Predictions(Model[Options]):
    """Nothing is sampled."""

    options = Options
    only = "rankings"
    noun = "prediction"
    inputs = (PREDICTIONS,)
    outputs = "model_scores", "model_comparisons", "prediction_sets", "prediction_set_scores"
    history = History("predictions"), History(_CHECKED)
    stands_alone = False

    def stage(self, staging: Staging, options: Options) -> Staged:
        """Check the predictions, unless the last run checked them against the same cases."""
        catalogue, cases = staging.upcoming("catalogue"), staging.upcoming("fits")
        fingerprints = [
            code_digest(),
            staging.fingerprint_input(PREDICTIONS),
            staging.fingerprint(catalogue, "label"),
            staging.fingerprint(cases, "case_id"),
        ]
        steps = Steps(staging, "staging/predictions", catalogue=catalogue, cases=cases)
        steps.give(fingerprint=" ".join(fingerprints))
        found = steps.row("checked_before")
        if found.warnings is None or staging.full:
            return _check(steps)
        rejected = steps.query("rejected_before")
        return _staged(staging, rejected, found.n_models, found.n_used, json.loads(found.warnings))

    def summarise(self, published: Published, options: Options) -> Summary:
        n = published.row("summaries/models").models
        return Summary([(n, f"{plural(n, 'model')} in model_scores")] if n else [])


def _check(steps: Steps) -> Staged:
    staging = steps.staging
    given = staging.read(PREDICTIONS)
    parts = Parts.enough("case_id", given.n_rows)
    steps.query("answers", given=given)
    match_labels(steps)
    steps.save("scores", parts)
    sound, tally = steps.save("predictions", parts), steps.row("tally")
    unranked = (
        f"No case that has rankings was predicted by {listed(tally.unranked)}, so there is "
        "nothing to score. Give both the same case_id."
    )
    warnings = [
        *[unranked] * bool(tally.unranked),
        *warn_of_split_ids(staging, "case_id", sound, known=steps["cases"]),
    ]
    checked = steps.save("checked", warnings=json.dumps(warnings), **vars(tally))
    staged = _staged(staging, steps.save("rejected", parts), tally.n_models, tally.n_used, warnings)
    return replace(staged, cleaned={"predictions": sound}, notes={_CHECKED: checked})


def _staged(
    staging: Staging, rejected: Relation, n_models: int, n_used: int, warnings: list[str]
) -> Staged:
    rejects = staging.rejects(rejected, "prediction", ["case_id", "model"], _name, distinct=False)
    status = f"Predictions by {counted(n_models, 'model')}, {rejects.n:,} rejected in whole or part"
    return Staged(n_used, rejects._replace(are_partial=True), warnings=warnings, status=[status])


def _name(case: str | None, model: str | None) -> str:
    return f"case {quoted(case or '')}, model {quoted(model or '')}"
