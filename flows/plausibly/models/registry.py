"""The models, in the order in which they run. One may read the results of those before it."""

from pkgutil import resolve_name
from typing import Any

from plausibly.models.protocol import Model
from plausibly.warehouse.history import REJECTS

_CLASSES = [
    "plausibly.models.rankings:RankingModel",
    "plausibly.models.documents:DocumentModel",
    "plausibly.models.predictions:PredictionModel",
    "plausibly.models.matches:MatchModel",
    "plausibly.models.estimates:EstimateModel",
    "plausibly.models.ratings:RatingModel",
]

MODELS: list[Model[Any]] = [resolve_name(name)() for name in _CLASSES]
INPUTS = list(dict.fromkeys(table for model in MODELS for table in model.inputs))
HISTORY = [*(table for model in MODELS for table in model.history), REJECTS]
# The views that several models share come last.
OUTPUTS = [
    *(name for model in MODELS for name in model.outputs),
    *("fit_checks", "reader_quality", "review_queue", "label_changes", "rejects", "runs"),
]
