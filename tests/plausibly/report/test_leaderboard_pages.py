"""The report of five years of matches, with a partial judge and two labels that met no other."""

import re
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from plausibly.report.checks import CHECKS
from plausibly.warehouse.sql import header
from tests.plausibly.report.conftest import column, in_both_browsers

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("leaderboard pages")]
POINTS = "[...node.points].map(({ x, y }) => [x, y])"


def publish_seasons(project):
    random, n = np.random.default_rng(0), 3000
    a, years = random.integers(8, size=n), random.uniform(0, 5, n)
    b, judges = (a + random.integers(1, 8, n)) % 8, random.integers(12, size=n)
    strengths = np.arange(8)[:, None] * 0.3 + (np.arange(8) == 0)[:, None] * 0.8 * years
    a_wins = random.logistic(size=n) < strengths[a, range(n)] - strengths[b, range(n)]
    a_wins = np.where((judges == 0) & ((a == 1) | (b == 1)), a == 1, a_wins)
    matches = {
        "label_a": [f"team {label}" for label in a],
        "label_b": [f"team {label}" for label in b],
        "winner": np.where(a_wins, "a", "b"),
        "reader_id": [f"judge {judge}" for judge in judges],
        "played_at": [date(2020, 1, 1) + timedelta(365 * year) for year in years],
    }
    apart = "isle,islet,a,judge 1,2024-06-01\n"
    project.load("matches", pl.DataFrame(matches).write_csv() + apart)
    project.run()


@pytest.fixture
def seasons(reported):
    return reported(publish_seasons)


@in_both_browsers
def test_ratings_over_time_are_drawn_to_scale(project, seasons):
    best = column(
        project, "select label from leaderboard order by linked_group, group_rank limit 4"
    )
    assert [row["Label"] for row in seasons.go("#leaderboard").saved()[:4]] == best
    seasons.click("#menu a", "Over time")
    assert [key[:6] for key in seasons.select(".legend [class^=series]")] == best

    seasons.go("#history?show=team+0&show=team+3&show=isle").click(".legend li:nth-child(3) a")
    history = project.sql("""
        select label, period, rating, low, high from leaderboard_history
        where label in ('team 0', 'team 3') order by label, period
    """)
    heads = "Rating", "Interval's low end", "Interval's high end"
    assert {
        (row["Label"], row["Period from"]): [int(row[head]) for head in heads]
        for row in seasons.saved()
    } == {(label, str(day)): pytest.approx(numbers, abs=0.5) for label, day, *numbers in history}

    days, ratings, lows, highs = np.array([(day.toordinal(), *n) for _, day, *n in history]).T
    x, y = np.concatenate(seasons.select(".timeline polyline", POINTS)).T
    assert x == pytest.approx(100 * (days - days.min()) / np.ptp(days), abs=0.01)
    assert y == pytest.approx(100 * (highs.max() - ratings) / (highs.max() - lows.min()), abs=0.3)
    assert np.ptp(ratings) > 300
    for text, bottom in seasons.select(
        ".level", "[node.textContent, parseFloat(node.style.bottom)]"
    ):
        level = lows.min() + bottom / 100 * (highs.max() - lows.min())
        assert int(text.replace(",", "")) == pytest.approx(level, abs=1)
    ticks = seasons.select(".date", "[node.textContent, parseFloat(node.style.left)]")
    assert len(ticks) >= 3
    for text, left in ticks:
        day = date.fromisoformat(f"{text}-01-01"[:10]).toordinal()
        assert left == pytest.approx(100 * (day - days.min()) / np.ptp(days), abs=0.01)


def test_a_label_is_added_to_the_picture_from_a_dropdown(seasons):
    seasons.go("#history?show=team+0").page.select_option(".legend select", label="isle")
    assert seasons.do("() => {}").address == "#history?board=all&show=team+0&show=isle"
    assert len(seasons.select(".timeline .end")) == 2
    seasons.page.set_viewport_size({"width": 360, "height": 700})
    assert seasons.width <= 360


def test_a_partial_judge_is_named_with_their_favourite(project, seasons):
    ((judge, favourite, worth),) = project.sql(
        "select reader_id, favourite, worth from reader_quality where flag = 'partial'"
    )
    assert (judge, favourite) == ("judge 0", "team 1")
    (row,) = seasons.go("#leaderboard").click(".judges a", "partial to team 1 (1)").rows()
    assert (row[0], *row[-2:]) == (judge, f"{worth:.2f}", "partial to team 1")
    assert "partial They favour one label" in seasons.text("#view")


def test_win_chances_that_were_checked_are_not_called_unchecked(project, seasons):
    checks = project.sql("select name, observed, passed from fit_checks order by name")
    assert {passed for *_, passed in checks} == {True}
    assert f"{len(checks)} of {len(checks)} checks on hidden matches passed" in seasons.text(
        "#held"
    )
    assert "not checked" not in seasons.text("#trust") + seasons.go("#leaderboard").verdicts
    assert [(row[0], row[2]) for row in seasons.go("#checks").rows("")] == [
        (CHECKS[name].title, f"{observed:.1%}") for name, observed, _ in checks
    ]

    project.sql("update _plausibly.match_checks set passed = false where name = 'favourite_wins'")
    said = seasons.write().go("#history").verdicts
    assert "failed: the favourite wins a hidden match" in said


def test_the_report_has_words_for_every_check():
    listed = re.findall(r"For \w+ (.+?)\.", header("marts/fit_checks").columns["name"])
    assert {name for names in listed for name in re.split(", | or ", names)} == CHECKS.keys()
