"""From a board's draws to its ranks, its scores and the chances of its pairs."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sampler_core.axes import Bool, Float, Int
from sampler_core.mcmc.diagnostics import Diagnostics
from sampler_core.rao_kupper.likelihood import chances

INTERVAL = 0.05, 0.95
# Every pair of a board's best so many labels is worked out, and each label with its neighbours.
PAIRED_LABELS, NEIGHBOURS = 300, 5
# The mean of a smooth function needs fewer draws than a quantile does.
_DRAWS_FOR_A_MEAN = 400
_ROWS_AT_ONCE = 512


class Pairs(NamedTuple):
    """Pairs of a board's labels, with every effect at zero."""

    a: Int[np.ndarray, "pair"]
    b: Int[np.ndarray, "pair"]
    p_win: Float[np.ndarray, "pair"]
    p_loss: Float[np.ndarray, "pair"]
    p_better: Float[np.ndarray, "pair"]
    gain: Float[np.ndarray, "pair"]  # equation 50


class Fixtures(NamedTuple):
    """Matches to come. -1 is a label that never played."""

    a: Int[np.ndarray, "row"]
    b: Int[np.ndarray, "row"]
    effects: Float[np.ndarray, "row effect"]
    drift: Float[np.ndarray, "row"]  # the variance that a log strength will have gained by then
    # The habits of the row's judge.
    attention: Float[np.ndarray, "row"]
    leniency: Float[np.ndarray, "row"]

    def on(self, board: "Board", rows: Bool[np.ndarray, "row"]) -> "Fixtures":
        """Return some rows, with their labels numbered as on a board."""
        a, b, *others = (column[rows] for column in self)
        a, b = (np.where(side < 0, -1, np.searchsorted(board.labels, side)) for side in (a, b))
        return Fixtures(a, b, *others)


@dataclass(frozen=True)
class Board:
    """One leaderboard. Its labels are numbered by their place in `labels`."""

    labels: Int[np.ndarray, "label"]
    groups: Int[np.ndarray, "label"]  # no chain of matches links labels of different groups
    n_matches: Float[np.ndarray, "label"]
    strengths: Float[np.ndarray, "label draw"]  # logarithms that sum to zero
    coefficients: Float[np.ndarray, "effect draw"]  # 0 for one that can't be measured
    margins: Float[np.ndarray, "draw"]
    diagnostics: Diagnostics  # of the labels, the measured effects and the margin
    widening: float  # how many times as wide the prompts have made the usual interval
    blur: float  # how many times as large a lead is on the usual prompt as on a random one
    still_variances: Float[np.ndarray, "label"]  # of the strengths, were their drift known

    @property
    def converged(self) -> Bool[np.ndarray, "label"]:
        """Whether each label's chains have converged, and those of the effects and the margin."""
        converged, n = self.diagnostics.converged, len(self.labels)
        return np.asarray(converged[:n] & converged[n:].all())

    @cached_property
    def order(self) -> Int[np.ndarray, "label"]:
        """The labels from the best down."""
        return np.argsort(-self.strengths.mean(axis=1, dtype=float), kind="stable")

    def ranks(self) -> tuple[Int[np.ndarray, "3 label"], Float[np.ndarray, "label"]]:
        """Return each label's rank and the ends of its interval, and its chance to be the best.

        A label could be above or below all those of the other groups.
        """
        rank, (best, worst) = np.argsort(self.order) + 1, np.zeros((2, len(self.labels)), int)
        for group in np.unique(self.groups):
            own = self.groups == group
            places = np.argsort(np.argsort(-self.strengths[own].T, axis=1), axis=1) + 1
            best[own], worst[own] = np.quantile(places, INTERVAL, axis=0, method="inverted_cdf")
            worst[own] += (~own).sum()
        firsts = np.bincount(self.strengths.argmax(axis=0), minlength=len(self.labels))
        ends = np.minimum(best, rank), np.maximum(worst, rank)
        return np.stack([rank, *ends]), firsts / firsts.sum()

    def scores(self) -> Float[np.ndarray, "label"]:
        """Return each label's expected share of the points against the others.

        On a long board, labels at even steps down the order stand for all.
        """
        n, n_rivals = len(self.labels), min(len(self.labels), PAIRED_LABELS)
        rivals = self.order[((np.arange(n_rivals) + 0.5) * n / n_rivals).astype(int)]
        strengths, margins = _few(self.strengths) / self.blur, _few(self.margins)
        of_rivals = strengths[rivals]
        leads = [np.subtract(*chances(own - of_rivals, margins)).mean() for own in strengths]
        return np.asarray(0.5 + np.array(leads, float) / 2 * n / (n - 1))

    def pairs(self) -> Pairs:
        """Return each of the pairs that are worked out, once."""
        n = len(self.labels)
        above, below = np.triu_indices(min(n, PAIRED_LABELS), 1)
        later = np.arange(PAIRED_LABELS, n).repeat(NEIGHBOURS)
        earlier = later - 1 - np.arange(len(later)) % NEIGHBOURS
        a, b = self.order[np.r_[above, earlier]], self.order[np.r_[below, later]]
        found = np.empty((4, len(a)))
        for first in range(0, len(a), _ROWS_AT_ONCE):
            rows = slice(first, first + _ROWS_AT_ONCE)
            leads = (self.strengths[a[rows]] - self.strengths[b[rows]]) / self.blur
            win, loss = (p.mean(axis=1) for p in chances(_few(leads), _few(self.margins)))
            mean, variance = leads.mean(axis=1), leads.var(axis=1).astype(float) + 1e-30
            learned = variance * (1 - win) * (1 - loss) * (win + loss)
            gain = np.exp(-(mean**2) / variance) / (2 * np.pi) * learned / (1 + learned)
            found[:, rows] = win, loss, (leads > 0).mean(axis=1), gain
        return Pairs(a, b, *found)

    def predict(self, fixtures: Fixtures, spread: float) -> Float[np.ndarray, "2 row"]:
        """Return the chances that `a` wins, and that `b` does."""
        strengths, coefficients = _few(self.strengths), _few(self.coefficients)
        half = np.random.default_rng(0).standard_normal((3, strengths.shape[1] // 2 + 1))
        *newcomers, walk = np.hstack([half, -half])[:, : strengths.shape[1]]
        strengths = np.vstack([strengths, spread * np.array(newcomers)]) / self.blur
        found = np.empty((2, len(fixtures.a)))
        for first in range(0, len(fixtures.a), _ROWS_AT_ONCE):
            rows = slice(first, first + _ROWS_AT_ONCE)
            a, b, effects, drift, attention, leniency = (column[rows] for column in fixtures)
            gaps = strengths[a] - strengths[np.where((a < 0) & (b < 0), -2, b)]
            gaps += np.sqrt(2 * drift[:, None]) * walk
            leads = attention[:, None] * gaps + effects @ coefficients / self.blur
            margins = np.exp(leniency[:, None]) * _few(self.margins)
            found[:, rows] = np.mean(chances(leads, margins), axis=2)
        return found


def _few(draws: Float[np.ndarray, "*n draw"]) -> Float[np.ndarray, "*n _"]:
    return draws[..., :: max(draws.shape[-1] // _DRAWS_FOR_A_MEAN, 1)]
