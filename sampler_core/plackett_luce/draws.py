"""Draw and summarise one pack of cases, in the fastest form that is safe."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from sampler_core.mcmc.chains import run_on_device
from sampler_core.mcmc.devices import COMPILING
from sampler_core.mcmc.positives import Log, Plain, Positives
from sampler_core.mcmc.segments import take
from sampler_core.plackett_luce import kernel
from sampler_core.plackett_luce.options import Sampling
from sampler_core.plackett_luce.packing import Pack
from sampler_core.plackett_luce.posterior import Draws, Rivals, Summaries, summarise

if TYPE_CHECKING:
    from jaxtyping import Float, Int

# Plain numbers are trusted while every share stays above this, and tried from this prior shape up.
LEAST_PLAIN_SHARE, LEAST_PLAIN_SHAPE = 1e-25, 0.25
# Long chains are summarised in interleaved parts, which have at least so many draws.
_LEAST_PART = 1600
_ROWS_AT_ONCE = 64


class Chains(NamedTuple):
    """Where the chains of some cases stand, in logarithms, and their draws so far."""

    strengths: Float[np.ndarray, "item chain"]
    waits: Float[np.ndarray, "event chain"]
    finishes: Float[np.ndarray, "tie chain"]
    log_shares: Float[np.ndarray, "item draw chain"]
    estimates: Float[np.ndarray, "item draw chain"]


class Drawn(NamedTuple):
    """A pack after a round. The state and the draws may still be on the device."""

    summaries: Float[np.ndarray, "summary item"]
    state: kernel.State
    draws: Draws

    def chains(self, *rows: Int[np.ndarray, "_"]) -> Chains:
        """Fetch those of some items, events and ties."""
        held = [
            np.asarray(part.held)[0, its] for part, its in zip(self.state[:3], rows, strict=True)
        ]
        with np.errstate(divide="ignore"):
            logs = [its if isinstance(self.state.waits, Log) else np.log(its) for its in held]
        return Chains(*logs, *(fetch(its, rows[0]) for its in self.draws))


@dataclass(frozen=True)
class Packed:
    """Some cases, padded, on their device. Its first `n_items` items are theirs."""

    pack: Pack
    rivals: Rivals
    log_splits: Float[Array, "split 3 chain"]
    n_items: int
    sampling: Sampling
    least_shape: float  # of its items' priors

    def draw(self, random: np.random.Generator, stretch: int, before: Chains | None) -> Drawn:
        """Begin the chains, or double them. Plain numbers serve unless they near underflow."""
        least = np.log(LEAST_PLAIN_SHARE)
        is_safe = before is None or before.log_shares.min() > least
        if self.least_shape >= LEAST_PLAIN_SHAPE and is_safe:
            drawn = self._draw(Plain, random, stretch, before)
            if (
                np.isfinite(drawn.summaries).all()
                and Summaries(*drawn.summaries).least.min() > least
            ):
                return drawn
        drawn = self._draw(Log, random, stretch, before)
        if not np.isfinite(drawn.summaries).all():
            raise FloatingPointError("the sampler drew a value that is not finite; this is a bug")
        return drawn

    def summarise(self, draws: Draws) -> Float[np.ndarray, "summary item"]:
        """Summarise draws on the host. One program serves every length, by taking each nth draw."""
        n, step, chains = len(draws.log_shares), 1, self.sampling.chains
        while n // step > self.sampling.draws and n // step * chains >= 2 * _LEAST_PART:
            step *= 2
        gaps = (0, 0), (0, len(self.rivals.item_case) - self.n_items), (0, 0)
        parts = (Draws(*(np.pad(its[first::step], gaps) for its in draws)) for first in range(step))
        tables = [self._summarise(jax.device_put(part, self.log_splits.device)) for part in parts]
        least = np.min([Summaries(*table).least for table in tables], axis=0)
        return np.array(Summaries(*np.mean(tables, axis=0))._replace(least=least))

    def _summarise(self, draws: Draws) -> Float[np.ndarray, "summary item"]:
        with COMPILING["summary"]:
            table = summarise(draws, self.rivals, self.log_splits)
        return np.asarray(table)[:, : self.n_items].astype(np.float64)

    def _draw(
        self,
        form: type[Positives],
        random: np.random.Generator,
        stretch: int,
        before: Chains | None,
    ) -> Drawn:
        gibbs, n = kernel.gibbs(form, self.sampling.chains), self.sampling.draws * stretch
        sweeps = (self.sampling.warmup + self.sampling.draws) * max(stretch // 2, 1)
        if before is None:
            state, blocks = run_on_device(gibbs, self.pack, random, sweeps)
            with COMPILING["last"]:
                draws = _last(blocks, n)
            return Drawn(self._summarise(draws), state, draws)
        state, blocks = run_on_device(gibbs, self.pack, random, sweeps, self._state(form, before))
        joined = [
            np.concatenate(
                [old.swapaxes(0, 1), *(np.asarray(its)[:, 0, : self.n_items] for its in new)]
            )[-n:]
            for old, *new in zip(before[3:], *blocks, strict=True)
        ]
        return Drawn(self.summarise(Draws(*joined)), state, Draws(*joined))

    def _state(self, form: type[Positives], chains: Chains) -> kernel.State:
        axes = self.pack.item_case, self.pack.event_case, self.pack.tie_case
        logs = (
            np.pad(its, [(0, len(axis) - len(its)), (0, 0)])[None]
            for its, axis in zip(chains, axes, strict=False)
        )
        held: list[Any] = [its if form is Log else np.exp(its) for its in logs]
        strengths, waits, finishes = map(form, held)
        return kernel.State(strengths, waits, finishes, strengths, held[0])


def fetch(
    draws: Float[Array | np.ndarray, "draw item chain"], rows: Int[np.ndarray, "row"]
) -> Float[np.ndarray, "row draw chain"]:
    """Bring some items' draws to the host."""
    if (
        isinstance(draws, np.ndarray)
        or all(its.platform == "cpu" for its in draws.devices())
        or len(rows) > 16 * _ROWS_AT_ONCE
    ):
        return np.take(np.asarray(draws), rows, axis=1).swapaxes(0, 1)
    parts = np.pad(rows, (0, _ROWS_AT_ONCE - len(rows) % _ROWS_AT_ONCE)).reshape(-1, _ROWS_AT_ONCE)
    return np.asarray(np.concatenate([_rows(draws, part) for part in parts])[: len(rows)])


@jax.jit
def _rows(
    draws: Float[Array, "draw item chain"], rows: Int[Array, "row"]
) -> Float[Array, "row draw chain"]:
    return take(draws.swapaxes(0, 1), rows)


@partial(jax.jit, static_argnums=1)
def _last(blocks: list[tuple[Array, Array]], n: int) -> Draws:
    return Draws(*(jnp.concatenate(its)[-n:, 0] for its in zip(*blocks, strict=True)))
