"""The overall leaderboard, and then one for each board."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import jax
import numpy as np

from sampler_core.axes import Bool, Float, Int
from sampler_core.mcmc.convergence import Lengths, sample_posterior
from sampler_core.mcmc.devices import DeviceChoice, find_device
from sampler_core.mcmc.diagnostics import Diagnostics
from sampler_core.mcmc.hamiltonian import Watched, choose_kernel
from sampler_core.rao_kupper.boards import board_priors
from sampler_core.rao_kupper.kernel import CentredMatches, evaluate
from sampler_core.rao_kupper.likelihood import margin_of
from sampler_core.rao_kupper.matches import Matches
from sampler_core.rao_kupper.mode import Mode, NormalPrior, find_mode, learn_spread
from sampler_core.rao_kupper.prompts import prompt_shifts
from sampler_core.rao_kupper.readers import Verdicts, judge_readers
from sampler_core.rao_kupper.standings import Board

# A proposal takes the first of these numbers of steps that accepts enough.
_STEPS = 2, 6, 18, 54


@dataclass
class FittedMatches:
    """The overall board, and what the other boards and the readers are judged from."""

    matches: Matches  # with only the measured effects, each divided by its scale
    prompts: Int[np.ndarray, "row"]
    groups: Int[np.ndarray, "label"]
    scales: Float[np.ndarray, "effect"]
    spread: float  # the prior's standard deviation of a log strength
    mode: Float[np.ndarray, "parameter"]
    lengths: Lengths
    device: jax.Device
    random: np.random.Generator
    overall: Board = field(init=False)

    @property
    def measured(self) -> Bool[np.ndarray, "effect"]:
        """Which effects can be told from the strengths and the other effects."""
        return self.scales > 0

    def boards(self, boards: Int[np.ndarray, "row"]) -> Iterator[Board]:
        """Yield a leaderboard for each board. They are numbered from 0, and -1 is none."""
        matches, plain = self.matches, NormalPrior.plain(self.matches, self.spread)
        row_sets = [np.flatnonzero(boards == board) for board in range(boards.max() + 1)]
        if len(row_sets) == 1 and len(row_sets[0]) == len(matches):
            yield self.overall
            return
        for rows, labels, prior in board_priors(matches, row_sets, plain, self.mode):
            merged = matches[rows].among(labels).merged()
            yield self._board(rows, labels, merged, find_mode(merged, prior))

    def readers(self, readers: Int[np.ndarray, "row"]) -> Verdicts:
        """Set each reader against the others. They are numbered from 0, and -1 is anonymous."""
        plain = NormalPrior.plain(self.matches, self.spread)
        return judge_readers(self.matches, readers, plain, self.mode)

    def _board(
        self, rows: np.ndarray | slice, labels: Int[np.ndarray, "_"], merged: Matches, mode: Mode
    ) -> Board:
        """Sample a board's posterior, and widen it by what the model leaves out."""
        n, random, groups = len(labels), self.random, self.groups[labels]
        draws, diagnostics, root = sample(merged, mode, self.lengths, self.device, random)
        draws = draws.reshape(len(draws), -1)
        narrow, own = draws[:n].std(axis=1), self.matches[rows].among(labels)
        shifts = prompt_shifts(own, self.prompts[rows], mode.parameters, root, random)
        draws += shifts[:, random.permutation(draws.shape[1]) % shifts.shape[1]]
        widening = float(np.median((draws[:n].std(axis=1) + 1e-12) / (narrow + 1e-12)))

        # A group that met no other could be as far from the rest as any one label could.
        if (places := np.unique(groups, return_inverse=True)[1]).any():
            offsets = random.normal(0, self.spread, (places.max() + 1, draws.shape[1]))
            draws[:n] += (offsets - offsets.mean(axis=1, keepdims=True))[places]
            draws[:n] -= draws[:n].mean(axis=0)
        coefficients = np.zeros((len(self.scales), draws.shape[1]))
        coefficients[self.measured] = draws[n:-1] / self.scales[self.measured, None]
        n_matches, margins = merged.of_each_label(merged.weights), margin_of(draws)
        return Board(
            labels, groups, n_matches, draws[:n], coefficients, margins, diagnostics, widening
        )


def fit_matches(
    matches: Matches,
    *,
    prompts: Int[np.ndarray, "row"] | None = None,
    seed: int = 0,
    chains: int = 4,
    warmup: int = 50,
    draws: int = 400,
    device: DeviceChoice = "auto",
) -> FittedMatches:
    """Fit the overall leaderboard. `prompts` numbers what each row was played on, or is -1."""
    peaks = np.maximum(np.abs(matches.effects).max(axis=0), np.finfo(float).tiny)
    matches = replace(matches, effects=matches.effects / peaks)
    merged = matches.merged()
    kept = merged.measurable_effects()
    sizes = np.sqrt(np.average(merged.effects**2, axis=0, weights=merged.weights))
    matches = replace(matches, effects=matches.effects[:, kept] / sizes[kept])
    merged = replace(merged, effects=merged.effects[:, kept] / sizes[kept])
    spread, mode = learn_spread(merged)
    fitted = FittedMatches(
        matches,
        np.full(len(matches), -1) if prompts is None else prompts,
        merged.linked_groups(),
        peaks * sizes * kept,
        spread,
        mode.parameters,
        Lengths(chains, warmup, draws),
        find_device(device),
        np.random.default_rng(seed),
    )
    fitted.overall = fitted._board(slice(None), np.arange(matches.n_labels), merged, mode)
    return fitted


def sample(
    matches: Matches, mode: Mode, lengths: Lengths, device: jax.Device, random: np.random.Generator
) -> tuple[Float[np.ndarray, "parameter chain draw"], Diagnostics, Float[np.ndarray, "_ _"]]:
    """Return draws whose log strengths sum to zero, their diagnostics, and the mode's `root`."""
    root, n = mode.root().astype(np.float32), matches.n_labels
    data = jax.device_put(CentredMatches.of(matches, mode, root), device)

    def centred_shifts(watched: Watched) -> Float[np.ndarray, "draw parameter chain"]:
        labels, others = watched.shift[:, :n], watched.shift[:, n - len(root) :]
        return np.concatenate([labels - labels.mean(axis=1, keepdims=True), others], axis=1)

    # A CPU gives each core a chain, and an accelerator takes all at once.
    together = 1 if device.platform == "cpu" else lengths.chains
    kernel = choose_kernel(evaluate, _STEPS, data, random, together)
    draws, diagnostics = sample_posterior(kernel, data, random, lengths, centred_shifts, len(root))
    centre = np.append(mode.parameters[:n] - mode.parameters[:n].mean(), mode.parameters[n:])
    draws += centre[:, None, None]
    return draws, diagnostics, root
