"""The report of the example of model judges: three systems, and a little gold."""

import pytest

from tests.conftest import ROOT
from tests.plausibly.report.conftest import in_both_browsers

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("estimates pages")]


def publish_judges(project):
    example = ROOT / "docs" / "example"
    named = "--column", "case_id=answer", "--column", "segment=system"
    project.ok("load", "rankings", example / "judges.csv", "--layout", "readers", *named)
    project.ok("load", "gold", example / "verdicts.csv")
    project.run()


@in_both_browsers
def test_estimates_lead_to_their_differences(project, reported):
    report = reported(publish_judges).click("#of-segments a")
    everything, *systems = project.sql("""
        select segment, estimate, low, high, n_cases, n_gold from estimates where label = 'pass'
        order by segment != 'all', estimate desc
    """)
    differences = {
        (segment, rival): numbers
        for segment, rival, *numbers in project.sql("""
            select segment, rival, difference, low, high, p_higher from estimate_differences
            where label = 'pass'
        """)
    }
    assert f"Over all the cases it is {everything[1]:.1%}" in report.text("#view")
    assert "180 cases, corrected by the 60 with gold" in report.text("#view")
    assert [row[1:4] + row[5:] for row in report.rows()] == [
        [segment, f"{estimate:.1%}", f"{low:.1%} to {high:.1%}", str(n), str(n_gold)]
        for segment, estimate, low, high, n, n_gold in systems
    ]
    first, second, last = (segment for segment, *_ in systems)
    assert report.rows()[0][4] == f"{differences[first, second][3]:.0%} against {second}"
    assert report.rows(".matrix")[2][1] == f"{differences[last, first][3]:.0%}"

    heads = "Segment less rival", "Interval's low end", "Interval's high end"
    heads += ("Chance that the segment is higher",)
    saved = report.click("#view tbody a", second).saved()
    assert {row["Rival"]: [float(row[head]) for head in heads] for row in saved} == {
        rival: pytest.approx(differences[second, rival], abs=2e-5) for rival in (first, last)
    }
    assert "Share of fail" in report.go("#estimates").click(".choices a", "fail").text("#view")
    assert len(report.click(".choices a", "All in one").rows()) == 8


def test_judges_who_err_together(project, reported):
    report = reported(publish_judges).go("#overlaps")
    pairs = project.sql("""
        select reader_id, other_id, both_wrong, expected from reader_overlaps
        where reader_id < other_id order by expected - both_wrong
    """)
    assert report.rows() == [
        [
            one,
            other,
            "60",
            f"{both:.1f}",
            f"{expected:.1f}",
            f"{both / expected:.1f}\N{MULTIPLICATION SIGN}",
        ]
        for one, other, both, expected in pairs
    ]
    (said,) = (line for line in project.ok("status").out.splitlines() if "are worth" in line)
    assert said.partition(":")[0].strip() in report.text("#view")
    assert report.count_rows([report.select(".matrix a", "node.hash")[-1]]) == [1]
