"""The manual's commands work as typed, and its tables are the product's."""

import re
import shlex
import shutil

import pytest

from plausibly.settings import Settings
from plausibly.warehouse.views import VIEWS
from tests.conftest import ROOT

PAGES = {
    path.name: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", PAGES[page], re.MULTILINE | re.DOTALL)


@pytest.fixture
def example(project):
    shutil.copytree(ROOT / "docs" / "example", project.folder / "docs" / "example")
    for kind in "labels", "rankings":
        project.ok("load", kind, f"docs/example/{kind}.csv")
    return project


@pytest.mark.parametrize("page", ["README.md", "model.md", "commands.md", "documents.md"])
def test_commands(example, page):
    lines = "".join(blocks(page, "sh")).splitlines()
    # The dermatology study and the flow have their own tests.
    commands = [
        line for line in lines if line.startswith("plausibly") and "skin.duckdb" not in line
    ]
    assert commands
    for command in commands:
        _, name, *arguments = shlex.split(command)
        direct = ["--direct"] * (name == "run" and "--direct" not in arguments)
        assert example.ok(name, *arguments, *direct).out


def test_array_examples(capsys):
    for code in blocks("python.md", "python")[1:]:
        exec(code, {})
    fitted, *shapes = capsys.readouterr().out.splitlines()
    assert fitted.startswith("[2 1 0]")
    assert shapes == ["(100, 6)", "(10,)"]


def test_the_worked_case(example):
    rows = re.findall(r"^\| (the defaults|`--.*?`) \|((?: [\d.]+ \|){5})$", PAGES["model.md"], re.M)
    assert len(rows) == 6
    for options, numbers in rows:
        example.run("--draws", 10_000, *(options.strip("`").split() if "--" in options else []))
        found = example.sql("select plausibility from plausibilities order by label desc")
        (case,) = example.sql("select unlisted_plausibility, certainty from case_labels")
        expected = [float(number) for number in numbers.split("|")[:-1]]
        assert [*(value for (value,) in found), *case] == pytest.approx(expected, abs=0.015)


def test_every_option_is_documented_with_its_default():
    for name, default in Settings().model_dump().items():
        (shown,) = re.findall(
            rf"^\| `--{name.replace('_', '-')}\b.*?` \| (\S+) \|",
            PAGES["commands.md"].partition("## Limits")[0],
            re.M,
        )
        words = {"False": "off", "None": "none"}
        assert shown.strip("`") == words.get(str(default), str(default).removesuffix(".0"))


def test_every_column_is_documented_as_in_its_comment(example):
    example.run()
    for view in VIEWS:
        section = PAGES["tables.md"].partition(f"### {view}\n")[2].partition("###")[0]
        columns = f"select column_name, comment from duckdb_columns() where table_name = '{view}'"
        for name, comment in example.sql(f"{columns} and schema_name = 'main'")[1:]:
            assert f"| `{name}` | {comment} |" in section
