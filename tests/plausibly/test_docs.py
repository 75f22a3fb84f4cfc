"""The manual's commands work as typed, and its tables are the product's."""

import inspect
import io
import re
import shlex
import shutil

import pytest

from docs.generate import generated
from plausibly.cli.load import load
from plausibly.settings import Settings
from tests.conftest import ROOT
from tests.plausibly.conftest import VIEWS

PAGES = {
    path.name: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
GUIDES = (
    *("votes", "leaderboards", "ratings", "judges", "documents", "report"),
    *("model", "learning", "commands", "decisions", "tables", "loading"),
)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", PAGES[page], re.MULTILINE | re.DOTALL)


@pytest.fixture
def example(project):
    shutil.copytree(ROOT / "docs" / "example", project.folder / "docs" / "example")
    for kind in "labels", "rankings":
        project.ok("load", kind, f"docs/example/{kind}.csv")
    return project


@pytest.mark.parametrize(
    "page",
    ["README.md", *(f"{page}.md" for page in GUIDES)],
)
@pytest.mark.slow
@pytest.mark.xdist_group("demo")
def test_commands(example, page, monkeypatch, demo):
    lines = "".join(blocks(page, "sh")).splitlines()
    # The flow and schedules have their own tests.
    commands = [line for line in lines if re.match(r"plausibly (?!serve)", line)]
    assert commands
    for command in commands:
        command, _, piped = command.partition(" < sql/")
        if piped:
            monkeypatch.setattr("sys.stdin", io.StringIO((ROOT / "sql" / piped).read_text("utf-8")))
        _, name, *arguments = shlex.split(command)
        direct = ["--direct"] * (name == "run" and "--direct" not in arguments)
        assert example.ok(name, *arguments, *direct).out


@pytest.mark.slow
def test_every_form_of_file(project):
    examples = re.findall(r"^\|[^|]+\| (`.+`) \| (`plausibly .+`) \|$", PAGES["loading.md"], re.M)
    assert len(examples) == PAGES["loading.md"].count("| `plausibly ")
    for cells in examples:
        lines, commands = (re.findall("`(.+?)`", cell) for cell in cells)
        for command in commands:
            _, _, kind, file, *options = shlex.split(command)
            project.write(file, "".join(f"{line}\n" for line in lines))
            assert project.ok("load", kind, file, *options).err == ""
    project.run("--strict", "--no-learn")  # these cases have nothing in common
    winners = dict(project.sql("select case_id, label from case_labels"))
    assert winners == {
        **dict.fromkeys(["cough", "007", "choices", "grid", "survey", "pairs", "7"], "Flu"),
        **dict.fromkeys(["poll", "0", "1"], "Cold"),
        **dict.fromkeys(["lists", "counts", "marks", "panel", "slots", "nested"], "Flu"),
        "panel-2": "Cold",
        "visit/likeliest": "Flu",
        "visit/next": "Cold",
        "arena": "Allergy",
    }
    assert project.sql("select label from leaderboard where rank = 1") == [("north",)]
    scored = project.sql("select model, n_cases from model_scores where k = 1 order by 1")
    assert scored == [("A", 2), ("large", 1), ("small", 2)]


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        folder = ROOT if page == "README.md" else ROOT / "docs"
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = folder / (path or page)
            assert target.exists(), (page, path)
            if anchor:
                headings = re.findall(r"^#+ (.+)", PAGES[target.name].lower(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_every_option_of_load_is_documented():
    options = list(inspect.signature(load).parameters)[2:-2]
    documented = re.findall(r"^\| `--([a-z-]+)", PAGES["loading.md"], re.M)
    assert [name.replace("-", "_") for name in documented] == options


@pytest.mark.slow
def test_python_examples(example, capsys):
    for code in blocks("python.md", "python") + blocks("originals.md", "python"):
        if "refresh" not in code:  # the flow has its own tests
            exec(code, {})
    aggregated, rated, scored, fitted, *shapes = capsys.readouterr().out.splitlines()
    assert aggregated == "['Flu'] (1, 100, 6)"
    assert rated == "['large', 'medium', 'small']"
    assert scored == "r3"
    assert fitted.startswith("[2 1 0]")
    assert shapes == ["(100, 6)", "(10,)"]


@pytest.mark.slow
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
            rf"^\| `--{name.replace('_', '-')}(?: .*?)?` \| (\S+) \|",
            PAGES["commands.md"].partition("## Limits")[0],
            re.M,
        )
        words = {"False": "off", "None": "none", "[]": "none"}
        assert shown.strip("`") == words.get(str(default), str(default).removesuffix(".0"))


def test_every_column_is_documented_as_in_its_comment(published):
    for view in VIEWS:
        section = PAGES["tables.md"].partition(f"### {view}\n")[2].partition("###")[0]
        columns = f"select column_name, comment from duckdb_columns() where table_name = '{view}'"
        for name, comment in published.sql(f"{columns} and schema_name = 'main'")[1:]:
            assert f"| `{name}` | {comment} |" in section.replace("` (key)", "`")


@pytest.mark.parametrize("page", ["commands.md", "tables.md"])
def test_what_is_generated_is_up_to_date(page):
    assert "`make docs` writes" in PAGES[page]
    assert PAGES[page] == generated(ROOT / "docs" / page), "run `make docs`"
