import duckdb
import pytest
from pytest import approx  # noqa: PT013

COLUMNS = {
    "plausibilities": "case_id label plausibility rank sd q05 q95 p_top1 p_top3 irn mcse",
    "all_plausibilities": "case_id label plausibility p_top1 listed",
    "case_labels": "case_id label certainty plausibility runner_up runner_up_certainty "
    "unlisted_plausibility n_rankings n_rejected rhat ess converged tied",
    "plausibility_draws": "case_id draw label plausibility",
    "rejects": "kind id reader_id reason round",
    "runs": "status started_at seconds device settings version cases_fitted cases_reused "
    "cases_removed rankings_rejected documents_labelled estimated_accuracy error matches_fitted "
    "learned scores_fitted",
    "case_scores": "case_id question score low high mean n_ratings converged",
    "rating_probabilities": "case_id question rating probability",
    "case_tags": "case_id tag probability",
    "estimates": "segment label question estimate low high n_cases n_gold basis source",
    "estimate_differences": "segment rival label question difference low high p_higher source",
    "reader_overlaps": "reader_id other_id n_gold both_wrong expected source",
    "reader_habits": "reader_id question leniency low high noise n_ratings flag",
    "question_agreement": "question alpha low high n_cases",
    "document_labels": "document_id label probability runner_up source",
    "document_label_probabilities": "document_id label probability",
    "label_words": "label word rank weight",
    "label_quality": "label n_known n_documents precision recall",
    "label_issues": "document_id known_label suggested_label p_wrong",
    "category_plausibilities": "case_id category plausibility p_top1",
    "review_queue": "kind id label certainty reason priority",
    "reader_agreement": "reader_id n_cases agreement",
    "model_scores": "model k accuracy low high se naive_accuracy n_cases",
    "model_comparisons": "model rival k difference se p_better n_cases",
}


def test_the_views_have_their_columns_and_comments(published):
    for view, columns in COLUMNS.items():
        found = published.sql(f"""
            select column_name, comment from duckdb_columns()
            where schema_name = 'main' and table_name = '{view}' order by column_index
        """)
        assert [name for name, _ in found] == ["run_id", *columns.split()]
        assert all(comment for _, comment in found)
        assert published.sql(f"select comment from duckdb_views() where view_name = '{view}'")[0][0]


def test_the_values_of_a_case_with_a_closed_form(study):
    study.load("rankings", "case_id,reader_id,label,rank,weight\nv,1,flu,1,3\nv,2,cold,1,1\n")
    study.run("--reliability", 2, "--draws", 5000)  # Dirichlet(7, 3, 1)
    flu, cold = study.records("from plausibilities where case_id = 'v' order by rank")
    assert (flu["label"], flu["rank"], flu["irn"], cold["rank"], cold["irn"]) == (
        "flu",
        1,
        0.75,
        2,
        0.25,
    )
    assert flu["plausibility"] == approx(7 / 11, abs=4 * flu["mcse"])
    assert flu["sd"] == approx((7 * 4 / 11**2 / 12) ** 0.5, rel=0.03)
    assert (flu["q05"], flu["q95"]) == approx((0.3934, 0.8500), abs=0.01)

    (case,) = study.records("from case_labels where case_id = 'v'")
    assert (case["label"], case["runner_up"], case["n_rankings"]) == ("flu", "cold", 4)
    assert (case["certainty"], case["runner_up_certainty"]) == (flu["p_top1"], cold["p_top1"])
    assert case["plausibility"] == flu["plausibility"]
    assert case["unlisted_plausibility"] == approx(1 / 11, abs=0.003)


def test_an_even_split_goes_to_the_first_name(project):
    project.load("rankings", "case_id,reader_id,label,rank\na,1,z,1\na,1,y,2\na,2,y,1\na,2,z,2\n")
    project.run()
    query = "select label, certainty, runner_up, runner_up_certainty from case_labels"
    assert project.sql(query) == [("y", 0.5, "z", 0.5)]
    assert project.sql("select rank from plausibilities") == [(1,), (1,)]


@pytest.mark.parametrize(
    "option", ["--unlisted=pooled", "--unlisted=each", "--unlisted=none", "--omitted=unseen"]
)
def test_all_plausibilities_sum_to_one(published, option):
    published.run(option)
    query = """
        select count(*), sum(plausibility), sum(p_top1), bool_or(plausibility > 0 and not listed)
        from all_plausibilities group by case_id
    """
    unlisted_take_part = option.endswith(("pooled", "each"))
    assert published.sql(query) == [(5, approx(1), approx(1), unlisted_take_part)] * 4
    assert published.sql("select count(irn) from plausibilities") == [
        (0 if "unseen" in option else 7,)
    ]


def test_draws_are_kept_on_request(published):
    assert published.sql("from plausibility_draws") == []
    published.run("--keep-draws", 1600)
    compared = published.sql("""
        select min(draw), max(draw), count(*), avg(d.plausibility) - any_value(p.plausibility)
        from plausibility_draws as d join plausibilities as p using (case_id, label)
        group by case_id, label
    """)
    assert compared == [(1, 1600, 1600, approx(0, abs=0.01))] * 7


def test_the_views_stand_alone(study):
    study.run("--keep-draws", 2, "--analysis", "other")
    study.sql("drop table rankings; drop table labels")
    with duckdb.connect() as client:
        client.execute(f"attach '{study.db}' as attached (read_only)")
        counts = [len(client.sql(f"from attached.other.{view}").fetchall()) for view in COLUMNS]
    assert counts == [7, 20, 4, 14, 0, 1, 0, 0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 4, 2, 0, 0]


def test_analyses_live_side_by_side(published):
    before = published.numbers()
    published.run("--analysis", "R3", "--reliability", 3)
    assert published.numbers() == before != published.numbers("r3")
    for schema, run_id in ("main", 1), ("r3", 2):
        assert published.sql(f"select run_id from {schema}.runs") == [(run_id,)]
        assert published.sql(f"select run_id from {schema}.case_labels") == [(run_id,)] * 4


def test_a_name_that_the_team_has_taken_is_left_alone_with_a_warning(study):
    study.sql("""
        create table Runs as select 42 as laps; create view case_labels as select 42;
        create table review_queue as select 42;
        create macro Label_Changes(a, b) as a + b; create macro prediction_sets(a) as a
    """)
    warning = study.run("--export", "out").err
    for name in "runs", "case_labels", "review_queue", "label_changes", "prediction_sets":
        assert f"main.{name} exists" in warning
        assert not (study.folder / "out" / f"{name}.parquet").exists()
    assert "--analysis" in warning
    assert len(study.numbers()) == 7
    assert "warning" not in study.run("--analysis", "other").err
    study.ok("report")
    study.ok("prune", "--keep", 0)
    own = "select *, label_changes(1, 2), prediction_sets(1) from runs, case_labels, review_queue"
    assert study.sql(own) == [(42, 42, 42, 3, 1)]


def test_users_text_stays_text(project):
    case, label = "'); drop table rankings; --", '${analysis} "{}" [red]\\'
    folder = project.folder / "it's [a]=1 *"
    project.db = folder / "my db.duckdb"
    folder.mkdir()
    project.sql(f"""create table "a ""b" as
        select $${case}$$ as case_id, 1 as reader_id, $x${label}$x$ as label, 1 as rank""")
    project.run("--db", project.db, "--rankings", 'a "b')
    assert project.sql("select case_id, label from case_labels") == [(case, label)]
