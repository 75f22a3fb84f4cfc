"""The import rules, and the names that the packages offer."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import plausibly
from tests.conftest import ROOT


def test_import_contracts():
    linter = Path(sys.executable).with_name("lint-imports")
    result = subprocess.run([linter, "--no-cache"], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_sampler_is_only_mathematics():
    imported, called = set(), set()
    for path in (ROOT / "sampler_core").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            match node:
                case ast.Import(names=names):
                    imported |= {alias.name.partition(".")[0] for alias in names}
                case ast.ImportFrom(module=module):
                    imported.add(module.partition(".")[0])
                case ast.Call(func=ast.Name(id=name)):
                    called.add(name)
    assert imported - sys.stdlib_module_names == {"jax", "numpy", "sampler_core"}
    assert not imported & {"io", "logging", "pathlib", "sqlite3"}
    assert not called & {"open", "print"}


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        (["sql", "from labels"], {"jax", "prefect", "polars", "pydantic"}),
        (["status"], {"jax", "prefect"}),
        (["run", "--direct"], {"prefect"}),
    ],
)
def test_commands_import_only_what_they_need(study, command, unwanted):
    code = "import sys; from plausibly.cli import main; main(); print(*sys.modules)"
    result = subprocess.run([sys.executable, "-c", code, *command], capture_output=True, text=True)
    modules = set(result.stdout.splitlines()[-1].split())
    assert "duckdb" in modules
    assert not modules & unwanted


def test_lazy_exports():
    assert [getattr(plausibly, name).__name__ for name in plausibly.__all__] == plausibly.__all__
    assert not hasattr(plausibly, "nothing")
