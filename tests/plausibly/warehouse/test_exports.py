import csv
import signal
import subprocess
import sys

import duckdb
import polars as pl
import pytest

from plausibly.warehouse.exports import EXPORTED
from tests.plausibly.pipeline.test_interruptions import paused

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(1)", '=HYPERLINK("x","a,b")']
HARMLESS = ["-5", "+1.5", "007", "a=b", "two\nlines"]


def test_parquet_has_every_view_but_the_largest(published):
    published.run("--keep-draws", 2)
    assert f"{len(EXPORTED)} views of run 2" in published.ok("export", "it's [here]/out").out
    files = sorted((published.folder / "it's [here]" / "out").iterdir())
    assert [file.name for file in files] == sorted(f"{view}.parquet" for view in EXPORTED)
    for file in files:
        rows = pl.read_parquet(file.read_bytes()).rows()
        assert rows == published.sql(f"from {file.stem} order by all")


def test_no_csv_cell_can_run_as_a_formula(project):
    texts = FORMULAS + HARMLESS
    pl.DataFrame({"case_id": texts, "label": texts}).write_parquet("x.parquet")
    project.ok("load", "rankings", "x.parquet")
    project.run("--export", "out", "--export-format", "csv")
    with (project.folder / "out" / "case_labels.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert {row["case_id"] for row in rows} == {*HARMLESS, *(f"'{text}" for text in FORMULAS)}
    assert [row["label"] for row in rows] == [row["case_id"] for row in rows]
    certainties = [(float(row["certainty"]),) for row in rows]
    assert certainties == project.sql("select certainty from case_labels order by case_id")


def test_a_snapshot_is_swapped_under_a_dashboard_that_holds_it(published):
    published.ok("export", "results.duckdb")
    dashboard = """
import duckdb
held = duckdb.connect('results.duckdb')
print('paused', flush=True)
input()
print(held.sql('select max(run_id) from case_labels').fetchall())
"""
    with paused(dashboard) as process:
        published.run("--keep-draws", 2, "--export", "results.duckdb", "--lock-timeout", 0)
        assert process.communicate("\n")[0] == "[(1,)]\n"
    with duckdb.connect("results.duckdb", read_only=True) as snapshot:
        for view in EXPORTED:
            query = f"from {view} order by all"
            assert snapshot.execute(query).fetchall() == published.sql(query)
        uncommented = "from duckdb_columns() where not internal and comment is null"
        assert snapshot.execute(uncommented).fetchall() == []
    assert not list(published.folder.glob(".*"))


@pytest.mark.parametrize("name", ["out", "results.duckdb"])
@pytest.mark.slow
def test_a_killed_export_leaves_the_last_one_whole(published, name):
    def exported():
        files = [*published.folder.glob("out/*.parquet"), *published.folder.glob("results.duckdb")]
        return {file: file.read_bytes() for file in files}

    published.ok("export", name)
    before = exported()
    published.run()
    code = (
        "import os; from plausibly.cli import main; "
        "os.fsync = lambda _: os.kill(os.getpid(), 9); main()"
    )
    assert (
        subprocess.run([sys.executable, "-c", code, "export", name]).returncode == -signal.SIGKILL
    )
    assert exported() == before
    published.ok("export", name)
    assert exported() != before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["warehouse.duckdb"], "won't be replaced"),
        (["theirs.duckdb"], "won't be replaced"),
        (["labels.csv"], "labels.csv is a file"),
        (["labels.csv/x.duckdb"], "labels.csv is a file"),
        (["x.duckdb", "--format", "csv"], "name a folder"),
        (["out", "--analysis", "other"], "has published nothing"),
    ],
)
def test_refusals_change_nothing(published, arguments, cause):
    duckdb.connect("theirs.duckdb").execute("create table case_labels as select 1").close()
    before = {path: path.read_bytes() for path in published.folder.glob("*.*") if path.is_file()}
    names = sorted(published.folder.iterdir())
    assert cause in published.refused("export", *arguments)
    assert sorted(published.folder.iterdir()) == names
    assert {path: path.read_bytes() for path in before} == before


def test_a_run_checks_its_destination_before_it_samples(study):
    assert "Fitting" not in study.refused("run", "--direct", "--export", "labels.csv")


def test_a_path_in_the_settings_file_is_beside_the_warehouse(study, monkeypatch, tmp_path_factory):
    study.write("plausibly.toml", 'export = "out"\nanalysis = "r3"')
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    study.run("--db", study.db)
    assert len(pl.read_parquet(study.folder / "out" / "case_labels.parquet")) == 4
