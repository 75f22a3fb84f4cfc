"""The overall leaderboard, and then one for each board."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import jax
import numpy as np

from sampler_core.axes import Bool, Float, Int
from sampler_core.mcmc.convergence import Lengths
from sampler_core.mcmc.devices import DeviceChoice, find_device
from sampler_core.rao_kupper.boards import board_priors
from sampler_core.rao_kupper.drift import Calendar, Doubt
from sampler_core.rao_kupper.learn import Learned, learn
from sampler_core.rao_kupper.likelihood import margin_of
from sampler_core.rao_kupper.matches import Matches
from sampler_core.rao_kupper.mode import find_mode
from sampler_core.rao_kupper.priors import NormalPrior
from sampler_core.rao_kupper.prompts import prompt_luck
from sampler_core.rao_kupper.sampling import sample
from sampler_core.rao_kupper.standings import Board

_PATHS = 200  # that are drawn, each with its mirror image


class History(NamedTuple):
    """Each period beside the present."""

    gaps: Float[np.ndarray, "period label"]  # in log strength
    widths: Float[np.ndarray, "period label"]  # of its interval, over the present one's


@dataclass
class FittedMatches:
    """The overall board, and what the other boards are sampled from."""

    learned: Learned  # with only the measured effects, each divided by its scale
    played: Float[np.ndarray, "row"]  # each row's matches, whatever they are worth
    prompts: Int[np.ndarray, "row"]
    groups: Int[np.ndarray, "label"]
    scales: Float[np.ndarray, "effect"]
    lengths: Lengths
    device: jax.Device
    random: np.random.Generator
    doubt: Doubt | None = field(init=False)  # about the drift
    overall: Board = field(init=False)

    def __post_init__(self) -> None:
        matches, drift = self.learned.matches, self.learned.drift
        self.doubt = drift.doubt(matches, _PATHS, self.random) if drift else None
        every = np.arange(len(matches)), np.arange(matches.n_labels)
        self.overall = self._board(*every, self.learned.prior, self.learned.mode, None)

    @property
    def measured(self) -> Bool[np.ndarray, "effect"]:
        """Which effects can be told from the strengths and the other effects."""
        return self.scales > 0

    @property
    def speed(self) -> float:
        """The variance that a year adds to a log strength."""
        return self.learned.drift.speed if self.learned.drift else 0.0

    def boards(self, boards: Int[np.ndarray, "row"]) -> Iterator[Board]:
        """Yield a leaderboard for each board. They are numbered from 0, and -1 is none."""
        learned = self.learned
        row_sets = [np.flatnonzero(boards == board) for board in range(boards.max() + 1)]
        if len(row_sets) == 1 and len(row_sets[0]) == len(learned.matches):
            yield self.overall
            return
        for found in board_priors(learned.matches, row_sets, learned.prior, learned.mode):
            yield self._board(*found, None, self.overall.blur)

    def history(self, board: Board, n_periods: int) -> History:
        """Return how a board's labels stood in each period. They move as on the overall board."""
        shape = n_periods, len(board.labels)
        if not (self.learned.drift and self.doubt):
            return History(np.zeros(shape), np.ones(shape))
        gaps = self.learned.drift.gaps[:, board.labels] * board.blur
        variances = board.still_variances + self.doubt.variances[:, board.labels] * board.blur**2
        return History(gaps - gaps.mean(axis=1, keepdims=True), np.sqrt(variances / variances[-1]))

    def _board(
        self,
        rows: Int[np.ndarray, "_"],
        labels: Int[np.ndarray, "_"],
        prior: NormalPrior,
        start: Float[np.ndarray, "parameter"] | None,
        blur: float | None,
    ) -> Board:
        """Sample a board's posterior, and widen it by what the sampler leaves out."""
        n, random, worth = len(labels), self.random, self.learned.judges.worth
        own = self.learned.matches[rows].among(labels)
        n_matches, heard = own.of_each_label(self.played[rows]), worth[rows] > 0
        own, rows = own[heard], rows[heard]
        merged = own.merged()
        mode = find_mode(merged, prior, start)
        draws, diagnostics, root = sample(merged, mode, self.lengths, self.device, random)
        draws = draws.reshape(len(draws), -1)
        narrow = draws[:n].std(axis=1)
        luck = prompt_luck(own, worth[rows], self.prompts[rows], mode.parameters, root, random)
        draws += self._dealt(luck.shifts, draws.shape[1])
        widening = float(np.median((draws[:n].std(axis=1) + 1e-12) / (narrow + 1e-12)))

        for shifts in self._further_shifts(labels, draws.shape[1]):
            draws[:n] += shifts - shifts.mean(axis=0)
        still_variances = draws[:n].var(axis=1) * (blur := blur or luck.blur) ** 2
        if self.doubt:
            shifts = self._dealt(self.doubt.shifts[labels], draws.shape[1])
            draws[:n] += shifts - shifts.mean(axis=0)
        draws[:-1] *= blur
        coefficients = np.zeros((len(self.scales), draws.shape[1]))
        coefficients[self.measured] = draws[n:-1] / self.scales[self.measured, None]
        numbers = n_matches, draws[:n], coefficients, margin_of(draws)
        widths = widening, blur, still_variances
        return Board(labels, self.groups[labels], *numbers, diagnostics, *widths)

    def _further_shifts(
        self, labels: Int[np.ndarray, "label"], n_draws: int
    ) -> Iterator[Float[np.ndarray, "label draw"]]:
        """Yield what other judges and unlinked groups could do to the strengths."""
        if (variances := self.learned.judges.taste_variances[labels]).any():
            yield self._normal(np.sqrt(variances), n_draws)
        # A group that met no other could be as far from the rest as any one label could.
        if (places := np.unique(self.groups[labels], return_inverse=True)[1]).any():
            yield self._normal(np.full(places.max() + 1, self.learned.spread), n_draws)[places]

    def _dealt(
        self, shifts: Float[np.ndarray, "n replicate"], n_draws: int
    ) -> Float[np.ndarray, "n draw"]:
        return shifts[:, self.random.permutation(n_draws) % shifts.shape[1]]

    def _normal(self, spreads: Float[np.ndarray, "n"], n_draws: int) -> Float[np.ndarray, "n draw"]:
        shifts = self.random.normal(0, spreads[:, None], (len(spreads), n_draws))
        return np.asarray(shifts - shifts.mean(axis=1, keepdims=True))


def fit_matches(
    matches: Matches,
    *,
    prompts: Int[np.ndarray, "row"] | None = None,
    readers: Int[np.ndarray, "row"] | None = None,
    is_trusted: Bool[np.ndarray, "row"] | None = None,
    calendar: Calendar | None = None,
    seed: int = 0,
    chains: int = 4,
    warmup: int = 50,
    draws: int = 400,
    device: DeviceChoice = "auto",
) -> FittedMatches:
    """Fit the overall leaderboard. `prompts` and `readers` are numbered from 0, and -1 is none."""
    unknown = np.full(len(matches), -1)
    is_trusted = np.ones(len(matches), bool) if is_trusted is None else is_trusted
    peaks = np.maximum(np.abs(matches.effects).max(axis=0), np.finfo(float).tiny)
    matches = replace(matches, effects=matches.effects / peaks)
    wanted = matches[is_trusted]
    kept = wanted.measurable_effects()
    sizes = np.sqrt(np.average(wanted.effects**2, axis=0, weights=wanted.weights))
    matches = replace(matches, effects=matches.effects[:, kept] / sizes[kept])
    return FittedMatches(
        learn(matches, unknown if readers is None else readers, is_trusted, calendar),
        matches.weights * is_trusted,
        unknown if prompts is None else prompts,
        matches.linked_groups(),
        peaks * sizes * kept,
        Lengths(chains, warmup, draws),
        find_device(device),
        np.random.default_rng(seed),
    )
