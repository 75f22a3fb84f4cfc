"""What all tests share. The sampler's tests run with only JAX, NumPy and pytest: keep it bare."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]

# Child processes inherit these, so a program is compiled once for the whole suite.
os.environ["JAX_COMPILATION_CACHE_DIR"] = str(ROOT / ".pytest_cache" / "compiled")
os.environ["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0.1"
os.environ["JAX_NUMPY_RANK_PROMOTION"] = "raise"
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"


@pytest.fixture(scope="session")
def public_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(f"the public data sets are not in {folder}")
    return folder


@pytest.fixture(scope="session")
def dermatology(public_data):
    return public_data / "dermatology"
