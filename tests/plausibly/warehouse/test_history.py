"""What is reused, what is kept, and what gives the same numbers."""

import pytest

from plausibly.models.rankings.options import RankingOptions
from plausibly.pipeline import batches
from plausibly.pipeline.summary import look_at_input
from plausibly.settings import Settings
from plausibly.warehouse import saved
from plausibly.warehouse.connection import Warehouse

SIZES = """
    select table_name, estimated_size from duckdb_tables()
    where schema_name = '_plausibly' and table_name != 'runs' order by 1
"""


def test_a_run_with_nothing_to_do_adds_no_rows(study):
    study.sql("insert into rankings by name select 'a' as case_id, 'gout' as label, 1 as rank")
    study.run()
    numbers, sizes = study.numbers(), study.sql(SIZES)
    study.run()
    assert study.last_run("cases_fitted, cases_reused, rankings_rejected") == (0, 4, 1)
    assert (study.numbers(), study.sql(SIZES)) == (numbers, sizes)
    for view in "plausibilities", "case_labels", "rejects":
        assert study.sql(f"select distinct run_id from {view}") == [(2,)]


@pytest.mark.parametrize(
    ("change", "fitted"),
    [
        ("update rankings set rank = 3 - rank where case_id = 'a'", 1),
        ("update rankings set rank = 1 where case_id = 'a'", 1),
        ("update rankings set weight = 2 where case_id = 'c'", 1),
        ("update rankings set label = 'mumps' where case_id = 'c'", 1),
        ("update rankings set omitted = 'unseen' where case_id = 'd'", 1),
        ("insert into labels (label) values ('gout')", 4),
        ("update rankings set rank = rank * 10, reader_id = 'x' || reader_id, weight = 1", 0),
        ("update labels set label = 'gout' where label = 'mumps'", 0),
    ],
)
def test_only_changed_cases_are_fitted(published, change, fitted):
    before = published.numbers()
    published.sql(change)
    published.run()
    assert published.last_run("cases_fitted, cases_reused") == (fitted, 4 - fitted)
    assert len({row[0] for row in set(published.numbers()) - set(before)}) == fitted


@pytest.mark.parametrize(
    "option",
    [
        *({"reliability": 2}, {"omitted": "unseen"}, {"unlisted": "each"}, {"prior_shape": 2}),
        *({"seed": 1}, {"chains": 2}, {"warmup": 60}, {"draws": 500}, {"keep_draws": 1}),
    ],
    ids=str,
)
def test_a_change_of_options_changes_every_case(published, option):
    with Warehouse.at(published.db).open() as connection:
        rankings, *_ = look_at_input(connection, Settings(**option))
    assert rankings.staged.waiting == 4


@pytest.mark.parametrize("option", ["--seed=1", "--full"])
def test_a_refit_takes_the_place_of_every_result(published, option):
    published.run(option)
    assert published.last_run("cases_fitted") == (4,)
    assert published.sql("select count(*) from case_labels") == [(4,)]


def test_a_corrected_method_refits_everything(published, monkeypatch):
    monkeypatch.setattr(RankingOptions, "method", RankingOptions.method + 1)
    published.run()
    assert published.last_run("cases_fitted") == (4,)


def test_history_knows_the_runs_in_which_a_result_held(published):
    published.sql("delete from rankings where case_id = 'c'")
    published.run()
    assert published.last_run("cases_reused, cases_removed") == (3, 1)
    assert published.sql("select count(*) from plausibilities where case_id = 'c'") == [(0,)]
    published.sql("update rankings set reader_id = 'r9' where case_id = 'a' and reader_id = 'r2'")
    published.ok(
        "load", "rankings", published.write("c.csv", "case_id,reader_id,label,rank\nc,r1,flu,1")
    )
    published.run()

    held = "select since_run, until_run from _plausibly.{} where {} order by 1"
    assert published.sql(held.format("fits", "case_id = 'c'")) == [(1, 2), (3, None)]
    assert published.sql(held.format("fits", "case_id = 'a'")) == [(1, None)]
    renamed = "case_id = 'a' and reader_id != 'r1'"
    assert published.sql(held.format("rankings", renamed)) == [(1, 3), (3, None)]


@pytest.mark.parametrize("batch_rows", [3, 1000])
def test_row_order_and_readers_names_change_no_digit(study, monkeypatch, batch_rows):
    monkeypatch.setattr(batches, "BATCH_ROWS", dict.fromkeys(["cpu", "gpu"], batch_rows))
    study.run()
    study.sql("""
        create table shuffled as
        select * replace (md5(reader_id || case_id) as reader_id) from rankings order by md5(label)
    """)
    study.run("--rankings", "shuffled", "--analysis", "again")
    assert study.numbers("again") == study.numbers()
    assert len(study.numbers()) == 7


def test_working_in_parts_changes_nothing(study, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ROWS", dict.fromkeys(["cpu", "gpu"], 3))
    study.sql("insert into rankings (case_id, label, rank) values ('a', 'x', 1), (null, 'flu', 1)")
    history = """
        select * exclude (analysis, since_run) replace (until_run is null as until_run)
        from _plausibly.rankings where analysis = '{}' order by all
    """
    for change in "select 1", "update rankings set reader_id = 'r9' where case_id = 'c'":
        study.sql(change)
        for analysis, rows in ("main", 1000), ("parts", 3):
            monkeypatch.setattr(saved, "PART_ROWS", rows)
            monkeypatch.setattr(batches, "BATCHES_IN_A_PART", rows)
            study.run("--analysis", analysis)
        assert study.numbers("parts") == study.numbers()
        assert study.sql(history.format("parts")) == study.sql(history.format("main"))
        assert study.sql("select count(*) from parts.rejects") == [(2,)]


def test_like_cases_get_the_same_numbers(project, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ROWS", dict.fromkeys(["cpu", "gpu"], 4))
    project.sql("""
        create table rankings as
        select n as case_id, 1 as reader_id, n as label, 1 as rank, n % 5 + 1 as weight
        from range(15) t(n)
    """)
    project.run()
    assert project.last_run("cases_fitted") == (15,)
    assert project.sql("select count(distinct plausibility) from plausibilities") == [(5,)]
