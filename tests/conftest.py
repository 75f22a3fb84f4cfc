"""What all tests share. The sampler's tests run with only JAX, NumPy and pytest: keep it bare."""

import gc
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]

# Child processes inherit these, so a program is compiled once for the whole suite.
os.environ["JAX_COMPILATION_CACHE_DIR"] = str(ROOT / ".pytest_cache" / "compiled")
os.environ["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0.1"
os.environ["JAX_NUMPY_RANK_PROMOTION"] = "raise"
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
gc.set_threshold(100_000)  # as the command line does: JAX's many objects make each collection slow


def pytest_collection_modifyitems(items):
    """Give each file's tests to one process, so that its fixtures and programs are made once.

    The long groups go first, which leaves short files to even out the processes at the end.
    """
    items.sort(key=lambda item: (not _has_group(item), "sampler_core" not in item.nodeid))
    for item in items:
        if not _has_group(item):
            item.add_marker(pytest.mark.xdist_group(item.nodeid.partition("::")[0]))


def _has_group(item):
    return item.get_closest_marker("xdist_group") is not None


@pytest.fixture(scope="session")
def public_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(f"the public data sets are not in {folder}")
    return folder


@pytest.fixture(scope="session")
def dermatology(public_data):
    return public_data / "dermatology"
