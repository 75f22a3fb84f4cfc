"""The chain driver, which runs a kernel's sweeps on the device that holds its data."""

from collections import deque
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.random import split

from sampler_core.axes import Float, Int, PRNGKeyArray, UInt32
from sampler_core.mcmc.devices import is_accelerator
from sampler_core.mcmc.padding import pad, padded_length
from sampler_core.mcmc.programs import Program, program
from sampler_core.mcmc.threads import report_sweeps

# The device gets this many calls at a time, so that it doesn't wait for Python between them.
_CALLS_AHEAD = 20


class Kernel(NamedTuple):
    """Markov chains, as pure functions. `turn` counts the sweeps.

    The first sweep of new chains gets constants for its noise, so it only helps to choose a start.
    """

    init: Callable[[PRNGKeyArray, Any], Any]  # key, data -> state
    draw_noise: Callable[[PRNGKeyArray, Any, Array], Any]  # key, data, turn -> noise
    step: Callable[[Any, Any, Any, Array], Any]  # noise, state, data, turn -> state
    watch: Callable[[Any], Any]  # state -> arrays of [quantity, chain]
    chains: int = 1  # how many a state holds
    # One compiled program runs this many sweeps, and so serves chains of every length.
    sweeps_per_call: int = 50
    # From the draws of a call to what is kept of them, such as every tenth of a bulky quantity.
    condense: Callable[[Any], Any] = lambda draws: draws


@cache
def side_by_side(kernel: Kernel, chains: int) -> Kernel:
    """Run so many chains of a kernel that holds one and watches arrays with no axis of chains."""

    def each(function: Callable[..., Any]) -> Callable[..., Any]:
        return lambda key, *given: jax.vmap(lambda own: function(own, *given))(split(key, chains))

    if chains == 1:  # on a CPU even an axis of one chain hinders XLA
        return kernel._replace(
            watch=lambda s: jax.tree.map(lambda a: a[..., None], kernel.watch(s))
        )
    return kernel._replace(
        init=each(kernel.init),
        draw_noise=each(kernel.draw_noise),
        step=lambda *given: jax.vmap(kernel.step, (0, 0, None, None))(*given),
        watch=lambda state: jax.vmap(kernel.watch, out_axes=-1)(state),
        chains=chains,
    )


class Chains(NamedTuple):
    """A kernel's last state, and what it watched, as arrays of [draw, quantity, chain]."""

    state: Any
    draws: Any


def run_chains(
    kernel: Kernel,
    data: object,
    random: np.random.Generator,
    *,
    sweeps: int,
    keep: int = 0,
    before: Chains | None = None,
    on_device: bool = False,
) -> Chains:
    """Make so many sweeps, rounded up to whole calls, and keep the last `keep` draws.

    The chains go on from `before`, whose draws count too, and may lack the padding's quantities.
    The draws come to the host unless they are wanted `on_device`. Data in double precision is
    sampled in double precision.
    """

    def seeds(*shape: int) -> UInt32[np.ndarray, "... 1"]:
        return random.integers(2**32, size=(*shape, 1), dtype=np.uint32)

    blocks: deque[Any] = deque(maxlen=-(-keep // kernel.sweeps_per_call))
    with jax.enable_x64(any(array.dtype == np.float64 for array in jax.tree.leaves(data))):
        carry = _begin(kernel, seeds(), data, before and before.state)
        turns = np.arange(0, sweeps, kernel.sweeps_per_call, dtype=np.int32)
        each = seeds(len(turns), kernel.sweeps_per_call)
        advance = _advance.compiled(
            kernel, np.zeros(each.shape[1:], np.uint32), carry, data, np.int32(0)
        )
        for call, (own, turn) in enumerate(zip(each, turns, strict=True), start=1):
            carry, block = advance(own, carry, data, turn)
            blocks.append(block)
            report_sweeps(kernel.sweeps_per_call * kernel.chains)
            if call % _CALLS_AHEAD == 0:
                jax.block_until_ready(carry)
        if on_device:
            return Chains(carry[1], _join_on_device(keep, list(blocks)))

    def join(*parts: Float[Array, "draw _ ..."]) -> Float[np.ndarray, "draw quantity ..."]:
        return np.concatenate([np.asarray(part)[:, : parts[0].shape[1]] for part in parts])[-keep:]

    parts = [before.draws, *blocks] if before else blocks
    return Chains(jax.block_until_ready(carry[1]), jax.tree.map(join, *parts) if keep else None)


def fetch(
    draws: Float[Array | np.ndarray, "draw _ chain"], quantities: Int[np.ndarray, "quantity"]
) -> Float[np.ndarray, "draw quantity chain"]:
    """Bring some quantities' draws to the host, and leave the others on their device."""
    if isinstance(draws, np.ndarray) or not is_accelerator(draws.device):
        return np.take(np.asarray(draws), quantities, axis=1)
    padded = pad(quantities, padded_length(len(quantities), 64))
    return np.asarray(_take_quantities(draws, padded))[:, : len(quantities)]


def _keys(seeds: UInt32[Array, "... 1"]) -> PRNGKeyArray:
    # Philox gives bits several times faster than JAX's default generator on a CPU.
    keys: Array = jax.random.wrap_key_data(seeds, impl="philox2x32")
    return keys


# Chains carry the noise for their next sweep beside their state. If a sweep drew its own, XLA would
# fuse the generator into the arithmetic, and the result is too long for it to vectorise on a CPU.
_Carry = tuple[Any, Any]


@program(n_fixed=1)
def _begin(kernel: Kernel, seed: UInt32[Array, "1"], data: object, state: object) -> _Carry:
    key, turn = _keys(seed), jnp.int32(0)
    if state is not None:
        return kernel.draw_noise(key, data, turn), state
    noise = jax.eval_shape(kernel.draw_noise, key, data, turn)
    return jax.tree.map(lambda shape: jnp.full_like(shape, 0.5), noise), kernel.init(key, data)


@program(n_fixed=1)
def _advance(
    kernel: Kernel, seeds: UInt32[Array, "sweep 1"], carry: _Carry, data: object, first_turn: Array
) -> tuple[_Carry, Any]:
    def sweep(carry: _Carry, inputs: tuple[Array, Array]) -> tuple[_Carry, Any]:
        key, turn = inputs
        state = kernel.step(*carry, data, turn)
        return (kernel.draw_noise(key, data, turn + 1), state), kernel.watch(state)

    turns = first_turn + jnp.arange(len(seeds), dtype=jnp.int32)
    carry, draws = jax.lax.scan(sweep, carry, (_keys(seeds), turns))
    return carry, kernel.condense(draws)


@program(n_fixed=1)
def _join_on_device(keep: int, blocks: list[Any]) -> object:
    return jax.tree.map(lambda *parts: jnp.concatenate(parts)[-keep:], *blocks)


@Program
def _take_quantities(draws: Float[Array, "draw _ chain"], quantities: Int[Array, "n"]) -> Array:
    return jnp.take(draws, quantities, axis=1)
