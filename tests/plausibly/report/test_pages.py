"""The demo's report, used as a team lead would."""

import csv

import pytest

from tests.plausibly.report.conftest import column, in_both_browsers

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("demo")]
ENDS = "[node.getBoundingClientRect().left, node.getBoundingClientRect().right]"


@in_both_browsers
def test_every_count_of_the_overview_opens_as_many_rows(project, shown):
    (clear,) = column(
        project, "select count(*) from case_labels where certainty >= 0.9 and converged"
    )
    assert shown.text("h1") == f"{clear} of 200 cases have a clear label"
    links = shown.select(".card li a, .bars a", "[node.hash, node.title || node.textContent]")
    assert len(links) > 20
    assert shown.count_rows([address for address, _ in links]) == [
        int(text.split()[0]) for _, text in links
    ]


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
        assert shown.back().rows() == expected
    assert shown.open(address).rows() == last
    assert shown.click("summary").select("[name=category]", "node.value") == ["warbler"]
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
    assert saving.value.suggested_filename == "demo-run-1-queue.csv"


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
    assert len(shown.menu) == 15
    assert shown.select("#trust", "node.getBoundingClientRect().top")[0] < 250
    of_one = "#case?id=demo-photo-001", "#rated?id=demo-photo-001", "#reader?id=reader-1"
    for address in *shown.menu, *of_one, "#cases?plausible=Siskin":
        assert shown.go(address).width <= 360, address
    assert shown.click("summary").width <= 360


def test_the_keyboard_a_dark_theme_and_paper(shown):
    page = shown.page
    for key in "Tab", "Tab", "Tab", "Enter":
        page.keyboard.press(key)
    assert shown.do("() => {}").text(":focus") == "Cases"
    for _ in "the missing check", "the search":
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


def test_a_label_that_is_filtered_by_shows_its_own_numbers(project, shown):
    wanted = project.sql("""
        select case_id, own.plausibility, p_top1
        from plausibilities as own join case_labels using (case_id)
        where own.label = 'Siskin' and case_labels.label != 'Siskin'
        and case_id in (select case_id from rankings where label = 'Siskin')
        order by p_top1 desc, case_id
    """)
    shown.open("#cases").click("summary").page.focus("[name=plausible]")
    shown.fill("plausible", "Siskin")
    assert shown.select(":focus", "node.name") == ["plausible"]
    shown.fill("leads", "no").click("th button", "Chance that Siskin")
    saved = shown.click("th button", "Chance that Siskin").saved()
    heads = "Plausibility of Siskin", "Chance that Siskin is true"
    assert {row["Case"]: [float(row[head]) for head in heads] for row in saved} == {
        case: pytest.approx(numbers, abs=1e-5) for case, *numbers in wanted
    }
    assert shown.rows()[0][:4] == [wanted[0][0], *(f"{n:.0%}" for n in wanted[0][1:]), "no"]
    assert shown.saved_name == "demo-run-1-cases-Siskin-no.csv"
    assert "Siskin" not in shown.fill("plausible", "").text("thead")
    assert "Plausibility of Redwing" in shown.open("#cases?leaders=Redwing").text("thead")

    assert shown.open("#labels?q=siskin").rows()[0][-1] == str(len(wanted))
    links = shown.go("#labels").select("td.n a", "[node.hash, Number(node.textContent)]")
    assert shown.count_rows([address for address, _ in links]) == [n for _, n in links]


def test_a_dropdown_counts_the_rows_that_the_other_filters_leave(project, shown):
    def options(name):
        return shown.select(f"[name={name}] option")[1:]

    searched = tuple(row["Case"] for row in shown.open("#cases?q=photo+1").saved())
    counts = project.sql(f"""
        select label, count(*) from case_labels join labels using (label)
        where category = 'warbler' and case_id in {searched} group by label order by label
    """)
    shown.open("#cases?category=warbler&leaders=Blackcap&q=photo+1").click("summary")
    assert options("leaders") == [f"{label} ({n})" for label, n in counts]
    assert options("category") == [f"warbler ({dict(counts)['Blackcap']})"]
    assert len(shown.fill("leaders", "").select("[name=category] option")) == 1 + 3


@in_both_browsers
def test_paging_begins_at_the_top_and_back_returns_the_keyboard(shown):
    def press(selector, text):
        find = "[...document.querySelectorAll(all)].find((node) => node.textContent == text)"
        shown.do(f"([all, text]) => {{ {find}.focus(); }}", [selector, text])
        return shown.click(":focus")

    def top_of(selector):
        return shown.select(selector, "node.getBoundingClientRect().top")[0]

    shown.page.set_viewport_size({"width": 1280, "height": 700})
    shown.open("#cases").click("summary")
    press("button", "Next")
    assert 0 < top_of("tbody tr") < 200
    case = shown.rows()[40][0]
    assert press("tbody a", case).text(":focus") == f"Case {case}"
    assert shown.back().text(":focus") == case
    assert 0 < top_of(":focus") < 700
    assert shown.back().text(":focus") == "Next"
    assert shown.select("details", "node.open") == [True]


def test_a_saved_file_says_what_it_holds_and_links_to_it(shown):
    for address, name, scope, heading in [
        ("#case?id=demo-photo-007", "rankings-case-demo-photo-007", "Case", "Case demo-photo-007"),
        ("#reader?id=reader-7", "answers-reader-reader-7", "Reader", "Case demo-photo-"),
        ("#leaderboard?board=thrush", "leaderboard-board-thrush", "Board", "Win chances"),
        ("#models?k=3", "models-top-3", "Top", "The models' guesses"),
        ("#rated?id=demo-photo-007", "ratings-case-demo-photo-007", "Case", "Raters"),
    ]:
        saved = shown.go(address).saved()
        assert shown.saved_name == f"demo-run-1-{name}.csv"
        assert {(row[scope], row["Run"]) for row in saved} == {(address.partition("=")[2], "1")}
        file, _, link = saved[0]["Link"].partition("#")
        assert file == shown.path.as_uri()
        assert shown.go(link).text("#view h1").startswith(heading)


def test_a_bar_and_a_certainty_are_on_the_same_side_of_every_threshold_as_in_sql(project, shown):
    project.sql("""
        update _plausibly.fits
        set certainty = (n % 20 + 1) / 20 - [0, 1e-15, 1e-9, 1e-6, 4e-3][n // 20 % 5 + 1]
        from (select case_id, row_number() over (order by case_id) as n from case_labels) as cases
        where fits.case_id = cases.case_id
    """)
    bars = shown.write().select("[data-spread=cases] a", "[node.hash, parseInt(node.title)]")
    assert shown.count_rows([address for address, _ in bars]) == [n for _, n in bars]
    in_band = "select count(*) from case_labels where certainty >= 0.2 and certainty < 0.25"
    assert [bars[4][1]] == column(project, in_band)
    near = {
        (row[2], row[3]) for row in shown.go("#cases?certainty.from=89&certainty.below=91").rows()
    }
    assert near == {("89.6%", "in doubt"), ("89.9%", "in doubt"), ("90%", "clear")}


def test_rivals_are_named_however_the_table_is_sorted(project, shown):
    ((best, rival, chance),) = project.sql(
        "select model, rival, p_better from model_comparisons where k = 1 and difference > 0"
    )
    for sort in "accuracy", "-accuracy":
        said = {row[1]: row[-1] for row in shown.open(f"#models?sort={sort}").rows()}
        assert said == {
            best: f"{'>99%' if chance >= 0.995 else f'{chance:.0%}'} against {rival}",
            rival: "",
        }

    chances = {
        (label, rival): chance
        for label, rival, chance in project.sql(
            "select label, rival, p_better from win_probabilities where board = 'all'"
        )
    }
    *saved, last = shown.open("#leaderboard?sort=-rating").saved()
    assert [row["Rival"] for row in saved] == [row["Label"] for row in [*saved[1:], last]]
    for row in saved:
        found = float(row["Chance that it is stronger"])
        assert found == pytest.approx(chances[row["Label"], row["Rival"]], abs=1e-5)
    assert "not settled" not in shown.text("#view")


def test_a_rated_case_and_the_raters(project, shown):
    (lowest,) = column(project, "select arg_min(case_id, score) from case_scores")
    assert shown.go("#scores?sort=score").rows()[0][:2] == [lowest, "sharpness"]
    queued = shown.go("#queue?kind=rating").rows()[0][2]
    ((*numbers,),) = project.sql(
        f"select score, low, high from case_scores where case_id = '{queued}'"
    )
    (row,) = shown.click("#view tbody a").rows("> .scrolling")
    assert row[1:3] == "{:.2f}|{:.2f} to {:.2f}".format(*numbers).split("|")
    given = project.sql(f"select reader_id, rating from ratings where case_id = '{queued}'")
    assert {(row["Reader"], float(row["Rating of sharpness"])) for row in shown.saved()} == {*given}

    guesser, harshest, *_ = shown.go("#habits").rows()
    assert (guesser[0], guesser[-1]) == ("reader-7", "guessing")
    assert (harshest[0], harshest[-1]) == ("reader-11", "harsh")
    (alpha,) = column(project, "select alpha from question_agreement")
    (row,) = shown.rows("> .scrolling")
    assert (row[1], row[-2]) == (f"{alpha:.2f}", f"reader-11 {harshest[2]}")
