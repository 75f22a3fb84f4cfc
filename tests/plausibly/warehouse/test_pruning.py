"""Reading earlier runs, and forgetting them."""

import duckdb
import pytest

VIEWS = "plausibilities", "case_labels", "document_labels"
DOCUMENTS = "document_id,text,known_label\n1,hot,flu\n2,itch,allergy\n3,hot,\n4,itch,"
STORED = """
    select table_name from duckdb_tables()
    where schema_name = '_plausibly' and table_name not in ('migrations', 'pruned_runs')
"""


@pytest.fixture(scope="module")
def saved():
    return {}


@pytest.fixture
def history(study, saved):
    """Runs 1, 3 and 5 of main are published and 4 failed; run 2 is of the analysis other."""

    def run():
        study.run("--max-loss", 1)
        ((run_id,),) = study.sql("select max(run_id) from runs")
        saved[run_id] = [study.sql(f"from {view} order by all") for view in VIEWS]

    if not saved:
        study.load("documents", DOCUMENTS)
        run()
        study.run("--analysis", "other", "--only", "rankings")
        study.sql("""
            update rankings set label = 'mumps' where case_id = 'a' and label = 'flu';
            update rankings set case_id = 'e' where case_id = 'c';
            update rankings set weight = 2 where case_id = 'b' and reader_id = 'r2';
            insert into rankings (case_id, label, rank) values ('d', 'gout', 1);
            update documents set text = 'hot' where document_id = '4';
            insert into documents (document_id, text) values ('5', 'itch')
        """)
        run()
        study.refused("run", "--direct", "--strict")
        study.sql("delete from rankings where case_id = 'e' or label = 'gout'")
        run()
        saved["file"] = study.db.read_bytes()
    study.db.write_bytes(saved["file"])
    return study


def at(project, run):
    return [project.sql(f"from {view}_at({run}) order by all") for view in VIEWS]


def test_each_view_is_kept_as_each_run_published_it(history, saved):
    for run in 1, 3, 5:
        assert at(history, run) == saved[run]
    assert at(history, "(select max(run_id) from runs)") == saved[5]


def test_label_changes(history):
    changes = history.sql("from label_changes(1, 3) order by all")
    assert [change[:4] for change in changes] == [
        ("case", "a", "flu", "mumps"),
        ("case", "c", "flu", None),
        ("case", "e", None, "flu"),
        ("document", "4", "allergy", "flu"),
        ("document", "5", None, "allergy"),
    ]
    certainty = "select certainty from case_labels_at({}) where case_id = 'a'"
    assert [changes[0][4:5], changes[0][5:]] == [
        history.sql(certainty.format(n))[0] for n in (1, 3)
    ]
    assert history.sql("from label_changes(3, 3)") == []


@pytest.mark.parametrize("run", [2, 4, 99, "null"])
def test_a_run_that_the_analysis_did_not_publish_is_an_error(history, run):
    for query in (
        f"from plausibilities_at({run}) where case_id = 'absent'",
        f"select count(*) from document_labels_at({run})",
        f"from label_changes(1, {run})",
    ):
        assert "has no published run" in history.refused("sql", query)


def test_pruning_keeps_the_last_runs_whole_and_other_analyses_too(history, saved):
    other = history.numbers("other")
    assert "Pruned 0 runs" in history.ok("prune", "--keep", 4).out
    assert "Pruned 1 run of the analysis main, and kept 3" in history.ok("prune", "--keep", 2).out
    assert (at(history, 3), at(history, 5)) == (saved[3], saved[5])
    assert "Run 1 has been pruned" in history.refused("sql", "from case_labels_at(1)")

    history.ok("prune", "--keep", 1)
    assert history.sql("select run_id from runs") == [(5,)]
    assert (at(history, 5), history.numbers("other")) == (saved[5], other)
    # Nothing is stored but what the views show.
    stored = history.sql("select count(*) from _plausibly.fitted_labels")
    assert stored == [(len(saved[5][0]) + len(other),)]
    assert history.sql("select count(*) from _plausibly.documents") == [(5,)]
    history.run()
    assert history.last_run("cases_fitted, documents_labelled") == (0, 0)


def test_keeping_none_removes_all_that_plausibly_made(history):
    rankings = history.sql("from rankings")
    for analysis in "main", "other":
        history.ok("prune", "--keep", 0, "--analysis", analysis)
    for (table,) in history.sql(STORED):
        assert history.sql(f"from _plausibly.{table}") == []
    assert history.sql("from duckdb_views() where not internal") == []
    assert history.sql("from duckdb_functions() where not internal") == []
    assert history.sql("from duckdb_schemas() where schema_name = 'other'") == []
    assert history.sql("from rankings") == rankings
    assert "has no runs" in history.refused("prune", "--keep", 1)
    history.run("--only", "rankings")
    assert history.last_run("run_id") == (6,)


def test_a_schema_that_the_team_made_or_uses_stays(history):
    history.sql("create table other.notes as select 1; create schema theirs")
    history.run("--analysis", "theirs", "--only", "rankings")
    for analysis in "other", "theirs":
        history.ok("prune", "--keep", 0, "--analysis", analysis)
    history.sql("create table theirs.notes as from other.notes")
    with pytest.raises(duckdb.CatalogException):
        history.sql("from other.case_labels")
