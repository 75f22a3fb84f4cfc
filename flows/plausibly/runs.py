"""The record of one run."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Run:
    """A row of the view `runs`."""

    run_id: int
    status: Literal["published", "failed"]
    started_at: datetime
    seconds: float | None = None
    device: str | None = None
    settings: str  # JSON
    version: str
    cases_fitted: int | None = None
    cases_reused: int | None = None
    cases_removed: int | None = None
    rankings_rejected: int | None = None
    documents_labelled: int | None = None
    estimated_accuracy: float | None = None
    error: str | None = None
    matches_fitted: int | None = None
    learned: bool | None = None


# The columns that count what a run did.
COUNTS = "cases_fitted", "cases_reused", "cases_removed", "rankings_rejected", "documents_labelled"
