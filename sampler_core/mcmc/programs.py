"""Compiled programs. Each is compiled once for each kind of arguments, whatever threads call it."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from threading import Lock
from typing import Any, Generic, NamedTuple, TypeVar

import jax
from jax.stages import Compiled

from sampler_core.mcmc.devices import is_as_for_a_gpu

Result = TypeVar("Result")

# XLA would leave half of a wide CPU register idle.
_WIDE_VECTORS = {"xla_cpu_prefer_vector_width": 512}


class Signature(NamedTuple):
    """All that a compiled program depends on, beside the code, the machine and JAX's settings."""

    name: str
    fixed: tuple[object, ...]
    structure: object  # of the other arguments
    types: tuple[object, ...]  # of their arrays
    device: jax.Device
    is_double: bool
    is_as_for_a_gpu: bool


class Program(Generic[Result]):
    """A function of arrays, which runs on their device. Its first `n_fixed` arguments are none."""

    # Gets a program, given a way to compile it. An application may put a store of them here.
    provide: Callable[[Signature, Callable[[], Compiled]], Compiled] = lambda _, make: make()

    def __init__(self, function: Callable[..., Result], n_fixed: int = 0) -> None:
        self.name, self.n_fixed = f"{function.__module__}.{function.__name__}", n_fixed
        self.jitted = jax.jit(
            function,
            static_argnums=range(n_fixed),
            keep_unused=True,  # it must run on their device, even if it uses only their shapes
            compiler_options=_WIDE_VECTORS,
        )
        self._compiled: dict[Signature, Compiled] = {}
        self._turns: defaultdict[Signature, Lock] = defaultdict(Lock)

    def __call__(self, *arguments: object) -> Result:
        """Begin the work. Its results wait for it when they are read."""
        result: Result = self.compiled(*arguments)(*arguments[self.n_fixed :])
        return result

    def compiled(self, *arguments: object) -> Compiled:
        """Return the program for such arguments. A `jax.ShapeDtypeStruct` will do for an array."""
        arrays, structure = jax.tree.flatten(arguments[self.n_fixed :])
        placed = (array.device for array in arrays if getattr(array, "committed", False))
        signature = Signature(
            self.name,
            arguments[: self.n_fixed],
            structure,
            tuple(map(_type_of, arrays)),
            next(placed, jax.default_device.value or jax.local_devices()[0]),
            jax.enable_x64.value,
            is_as_for_a_gpu(),
        )
        with self._turns[signature]:
            if signature not in self._compiled:
                make = lambda: self.jitted.lower(*arguments).compile()  # noqa: E731
                self._compiled[signature] = Program.provide(signature, make)
        return self._compiled[signature]


def _type_of(array: Any) -> object:  # noqa: ANN401
    """Tell as much as `jax.typeof`, whose results take long to hash and to compare."""
    if not hasattr(array, "dtype"):
        return type(array)
    dtype = jax.dtypes.canonicalize_dtype(array.dtype, allow_extended_dtype=True)
    return array.shape, dtype, getattr(array, "weak_type", False)


def program(*, n_fixed: int) -> Callable[[Callable[..., Any]], Program[Any]]:
    """Return a decorator for a `Program` whose first arguments are fixed in it."""
    return partial(Program, n_fixed=n_fixed)
