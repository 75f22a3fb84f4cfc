"""Dated matches, judges and --trusted, from a file or a team's table to the views."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

import plausibly
from sampler_core.rao_kupper.simulate import simulate_matches


def frame_of(matches, **columns):
    winners = np.array(["a", "tie", "b"])[matches.counts.argmax(axis=1)]
    labels = {"label_a": np.char.add("m", matches.a.astype(str))}
    labels["label_b"] = np.char.add("m", matches.b.astype(str))
    return pl.DataFrame({**labels, "winner": winners, **columns})


@pytest.fixture(scope="module")
def seasons():
    """Over six years m0 goes from last to first. m5 stops after two, and m4 begins after three."""
    random = np.random.default_rng(0)
    days = random.integers(6 * 365, size=4000)
    paths = np.tile(np.linspace(0.8, -0.8, 6), (6 * 365, 1))
    paths[:, 0] = np.linspace(-2, 2, len(paths))
    matches = simulate_matches(paths, days, random)
    dates = [date(2019, 1, 1) + timedelta(int(day)) for day in days]
    frame = frame_of(matches, date=dates, board=np.where(days % 2, "odd", "even"))
    plays = [pl.any_horizontal(pl.col("label_a", "label_b") == name) for name in ("m4", "m5")]
    year = pl.col("date").dt.year()
    return frame.filter(~(plays[0] & (year < 2022)), ~(plays[1] & (year > 2020)))


def test_a_board_over_time(project, seasons):
    fixtures = "m0,m1,,2024-12-30,\nm0,m1,,2054-12-30,\n"
    project.load("matches", seasons.write_csv() + fixtures)
    said = project.run()
    assert f"as of {seasons['date'].max()}, drifting" in said.out
    assert project.sql("select label from leaderboard where rank = 1") == [("m0",)] * 3
    widths = dict(project.sql("select label, high - low from leaderboard where board = 'all'"))
    assert widths["m5"] > 2 * widths["m1"]
    assert project.sql("""
        select count(*), max(abs(a.rating - b.rating) + abs(a.low - b.low) + abs(a.high - b.high))
        from leaderboard a inner join leaderboard_history b using (board, label)
        where period = '2024-12-01'
    """) == [(18, pytest.approx(0, abs=1e-6))]
    path = "select {} from leaderboard_history where board = 'all' and label = '{}'"
    ((rise,),) = project.sql(path.format("max_by(rating, period) - min_by(rating, period)", "m0"))
    assert rise == pytest.approx(4 * 5 / 6 * 400 / np.log(10), rel=0.3)
    assert project.sql(path.format("min(period), count(*)", "m4")) == [(date(2022, 1, 1), 36)]
    soon, late = project.sql("select p_b from match_predictions order by match_id")
    assert soon < late
    assert project.sql("select count(*), bool_and(passed) from fit_checks") == [(4, True)]

    project.run("--drift", "none")
    assert project.sql("select label from leaderboard where rank = 1") == [("m1",)] * 3
    assert project.sql(path.format("count(distinct rating)", "m0")) == [(1,)]


def test_a_teams_own_times(project):
    project.load("labels", "label\nunused\n")
    project.sql("""
        create table battles as from (values
            ('x', 'y', 'a', '2024-03-01 23:30:00'), ('x', 'y', 'b', '1709510400.5'),
            ('y', 'z', 'a', 'soon'), ('y', 'x', 'a', null), ('x', 'y', 'a', 'infinity')
        ) as t(label_a, label_b, winner, played_at)
    """)
    assert "In 3 rows of matches played_at is blank" in project.run("--matches", "battles").err
    periods = "select list(period order by period) from leaderboard_history where label = 'z'"
    assert project.sql(periods) == [([date(2024, 3, 1), date(2024, 3, 4)],)]


@pytest.fixture(scope="module")
def judged():
    """Twenty people agree. A fan always picks m0, and a prolific model puts m1 far too high."""
    truth = np.linspace(-1, 1, 8)
    views = np.array([*[truth] * 20, truth + 30 * np.eye(8)[0], truth + 3 * np.eye(8)[1]])
    readers = np.repeat(np.arange(22), [*[60] * 20, 200, 5000])
    names = np.array([*(f"human:{n}" for n in range(21)), "model:large"])
    return frame_of(
        simulate_matches(views, readers, np.random.default_rng(1)), judge=names[readers]
    )


@pytest.mark.parametrize("trusted", [[], "human:*"])
def test_favour_is_the_judges_and_not_the_labels(judged, trusted):
    found = plausibly.leaderboard(judged, trusted=trusted)
    assert {*found.leaderboard["label"][-2:]} == {"m0", "m1"}
    flagged = found.reader_quality.drop_nulls("favourite").sort("reader_id")
    assert flagged.select("reader_id", "flag", "favourite").rows() == [
        ("human:20", "partial", "m0"),
        ("model:large", "partial", "m1"),
    ]
    assert flagged["worth"].is_null().to_list() == [False, bool(trusted)]
    assert found.leaderboard["n_matches"].sum() == 2 * (1400 if trusted else 6400)


def test_a_match_is_predicted_for_its_judge():
    random, truth = np.random.default_rng(2), np.linspace(-1, 1, 8)[None]
    logs = [
        frame_of(simulate_matches(sharp * truth, np.zeros(800, int), random, margin=margin))
        .vstack(pl.DataFrame({"label_a": "m7", "label_b": "m0", "winner": [None]}))
        .with_columns(judge=pl.lit(str(n)))
        for n, (sharp, margin) in enumerate([(1, 0.1), (1, 2.5), (0, 0.5), (1, 0.5), (1, 0.5)])
    ]
    found = plausibly.leaderboard(pl.concat(logs)).match_predictions
    found = found.sort(pl.col("match_id").str.extract(r"(\d+)$").cast(int))
    assert found["p_a"][:3].to_list() == pytest.approx([0.87, 0.38, 0.38], abs=0.08)


def test_trusted_must_name_a_reader_of_some_input(project):
    project.load("matches", "label_a,label_b,winner,judge\nx,y,a,j1\nx,y,b,j2\n")
    said = project.refused("run", "--direct", "--trusted", "human:*")
    assert 'matches no reader of the ratings or matches. They are "j1"' in said
    project.load("ratings", "case_id,reader_id,rating\nc,human:1,3\nc,human:2,4\n")
    said = project.run("--only", "matches", "--trusted", "human:*").err
    assert "No trusted reader judged a match" in said
