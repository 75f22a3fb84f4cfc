"""When a model learns again from all its units, and when it keeps what it has stored."""

import math
from types import SimpleNamespace
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from plausibly.warehouse.history import History
from plausibly.warehouse.sql import Relation, identifier, identifiers
from plausibly.warehouse.staging import Staging

Relearn = Annotated[
    Literal["auto", "always", "never"] | None,
    Field(
        description="When to learn again. auto waits for new gold or known labels, or for a tenth "
        "of the input to change. It is the default for rankings, ratings and embeddings, and "
        "else always."
    ),
]
# `--relearn auto` learns again once this share of the units has changed.
DRIFT = 0.1


class Relearning(NamedTuple):
    """A model's choice between its stored learning and a fresh one."""

    staging: Staging
    relearn: Relearn
    learning: History  # its one unit has a `basis`: a hash of the options and the known labels
    size: str  # the column of that unit which counts the units of `infer`
    results: History  # of `infer`

    @property
    def stored(self) -> Relation | None:
        """The published learning as a unit, if there is one that the options let the run keep."""
        may_keep = self.relearn == "never" or (self.relearn == "auto" and not self.staging.full)
        if may_keep and self.staging.has_published(self.learning.name):
            return self.staging.published(self.learning.name)
        return None

    def drift(self, fresh: Relation, units: Relation, n_learned: int = 0) -> SimpleNamespace:
        """Return the stored learning's row, with whether the `fresh` one `is_near` it.

        The `units` of `infer` are hashed as if the stored one were kept. `n_learned` more are
        unchanged, and got their results from the learning itself.
        """
        return self.staging.row(
            "staging/drift",
            stored=self.staging.published(self.learning.name),
            fresh=fresh,
            size=identifier(self.size),
            results=self.staging.published(self.results.name),
            units=units,
            key=identifiers(self.results.key),
            n_learned=n_learned,
            most=math.inf if self.relearn == "never" else DRIFT,
        )
