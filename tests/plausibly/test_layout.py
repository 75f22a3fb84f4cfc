"""The import rules, and the names that the packages offer."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import plausibly
from plausibly.models.registry import HISTORY, INPUTS, MODELS, OUTPUTS
from tests.conftest import ROOT


def test_import_contracts():
    linter = Path(sys.executable).with_name("lint-imports")
    result = subprocess.run([linter, "--no-cache"], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_a_possessive_group_is_atomic():
    """Before Python 3.11.5, `(?:...)*+` can match too much or hang, where `(?>...)*+` is right."""
    openings = []
    for path in (ROOT / "flows").rglob("*.py"):
        for line in path.read_text("utf-8").splitlines():
            still_open = []
            for mark in re.findall(r"\\.|\((?:\?>)?|\)(?:[*+?]\+)?", line):
                if mark[0] == "(":
                    still_open.append(mark)
                elif mark[0] == ")" and still_open:
                    opening = still_open.pop()
                    openings += [(opening, path.name, line)] * mark.endswith("+")
    assert openings
    assert [found for found in openings if found[0] != "(?>"] == []


def test_the_sampler_is_only_mathematics():
    imported, called = set(), set()
    for path in (ROOT / "sampler_core").rglob("*.py"):
        module = ast.parse(path.read_text("utf-8"))
        # What only a type checker imports need not be installed.
        module.body = [s for s in module.body if "if TYPE_CHECKING" not in ast.unparse(s)[:16]]
        for node in ast.walk(module):
            match node:
                case ast.Import(names=names):
                    imported |= {alias.name.partition(".")[0] for alias in names}
                case ast.ImportFrom(module=module):
                    imported.add(module.partition(".")[0])
                case ast.Call(func=ast.Name(id=name)):
                    called.add(name)
    assert imported - sys.stdlib_module_names == {"jax", "numpy", "scipy", "sampler_core"}
    assert not imported & {"io", "logging", "pathlib", "sqlite3"}
    assert not called & {"open", "print"}


@pytest.mark.parametrize("package", ["pipeline", "orchestration", "warehouse"])
def test_shared_code_names_no_model(package):
    names = {name for model in MODELS for name in (model.only, model.noun, *model.outputs)}
    names |= {name for table in INPUTS for name in (table.name, *table.unit[:1])} - {"model"}
    names |= {name for table in HISTORY[:-1] for name in (table.name, *table.details)}
    names |= {*OUTPUTS} - {"rejects", "runs"}
    names -= {"label", "labels", "fits", "classes"}  # ordinary words too
    for path in (ROOT / "flows" / "plausibly" / package).rglob("*.py"):
        text = path.read_text("utf-8").lower()
        assert not names & {*re.findall(r"\w+", text), *re.findall("[a-z]+", text)}, path


@pytest.mark.parametrize(
    "kernel",
    [
        "plackett_luce/kernel.py",
        "plackett_luce/rescaling.py",
        "naive_bayes/kernel.py",
        "rao_kupper/kernel.py",
        "ordered_probit/kernel.py",
        "ordered_probit/thresholds.py",
    ],
)
def test_each_kernel_function_cites_an_equation_of_the_method(kernel):
    numbered = re.findall(r"\\tag\{(\d+)\}", (ROOT / "docs" / "method.md").read_text("utf-8"))
    assert numbered == [str(n + 1) for n in range(len(numbered))]
    for node in ast.parse((ROOT / "sampler_core" / kernel).read_text("utf-8")).body:
        if isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
            cited = re.findall(r"equations? (\d+)", ast.get_docstring(node))
            assert {*cited} & {*numbered}, node.name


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
