"""Models' predictions. They are stored as they are, and the views score them against the cases."""

import json
from types import SimpleNamespace

from plausibly.ingest.tables import PREDICTIONS
from plausibly.models.protocol import Model, Options, Staged, Summary
from plausibly.models.spellings import match_labels, warn_of_split_ids
from plausibly.version import code_digest
from plausibly.warehouse.history import History
from plausibly.warehouse.saved import Parts
from plausibly.warehouse.sql import Relation
from plausibly.warehouse.staging import Published, Staging
from plausibly.warehouse.steps import Steps
from plausibly.wording import counted, listed, plural

_CHECKED = "checked_predictions"


class PredictionModel(Model[Options]):
    """Checks the predictions, and samples nothing."""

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
        rejected: Relation
        found, cleaned, notes = steps.row("checked_before"), {}, {}
        if found.warnings is None or staging.full:
            found, rejected = _check(steps), steps["rejected"]
            cleaned["predictions"] = steps["predictions"]
            notes[_CHECKED] = steps.save("checked", **vars(found))
        else:
            rejected = steps.query("rejected_before")
        rejects = staging.rejects(rejected, "prediction", "case_id", "model", distinct=False)
        models = counted(found.n_models, "model")
        return Staged(
            found.n_used,
            rejects._replace(are_partial=True),
            cleaned=cleaned,
            notes=notes,
            warnings=json.loads(found.warnings),
            status=[f"Predictions by {models}, {rejects.n:,} rejected in whole or part"],
        )

    def summarise(self, published: Published, options: Options) -> Summary:
        n = published.row("summaries/models").models
        return Summary([(n, f"{plural(n, 'model')} in model_scores")] if n else [])


def _check(steps: Steps) -> SimpleNamespace:
    """Save the sound `predictions` and the `rejected`. Return a row for checked_predictions."""
    staging = steps.staging
    parts = Parts.enough("case_id", staging.read(PREDICTIONS).n_rows)
    steps.give(answers=staging.answers(PREDICTIONS))
    match_labels(steps)
    steps.save("scores", parts)
    steps.save("rejected", parts)
    sound, tally = steps.save("predictions", parts), steps.row("tally")
    unranked = (
        f"No case that has rankings was predicted by {listed(tally.unranked)}, so there is "
        "nothing to score. Give both the same case_id."
    )
    warnings = [
        *[unranked] * bool(tally.unranked),
        *warn_of_split_ids(staging, "case_id", sound, known=steps["cases"]),
    ]
    return SimpleNamespace(**vars(tally), warnings=json.dumps(warnings))
