"""Plausibly: readers' rankings in, a probability for every label out.

Only the names in `__all__` are public; every module below is private. They are imported on first
use, so that a command that needs neither Prefect nor JAX starts without them.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plausibly.errors import BusyError, InputError
    from plausibly.notebook import Aggregate, Leaderboard, Scores, aggregate, leaderboard, rate
    from plausibly.orchestration.refresh import refresh
    from plausibly.runs import Run

__all__ = [
    "Aggregate",
    "BusyError",
    "InputError",
    "Leaderboard",
    "Run",
    "Scores",
    "aggregate",
    "leaderboard",
    "rate",
    "refresh",
]

_OFFERED_BY = {
    "errors": ["BusyError", "InputError"],
    "notebook": ["Aggregate", "Leaderboard", "Scores", "aggregate", "leaderboard", "rate"],
    "orchestration.refresh": ["refresh"],
    "runs": ["Run"],
}


def __getattr__(name: str) -> object:
    for module, names in _OFFERED_BY.items():
        if name in names:
            return getattr(import_module(f"plausibly.{module}"), name)
    raise AttributeError(f"module 'plausibly' has no attribute {name!r}")
