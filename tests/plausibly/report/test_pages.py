"""The demo's report and dermatology's, used as a team lead would."""

import csv
from collections import Counter

import pytest

from tests.conftest import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("demo")]
in_both_browsers = pytest.mark.parametrize("report", ["chromium", "firefox"], indirect=True)
ENDS = "[node.getBoundingClientRect().left, node.getBoundingClientRect().right]"
BACK = """() => new Promise((done) => {
    addEventListener("hashchange", () => done(), { once: true });
    history.back();
})"""


@pytest.fixture
def shown(project, demo, report):
    (project.folder / "demo.duckdb").rename(project.db)
    (project.folder / "demo-report.html").rename(report.path)
    return report.open("")


def column(project, query):
    return [value for (value,) in project.sql(query)]


@in_both_browsers
def test_every_count_of_the_overview_opens_as_many_rows(project, shown):
    (clear,) = column(
        project, "select count(*) from case_labels where certainty >= 0.9 and converged"
    )
    assert shown.text("h1") == f"{clear} of 200 cases have a clear label"
    links = shown.select(".card li a, .bars a", "[node.hash, node.title || node.textContent]")
    assert len(links) > 20
    for address, text in links:
        assert shown.go(address).text(".found").split()[0] == text.split()[0], address


@in_both_browsers
def test_a_list_is_filtered_sorted_paged_and_saved_and_its_address_holds_all_that(project, shown):
    shown.click("#menu a", "Cases").click("summary")
    shown.fill("category", "warbler")
    shown.fill("certainty.from", "50")
    shown.click("th button", "Certainty").click("th button", "Certainty")
    wanted = project.sql("""
        select case_id, certainty from case_labels join labels using (label)
        where category = 'warbler' and certainty >= 0.5 order by certainty desc
    """)
    assert len(wanted) > 50
    saved = shown.saved()
    assert {row["Case"] for row in saved} == {case for case, _ in wanted}
    assert [float(row["Certainty"]) for row in saved] == pytest.approx(
        [certainty for _, certainty in wanted], abs=1e-5
    )

    first = shown.rows()
    last, address = shown.click("button", "Last").rows(), shown.address
    assert [row[0] for row in first + last] == [row["Case"] for row in saved]
    assert shown.click("#view tbody a").text("#view h1") == f"Case {last[0][0]}"
    for expected in last, first:
        assert shown.do(BACK).rows() == expected
    assert shown.open(address).rows() == last
    assert shown.select("[name=category]", "node.value") == ["warbler"]
    assert shown.click(".clear-all").text(".found") == "200 rows"

    listed = column(
        project,
        """
            select case_id from plausibilities where label = 'Siskin' union select case_id from
            case_labels where label = 'Siskin'
        """,
    )
    assert {row["Case"] for row in shown.open("#cases?plausible=Siskin").saved()} == set(listed)


def test_rows_with_no_value_come_last_in_either_order(shown):
    for sort in "runner_up", "-runner_up":
        values = [row["Runner-up"] for row in shown.open(f"#documents?sort={sort}").saved()]
        given = sorted(filter(None, values), reverse=sort.startswith("-"))
        assert 0 < len(given) < len(values)
        assert values[: len(given)] == given


def test_a_saved_list_is_a_file(shown):
    with shown.open("#queue").page.expect_download() as saving:
        shown.page.click("text=Save as CSV")
    with saving.value.path().open(encoding="utf-8-sig", newline="") as file:
        assert shown.text(".found") == f"{len(list(csv.DictReader(file)))} rows"
    assert saving.value.suggested_filename == "queue.csv"


def test_search_forgives_the_way_that_an_id_is_typed(shown):
    shown.open("#cases")
    for typed in "demo-photo-007", " PHOTO 7 ", "photo_007", "#7", "case 7", "7.0", "demophoto007":
        shown.page.fill("[name=q]", typed)
        assert shown.rows()[0][0] == "demo-photo-007", typed
    shown.page.fill("[name=q]", "no such bird")
    assert (shown.rows(), shown.text(".found")) == ([], "0 of 200 rows")
    assert "case_id = 'it''s'" in shown.open("#case?id=it%27s").text()


@in_both_browsers
def test_a_case_a_reader_and_a_document(project, shown):
    shown.open("#case?id=demo-photo-007")
    labels = {label: rest for label, *rest in shown.rows("> .scrolling")}
    for label, share in project.sql(
        "select label, plausibility from plausibilities where case_id = 'demo-photo-007'"
    ):
        assert labels[label][0] == f"{share:.0%}"
    readers = column(
        project, "select distinct reader_id from rankings where case_id = 'demo-photo-007'"
    )
    assert sorted(name for row in shown.rows() for name in row[2].split(", ")) == sorted(readers)

    assert shown.open("#readers").rows()[0][0] == "reader-7"
    assert "guessing" in shown.click("#view tbody a").text()
    differing = column(
        project,
        """
        select case_id from rankings join case_labels using (case_id)
        where reader_id = 'reader-7' and rankings.label != case_labels.label
    """,
    )
    assert {row["Case"] for row in shown.click(".note a").saved()} == set(differing)
    n = shown.text(".matrix a")
    assert shown.click(".matrix a").text(".found").split()[0] == n

    ((text,),) = project.sql("select text from documents where document_id = 'demo-note-300'")
    likely = column(
        project,
        """
            select label from document_label_probabilities where document_id = 'demo-note-300'
            order by probability desc limit 5
        """,
    )
    assert [row[0] for row in shown.open("#document?id=demo-note-300").rows("")] == likely
    assert (
        "With that hidden, the model read it as" in shown.open("#document?id=demo-note-599").text()
    )
    assert shown.page.evaluate("() => report.documents.every((row) => row.text === null)")
    assert text in shown.write("--texts").open("#document?id=demo-note-300").text("blockquote")
    assert {*shown.select("mark")} <= {*text.split()}
    assert shown.select("mark")


@in_both_browsers
def test_the_pictures_are_to_scale(project, shown):
    def assert_to_scale(rows, within="#view .list"):
        spans, points = (shown.select(f"{within} .{part}", ENDS) for part in ("span", "point"))
        drawn = [x for (a, b), dot in zip(spans, points, strict=True) for x in (a, sum(dot) / 2, b)]
        values = [value for row in rows for value in row]
        scale = (max(drawn) - min(drawn)) / (max(values) - min(values))
        assert drawn == pytest.approx(
            [min(drawn) + scale * (value - min(values)) for value in values], abs=1
        )

    shown.open("#leaderboard").click(".choices a", "thrush")
    assert_to_scale(
        project.sql(
            "select low, rating, high from leaderboard where board = 'thrush' order by rank"
        )
    )
    grid = shown.rows(".matrix")
    (wins,) = column(
        project,
        f"""
            select p_win from win_probabilities where (board, label, rival) = ('thrush',
            '{grid[0][0]}', '{grid[4][0]}')
        """,
    )
    assert grid[0][5] == f"{wins:.0%}"
    (effect,) = column(project, "select coefficient from match_effects")
    assert shown.rows("> .scrolling")[0][:2] == ["position", f"{effect:.2f}"]
    assert len(shown.click(".matrix a").rows()) == 1

    shown.open("#models").click(".choices a", "Top 3")
    assert_to_scale(
        project.sql("select low, accuracy, high from model_scores where k = 3 order by 2 desc")
    )
    shown.open("#readers?sort=accuracy")
    assert_to_scale(project.sql("select low, accuracy, high from reader_quality order by 2"))

    checks = project.sql("select claimed, observed from fit_checks where name = 'first_choice'")
    percents = [float(text.removesuffix("%")) for text in shown.open("#checks").rows("")[0][1:3]]
    assert percents == pytest.approx([100 * share for share in checks[0]], abs=0.051)
    grid = shown.open("#confusions").rows(".matrix")
    (share,) = column(
        project,
        """
            select probability from label_confusions where (true_label, given_label) =
            ('Blackcap', 'Chiffchaff')
        """,
    )
    labels = [row[0] for row in grid]
    assert grid[labels.index("Blackcap")][1 + labels.index("Chiffchaff")] == f"{share:.0%}"


@in_both_browsers
def test_every_page_fits_a_phone(shown):
    shown.page.set_viewport_size({"width": 360, "height": 700})
    assert len(shown.menu) == 13
    for address in *shown.menu, "#case?id=demo-photo-001", "#reader?id=reader-1", "#cases?tied=no":
        assert shown.go(address).width <= 360, address


def test_the_keyboard_a_dark_theme_and_paper(shown):
    page = shown.page
    for key in "Tab", "Tab", "Tab", "Enter":
        page.keyboard.press(key)
    assert shown.do("() => {}").text(":focus") == "Cases"
    page.keyboard.press("Tab")
    page.keyboard.type("photo 12")
    while not page.locator("tbody a:focus").count():
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert shown.do("() => {}").text(":focus") == "Case demo-photo-012"

    def lightness():
        return int(page.evaluate("getComputedStyle(document.body).color")[4:].split(",")[0])

    page.emulate_media(color_scheme="dark")
    assert lightness() > 200
    page.emulate_media(media="print")
    assert lightness() < 50
    assert [page.is_visible(part) for part in ("#menu", ".save", ".list table")] == [
        False,
        False,
        True,
    ]


@pytest.fixture(scope="module")
def publish_dermatology(dermatology):
    def publish(project):
        for kind in "labels", "rankings":
            project.ok("load", kind, dermatology / f"{kind}.csv")
        project.run()

    return publish


@in_both_browsers
def test_dermatology(made_once, publish_dermatology, report):
    project = made_once(publish_dermatology)
    assert "Checks passed" not in report.write().text("#trust")
    cases = {row["Case"]: row for row in report.open("#cases").saved()}
    assert len(cases) == 1947
    tied = column(project, "select case_id from case_labels where tied")
    assert {case for case, row in cases.items() if row["Tied"] == "yes"} == set(tied)
    assert all(" = " in row[1] for row in report.open("#cases?tied=yes").rows())

    # Every number is the warehouse's, rounded once.
    certainties = dict(project.sql("select case_id, certainty from case_labels"))
    for case, _, certainty, *_ in report.open("#cases?rows=1000&certainty.below=99").rows():
        assert abs(int(certainty[:-1]) - 100 * certainties[case]) <= 0.5 + 1e-6

    ((case, _),) = project.sql(
        "select case_id, n_rankings from case_labels order by 2 desc, 1 limit 1"
    )
    firsts = project.sql(f"""
        select string_agg(label, '; ' order by label) from (
            from rankings where case_id = '{case}' qualify rank = min(rank) over (partition by
                reader_id)
        ) group by reader_id
    """)
    found = Counter()
    for row in report.open(f"#case?id={case}").saved():
        found[row["First choice"],] += int(row["Given"])
    assert found == Counter(firsts)


def test_scores_and_raters(project, shown):
    (lowest,) = column(project, "select arg_min(case_id, score) from case_scores")
    assert shown.go("#scores?sort=score").rows()[0][:2] == [lowest, "sharpness"]
    queued = shown.go("#queue?kind=rating").rows()[0][2]
    assert [row[0] for row in shown.click("#view tbody a").rows()] == [queued]
    guesser, harshest, *_ = shown.go("#habits").rows()
    assert (guesser[0], guesser[-1], harshest[0]) == ("reader-7", "guessing", "reader-11")


def test_estimates_lead_to_their_differences(project, report):
    example = ROOT / "docs" / "example"
    named = "--column", "case_id=answer", "--column", "segment=system"
    project.ok("load", "rankings", example / "judges.csv", "--layout", "readers", *named)
    project.ok("load", "gold", example / "verdicts.csv")
    project.run()
    report.write()
    (rate,) = column(
        project, "select estimate from estimates where (segment, label) = ('large', 'pass')"
    )
    (row,) = report.open("#estimates?segment=large&item=pass").rows()
    assert (row[2], row[-2]) == (f"{rate:.1%}", "gold")
    assert {(*row[:3],) for row in report.click("#view tbody a").rows()} == {
        ("large", "medium", "pass"),
        ("large", "small", "pass"),
    }
    assert len(report.go("#overlaps").rows()) == 3
