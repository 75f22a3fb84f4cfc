"""Telling one state of the code from another, whether or not its release number was raised."""

import hashlib
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from plausibly.warehouse.sql import SQL


@cache
def code_digest() -> str:
    """Return a hash of Plausibly's Python and SQL. A wheel has that of its checkout."""
    digest = hashlib.sha256()
    packages = _folder_of("plausibly"), _folder_of("sampler_core")
    for folder, suffix in zip([*packages, SQL], ["py", "py", "sql"], strict=True):
        for path in sorted(folder.rglob(f"[!.]*.{suffix}")):  # editors leave hidden files
            digest.update(bytes(path.relative_to(folder)) + path.read_bytes())
    return digest.hexdigest()


@cache
def sampling_versions() -> dict[str, str]:
    """Return the version of each package that the numbers depend on."""
    own = f"{version('plausibly')} (code {code_digest()[:12]})"
    return {"plausibly": own} | {name: version(name) for name in ("jax", "jaxlib", "numpy")}


def _folder_of(package: str) -> Path:
    """Find a package without importing it, which could load JAX."""
    spec = find_spec(package)
    assert spec
    return Path(str(spec.origin)).parent
