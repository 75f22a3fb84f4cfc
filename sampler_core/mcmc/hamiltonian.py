"""Hamiltonian Monte Carlo that follows the normal at the mode exactly, and corrects for the rest.

The chain moves in coordinates in which that normal is standard. A model gives the remainder, by
which its energy exceeds the normal's.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple, Protocol

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from sampler_core.axes import Float, PRNGKeyArray
from sampler_core.mcmc.chains import Kernel
from sampler_core.mcmc.convergence import Lengths, run_copies
from sampler_core.mcmc.variates import normal, uniforms

_LEAST_ACCEPTANCE, _PILOT_CHAINS = 0.85, 4


class Centred(Protocol):
    """A model's data."""

    @property
    def gradient(self) -> Float[Array, "parameter"]:
        """The gradient that the log density still has at the mode, in the chain's coordinates."""


class State(NamedTuple):
    """A point, and the remainder there."""

    position: Float[Array, "parameter"]
    shift: Float[Array, "parameter"]  # of the parameters from the mode
    remainder: Float[Array, ""]
    slope: Float[Array, "parameter"]
    acceptance: Float[Array, ""]  # of the last proposal


class Noise(NamedTuple):
    """The random numbers of one sweep."""

    momentum: Float[Array, "parameter"]
    length: Float[Array, ""]
    threshold: Float[Array, ""]


Evaluate = Callable[[Array, Any], State]  # position, data


class Watched(NamedTuple):
    """What is kept of each state."""

    shift: Float[Any, "*draw parameter chain"]
    acceptance: Float[Any, "*draw 1 chain"]


def choose_kernel(
    evaluate: Evaluate,
    steps: Sequence[int],
    data: Centred,
    random: np.random.Generator,
    chains: int,
) -> Kernel:
    """Return the kernel with the fewest `steps` that accepts enough proposals in a pilot run.

    It holds so many `chains`, and watches a `Watched`.
    """
    for n in steps[:-1]:
        kernel = hamiltonian_kernel(evaluate, n, chains)
        copies = run_copies(kernel, data, random, Lengths(max(chains, _PILOT_CHAINS), 5, 45))
        if min(copy.draws.acceptance.mean(axis=0).min() for copy in copies) >= _LEAST_ACCEPTANCE:
            return kernel
    return hamiltonian_kernel(evaluate, steps[-1], chains)


@cache
def hamiltonian_kernel(evaluate: Evaluate, steps: int, chains: int) -> Kernel:
    """Return the kernel that takes so many steps to a proposal, in each of so many chains."""

    def draw_noise(key: PRNGKeyArray, data: Centred, turn: object) -> Noise:
        shapes = [(chains, len(data.gradient)), (chains,), (chains,)]
        momentum, length, threshold = uniforms(key, shapes)
        return Noise(normal(momentum).astype(data.gradient.dtype), length, threshold)

    def init(key: PRNGKeyArray, data: Centred) -> State:
        positions = draw_noise(key, data, None).momentum
        return jax.vmap(partial(_start, evaluate, data))(positions)

    def watch(state: State) -> Watched:
        return Watched(state.shift.T, state.acceptance[None])

    step = jax.vmap(partial(sweep, evaluate, steps), (0, 0, None, None))
    return Kernel(init, draw_noise, step, watch, chains)


def sweep(
    evaluate: Evaluate, steps: int, noise: Noise, state: State, data: Centred, turn: Array
) -> State:
    """Propose about a quarter turn by equation 45, and accept it by the change in energy."""
    angle = jnp.pi / 2 * (0.85 + 0.3 * noise.length) / steps

    def step(carry: tuple[State, Array], _: None) -> tuple[tuple[State, Array], None]:
        here, momentum = carry
        momentum -= angle / 2 * here.slope
        there = evaluate(jnp.cos(angle) * here.position + jnp.sin(angle) * momentum, data)
        momentum = jnp.cos(angle) * momentum - jnp.sin(angle) * here.position
        return (there, momentum - angle / 2 * there.slope), None

    (proposal, momentum), _ = jax.lax.scan(step, (state, noise.momentum), length=steps)
    squares = proposal.position**2 + momentum**2 - state.position**2 - noise.momentum**2
    rise = proposal.remainder - state.remainder + squares.sum() / 2
    acceptance = jnp.where(jnp.isfinite(rise), jnp.exp(-jnp.maximum(rise, 0)), 0)
    # Before the first sweep the noise is constant, and makes no fair proposal.
    moves = (noise.threshold < acceptance) & (turn > 0)
    chosen: State = jax.tree.map(partial(jnp.where, moves), proposal, state)
    return chosen._replace(acceptance=acceptance)


def _start(evaluate: Evaluate, data: Centred, position: Float[Array, "parameter"]) -> State:
    """A chain begins at a draw from the normal, unless the posterior is next to nothing there."""
    drawn = evaluate(position, data)
    zeros = jnp.zeros_like(position)
    at_mode = State(zeros, zeros, jnp.zeros(()), -data.gradient, jnp.ones(()))
    is_sound = drawn.remainder < 10 + len(position) / 4
    start: State = jax.tree.map(partial(jnp.where, is_sound), drawn, at_mode)
    return start
