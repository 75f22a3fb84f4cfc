"""The overall leaderboard, and then one for each board."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import jax
import numpy as np

from sampler_core.axes import Bool, Float, Int
from sampler_core.mcmc.convergence import Lengths
from sampler_core.mcmc.devices import DeviceChoice, find_device
from sampler_core.rao_kupper.boards import board_priors
from sampler_core.rao_kupper.matches import Matches
from sampler_core.rao_kupper.mode import Mode, Prior, find_mode, learn_spread, measurable_effects
from sampler_core.rao_kupper.prompts import prompt_shifts
from sampler_core.rao_kupper.readers import Verdicts, judge_readers
from sampler_core.rao_kupper.sampling import sample
from sampler_core.rao_kupper.standings import Board


@dataclass(frozen=True)
class Leaderboard:
    """The overall board, and what the others and the readers are judged from."""

    overall: Board
    spread: float  # the prior's standard deviation of a log strength
    _fitter: "_Fitter" = field(repr=False)
    _mode: Float[np.ndarray, "parameter"] = field(repr=False)

    @property
    def measured(self) -> Bool[np.ndarray, "effect"]:
        """Which effects can be told from the strengths and the other effects."""
        return self._fitter.scales > 0

    def boards(self, boards: Int[np.ndarray, "row"]) -> Iterator[Board]:
        """Yield a leaderboard for each board. They are numbered from 0, and -1 is none."""
        fitter, matches = self._fitter, self._fitter.matches
        rows = [np.flatnonzero(boards == board) for board in range(boards.max() + 1)]
        if len(rows) == 1 and len(rows[0]) == len(matches):
            yield self.overall
            return
        priors = board_priors(matches, rows, Prior.plain(matches, self.spread), self._mode)
        for its, (labels, prior) in zip(rows, priors, strict=True):
            own = matches[its].among(labels)
            mode = find_mode(merged := own.merged(), prior)
            yield fitter.board(own, merged, mode, labels, fitter.prompts[its], self.spread)

    def readers(self, readers: Int[np.ndarray, "row"]) -> Verdicts:
        """Set each reader against the others. They are numbered from 0, and -1 is anonymous."""
        matches = self._fitter.matches
        return judge_readers(matches, readers, Prior.plain(matches, self.spread), self._mode)


def fit_matches(
    matches: Matches,
    *,
    prompts: Int[np.ndarray, "row"] | None = None,
    seed: int = 0,
    chains: int = 4,
    warmup: int = 50,
    draws: int = 400,
    device: DeviceChoice = "auto",
) -> Leaderboard:
    """Fit the overall leaderboard. `prompts` numbers what each row was played on, or is -1."""
    peaks = np.maximum(np.abs(matches.effects).max(axis=0), np.finfo(float).tiny)
    matches = replace(matches, effects=matches.effects / peaks)
    merged = matches.merged()
    kept = measurable_effects(merged)
    sizes = np.sqrt(np.average(merged.effects**2, axis=0, weights=merged.weights))
    matches, merged = (
        replace(its, effects=its.effects[:, kept] / sizes[kept]) for its in (matches, merged)
    )
    fitter = _Fitter(
        matches,
        np.full(len(matches), -1) if prompts is None else prompts,
        merged.linked_groups(),
        peaks * sizes * kept,
        Lengths(chains, warmup, draws),
        find_device(device),
        np.random.default_rng(seed),
    )
    spread, mode = learn_spread(merged)
    board = fitter.board(matches, merged, mode, np.arange(matches.n_labels), fitter.prompts, spread)
    return Leaderboard(board, spread, fitter, mode.parameters)


@dataclass(frozen=True)
class _Fitter:
    """What all boards share."""

    matches: Matches  # with only the measured effects, each divided by its scale
    prompts: Int[np.ndarray, "row"]
    groups: Int[np.ndarray, "label"]
    scales: Float[np.ndarray, "effect"]
    lengths: Lengths
    device: jax.Device
    random: np.random.Generator

    def board(
        self,
        matches: Matches,
        merged: Matches,
        mode: Mode,
        labels: Int[np.ndarray, "_"],
        prompts: Int[np.ndarray, "_"],
        spread: float,
    ) -> Board:
        """Sample a board's posterior, and widen it by what the model leaves out."""
        values, diagnostics, root = sample(merged, mode, self.lengths, self.device, self.random)
        draws, n = values.reshape(len(values), -1), len(labels)
        narrow = draws[:n].std(axis=1)
        shifts = prompt_shifts(matches, prompts, mode.parameters, root, self.random)
        draws += shifts[:, self.random.permutation(draws.shape[1]) % shifts.shape[1]]
        widening = float(np.median((draws[:n].std(axis=1) + 1e-12) / (narrow + 1e-12)))

        # A group that met no other could be as far from the rest as any one label could.
        _, groups = np.unique(self.groups[labels], return_inverse=True)
        if groups.any():
            offsets = self.random.normal(0, spread, (groups.max() + 1, draws.shape[1]))
            draws[:n] += (offsets - offsets.mean(axis=1, keepdims=True))[groups]
            draws[:n] -= draws[:n].mean(axis=0)
        return Board.of(
            draws,
            self.scales,
            labels=labels,
            groups=self.groups[labels],
            n_matches=merged.of_each_label(merged.weights),
            diagnostics=diagnostics,
            widening=widening,
        )
