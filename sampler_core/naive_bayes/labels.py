"""What is known of the documents' labels before their words are read."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from sampler_core.axes import Bool, Float, Int
from sampler_core.naive_bayes.noise import LIKELY

NO_LABEL = -1


class GivenLabels(NamedTuple):
    """The known labels, and the priors of the documents that have one of their own."""

    known: Int[np.ndarray, "document"]  # a class, or NO_LABEL
    linked: Int[np.ndarray, "linked"]
    own_priors: Float[np.ndarray, "linked class"]
    trust: Float[np.ndarray, "document"]  # 1, or less for a known label that is likely wrong

    @classmethod
    def of(
        cls, n: int, n_classes: int, known: ArrayLike | None, priors: Mapping[int, ArrayLike]
    ) -> Self:
        """Check the labels and priors of n documents. A known label overrules a prior."""
        if n < 1 or n_classes < 1:
            raise ValueError("there must be at least one document and one class")
        known = np.full(n, NO_LABEL) if known is None else np.asarray(known)
        if known.shape != (n,) or not np.isin(known, range(NO_LABEL, n_classes)).all():
            raise ValueError(
                f"known must give each of {n} documents -1 or a class below {n_classes}"
            )
        if any(not 0 <= at < n or np.shape(row) != (n_classes,) for at, row in priors.items()):
            raise ValueError(f"priors must map documents below {n} to {n_classes} weights each")
        linked = np.array([at for at in sorted(priors) if known[at] == NO_LABEL], int)
        rows = np.array([priors[at] for at in linked], float).reshape(-1, n_classes)
        if not (np.all(rows >= 0) and np.all(np.isfinite(rows)) and rows.any(axis=1).all()):
            raise ValueError("a document's prior must be finite weights from 0 up, and not all 0")
        rows /= rows.sum(axis=1, keepdims=True)
        return cls(known.astype(np.int64), linked, rows.astype(np.float32), np.ones(n))

    @property
    def seeded(self) -> Bool[np.ndarray, "class"]:
        """Which classes some document speaks for. The others have no identity of their own."""
        seeded = np.asarray(self.own_priors.any(axis=0))
        seeded[self.known[self.known != NO_LABEL]] = True
        return seeded

    @property
    def unread(self) -> Int[np.ndarray, "unread"]:
        """The documents that have neither a known label nor a prior."""
        return np.setdiff1d(np.flatnonzero(self.known == NO_LABEL), self.linked)

    def doubting(self, p_wrong: Float[np.ndarray, "document"]) -> Self:
        """Return the labels, with each likely error trusted by its chance of being right."""
        return self._replace(trust=np.where(p_wrong > LIKELY, np.maximum(1 - p_wrong, 0.01), 1))

    def weights(self, known_weight: int) -> Int[np.ndarray, "document"]:
        """Return each w. One with a prior weighs as much as a known one as that prior nears 1."""
        weights = np.ceil(known_weight * self.trust * (self.known != NO_LABEL)).astype(int)
        weights[self.linked] = np.ceil(known_weight * self.own_priors.max(axis=1) - 1e-3)
        return np.asarray(np.maximum(weights, 1))
