"""The report of the dermatology study, which has many labels with long names."""

from collections import Counter

import pytest

from tests.plausibly.report.conftest import column, in_both_browsers

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("dermatology pages")]
# The ids, numbers and percentages in the tables that are drawn on more than one line.
BROKEN = """() => [...document.querySelectorAll("#view :is(td, th)")].flatMap((cell) => {
    const [texts, broken] = [document.createTreeWalker(cell, NodeFilter.SHOW_TEXT), []];
    while (texts.nextNode()) {
        for (const { 0: word, index } of texts.currentNode.data.matchAll(/[<>]?\\d[\\d.,]*%?/g)) {
            const range = new Range();
            range.setStart(texts.currentNode, index);
            range.setEnd(texts.currentNode, index + word.length);
            if (range.getClientRects().length > 1) broken.push(word);
        }
    }
    return broken;
})"""


@pytest.fixture(scope="module")
def publish_dermatology(dermatology):
    def publish(project):
        for kind in "labels", "rankings":
            project.ok("load", kind, dermatology / f"{kind}.csv")
        project.run()

    return publish


@pytest.fixture
def skin(reported, publish_dermatology):
    return reported(publish_dermatology)


@in_both_browsers
def test_dermatology(project, report, skin):
    assert "Checks passed" not in report.text("#trust")
    cases = {row["Case"]: row for row in report.open("#cases").saved()}
    assert len(cases) == 1947
    tied = column(project, "select case_id from case_labels where tied")
    assert {case for case, row in cases.items() if row["Tied"] == "yes"} == set(tied)
    assert all(" = " in row[1] for row in report.open("#cases?tied=yes").rows())

    # Every number is the warehouse's, rounded once.
    certainties = dict(project.sql("select case_id, certainty from case_labels"))
    for case, _, certainty, *_ in report.open("#cases?rows=1000&certainty.below=99").rows():
        assert abs(float(certainty[:-1]) - 100 * certainties[case]) <= 0.5 + 1e-6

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


def test_where_melanoma_is_plausible_but_does_not_lead(project, skin):
    wanted = column(
        project,
        """
        select distinct case_id from rankings join case_labels using (case_id)
        where rankings.label = 'Melanoma' and case_labels.label != 'Melanoma'
        """,
    )
    saved = skin.open("#labels?q=Melanoma").click("#view td:last-child a").saved()
    assert sorted(row["Case"] for row in saved) == sorted(wanted)
    chances = [float(row["Chance that Melanoma is true"]) for row in saved]
    assert chances == sorted(chances, reverse=True)


def test_a_square_is_a_link_only_if_it_opens_rows(project, skin):
    counts = project.sql("""
        select case_labels.label || ', ' || firsts.label, count(distinct case_id)
        from (
            from rankings qualify rank = min(rank) over (partition by case_id, reader_id)
        ) as firsts
        join case_labels using (case_id)
        where not tied
        group by 1
    """)
    squares = dict(
        skin.open("#confusions").select(
            ".matrix td[title]", "[node.title.replace(/: .*/, ''), node.firstChild.hash ?? null]"
        )
    )
    linked = sorted((n, pair) for pair, n in counts if pair in squares)
    assert {pair for pair, address in squares.items() if address} == {pair for _, pair in linked}
    assert len(squares) > len(linked) > 100
    ends = [*linked[:3], linked[-1]]
    assert skin.count_rows([squares[pair] for _, pair in ends]) == [n for n, _ in ends]


def test_a_readers_matrix_has_their_largest_confusions(project, skin):
    largest = project.sql("""
        select case_labels.label, firsts.label, count(*) as n
        from (
            from rankings where reader_id = '1' qualify rank = min(rank) over (partition by case_id)
        ) as firsts
        join case_labels using (case_id)
        where case_labels.label != firsts.label
        group by case_labels.label, firsts.label
        qualify rank() over (order by n desc) + count(*) over (partition by n) <= 13
    """)
    squares = skin.open("#reader?id=1").select(".matrix td[title]", "node.title")
    assert len(largest) > 3
    assert {f"{label}, {first}: {n}" for label, first, n in largest} <= {*squares}


def test_a_printout_fits_the_paper_and_breaks_no_number(skin):
    skin.page.set_viewport_size({"width": 718, "height": 1000})  # A4, within its margins
    skin.page.emulate_media(media="print")
    for address in *skin.menu[1:], "#cases?plausible=Melanoma", "#case?id=1705", "#reader?id=1":
        assert skin.go(address).page.evaluate(BROKEN) == [], address
        assert skin.width <= 718, address
        assert "not against the truth" in skin.text("#view .verdicts"), address
