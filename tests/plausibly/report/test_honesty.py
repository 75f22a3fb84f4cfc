"""The report says only what is so, whatever the warehouse holds."""

import gzip
from pathlib import Path

import polars as pl
import pytest

from plausibly.report import findings

pytestmark = pytest.mark.slow

VOTES = """
    create table rankings as
    select case_id, reader_id, (hash(case_id, reader_id) % 3)::varchar as label, 1 as rank
    from range(40) as cases (case_id), range(4) as readers (reader_id)
"""


def test_checks_pass_only_if_they_were_made_on_the_input_as_it_is(project, report):
    project.sql(VOTES)
    project.run()
    assert "Not fully checked" in report.write().text("#trust")
    project.run("--validate", "--prior-shape", 0.01)
    ((claimed, observed),) = project.sql(
        "select claimed, observed from fit_checks where name = 'first_choice' and not passed"
    )
    said = report.write().open("#case?id=0").verdicts
    assert f"first ({observed:.1%}, claimed {claimed:.1%})" in said
    assert "Run with --learn" in said
    project.run("--validate", "--prior-shape", 30, "--unlisted", "each")
    assert "Checks passed" in report.write().text("#trust")
    for change, undo, said in [
        (
            "insert into rankings values (0, 9, '1', null)",
            "delete from rankings where rank is null",
            "Skipped 1 row",
        ),
        (
            "insert into rankings values (0, 9, '1', 1)",
            "delete from rankings where reader_id = 9",
            "has changed",
        ),
        (
            "update rankings set reader_id = reader_id + 9",
            "update rankings set reader_id = reader_id - 9",
            "has changed",
        ),
        (
            "create table gold as select 0 as case_id, '1' as label",
            "drop table gold",
            "has changed",
        ),
        (
            "alter table rankings rename label to other",
            "alter table rankings rename other to label",
            "has changed",
        ),
        (
            "create table t as select 1 as case_id, 1 as label; create view gold as from t; "
            "drop table t",
            "drop view gold",
            "can't be read",
        ),
    ]:
        project.sql(change)
        text = report.write().text("#trust")
        assert ("With care" in text, said in text) == (True, True), change
        project.sql(undo)
    assert "Checks passed" in report.write().text("#trust")


def test_changes_rejects_ties_and_lone_readers(study, report):
    study.run()
    study.load("rankings", "case_id,reader_id,label\na,r1,mumps\na,r2,mumps\nb,r3,gout\nnew,r1,flu")
    study.load("rankings", "case_id,reader_id,label\ntie,r1,flu\ntie,r2,cold")
    study.sql("delete from rankings where case_id = 'c'")
    study.run("--reliability", 9, "--draws", 4)
    assert [row[:4] + row[6:7] for row in report.write().open("#changes").rows()] == [
        ["relabelled, now clear", "case", "a", "flu", "mumps"],
        ["removed", "case", "c", "flu", ""],
        ["new", "case", "new", "", "flu"],
        ["new", "case", "tie", "", "cold = flu tie"],
    ]
    for address in "#changes", "#queue", "#cases":
        (row,) = (
            row for row in report.open(address).rows() if row[2 * (address != "#cases")] == "new"
        )
        assert ("one reader" in row, "%" in "".join(row)) == (True, False)
    assert "99%" not in report.open("#case?id=new").text(".facts")
    assert '"gout" is not in the catalogue' in report.open("#rejects").text()

    study.run("--reliability", 9, "--draws", 4)
    study.refused("run", "--direct", "--strict")
    assert "#changes" not in report.write().menu
    for text in "With care", "Run 4 failed", "did not converge", "1 ranking rejected":
        assert text in report.text("#trust")
    assert "higher --draws" in report.open("#case?id=a").verdicts
    assert "since run 2" in report.open("#changes").text(".empty")
    assert "reliability 1 → 9" in report.write("--since", 1).text("#changed")
    assert len(report.open("#changes").rows()) == 4
    assert "Name one of 3, 2, 1" in study.refused("report", "--since", 4)


def test_a_model_that_had_easier_cases_is_not_listed_first(project, report):
    project.sql("""
        create table rankings as
        select case_id, reader_id, if(case_id < 10 or reader_id < 2, 'a', reader_id::varchar) as
            label, 1 as rank
        from range(40) as cases (case_id), range(5) as readers (reader_id);
        create table predictions as
        select 'better' as model, range as case_id, 'a' as label, 1 as score from range(40)
        union all select 'worse', range, if(range = 0, '2', 'a'), 1 from range(10)
    """)
    project.run()
    assert project.sql("select arg_max(model, accuracy) from model_scores where k = 1") == [
        ("worse",)
    ]
    assert [row[1] for row in report.write().open("#models").rows()] == ["better", "worse"]
    assert "different cases" in report.text()


def test_pairs_alone_matches_alone_and_documents_alone(project, report):
    pairs = "label_a,label_b,winner\n" + "x,y,a\n" * 30 + "y,x,a\n"
    project.load("matches", pairs)
    project.run()
    assert report.write().text("h1") == "x leads the leaderboard"
    assert report.menu == ["#overview", "#leaderboard", "#checks"]

    project.load("rankings", pairs, "--layout", "pairs", "--case", "all")
    project.run()
    assert "count as not shown" in report.write().text("footer")

    project.load(
        "documents", "document_id,text,known_label\n1,hot,flu\n2,itch,cold\n3,hot,\n4,itch,"
    )
    project.run("--analysis", "notes", "--only", "documents")
    assert "cautious, but unchecked" in report.write("--analysis", "notes").text("#trust")
    assert (
        {"#documents", "#classes"}
        <= {*report.menu}
        <= {"#overview", "#queue", "#documents", "#classes", "#estimates"}
    )


TEXTS = ["</script><script>alert(1)</script>", "<img src=x onerror=alert(1)>", "=1+1"]
TEXTS += ['"><a href="//x">{{ 7 * 7 }}</a>', "a&id=b #%20?+é", "__proto__", "x" * 5000]


def publish_odd_texts(project):
    rows = [(case, *pair) for case in TEXTS for pair in zip(TEXTS, TEXTS[::-1], strict=True)]
    table = pl.DataFrame(rows, ["case_id", "reader_id", "label"], orient="row")
    project.load("rankings", table.write_csv())
    project.load(
        "predictions", table.rename({"reader_id": "model"}).with_columns(score=1).write_csv()
    )
    known = [*TEXTS[:3], *[None] * 4]
    project.load(
        "documents",
        pl.DataFrame({"document_id": TEXTS, "text": TEXTS, "known_label": known}).write_csv(),
    )
    matches = {"label_a": TEXTS, "label_b": TEXTS[1:] + TEXTS[:1], "board": TEXTS[0], "winner": "a"}
    days = [f"2024-01-0{day + 1}" for day in range(len(TEXTS))]
    project.load("matches", pl.DataFrame(matches | {"played_at": days}).write_csv())
    project.load("segments", pl.DataFrame({"case_id": TEXTS, "segment": TEXTS}).write_csv())
    ratings = table.drop("label").with_columns(question=pl.lit(TEXTS[1]))
    project.load("ratings", ratings.with_columns(rating=pl.int_range(pl.len()) % 3).write_csv())
    project.run()


@pytest.mark.parametrize("report", ["chromium", "firefox"], indirect=True)
def test_users_text_stays_text(made_once, report):
    made_once(publish_odd_texts)
    report.write("--texts").page.set_viewport_size({"width": 360, "height": 700})
    assert {"#history", "#estimates", "#scores", "#habits"} <= {*report.menu}
    for address in report.menu:
        assert report.go(address).select("main img, main script, a[href='//x']") == []
        assert report.width <= 360, address
    for kind in "case", "reader", "document":
        ids = [row[kind.title()] for row in report.open(f"#{kind}s").saved()]
        assert sorted(ids) == sorted(text.replace("=1+1", "'=1+1") for text in TEXTS)
        links = report.select("td.name a", "node.hash")
        headings = [report.go(link).select("#view h1")[0] for link in links]
        assert sorted(headings) == sorted(f"{kind.title()} {text}" for text in TEXTS)


@pytest.mark.drill
def test_twenty_thousand_cases_are_all_there(project, report):
    project.sql("""
        create table rankings as
        select uuid as case_id, reader_id, 'label ' || (hash(n, reader_id) % 3 + n % 200) as
            label, 1 as rank
        from (select range as n, md5(range::varchar) as uuid from range(20000)), range(6) as
            readers (reader_id)
    """)
    project.run()
    assert report.write().open("#cases").text(".found") == "20,000 rows"
    assert report.path.stat().st_size < 10_000_000
    assert (
        report.click("button", "Last").click("#view tbody a").select("#view h2")[1] == "6 rankings"
    )


def test_past_the_limit_it_keeps_the_most_doubtful_and_gives_the_rest(project, report, monkeypatch):
    monkeypatch.setattr(findings, "MOST_ROWS", 3)
    monkeypatch.setattr(findings, "MOST_RANKED", 8)
    project.sql(VOTES)
    project.run("--analysis", "wide")
    project.sql("update rankings set case_id = case_id + 5")
    project.load(
        "documents",
        "document_id,text,known_label\n" + "".join(f"{n},w{n},k{n}\n" for n in range(5)),
    )
    project.load("matches", "label_a,label_b,winner\na,b,a\nb,c,a\nc,d,a\n")
    project.run("--analysis", "wide", "--max-loss", 1)
    report.write("--analysis", "wide")
    for name, (n, query) in report.page.evaluate("report.leftOut").items():
        if " offset " in query:
            assert len(project.sql(query)) == n, name
        else:  # it gives the rows that are shown too
            assert len(project.sql(query)) >= n + 3, name
    shown = [row[0] for row in report.open("#cases").rows()]
    queue = project.sql(
        "select id from wide.review_queue where kind = 'case' order by priority limit 3"
    )
    assert shown == [case for (case,) in queue]
    assert "leaves out 37" in report.text(".notice")
    assert {*shown} | {row[1] for row in project.sql(report.text(".notice pre"))} == {
        *map(str, range(5, 45))
    }
    assert "no room" in report.open(f"#case?id={shown[2]}").text()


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
