"""The report of a study that changed between two runs, and has too little of most things."""

import math

import pytest

from tests.plausibly.report.conftest import column, in_both_browsers

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("thin study")]

# Each case's votes in the two runs, and how that is told.
CHANGES = {
    "relabelled": ("aaaaaa", "bbbbbb", "relabelled"),
    "ties": ("aab", "aabb", "into a tie"),
    "unties": ("aabb", "aabbb", "out of a tie"),
    "moves": ("aaaaaa", "bbcc", "relabelled, into a tie, now in doubt"),
    "widens": ("ab", "abc", "relabelled"),
    "clears": ("aab", "aaaaaaab", "now clear"),
    "clouds": ("aaaaaa", "aaabb", "now in doubt"),
    "gone": ("aaa", "", "removed"),
    "new": ("", "a", "new"),
    "same": ("aaaaaa", "aaaaaaa", None),
}


def publish_twice(project):
    """One judge, three gold cases, and models that share one case or none."""
    names = [f"Instruction Tuned Model {n} of the Long Family" for n in range(26)]
    matches = [f"{a},{b},b,judge" for a in names for b in names[:5] if a != b]
    matches += [f"{b},{a},b,judge" for a in names for b in names[:5] if a != b]
    header = "label_a,label_b,winner,reader_id,effect_position\n"
    project.load("matches", header + "".join(f"{match},1\n" for match in matches))
    project.load("gold", "case_id,label\nsame,b\nties,a\nunties,a\n")
    predictions = "p,same,a,1\np,ties,b,1\nq,same,b,1\nq,clouds,c,1\nr,widens,c,1\n"
    project.load("predictions", f"model,case_id,label,score\n{predictions}")
    for run in 0, 1:
        votes = [
            f"{case},r{reader},{label}\n"
            for case, both in CHANGES.items()
            for reader, label in enumerate(both[run])
        ]
        project.load("rankings", "case_id,reader_id,label\n" + "".join(votes), "--replace")
        ratings = [f"{case},r{n},{n % 2 + case}\n" for case in range(run, 4) for n in range(2)]
        project.load("ratings", "case_id,reader_id,rating\n" + "".join(ratings), "--replace")
        project.run("--no-learn", "--validate", "--max-loss", 1)


@pytest.fixture
def thin(reported):
    return reported(publish_twice)


@in_both_browsers
def test_every_change_is_listed_and_counted(project, thin):
    links = thin.select("#changed li a", "[node.hash, parseInt(node.textContent)]")
    assert len(links) == 7
    assert thin.count_rows([address for address, _ in links]) == [n for _, n in links]
    told = {row[2]: row[0] for row in thin.go("#changes?kind=case").rows()}
    assert told == {case: said for case, (*_, said) in CHANGES.items() if said}
    assert {*column(project, "select id from label_changes(1, 2)")} < told.keys()
    assert "a, clear" in thin.go("#case?id=clouds").text(".facts")


def test_a_link_to_what_was_removed_says_so(project, thin):
    for kind, heading in ("case", "Case gone"), ("rating", "Rated case 0"):
        thin.go(f"#changes?change=removed&kind={kind}").click("#view tbody a")
        assert thin.text("#view h1") == f"{heading} was removed"
        assert len(project.sql(thin.text("#view pre"))) == 1
    assert "Run 2 has no such case" in thin.go("#case?id=never").text("#view")


def test_search_finds_the_words_that_a_list_shows(project, thin):
    tied = column(project, "select case_id from case_labels where tied")
    assert {row[0] for row in thin.go("#cases?q=tie").rows()} == {*tied, "unties"}
    assert [row[0] for row in thin.go("#cases?q=one+reader").rows()] == ["new"]
    assert "No row matches" in thin.go("#cases?q=absent").text("#view")


def test_a_sure_case_that_is_in_doubt_says_why(thin):
    (row,) = thin.go("#cases?standing=in+doubt&certainty.from=90").rows()
    assert (row[0], row[3]) == ("same", 'in doubtIts label contradicts its gold, "b".')


def test_a_page_shows_the_missing_checks_that_bear_on_it(project, thin):
    of_cases, of_scores = "probabilities were not checked", "scores were not checked"
    for address, wanted in {
        "#cases": [True, False],
        "#case?id=same": [True, False],
        "#models": [True, False],
        "#rated?id=1": [False, True],
        "#queue": [True, True],
        "#leaderboard": [False, False],
    }.items():
        assert [said in thin.go(address).verdicts for said in (of_cases, of_scores)] == wanted
    assert "ten cases with a second reader or gold" in thin.go("#cases").verdicts
    unchecked = [row for row in thin.go("#checks").rows("") if "too few cases" in row[-1]]
    assert len(unchecked) == len(project.sql("from fit_checks where passed is null")) > 2


def test_a_page_with_no_data_says_why(thin):
    for page, why in {
        "#overlaps": "ten gold cases in common",
        "#confusions": "learning across cases",
        "#documents": "plausibly load documents",
        "#classes": "plausibly load documents",
        "#rejects": "rejected none",
    }.items():
        assert page not in thin.menu
        assert why in thin.go(page).text(".empty")
    assert "nothing to compare" in thin.go("#contrasts").text(".empty")
    assert 'no board "x"' in thin.go("#leaderboard?board=x").text(".notice")


def test_a_lone_judge_is_unchecked_and_their_bias_is_told_in_words(project, thin):
    for address in "#readers", "#reader?id=judge":
        assert "one who judged alone is unchecked" in thin.go(address).text("#view")
    assert "%" not in thin.text(".facts")
    (effect,) = project.sql("select coefficient, high, low from match_effects")
    points = "by {:,.0f} points (90% interval {:,.0f} to {:,.0f})".format(
        *(-400 * value / math.log(10) for value in effect)
    )
    assert (
        thin.go("#leaderboard").text(".effects") == f"position favours the second answer {points}."
    )
    assert thin.select(".effects ~ .list")


@in_both_browsers
def test_the_win_matrix_fits_a_laptop_and_no_two_heads_read_alike(thin):
    thin.page.set_viewport_size({"width": 1280, "height": 800})
    assert (
        max(thin.go("#leaderboard").select(".scrolling", "node.scrollWidth - node.clientWidth"))
        == 0
    )
    assert len({*thin.select(".matrix thead th")}) == len({*thin.select(".matrix tbody th")}) == 25


def test_models_are_compared_only_on_the_cases_that_they_share(thin):
    first, second, third = thin.go("#models").rows()
    assert "different cases" in thin.text(".notice")
    assert [row[1] for row in (first, second, third)] == ["p", "r", "q"]
    assert (first[-1], third[-1]) == ("no case shared with r", "")
