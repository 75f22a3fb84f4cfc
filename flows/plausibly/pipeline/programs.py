"""Keeping compiled programs between runs.

JAX's own cache finds a program by its trace, which takes longer to make again than a small study
takes to sample. This one finds it by the code's hash and the types of the arguments.
"""

import hashlib
import io
import os
import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import FunctionType

import jax
from jax.experimental.serialize_executable import deserialize_and_load, serialize
from jax.stages import Compiled
from jaxlib.xla_client import get_topology_for_devices

from plausibly.files import atomic_write
from plausibly.pipeline.process import PROGRAMS, return_memory
from plausibly.version import sampling_versions
from sampler_core.mcmc.programs import Program, Signature

MOST_BYTES = 2**28
_SUFFIX = ".program"


def keep_programs() -> None:
    """Keep them, in a process that was set up for it. What JAX's cache loads can't be saved."""
    if PROGRAMS in os.environ and not jax.config.values["jax_enable_compilation_cache"]:
        Program.provide = partial(provide, Path(os.environ[PROGRAMS]))


def provide(folder: Path, signature: Signature, make: Callable[[], Compiled]) -> Compiled:
    """Load a program. If it is missing or damaged, compile it, and keep it if there is room."""
    device = signature.device
    path = folder / f"{signature.name}-{_digest(signature)}{_SUFFIX}"
    with suppress(OSError, zlib.error, jax.errors.JaxRuntimeError):
        code, takes, gives = pickle.loads(zlib.decompress(path.read_bytes()))
        with suppress(OSError):
            path.touch()
        loaded: Compiled = deserialize_and_load(code, takes, gives, device.client, [device])
        return loaded
    program = make()
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with atomic_write(path) as file:
            file.write_bytes(zlib.compress(pickle.dumps(serialize(program)), 1))
        _drop_oldest(folder)
    return_memory()
    return program


class _Describer(pickle.Pickler):
    def persistent_id(self, thing: object) -> object:
        """Tell a function by its place in the code and by the values that it holds."""
        if isinstance(thing, partial):  # whose own pickle changes once it has been inspected
            return thing.func, thing.args, thing.keywords
        if not isinstance(thing, FunctionType):
            return None
        held = [cell.cell_contents for cell in thing.__closure__ or ()]
        place = thing.__module__, thing.__code__.co_firstlineno, thing.__qualname__
        return place, thing.__defaults__, held


def _digest(signature: Signature) -> str:
    pickler = _Describer(text := io.BytesIO())
    pickler.fast = True  # or the bytes would tell which equal things are one object
    pickler.dump([_surroundings(signature.device), signature.fixed, repr(signature[2:])])
    return hashlib.sha256(text.getvalue()).hexdigest()


@cache
def _surroundings(device: jax.Device) -> str:
    """Describe the code, the settings and the processor. Machines may share a home folder."""
    settings = sorted(item for item in os.environ.items() if item[0].startswith(("JAX_", "XLA_")))
    processor = get_topology_for_devices([device]).fingerprint(), device.client.platform_version
    return repr([sampling_versions(), settings, processor])


def _drop_oldest(folder: Path) -> None:
    files = sorted((file.stat().st_mtime, file) for file in folder.glob(f"*{_SUFFIX}"))
    total = 0
    for _, file in reversed(files):
        if (total := total + file.stat().st_size) > MOST_BYTES:
            file.unlink()
