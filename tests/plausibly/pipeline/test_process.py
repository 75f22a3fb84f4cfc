"""The settings of a process that is Plausibly's own."""

import os
import subprocess
import sys

import pytest

from plausibly.pipeline.process import settings_for_jax

PINNED = "--xla_gpu_autotune_level=0"


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("--xla_dump_to=there", f"--xla_dump_to=there {PINNED}"),
        ("--xla_gpu_autotune_level=4", "--xla_gpu_autotune_level=4"),
        ("/a/file/of/flags", "/a/file/of/flags"),
    ],
)
def test_the_users_own_flags_stand(monkeypatch, given, expected):
    monkeypatch.setenv("XLA_FLAGS", given)
    assert settings_for_jax()["XLA_FLAGS"] == expected


def test_autotuning_is_off_by_a_flag_that_xla_knows():
    """XLA ends the process at a flag that it does not know."""
    code = (
        "from plausibly.pipeline.process import own_process; own_process(); import jax, os; "
        "jax.numpy.ones(1) + 1; print(os.environ['XLA_FLAGS'])"
    )
    environment = {name: value for name, value in os.environ.items() if name != "XLA_FLAGS"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert printed.split() == [PINNED]
