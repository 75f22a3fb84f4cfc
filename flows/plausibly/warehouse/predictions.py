"""Checking models' predictions. They are stored as they are, and the views score them."""

import logging
from dataclasses import dataclass
from pathlib import Path

from plausibly.inputs import PREDICTIONS
from plausibly.settings import Settings
from plausibly.warehouse.connection import Connection
from plausibly.warehouse.parts import IN_PART, Parts
from plausibly.warehouse.relations import find, lacked_columns
from plausibly.warehouse.scripts import literal, read_parquet, records, script, value

log = logging.getLogger(__name__)

# A row with no label or no score says nothing.
_SCORES = """
create temp view given_scores as from given_predictions
where label is not null and score is not null and isnan(try_cast(score as double)) is not true
"""


@dataclass(frozen=True)
class PredictionTally:
    """What the table of predictions holds."""

    predictions: Parts  # the sound ones
    models: int
    unranked: list[str]  # models that predict no case that has rankings
    rejected: int
    first_rejects: list[list[str | None]]  # case, model, reason


def source_of_predictions(connection: Connection, settings: Settings) -> str:
    """Return the table to read. Many warehouses have an unrelated one of the default name."""
    name = settings.predictions
    found = find(connection, name) if name == PREDICTIONS.name else None
    if found and (missing := lacked_columns(connection, found, PREDICTIONS)):
        log.warning(
            "No model is scored, as main.predictions has no column %s. Name the right table with "
            "--predictions NAME, or give --predictions none.",
            ", ".join(missing),
        )
        return "none"
    return name


def check_predictions(connection: Connection, folder: Path) -> PredictionTally:
    """After `check_inputs`, clean the predictions into `folder`, and count."""
    parts = Parts.of(connection, folder, "predictions")
    if not value(connection, "select count(*) from given_predictions"):
        return PredictionTally(Parts(folder, parts.name, 0), 0, [], 0, [])
    connection.execute(_SCORES)
    connection.execute(script("steps/match", given="given_scores", matches="prediction_matches"))
    for file in parts.turns(connection):
        connection.execute(script("steps/check_predictions", in_part=IN_PART, file=literal(file)))
    tally = script("steps/tally_predictions", predictions=read_parquet(parts.files))
    return PredictionTally(parts, **records(connection, tally)[0])
