"""The chain driver: runs a kernel's sweeps on a device and brings the draws back."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from sampler_core.mcmc.devices import COMPILING, WIDE_VECTORS
from sampler_core.mcmc.threads import report_sweeps

if TYPE_CHECKING:
    from jaxtyping import Float, PRNGKeyArray, UInt32

# The device gets this many calls at a time, so that it doesn't wait for Python between them.
_CALLS_AHEAD = 20


class Kernel(NamedTuple):
    """One Markov chain, as pure functions. `turn` counts the sweeps."""

    start: Callable[[PRNGKeyArray, Any], Any]  # key, data -> state
    draw_noise: Callable[[PRNGKeyArray, Any, Array], Any]  # key, data, turn -> noise
    sweep: Callable[[Any, Any, Any, Array], Any]  # noise, state, data, turn -> state
    observe: Callable[[Any], Any]  # state -> a vector, or for `run_on_device` any arrays
    # One compiled program runs this many sweeps, and so serves chains of every length.
    sweeps_per_call: int


def run_chains(
    kernel: Kernel,
    data: object,
    random: np.random.Generator,
    *,
    quantities: int,
    chains: int,
    warmup: int,
    draws: int,
) -> Float[np.ndarray, "quantity chain draw"]:
    """Return what `kernel` observes after each sweep past the warm-up.

    Only the first `quantities` are kept; the rest are padding. It runs where `data` is.
    """
    kept = np.empty((quantities, chains, draws), np.float32)
    calls = (
        (done, block) for done, _, block in _calls(kernel, data, random, chains, warmup + draws)
    )
    while queued := list(islice(calls, _CALLS_AHEAD)):
        jax.block_until_ready(queued[-1])
        for done, block in queued:
            wanted = np.asarray(block)[max(warmup - done, 0) : warmup + draws - done]
            first = max(done - warmup, 0)
            kept[..., first : first + len(wanted)] = wanted[..., :quantities].T
    return kept


def run_to_end(kernel: Kernel, data: object, random: np.random.Generator, sweeps: int) -> Any:  # noqa: ANN401
    """Return one chain's state after `sweeps`, rounded up to whole calls."""
    for _, state, _ in _calls(kernel, data, random, 1, sweeps):
        last = jax.block_until_ready(state)
    return jax.tree.map(lambda chains: np.asarray(chains)[0], last)


def run_on_device(
    kernel: Kernel, data: object, random: np.random.Generator, sweeps: int, state: object = None
) -> tuple[Any, list[Any]]:
    """Return one chain's last state, and each call's observations, and leave them on the device.

    It goes on from `state`, if that is given.
    """
    blocks = []
    for _, last, block in _calls(kernel, data, random, 1, sweeps, state):
        blocks.append(block)
        if len(blocks) % _CALLS_AHEAD == 0:
            jax.block_until_ready(last)
    return last, blocks


def _calls(
    kernel: Kernel,
    data: object,
    random: np.random.Generator,
    chains: int,
    sweeps: int,
    state: object = None,
) -> Iterator[tuple[int, Any, Float[Array, "sweep chain quantity"]]]:
    """Yield each call's first turn, last state and observations."""

    def seeds(*shape: int) -> UInt32[np.ndarray, "... chain 1"]:
        return random.integers(2**32, size=(*shape, chains, 1), dtype=np.uint32)

    with COMPILING["chains"]:
        if state is None:
            carry = _start(kernel, seeds(), data)
        else:
            carry = _resume(kernel, seeds(), data, state)
    for done in range(0, sweeps, kernel.sweeps_per_call):
        with COMPILING["chains"]:
            carry, block = _advance(
                kernel, seeds(kernel.sweeps_per_call), carry, data, np.int32(done)
            )
        report_sweeps(kernel.sweeps_per_call * chains)
        yield done, carry[1], block


def _keys(seeds: UInt32[Array, "... 1"]) -> PRNGKeyArray:
    # Philox gives bits several times faster than JAX's default generator on a CPU.
    keys: Array = jax.random.wrap_key_data(seeds, impl="philox2x32")
    return keys


# A chain carries the noise for its next sweep. If a sweep drew its own, XLA would fuse the
# generator into the arithmetic, and the result is too long for it to vectorise on a CPU.
_Carry = tuple[Any, Any]


# It may use only the shapes of `data`, but must run on their device.
@partial(jax.jit, static_argnums=0, keep_unused=True)
def _start(kernel: Kernel, seeds: UInt32[Array, "chain 1"], data: object) -> _Carry:
    def start(key: Array) -> _Carry:
        # The first sweep only helps to choose a start, so constants do for its noise.
        noise = jax.eval_shape(kernel.draw_noise, key, data, jnp.int32(0))
        return jax.tree.map(lambda a: jnp.full_like(a, 0.5), noise), kernel.start(key, data)

    return jax.vmap(start)(_keys(seeds))


@partial(jax.jit, static_argnums=0)
def _resume(kernel: Kernel, seeds: UInt32[Array, "chain 1"], data: object, state: object) -> _Carry:
    return jax.vmap(kernel.draw_noise, (0, None, None))(_keys(seeds), data, jnp.int32(0)), state


@partial(jax.jit, static_argnums=0, compiler_options=WIDE_VECTORS)
def _advance(
    kernel: Kernel, seeds: UInt32[Array, "sweep chain 1"], carry: _Carry, data: object, done: Array
) -> tuple[_Carry, Float[Array, "sweep chain quantity"]]:
    @partial(jax.vmap, in_axes=(0, (0, None)))
    def step(carry: _Carry, inputs: tuple[Array, Array]) -> tuple[_Carry, Array]:
        key, turn = inputs
        state = kernel.sweep(*carry, data, turn)
        return (kernel.draw_noise(key, data, turn + 1), state), kernel.observe(state)

    turns = done + jnp.arange(len(seeds), dtype=jnp.int32)
    return jax.lax.scan(step, carry, (_keys(seeds), turns))
