"""Leaderboards, from a file or a team's table to the views."""

import numpy as np
import polars as pl
import pytest

import plausibly
from sampler_core.rao_kupper.simulate import simulate_matches

HEADER = "label_a,label_b,winner,weight\n"
ROUND = HEADER + "x,y,a,30\nx,y,b,10\nx,y,tie,10\ny,z,a,30\ny,z,b,10\nz,x,b,20\nz,x,tie,5\n"


def board(project, columns, where="board = 'all'"):
    return project.sql(f"select {columns} from leaderboard where {where} order by rank")


def test_ties_are_evidence(project):
    project.load("matches", HEADER + "north,south,a,8\nnorth,south,b,2\nnorth,south,tie,990\n")
    project.run()
    assert [score for (score,) in board(project, "score")] == pytest.approx([0.5, 0.5], abs=0.01)
    assert project.sql("select avg(p_tie) from win_probabilities") == [
        (pytest.approx(0.99, abs=0.003),)
    ]


def test_the_views_agree_with_one_another(project):
    project.load("matches", ROUND + "z,x,,\nx,stranger,,\n")
    project.run()
    assert board(project, "label, rank, n_matches, converged") == [
        ("x", 1, 75, True),
        ("y", 2, 90, True),
        ("z", 3, 65, True),
    ]
    assert project.sql("""
        select
            round(avg(rating), 2), round(sum(p_best), 6),
            bool_and(rating between low and high and rank between best_rank and worst_rank),
            max(abs(score - points)) < 1e-6
        from leaderboard
        inner join (select label, avg(p_win + p_tie / 2) points from win_probabilities group by 1)
            using (label)
    """) == [(1000, 1, True, True)]
    (pair,) = project.sql(
        "select p_win, p_tie, p_loss from win_probabilities where label = 'z' and rival = 'x'"
    )
    known, new = project.sql("select p_a, p_tie, p_b from match_predictions order by label_a desc")
    assert known == pytest.approx(pair, abs=1e-6)
    assert 0.5 < new[0] < known[2]
    assert {*project.sql("select label_a, label_b from next_matches(2)")} == {
        ("x", "y"),
        ("y", "z"),
    }
    assert "whole number" in project.refused("sql", "from next_matches(-1)")


def test_history_increments_and_the_guard(project):
    project.load("matches", ROUND)
    project.run()
    first = board(project, "* exclude run_id")
    project.sql("create or replace table matches as from matches order by weight, winner")
    assert "nothing had changed" in project.run().out
    project.run("--full")
    assert (project.last_run("matches_fitted"), board(project, "* exclude run_id")) == ((7,), first)

    project.ok("load", "matches", project.write("more.csv", HEADER + "z,x,a,500\n"))
    assert "8 rows of matches waiting" in project.ok("status").out
    project.run("--only", "matches", "--export", "out")
    assert board(project, "label")[0] == ("z",)
    assert project.sql("select * exclude run_id from leaderboard_at(1) order by rank") == first
    assert len(pl.read_parquet("out/win_probabilities.parquet")) == 6
    project.ok("report")

    project.sql("delete from matches where weight < 100")
    assert "7 of 8 published matches would vanish" in project.refused("run", "--direct")
    project.ok("prune", "--keep", 1)
    assert project.sql("select count(*) from _plausibly.ratings") == [(3,)]


def test_a_teams_own_table(project):
    project.load("labels", "label\nunused\n")
    project.sql("""
        create table battles as from (values
            (1, 'GPT', 'y', 'A', 1, true, 'long'), (1, 'GPT', 'y', 'A', 1, true, 'long'),
            (2, 'y', 'gpt ', 'b', null, false, null), (2, 'y', 'gpt ', null, null, false, null),
            (null, 'GPT', 'y', 'tie', 1, null, null), (null, 'GPT', 'y', 'tie', 1, null, null),
            (3, 'y', 'y', 'a', 1, true, null), (4, 'y', 'GPT', 'y', 1, true, null),
            (5, 'y', 'GPT', 'a', -1, true, null), (6, 'y', null, 'a', 1, true, null),
            (7, 'y', 'GPT', 'a', null, true, null), (7, 'y', 'GPT', 'b', null, true, null)
        ) as t(match_id, label_a, label_b, winner, weight, "Effect_it's first", effect_note)
    """)
    assert "6 of 10 matches can't be used" in project.refused(
        "run", "--direct", "--matches", "battles"
    )
    assert '"gpt" as "GPT"' in project.run("--matches", "battles", "--max-loss", 1).err
    assert board(project, "label, n_matches") == [("GPT", 4), ("y", 4)]
    assert project.sql("select effect from match_effects") == [("it's first",)]
    assert project.sql("select distinct id, reason from rejects order by 1") == [
        ("3", '"y" meets itself'),
        ("4", 'winner "y" is not a, b, tie or blank'),
        ("5", 'weight "-1" is not a number from 0 to 1,000,000,000'),
        ("6", "it lacks a label"),
        ("7", "one reader gives it two winners"),
    ]


def test_unrelated_tables_of_plausiblys_names_break_no_run(study):
    study.sql("create table matches (home text); create table leaderboard as select 7")
    said = study.run().err
    assert "main.matches has no column" in said
    assert "main.leaderboard exists" in said
    assert study.sql("from leaderboard") == [(7,)]


def test_only_fixtures(project):
    project.load("matches", HEADER + "x,y,,\n")
    assert "none has a winner" in project.refused("run", "--direct")


@pytest.mark.parametrize(
    "rows",
    [
        ROUND + "w,x,a,40\n",
        ROUND + "w,x,a,1\n",
        HEADER + "w,x,tie,50\nx,y,tie,9\n",
        HEADER + "w,x,a,1\n",
    ],
    ids=["never lost", "newcomer", "only ties", "one match"],
)
def test_the_edges_get_finite_numbers(project, rows):
    project.load("matches", rows)
    assert "warning" not in project.run().err
    ((low, high, converged),) = board(project, "low, high, converged", "label = 'w'")
    assert converged
    assert 500 < low < high - 100 < 2000


def test_what_cannot_be_known_is_said(project):
    rows = (ROUND + "p,q,a,90\np,q,b,10\n").replace("\n", ",0\n")
    project.load("matches", rows.replace("weight,0", "weight,effect_none"))
    said = project.run().err
    assert "2 groups that never met" in said
    assert "Left out 1 effect that can't be told" in said
    assert project.sql("select effect, coefficient from match_effects") == [("none", None)]
    assert board(project, "linked_group, best_rank, worst_rank", "label = 'p'") == [(2, 1, 4)]
    assert project.sql("select count(*), count(p_better) from win_probabilities") == [(20, 8)]
    (pair,) = project.sql("select label_a, label_b from next_matches(1)")
    assert len({*pair} & {"p", "q"}) == 1


@pytest.fixture(scope="module")
def judged():
    random = np.random.default_rng(0)
    matches = simulate_matches(np.linspace(-1.5, 1.5, 10)[None], np.zeros(9000, int), random)
    readers = np.array(
        [*(f"honest {n}" for n in range(40)), "guesser", "contrary", "lazy", "model"]
    )
    readers = random.choice(readers, 9000, p=[0.015] * 43 + [0.355])
    outcomes, noise = matches.counts.argmax(axis=1), random.integers(3, size=9000)
    is_noise = (readers == "guesser") | ((readers == "model") & (random.random(9000) < 0.3))
    outcomes = np.select(
        [is_noise, readers == "contrary", readers == "lazy"], [noise, 2 - outcomes, 0], outcomes
    )
    winners = np.array(["model_a", "tie (bothbad)", "model_b"])[outcomes]
    columns = {"model_a": matches.a, "model_b": matches.b, "winner": winners, "judge": readers}
    return plausibly.leaderboard(
        pl.DataFrame(columns | {"topic": noise}), column={"board": "topic"}, seed=1
    )


def test_readers_who_disagree_are_named(judged):
    flagged = judged.reader_quality.drop_nulls("flag").select("reader_id", "flag")
    assert dict(flagged.rows()) == {
        "guesser": "guessing",
        "contrary": "contrary",
        "lazy": "constant",
    }
    others = judged.reader_quality.filter("disagrees", pl.col("flag").is_null())
    assert others["reader_id"].to_list() == ["model"]
    assert others["high"].item() < others["expected_accuracy"].item()


def test_a_notebook(judged):
    assert judged.leaderboard["label"][:3].to_list() == ["9", "8", "7"]
    assert judged.leaderboard["board"].unique(maintain_order=True).to_list() == [
        "all",
        "0",
        "1",
        "2",
    ]
    assert judged.next_matches(3)["gain"].is_sorted(descending=True)
    with pytest.raises(plausibly.InputError, match="reliability is not an option"):
        plausibly.leaderboard([], reliability=2)
