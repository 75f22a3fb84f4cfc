"""Compiled programs that are kept between processes."""

import os
import subprocess
import sys

import pytest

# It prints each trace that it has to make, and then each result.
SCRIPT = """
import sys
from functools import partial
from plausibly.pipeline.process import own_process
own_process()
import numpy as np
from plausibly.pipeline import programs
from sampler_core.mcmc.programs import program

programs.MOST_BYTES = int(sys.argv[1])
programs.keep_programs()

@program(n_fixed=1)
def apply(function, x):
    print("traced")
    return function(x).sum()

def times(n):
    return lambda x: n * x

for function in times(2), times(3), partial(times(3)), partial(lambda n, x: x + n, 4):
    print(apply(function, np.ones(2, "f")))
print(apply(times(2), np.ones(5, "f")))
"""
RESULTS = ["4.0", "6.0", "6.0", "10.0", "10.0"]


@pytest.fixture
def traces(tmp_path):
    def run(most_bytes=2**28, **variables):
        environment = {n: v for n, v in os.environ.items() if not n.startswith(("JAX", "PLAUS"))}
        environment |= {"JAX_COMPILATION_CACHE_DIR": str(tmp_path / "kept"), **variables}
        command = [sys.executable, "-c", SCRIPT, str(most_bytes)]
        said = subprocess.check_output(command, env=environment, text=True).split()
        assert [word for word in said if word != "traced"] == RESULTS
        return said.count("traced")

    return run


def test_only_a_damaged_program_is_traced_again(traces, tmp_path):
    assert traces() == 5
    assert (tmp_path / "kept").stat().st_mode & 0o077 == 0
    cut, flipped, *_ = (tmp_path / "kept").iterdir()
    cut.write_bytes(cut.read_bytes()[:500])
    flipped.write_bytes(flipped.read_bytes()[:-9] + bytes(9))
    assert [traces(), traces()] == [2, 0]


@pytest.mark.slow
def test_other_settings_get_other_programs_and_the_folder_keeps_its_limit(traces, tmp_path):
    traces()
    size = sum(file.stat().st_size for file in (tmp_path / "kept").iterdir())
    assert traces(size, JAX_DEFAULT_MATMUL_PRECISION="highest") == 5
    assert size / 2 < sum(file.stat().st_size for file in (tmp_path / "kept").iterdir()) <= size


@pytest.mark.slow
def test_none_is_kept_against_the_users_wish_or_where_none_can_be(traces, tmp_path):
    assert traces(JAX_ENABLE_COMPILATION_CACHE="false") == 5
    assert not list(tmp_path.rglob("*.program"))
    (tmp_path / "file").touch()
    assert traces(JAX_COMPILATION_CACHE_DIR=str(tmp_path / "file" / "kept")) == 5
