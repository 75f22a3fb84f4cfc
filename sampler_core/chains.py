"""The chain driver: runs a kernel's sweeps on a device and brings the draws back."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import NDArray

DeviceChoice = Literal["auto", "cpu", "gpu"]

# One call runs this many sweeps, so one compiled program serves chains of every length.
SWEEPS_PER_CALL = 50


class Kernel(NamedTuple):
    """One Markov chain, as pure functions. `turn` counts the sweeps."""

    start: Callable[[Array, Any], Any]  # key, data -> state
    draw_noise: Callable[[Array, Any, Array], Any]  # key, data, turn -> one sweep's randomness
    sweep: Callable[[Any, Any, Any, Array], Any]  # noise, state, data, turn -> state
    observe: Callable[[Any], Array]  # state -> [quantity]


def find_device(choice: DeviceChoice) -> jax.Device:
    """Return the device to sample on. Asking for a GPU where there is none is a `ValueError`."""
    try:
        return jax.local_devices(backend=None if choice == "auto" else choice)[0]
    except RuntimeError as error:
        raise ValueError(f"JAX finds no {choice} device on this machine") from error


def run_chains(
    kernel: Kernel,
    data: object,
    random: np.random.Generator,
    *,
    quantities: int,
    chains: int,
    warmup: int,
    draws: int,
) -> NDArray[np.float32]:
    """Return what `kernel` observes after each sweep past the warm-up: [quantity, chain, draw].

    Only the first `quantities` are kept; the rest are padding. It runs where `data` is.
    """

    def seeds(*shape: int) -> NDArray[np.uint32]:
        return random.integers(2**32, size=(*shape, chains, 2), dtype=np.uint32)

    state = _start(kernel, seeds(), data)
    kept = np.empty((quantities, chains, draws), np.float32)
    for done in range(0, warmup + draws, SWEEPS_PER_CALL):
        state, block = _advance(kernel, seeds(SWEEPS_PER_CALL + 1), state, data, np.int32(done))
        wanted = np.asarray(block)[max(warmup - done, 0) : warmup + draws - done, :, :quantities]
        first = max(done - warmup, 0)
        kept[..., first : first + len(wanted)] = wanted.T
    return kept


def _keys(seeds: Array) -> Array:
    # Philox gives bits several times faster than JAX's default generator on a CPU.
    keys: Array = jax.random.wrap_key_data(seeds, impl="philox4x32")
    return keys


@partial(jax.jit, static_argnums=0)
def _start(kernel: Kernel, seeds: Array, data: object) -> object:
    return jax.vmap(kernel.start, (0, None))(_keys(seeds), data)


@partial(jax.jit, static_argnums=0)
def _advance(
    kernel: Kernel, seeds: Array, state: object, data: object, done: Array
) -> tuple[object, Array]:
    draw_noise = jax.vmap(kernel.draw_noise, (0, None, None))
    sweep = jax.vmap(kernel.sweep, (0, 0, None, None))

    # Noise is drawn one sweep ahead. XLA would otherwise fuse the generator into the sweep's
    # arithmetic, and the result is too long for it to vectorise on a CPU.
    def step(carry: tuple[Any, Any], ahead: tuple[Array, Array]) -> tuple[tuple[Any, Any], Array]:
        (noise, state), (keys, turn) = carry, ahead
        state = sweep(noise, state, data, turn)
        return (draw_noise(keys, data, turn + 1), state), jax.vmap(kernel.observe)(state)

    keys, turns = _keys(seeds), done + jnp.arange(SWEEPS_PER_CALL, dtype=jnp.int32)
    first = draw_noise(keys[0], data, done)
    (_, state), observed = jax.lax.scan(step, (first, state), (keys[1:], turns))
    return state, observed
