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


def test_a_label_outside_the_catalogue_is_reported_and_keeps_its_place(published):
    published.load("predictions", HEADER + "m,c,flue,0.6\nm,c,FLU,0.4\nn,c,gout,1\n")
    assert 'model "m": label "flue" is not in' in published.run("--unlisted", "none").err
    assert published.sql(ACCURACY.format(1)) == [("m", 0), ("n", 0)]
    assert published.sql(ACCURACY.format(2)) == [("m", 1), ("n", 0)]
    (kind, case, reason), _ = published.sql(
        "select kind, id, reason from rejects order by reader_id"
    )
    assert (kind, case) == ("prediction", "c")
    assert 'the nearest is "flu"' in reason
    assert published.last_run("rankings_rejected") == (0,)
    assert "2 predictions" in published.refused("run", "--direct", "--strict")


def test_a_teams_own_table(published):
    published.sql("""
        create schema ml;
        create table ml.scores as from (values
            (1, 'c', ' flu ', '0.9'), (1, 'c', 'flu', '0.90'), (1, 'c', 'cold', 'nan'),
            (1, 'c', 'mumps', '-inf'), (2, 'c', 'flu', '1'), (2, 'c', 'flu', '2'),
            (3, 'c', 'flu', 'high'), (4, null, 'flu', '1'), (null, 'c', 'flu', '1')
        ) as t (Model, case_id, label, score)
    """)
    published.run("--unlisted", "none", "--predictions", "ml.scores")
    assert published.sql(ACCURACY.format(1)) == [("1", 1)]
    assert published.sql("select reason from rejects order by reader_id") == [
        ('label "flu" has two scores',),
        ('the score of "flu" is not a number',),
        ("case_id is blank",),
        ("model is blank",),
    ]
    assert "no column" in published.refused("run", "--direct", "--predictions", "labels")


@pytest.mark.parametrize(
    "own",
    [
        "create table predictions as select 1 as forecast",
        "create table t as select 1; create view predictions as from t; drop table t",
    ],
)
def test_an_unrelated_table_of_that_name_stops_no_run(published, own):
    published.sql(own)
    assert "--predictions none" in published.run("--strict").err
    assert "--predictions" not in published.run("--predictions", "none").err


def test_a_run_of_the_documents_carries_them_forward(published):
    published.load("predictions", HEADER + "m,c,flu,1\nm,c,gout,0\n")
    published.load("documents", "document_id,text,known_label\n1,hot,flu\n2,hot,\n3,itch,cold\n")
    published.run("--only", "rankings")
    published.sql("drop table predictions")
    published.run("--only", "documents")
    assert published.sql(
        "select count(*) from model_scores union all select count(*) from rejects"
    ) == [(4,), (1,)]
    published.run("--only", "rankings")
    assert published.sql("select 1 from model_scores union all select 1 from rejects") == []


def test_parts_give_the_same_scores(published, monkeypatch):
    published.load(
        "predictions",
        HEADER + "".join(f"m,{c},flu,1\nm,{c},cold,{n}\n" for n, c in enumerate("abcd")),
    )
    published.run()
    before = published.sql(ACCURACY.format(1))
    monkeypatch.setattr("plausibly.warehouse.saved.PART_ROWS", 2)
    published.run("--max-loss", 1)  # or the run would see that nothing has changed
    assert (published.sql(ACCURACY.format(1)), published.sql(STORED)) == (before, [(8,)])


def test_unchanged_ones_are_not_checked_again_but_any_change_is_seen(published):
    checks = "select count(*) from _plausibly.checked_predictions"
    published.load("predictions", HEADER + "m,c,flue,0.6\nm,c,flu,0.4\nn,nowhere,flu,1\n")
    first, again = published.run(), published.run()
    assert published.sql(checks) == [(1,)]
    for said in 'label "flue" is not in', 'was predicted by "n"':
        assert (said in first.err, said in again.err) == (True, True)
    assert published.sql("select count(*) from rejects") == [(1,)]

    published.sql("update predictions set score = 1 - score where model = 'm'")
    published.run()
    assert published.sql(ACCURACY.format(1))[0][1] > 0
    published.load("rankings", "case_id,reader_id,label\nnowhere,r,flu\n")
    assert "was predicted by" not in published.run().err
    published.load("labels", "label\nflue\n")
    published.run()
    assert published.sql("from rejects") == []
