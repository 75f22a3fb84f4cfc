"""The record of one run."""

from dataclasses import dataclass, fields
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
    scores_fitted: int | None = None

    @property
    def counts(self) -> dict[str, int | None]:
        """The columns that count what the run did. A model that did not run leaves its own None."""
        names = (column.name for column in fields(self) if column.type == int | None)
        return {name: getattr(self, name) for name in names}
