"""Ratings from their table to their views. The sampler's own proofs are in sampler_core."""

from itertools import permutations

import numpy as np
import polars as pl
import pytest

import plausibly
from tests.sampler_core.ordered_probit.studies import error, panel

SCORES = "select * exclude run_id from case_scores order by all"
STUDY = panel(120, n_readers=8)


def rows(ratings, question="quality", shift=1):
    return pl.DataFrame(
        {
            "case_id": [f"c{case:03}" for case in ratings.case],
            "reader_id": [f"r{reader}" for reader in ratings.reader],
            "question": question,
            "rating": ratings.value + shift,
        }
    )


def fill(project, frame, table="ratings"):
    frame.write_parquet(project.folder / "rows.parquet")
    project.sql(f"create or replace table {table} as from 'rows.parquet'")


def rate_two_questions(project):
    tags = panel(120, n_readers=8, cutpoints=[0.3], seed=1).ratings
    fill(project, pl.concat([rows(STUDY.ratings), rows(tags, "rude", shift=0)]))
    project.run()


@pytest.fixture
def rated(made_once):
    return made_once(rate_two_questions)


def learned_in(project):
    held = "_plausibly.scales where until_run is null"
    return dict(project.sql(f"select question, since_run from {held}"))


def test_the_views_agree_with_the_ratings_and_each_other(rated):
    score, low, high, mean, n = np.transpose(
        rated.sql("""
            select score, low, high, mean, n_ratings from case_scores
            where question = 'quality' and converged order by case_id
        """)
    )
    assert mean == pytest.approx(STUDY.ratings.value.reshape(-1, 3).mean(axis=1) + 1)
    assert np.all((low >= 1) & (low < score) & (score < high) & (high <= 5) & (n == 3))
    assert error(score - 1, STUDY.scores) < 0.9 * error(mean - 1, STUDY.scores)
    sums = rated.sql("""
        select sum(probability), sum(rating * probability) - any_value(score)
        from rating_probabilities join case_scores using (case_id, question)
        group by case_id, question
    """)
    assert np.array(sums) == pytest.approx(np.tile([1, 0], (240, 1)), abs=1e-4)
    tags = rated.sql("""
        select mean, avg(probability) from case_tags join case_scores using (case_id)
        where tag = question group by mean order by mean
    """)
    assert [round(chance) for _, chance in tags] == [0, 0, 1, 1]
    assert rated.sql("select distinct tag from case_tags") == [("rude",)]
    assert rated.sql("select count(*) from fit_checks where passed") == [(4,)]
    assert rated.sql("select count(leniency), sum(n_ratings) from reader_habits") == [(16, 720)]


def ordinal_alpha(cases):
    """Krippendorff's definition, from the matrix of coincidences."""
    values = sorted({value for case in cases for value in case})
    together = np.zeros((len(values), len(values)))
    for case in cases:
        for a, b in permutations(map(values.index, case), 2):
            together[a, b] += 1 / (len(case) - 1)
    n, distances = together.sum(axis=0), np.zeros_like(together)
    for a, b in np.ndindex(together.shape):
        distances[a, b] = (n[min(a, b) : max(a, b) + 1].sum() - (n[a] + n[b]) / 2) ** 2
    return 1 - (n.sum() - 1) * (together * distances).sum() / (np.outer(n, n) * distances).sum()


def test_agreement_is_the_ordinal_alpha(rated):
    rated.sql("delete from ratings where hash(case_id, reader_id) % 5 = 0")
    rated.run("--relearn", "never")
    for question, alpha, low, high in rated.sql(
        "select question, alpha, low, high from question_agreement"
    ):
        given = f"select list(rating) from ratings where question = '{question}' group by case_id"
        cases = [case for (case,) in rated.sql(given) if len(case) > 1]
        assert alpha == pytest.approx(ordinal_alpha(cases))
        picks = np.random.default_rng(0).integers(len(cases), size=(200, len(cases)))
        spread = np.std([ordinal_alpha([cases[at] for at in pick]) for pick in picks])
        assert high - low == pytest.approx(2 * 1.645 * spread, rel=0.25)


def test_a_later_run_scores_only_what_changed(rated):
    before = rated.sql(SCORES)
    assert "nothing had changed" in rated.run().out
    rated.sql(
        "insert into ratings values ('c000', 'new', 'quality', 5), ('zz', 'r0', 'quality', 1)"
    )
    assert "2 scores fitted" in rated.run().out
    assert rated.sql(SCORES)[1:-1] == before[1:]
    assert rated.sql(SCORES)[0][2] > before[0][2]
    assert learned_in(rated) == {"quality": 1, "rude": 1}
    assert rated.sql("select * exclude run_id from case_scores_at(1) order by all") == before
    queued = "select label, reason from review_queue where kind = 'rating' and id = 'zz'"
    assert rated.sql(queued) == [
        ("quality", "Only one reader's rating counts, so it needs a second.")
    ]


@pytest.mark.parametrize(
    ("added", "relearn", "learns"),
    [
        ("select 'n' || range, 'r' || range % 8, 'quality', 3 from range(13)", "auto", True),
        ("select 'n' || range, 'r' || range % 8, 'quality', 3 from range(13)", "never", False),
        ("select 'c00' || range, 'bot', 'quality', 1 from range(10)", "auto", True),
        ("values ('c000', 'new', 'quality', 6)", "never", True),
        ("values ('c000', 'new', 'quality', 5)", "always", True),
    ],
)
def test_a_question_is_learned_again_when_it_must_be(rated, added, relearn, learns):
    rated.sql(f"insert into ratings {added}")
    rated.run("--relearn", relearn)
    assert learned_in(rated) == {"quality": 1 + learns, "rude": 1}
    flagged = rated.sql(
        "select reader_id, flag from reader_habits where flag is not null and question = 'quality'"
    )
    assert flagged == [("bot", "constant")] * ("bot" in added)


def test_numbers_depend_on_neither_row_order_nor_the_other_questions(rated):
    alone = plausibly.rate(rows(STUDY.ratings).reverse()).case_scores.drop("run_id")
    assert alone.rows() == [row for row in rated.sql(SCORES) if row[1] == "quality"]


@pytest.mark.parametrize(
    ("usual", "odd", "is_off"),
    [
        (range(1, 6), [99], True),
        (range(1, 6), [99] * 5 + [-1, 44, 9], True),
        ([0, 1], [9], True),
        (range(0, 101, 3), [999, -99], True),
        (range(1, 6), ["good", "inf"], True),
        ([8, 9, 10], [1], False),
        ([4, 5], [1], False),
        ([0, 1], [-3], False),
        ([0], [100], False),
        ([1, 2, 3], [7], False),
    ],
)
def test_a_rating_far_off_its_scale_is_named(project, usual, odd, is_off):
    values = [*map(str, [*usual] * 8 + odd)]
    fill(project, pl.DataFrame({"case_id": range(len(values)), "rating": values}))
    assert f"usable, {len(odd) * is_off} rejected" in (said := project.ok("status").out)
    assert (str(odd[0]) in said.partition("rejected")[2]) == is_off


def test_a_rejected_rating_moves_nothing(rated):
    before = rated.sql(SCORES)
    rated.sql("insert into ratings values ('c000', 'r7', 'quality', 99)")
    assert 'its rating of "quality" is 99, which is far off' in rated.run().err
    assert rated.sql(SCORES) == before
    assert rated.sql("select kind, id, reader_id from rejects") == [("rating", "c000", "r7")]


def test_a_reader_s_repeats_count_once_and_anonymous_ratings_each(rated):
    rated.sql("""
        alter table ratings add column round varchar;
        insert into ratings select 'once', 'r0', 'quality', 5, null;
        insert into ratings select 'often', 'r0', 'quality', 5, range from range(5);
        insert into ratings select 'one', null, 'quality', 5, null;
        insert into ratings select 'five', null, 'quality', 5, null from range(5);
    """)
    rated.run("--relearn", "never")
    scores = dict(rated.sql("select case_id, score from case_scores where question = 'quality'"))
    assert scores["often"] == pytest.approx(scores["once"], abs=1e-3)
    assert scores["five"] > scores["one"] + 0.2


def test_the_smallest_studies(project):
    given = {"spread": [3, 4, 5], "same": [4, 4, 4], "no": [0, 0, 0], "lone": [1]}
    cells = [("a", f"r{n}", name, own) for name in given for n, own in enumerate(given[name])]
    fill(project, pl.DataFrame(cells, ["case_id", "reader_id", "question", "rating"], orient="row"))
    assert 'No case has a second reader on "lone"' in project.run().err
    found = {
        name: row
        for name, *row in project.sql("select question, score, low, high from case_scores")
    }
    assert found["spread"][0] == pytest.approx(4, abs=0.1)
    assert found["same"] == [4, None, None]
    assert found["no"][0] < 0.2 < found["no"][2]
    assert project.sql(
        "select rating, probability from rating_probabilities where question = 'same'"
    ) == [(4, pytest.approx(1))]
    assert project.ok("report").out


def test_segments_and_trusted_readers(project):
    """A model rates every case, two points too high. People rate a third of them."""
    systems = np.arange(150) % 3
    people, truth = panel(systems - 1 + np.random.default_rng(0).normal(0, 0.5, 150), n_readers=3)
    model = pl.DataFrame(
        {"case_id": [f"c{n:03}" for n in range(150)], "rating": (truth + 3).round()}
    )
    model = model.with_columns(reader_id=pl.lit("model"), question=pl.lit("quality"))
    fill(project, pl.concat([rows(people.take(people.case < 50)), model], how="diagonal"))
    fill(project, model.select("case_id", segment=pl.Series(systems)), "segments")
    assert "matches no reader" in project.refused("run", "--direct", "--trusted", "human:*")
    project.run("--trusted", "r?")
    found = np.ravel(project.sql("select score - 1 from case_scores order by case_id"))
    assert error(found[50:], truth[50:]) < 0.3
    (leniency,) = project.sql("select leniency from reader_habits where reader_id = 'model'")[0]
    assert leniency == pytest.approx(2, abs=0.2)
    assert project.sql("select count(*) from _plausibly.segment_effects") == [(3,)]
    assert "nothing had changed" in project.run("--trusted", "r?").out

    # A batch may have no trusted rating at all.
    project.sql("insert into ratings values ('late', 'model', 'quality', 7)")
    assert "1 score fitted" in project.run("--trusted", "r?").out
    assert project.sql("select score > 4 from case_scores where case_id = 'late'") == [(True,)]

    project.sql("delete from ratings where case_id = 'c007' or reader_id = 'r2'")
    project.sql("delete from segments where case_id = 'c007'")
    project.run("--trusted", "r?", "--relearn", "never")
    held = "select count(*) filter (case_id = 'c007') from _plausibly.held_out_ratings"
    named = "select count(*) filter (reader_id = 'r2') from _plausibly.raters"
    assert project.sql(f"select ({held}), ({named})") == [(1, 1)]
    project.ok("prune", "--keep", 1)
    assert project.sql(f"select ({held}), ({named})") == [(0, 0)]


def test_deleted_ratings_leave_and_a_prune_forgets_them(rated):
    rated.sql("delete from ratings where question = 'rude'")
    assert "120 of 240 published scores would vanish" in rated.refused("run", "--direct")
    rated.run("--max-loss", 1)
    rated.ok("prune", "--keep", 1)
    for table in "given_ratings", "scales", "raters", "rating_checks", "scores":
        assert rated.sql(f"select distinct question from _plausibly.{table}") == [("quality",)]
