"""The named judges' matches, and the strengths that each judge's peers give to the labels."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from sampler_core.axes import Bool, Float, Int
from sampler_core.rao_kupper.likelihood import Expansion, margin_of
from sampler_core.rao_kupper.matches import Matches

_LONGEST_STEP = 3.0  # in log strength


@dataclass(frozen=True)
class Panel:
    """The rows that have a judge. A cell is one judge with one label, and a row is in two."""

    rows: Int[np.ndarray, "row"]  # among all the matches
    matches: Matches
    judges: Int[np.ndarray, "row"]
    cells: Int[np.ndarray, "2 row"]
    judge_of: Int[np.ndarray, "cell"]
    label_of: Int[np.ndarray, "cell"]
    n_judges: int

    @classmethod
    def of(cls, matches: Matches, readers: Int[np.ndarray, "_"]) -> Self:
        """`readers` numbers each row's judge from 0, and -1 is anonymous."""
        rows, n = np.flatnonzero(readers >= 0), matches.n_labels
        named, judges = matches[rows], readers[rows]
        keys, cells = np.unique(judges * n + np.stack([named.a, named.b]), return_inverse=True)
        n_judges = int(readers.max(initial=-1)) + 1
        return cls(rows, named, judges, cells.reshape(2, -1), keys // n, keys % n, n_judges)

    def by_judge(self, values: Float[np.ndarray, "row"]) -> Float[np.ndarray, "judge"]:
        """Sum over each judge's rows."""
        return np.bincount(self.judges, values, self.n_judges).astype(float)

    def by_cell(self, values: Float[np.ndarray, "row"], sign: int = 1) -> Float[np.ndarray, "cell"]:
        """Sum over each cell's rows, times `sign` where its label is `b`."""
        a, b = (np.bincount(side, values, len(self.judge_of)) for side in self.cells)
        return np.asarray(a + sign * b, float)

    def over_cells(self, values: Float[np.ndarray, "cell"]) -> Float[np.ndarray, "judge"]:
        """Sum over each judge's cells."""
        return np.bincount(self.judge_of, values, self.n_judges).astype(float)


class Peers(NamedTuple):
    """The fit without each cell's judge."""

    strengths: Float[np.ndarray, "cell"]
    variances: Float[np.ndarray, "cell"]  # from the peers' luck
    concentration: Float[np.ndarray, "cell"]  # one over the effective number of the peers
    know: Bool[np.ndarray, "cell"]  # whether they have seen the label
    effects: Float[np.ndarray, "row"]  # their part of each lead
    margin: float

    @classmethod
    def of(
        cls,
        panel: Panel,
        weighted: Matches,
        mode: Float[np.ndarray, "parameter"],
        spread: float,
    ) -> Self:
        """Take each judge out of the mode by one of Newton's steps."""
        n, labels, terms = weighted.n_labels, panel.label_of, Expansion(weighted, mode)
        known = weighted.weights * terms.information
        own = panel.by_cell(known[panel.rows])
        of_peers = np.maximum(weighted.of_each_label(known)[labels] - own, 0)
        variances = 1 / (of_peers + spread**-2)
        steps = (1 - 1 / n) * variances * panel.by_cell(terms.scores[panel.rows], -1)
        squares = np.maximum(np.bincount(labels, own**2, n)[labels] - own**2, 0)
        return cls(
            mode[labels] - steps.clip(-_LONGEST_STEP * spread, _LONGEST_STEP * spread),
            variances,
            squares * variances**2,
            of_peers > 1e-6 * (1 + own),
            panel.matches.effects @ mode[n:-1],
            float(margin_of(mode)),
        )

    def gaps(self, panel: Panel) -> Float[np.ndarray, "row"]:
        """Return how much stronger than `b` the peers find `a`."""
        a, b = self.strengths[panel.cells]
        return np.asarray(a - b + panel.matches.offsets)
