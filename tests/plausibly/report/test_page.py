"""The report, in a real browser."""

import gzip
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import sync_playwright

pytestmark = pytest.mark.slow

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
SECTIONS = "sections => sections.map(section => section.id)"


@pytest.fixture
def browse(project):
    """Write the report and open it. It must log no error, and ask for nothing but itself."""
    if not CHROMIUM:
        pytest.skip("needs chromium on the PATH")
    faults = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        address = (project.folder / "report.html").as_uri()
        page.on("request", lambda request: request.url == address or faults.append(request.url))
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))

        def browse(*options):
            project.ok("report", *options)
            page.goto(address)
            return page

        yield browse
    assert faults == []


def fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.reload()
    return page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.xdist_group("demo")
def test_a_whole_study(project, demo, browse):
    (project.folder / "demo.duckdb").rename(project.db)
    page = browse()
    assert page.eval_on_selector_all("section", SECTIONS) == [
        *("review", "certainty", "cases", "models", "classes", "readers", "convergence")
    ]
    ((clear,),) = project.sql(
        "select count(*) from case_labels where certainty >= 0.9 and converged"
    )
    assert page.inner_text("h1") == f"{clear} of 200 cases have a clear label"
    assert "Checks passed" in page.inner_text("#trust")
    tips = page.locator("[data-spread=cases] .bar").all_text_contents()
    bands = "select floor(least(certainty * 20, 19))::int * 5, count(*) from case_labels group by 1"
    assert sorted(tips) == sorted(
        f"{n} cases from {low}% to {low + 5}%" for low, n in project.sql(bands)
    )
    heights = page.eval_on_selector_all(
        "[data-spread=cases] .bar", "bars => bars.map(bar => bar.getBoundingClientRect().height)"
    )
    counts = [int(tip.split()[0]) for tip in tips]
    assert [200 * height / sum(heights) for height in heights] == pytest.approx(counts, abs=0.01)

    page.click("button[data-k='3']")
    best = project.records("from model_scores where k = 3 order by accuracy desc")[0]
    row = page.inner_text("#models tbody:visible tr")
    for text in best["model"], f"{best['low']:.1%} to {best['high']:.1%}":
        assert text in row
    dot = page.locator("#accuracies circle").first
    ticks = [
        (float(tick.get_attribute("x")), float(tick.text_content()[:-1]) / 100)
        for tick in page.locator("#accuracies .xtick").all()
    ]
    axis = np.polyfit(*zip(*ticks, strict=True), 1)
    assert np.polyval(axis, float(dot.get_attribute("cx"))) == pytest.approx(best["accuracy"])

    page.fill("#search", "PHOTO-007")
    assert page.inner_text("#found") == "1 case"
    labels = project.records(
        "from plausibilities where case_id = 'demo-photo-007' order by rank, label"
    )
    assert page.locator(".share > :first-child").all_inner_texts() == [
        row["label"] for row in labels
    ]
    shown = [float(text[:-1]) / 100 for text in page.locator(".share b").all_inner_texts()]
    assert shown == pytest.approx([row["plausibility"] for row in labels], abs=0.006)
    page.fill("#search", "no such bird")
    assert page.inner_text("#case") == ""
    link = page.locator("#review a").last
    link.click()
    assert page.inner_text("#case h3") == f"Case {link.inner_text()}"
    assert fits_a_phone(page)


def test_changes_doubts_and_failures_are_told_first(study, browse):
    study.run()
    study.load("rankings", "case_id,reader_id,label\na,r1,mumps\na,r2,mumps\nb,r3,gout\nnew,r1,flu")
    study.run("--reliability", 9, "--draws", 4)
    study.refused("run", "--direct", "--strict")
    page = browse()
    assert page.eval_on_selector_all("section", SECTIONS) == [
        *("review", "changes", "certainty", "cases", "rejects", "convergence")
    ]
    for card, texts in {
        "#certain": ["2 with one reader only"],
        "#changed": ["1 new and 0 removed", "reliability 1 → 9"],
        "#trust": ["With care", "Run 3 failed", "did not converge", "1 ranking rejected"],
        "#changes": ["flu", "mumps"],
        "#rejects": ['"gout" is not in the catalogue'],
    }.items():
        for text in texts:
            assert text in page.inner_text(card)
    page.fill("#search", "b")
    assert "allergy = cold" in page.inner_text("#case")


def test_documents_alone(project, browse):
    project.load(
        "documents", "document_id,text,known_label\n1,hot,flu\n2,itch,cold\n3,hot,\n4,itch,"
    )
    project.run("--analysis", "notes")
    page = browse("--analysis", "notes")
    assert (
        {"classes", "certainty"}
        <= {*page.eval_on_selector_all("section", SECTIONS)}
        <= {*("classes", "certainty", "review")}
    )
    assert "uncalibrated" in page.inner_text("#trust")


def test_users_text_stays_text(project, browse):
    texts = ["</script><script>alert(1)</script>", "<img src=x onerror=alert(1)>", "<!--<script>"]
    texts += ['"><a href="//x">{{ 7 * 7 }}</a>', "<b>%{x}&amp;</b>", "x" * 5000]
    rows = [
        (case, who, label) for case in texts for who, label in zip(texts, texts[::-1], strict=True)
    ]
    table = pl.DataFrame(rows, ["case_id", "reader_id", "label"], orient="row")
    project.load("rankings", table.write_csv())
    project.load(
        "predictions", table.rename({"reader_id": "model"}).with_columns(score=1).write_csv()
    )
    project.load("predictions", "case_id,label,score\n<i>,<i>stray,1\n", "--model", texts[0])
    documents = {"document_id": texts, "text": texts, "known_label": [*texts[:3], None, None, None]}
    project.load("documents", pl.DataFrame(documents).write_csv())
    project.run()
    page = browse()
    assert page.locator("main img, main script, a[href='//x']").count() == 0
    assert "<i>stray" in page.inner_text("#rejects")
    ticks = page.locator("#accuracies .ytick").all_text_contents()
    for text in texts[:-1]:
        assert text in ticks
        for part in "#review", "#list", "#case", "#models table":
            assert text in page.inner_text(part)
    assert fits_a_phone(page)


def test_a_large_study_shows_what_matters_and_says_so(project, browse):
    project.sql("""
        create table rankings as
        select *, repeat('<', 200) || if(case_id = 2999, reader_id, 0) as label, 1 as rank
        from range(3000) as cases (case_id), range(6) as readers (reader_id)
    """)
    project.run()
    page = browse()
    assert (project.folder / "report.html").stat().st_size < 5_000_000
    assert "of 3,000 cases that matter most" in page.inner_text("#cases")
    assert page.inner_text("#case h3") == "Case 2999"


def test_it_replaces_nothing_but_a_page(study):
    assert "plausibly run" in study.refused("report")
    study.run()
    for path in study.db, "rankings.csv", ".":
        assert "--output" in study.refused("report", "--output", path)
    for _ in range(2):
        assert "run 1" in study.ok("report", "--output", "pages/today.html").out


def test_an_older_warehouse_is_reported_and_not_changed(project):
    saved = Path(__file__).parents[1] / "warehouse" / "levels" / "2.duckdb.gz"
    project.db.write_bytes(gzip.decompress(saved.read_bytes()))
    project.ok("report")
    assert "reliability 1 → 3" in (project.folder / "report.html").read_text("utf-8")
    assert project.sql("select max(level) from _plausibly.migrations") == [(2,)]
