"""A program written against a release keeps working, and its warehouse opens whole.

Each folder here was written by freeze.py under that release, and never changes.
"""

import csv
import gzip
import io
import json
from pathlib import Path

import polars as pl
import pytest

import plausibly
from tests.plausibly.release import freeze

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/names.json"))
CALLS = [
    *(f"{view}_at(1)" for view in ("plausibilities", "case_labels", "document_labels")),
    "prediction_sets('large', 0.5, target := 'listed', holdout := 0.2)",
    "prediction_set_scores('small', 0.5)",
]

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


@pytest.fixture
def names(release):
    return json.loads((release / "names.json").read_text("utf-8"))


@pytest.fixture
def upgraded(project, release):
    project.db.write_bytes(gzip.decompress((release / "warehouse.duckdb.gz").read_bytes()))
    return project


def test_every_flag_is_still_offered(project, names):
    for command, flags in names["flags"].items():
        assert {*flags} <= {*freeze.flags(project.ok(command, "--help").out)}, command


def test_every_python_call_still_means_the_same(names):
    now = freeze.python_names()
    for name, before in names["python"].items():
        in_order = [parameter for parameter in before if parameter[1].startswith("POSITIONAL")]
        assert now[name][: len(in_order)] == in_order, name
        assert all(parameter in now[name] for parameter in before), name
        assert all(new[2] or new[1].startswith("VAR") for new in now[name] if new not in before)


def test_a_new_warehouse_has_every_table_view_and_macro(project, names):
    for kind, lines in freeze.study().items():
        project.load(kind, "\n".join(lines))
    project.run()
    now = freeze.objects(project.db)
    for name, columns in names["objects"].items():
        assert now[name][: len(columns)] == columns, name


@pytest.mark.parametrize("analysis", freeze.ANALYSES)
def test_an_upgraded_warehouse_refits_nothing_and_shows_the_same(upgraded, names, analysis):
    views = {
        name: ", ".join(f'"{column.split()[0]}"' for column in columns[1:])
        for name, columns in names["objects"].items()
        if columns[0] == "run_id INTEGER" and name != "runs"
    }
    # Its figures were wrong for readers who saw only some labels, as some of this study's did.
    views["reader_agreement"] = "reader_id"
    # A reason now goes on to say that it is a tie.
    as_then = "split_part(reason, ' It is an exact tie', 1)"
    views["review_queue"] = views["review_queue"].replace('"reason"', as_then)
    queries = [f"select {columns} from {analysis}.{view}" for view, columns in views.items()]
    queries += [f"from {call}" for call in CALLS if analysis == "main"]

    def shown():
        return [upgraded.sql(f"{query} order by all") for query in queries]

    before, runs = shown(), upgraded.sql(f"from {analysis}.runs order by 1")
    assert all(before)
    status = upgraded.ok("status", "--analysis", analysis).out
    assert "0 cases waiting to be fitted, 12 unchanged" in status
    assert "46 documents unchanged" in status

    upgraded.run("--analysis", analysis, *freeze.ANALYSES[analysis])
    *earlier, last = upgraded.sql(f"from {analysis}.runs order by 1")
    assert [row[: len(runs[0])] for row in earlier] == runs
    assert last[7:12] == (0, 12, 0, 1, 0)
    for now, then in zip(shown(), before, strict=True):
        offered = [row[: len(then[0])] for row in now]  # a macro may have gained columns
        assert offered == [pytest.approx(row, abs=1e-12) for row in then]


def test_a_refit_agrees_within_its_error(upgraded):
    upgraded.run("--full", *freeze.ANALYSES["main"])
    compared = upgraded.sql("""
        select
            abs(now.plausibility - old.plausibility) / sqrt(now.mcse ** 2 + old.mcse ** 2),
            abs(now.irn - old.irn)
        from plausibilities as now full join plausibilities_at(3) as old using (case_id, label)
    """)
    assert max(errors for errors, _ in compared) < 4
    assert max(irn for _, irn in compared if irn is not None) < 1e-12


def test_a_nightly_script(upgraded, names):
    upgraded.write("plausibly.toml", "keep-draws = 2\nmax_loss = 0.5")
    upgraded.write("day.tsv", "patient\tdoctor\tlabel\tscore\nc99\tr1\tflu\t9\nc99\tr1\tcold\t2")
    columns = "case_id=patient", "reader_id=doctor", "rank=score"
    upgraded.ok(
        "load", "rankings", "day.tsv", "--higher-is-better", *(f"--column={c}" for c in columns)
    )
    upgraded.run("--device=cpu", "--only=rankings", "--export=out", "--export-format=csv")
    assert upgraded.last_run("cases_fitted, cases_reused") == (1, 12)
    assert pl.read_csv("out/case_labels.csv").filter(case_id="c99")["label"].item() == "flu"

    out = upgraded.ok(
        "sql", "from label_changes(from_run := 3, to_run := 5)", "--format", "csv"
    ).out
    assert [row["id"] for row in csv.DictReader(io.StringIO(out))] == ["c99"]
    upgraded.ok("export", "snapshot.duckdb", "--analysis", "other")
    assert len(upgraded.records("from case_labels", "--db", "snapshot.duckdb")) == 12
    upgraded.ok("report", "--output", "today.html")
    assert "of 13 cases" in Path("today.html").read_text("utf-8")
    upgraded.ok("prune", "--keep", 1, "--lock-timeout", 5)
    assert upgraded.sql("select run_id from runs") == [(5,)]


def test_a_notebook(upgraded, names):
    rankings, labels = (
        pl.DataFrame(upgraded.records(f"from {table}")) for table in ("rankings", "labels")
    )
    result = plausibly.aggregate(rankings, labels, reliability=3, max_loss=1)
    for view in "plausibilities", "case_labels", "rejects":
        columns = [column.split()[0] for column in names["objects"][view]]
        assert getattr(result, view).columns[: len(columns)] == columns
    then = upgraded.sql("select plausibility from plausibilities_at(1) order by case_id, label")
    now = result.plausibilities.sort("case_id", "label")["plausibility"]
    assert now.to_list() == pytest.approx([value for (value,) in then], abs=0.03)
    assert result.draws(3).shape == (12, 3, 4)
