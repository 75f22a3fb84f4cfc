"""How a run takes predictions in."""

import pytest

HEADER = "model,case_id,label,score\n"
ACCURACY = "select model, round(accuracy, 6) from model_scores where k = {} order by 1"
STORED = "select count(*) from _plausibly.predictions"


def test_picking_them_up_samples_nothing_and_stores_only_changes(study):
    study.run("--unlisted", "none")
    before = study.numbers()
    study.load("predictions", HEADER + "m,c,flu,1\nm,c,cold,0\nn,c,flu,1\n")
    assert "Predictions by 2 models" in study.ok("status").out
    for _ in range(2):
        assert "2 models" in study.run("--unlisted", "none").out
        assert study.last_run("cases_fitted, cases_reused") == (0, 4)
        assert study.sql(STORED) == [(3,)]
    assert study.numbers() == before

    assert "replaced 1" in study.load("predictions", HEADER + "m,c,cold,1\n").out
    assert study.sql(ACCURACY.format(2)) == [("m", 1), ("n", 1)], "views change only with a run"
    study.run("--unlisted", "none")
    assert study.sql(ACCURACY.format(2)) == [("m", 0), ("n", 1)]
    study.ok("prune", "--keep", 1)
    assert study.sql(STORED) == [(2,)]
    study.run("--unlisted", "none", "--predictions", "none")
    assert study.sql("from model_scores") == []


def test_a_label_outside_the_catalogue_is_reported_and_keeps_its_place(study):
    study.load("predictions", HEADER + "m,c,flue,0.6\nm,c,FLU,0.4\nn,c,gout,1\n")
    assert 'model "m": label "flue" is not in' in study.run("--unlisted", "none").err
    assert study.sql(ACCURACY.format(1)) == [("m", 0), ("n", 0)]
    assert study.sql(ACCURACY.format(2)) == [("m", 1), ("n", 0)]
    (kind, case, reason), _ = study.sql("select kind, id, reason from rejects order by reader_id")
    assert (kind, case) == ("prediction", "c")
    assert 'the nearest is "flu"' in reason
    assert study.last_run("rankings_rejected") == (0,)
    assert "2 predictions" in study.refused("run", "--direct", "--strict")


def test_a_teams_own_table(study):
    study.sql("""
        create schema ml;
        create table ml.scores as from (values
            (1, 'c', ' flu ', '0.9'), (1, 'c', 'flu', '0.90'), (1, 'c', 'cold', 'nan'),
            (1, 'c', 'mumps', '-inf'), (2, 'c', 'flu', '1'), (2, 'c', 'flu', '2'),
            (3, 'c', 'flu', 'high'), (4, null, 'flu', '1'), (null, 'c', 'flu', '1')
        ) as t (Model, case_id, label, score)
    """)
    study.run("--unlisted", "none", "--predictions", "ml.scores")
    assert study.sql(ACCURACY.format(1)) == [("1", 1)]
    assert study.sql("select reason from rejects order by reader_id") == [
        ('label "flu" has two scores',),
        ('the score of "flu" is not a number',),
        ("case_id is blank",),
        ("model is blank",),
    ]
    assert "no column" in study.refused("run", "--direct", "--predictions", "labels")


@pytest.mark.parametrize(
    "own",
    [
        "create table predictions as select 1 as forecast",
        "create table t as select 1; create view predictions as from t; drop table t",
    ],
)
def test_an_unrelated_table_of_that_name_stops_no_run(study, own):
    study.sql(own)
    assert "--predictions none" in study.run("--strict").err
    assert "--predictions" not in study.run("--predictions", "none").err


def test_a_run_of_the_documents_carries_them_forward(study):
    study.load("predictions", HEADER + "m,c,flu,1\nm,c,gout,0\n")
    study.load("documents", "document_id,text,known_label\n1,hot,flu\n2,hot,\n3,itch,cold\n")
    study.run("--only", "rankings")
    study.sql("drop table predictions")
    study.run("--only", "documents")
    assert study.sql(
        "select count(*) from model_scores union all select count(*) from rejects"
    ) == [(4,), (1,)]
    study.run("--only", "rankings")
    assert study.sql("select 1 from model_scores union all select 1 from rejects") == []


def test_parts_give_the_same_scores(study, monkeypatch):
    study.load(
        "predictions",
        HEADER + "".join(f"m,{c},flu,1\nm,{c},cold,{n}\n" for n, c in enumerate("abcd")),
    )
    study.run()
    before = study.sql(ACCURACY.format(1))
    monkeypatch.setattr("plausibly.warehouse.saved.PART_ROWS", 2)
    study.run()
    assert (study.sql(ACCURACY.format(1)), study.sql(STORED)) == (before, [(8,)])


def test_unchanged_ones_are_not_checked_again_but_any_change_is_seen(study):
    checks = "select count(*) from _plausibly.checked_predictions"
    study.load("predictions", HEADER + "m,c,flue,0.6\nm,c,flu,0.4\nn,nowhere,flu,1\n")
    first, again = study.run(), study.run()
    assert study.sql(checks) == [(1,)]
    for said in 'label "flue" is not in', 'was predicted by "n"':
        assert (said in first.err, said in again.err) == (True, True)
    assert study.sql("select count(*) from rejects") == [(1,)]

    study.sql("update predictions set score = 1 - score where model = 'm'")
    study.run()
    assert study.sql(ACCURACY.format(1))[0][1] > 0
    study.load("rankings", "case_id,reader_id,label\nnowhere,r,flu\n")
    assert "was predicted by" not in study.run().err
    study.load("labels", "label\nflue\n")
    study.run()
    assert study.sql("from rejects") == []
