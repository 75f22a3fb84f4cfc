import re
import shlex

import pytest

pytestmark = pytest.mark.slow


@pytest.mark.xdist_group("demo")
def test_the_demo_and_its_suggestions_work(project, demo):
    assert "200 cases fitted" in demo.out
    assert "600 documents labelled" in demo.out
    assert "p_top1" in demo.out
    assert re.search(r"^reader-7 .* guessing$", demo.out, re.M)
    assert "1 of 14 readers flagged" in demo.out
    (vote, _), (rival_vote, _) = re.findall(r"^\D+ (0\.\d+)  (0\.\d+)$", demo.out, re.M)[:2]
    assert vote < rival_vote, "the likeliest label lost the vote"
    assert "2 models" in demo.out
    assert "large model" in (project.folder / "demo-report.html").read_text("utf-8")
    assert not project.db.exists()

    suggestions = [line for line in demo.out.splitlines() if "--db demo.duckdb" in line]
    assert len(suggestions) == 2
    assert "0 cases fitted, 200 reused" in project.ok("demo", "--direct").out
    for line in suggestions:
        project.ok(*shlex.split(line)[1:])


@pytest.mark.parametrize(
    "own",
    [
        "create table rankings as select 'a' as case_id, 1 as reader_id, 'x' as label, 1 as rank",
        "create table labels as select 'x' as label",
        "create table labels as select 'red' as colour",
        "create table documents as select 1 as document_id",
        "create table predictions as select 1 as case_id",
    ],
)
def test_it_never_touches_a_users_rows(project, own):
    project.sql(own)
    before = project.sql("select table_name, estimated_size from duckdb_tables()")
    assert "--db" in project.refused("demo", "--direct", "--db", project.db)
    assert project.sql("select table_name, estimated_size from duckdb_tables()") == before
