"""No label, id or number is made up: not from a blank, a spelling, a time zone or a lone reader."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import duckdb
import numpy as np
import polars as pl
import pytest

from plausibly.ingest.tables import RANKINGS
from plausibly.warehouse.staging import Staging
from sampler_core.checks import compare
from tests.plausibly.models.test_gold import csv

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)


@pytest.mark.parametrize("code", ["NA", "N/A", "NULL", "None", "nan", "-1"])
@pytest.mark.parametrize(
    ("kind", "header", "column"),
    [
        ("rankings", "case_id,label", "label"),
        ("gold", "case_id,label", "label"),
        ("documents", "document_id,known_label", "known_label"),
    ],
)
def test_a_code_for_a_blank_is_a_label_only_on_request(project, kind, header, column, code):
    file = project.write("day.csv", csv(header, enumerate(["flu", code, "cold"])))
    message = project.refused("load", kind, file)
    assert f"--missing={code}" in message
    assert "--missing ''" in message
    for missing, labels in (code, {"flu", "cold"}), ("", {"flu", "cold", code}):
        project.ok("load", kind, file, f"--missing={missing}")
        assert {label for (label,) in project.sql(f"select {column} from {kind}")} - {
            None
        } == labels


@pytest.mark.parametrize("labels", [["-1", "1"], ["-2", "-1", "0", "1"], ["none", "mild", "Nan"]])
def test_a_scale_and_ordinary_words_are_labels(project, labels):
    project.load("rankings", csv("case_id,label", enumerate(labels)))
    assert {label for (label,) in project.sql("select label from rankings")} == {*labels}


def test_one_and_one_point_zero_are_one_label_and_two_ids(project):
    rows = [
        ("7", "a", "1"),
        ("7", "b", "1.0"),
        ("7", "c", "1"),
        ("7", "d", "1.10"),
        ("7.0", "a", "1.1"),
    ]
    project.load("rankings", csv("case_id,reader_id,label", rows))
    err = project.run().err
    assert 'reading "1.0" as "1"' in err
    assert '"7" and "7.0"' in err
    found = project.sql("select label, irn from plausibilities where case_id = '7' order by 1")
    assert found == [("1", 0.75), ("1.10", 0.25)]


def test_spellings_of_a_board_or_a_category_are_one(project):
    rows = [("x", "y", "a", board) for board in ("code", "Code", "code", "prose")]
    project.load("matches", csv("label_a,label_b,winner,board", rows))
    project.load("labels", "label,category\nflu,virus\ncold,Virus\n")
    project.load("rankings", "case_id,label\na,flu\na,cold\n")
    assert 'one board, reading "Code" as "code"' in project.run().err
    boards = project.sql("select distinct board, n_matches from leaderboard order by 1")
    assert boards == [("all", 4), ("code", 3), ("prose", 1)]
    assert project.sql("select plausibility from category_plausibilities") == [(1,)]


def test_an_instant_in_a_table_is_one_case_in_every_time_zone(project):
    project.sql(
        f"create table rankings as select timestamptz '{NOON}' as case_id, 'r' as reader_id, "
        "'flu' as label, 1 as rank"
    )
    for zone in "Asia/Tokyo", "America/Lima":
        with duckdb.connect(project.db) as connection:
            connection.execute("set TimeZone = ?", [zone])
            rows = Staging(connection, "main", project.folder).read(RANKINGS)
            ids = connection.sql(f"select case_id from {rows}").fetchall()
        assert ids == [("2026-03-01 12:00:00+00",)]


def test_an_instant_in_a_file_is_one_case_in_every_time_zone(project):
    for zone in "Asia/Tokyo", "America/Lima":
        row = {"case_id": NOON.astimezone(ZoneInfo(zone)), "reader_id": zone, "label": "flu"}
        frame = pl.DataFrame([row]).with_columns(pl.col("case_id").dt.convert_time_zone(zone))
        frame.write_parquet("day.parquet")
        project.ok("load", "rankings", "day.parquet")
    assert project.sql("select count(distinct case_id), count(*) from rankings") == [(1, 2)]


def test_a_lone_judge_has_no_accuracy(project):
    project.load(
        "rankings", csv("case_id,reader_id,label", [(n, "judge", n % 3) for n in range(40)])
    )
    matches = [("x", "y", "a", "judge"), ("y", "z", "a", "judge")] * 8
    project.load("matches", csv("label_a,label_b,winner,reader_id", matches))
    project.run("--learn")
    query = "select source, accuracy, low, high, flag from reader_quality order by 1"
    assert project.sql(query) == [("matches", *[None] * 4), ("rankings", *[None] * 4)]
    assert project.sql("select distinct probability from label_confusions") == [(None,)]
    assert project.sql("from reader_confusions") == []
    project.ok("report")

    project.load(
        "gold", csv("case_id,label", [(n, n % 3 if n < 15 else "other") for n in range(20)])
    )
    project.run()
    ((accuracy,),) = project.sql("select accuracy from reader_quality where source = 'rankings'")
    assert accuracy == pytest.approx(0.75)


def test_a_check_on_too_few_cases_is_called_unchecked(project):
    rows = [(case, reader, case % 2) for case in range(30) for reader in range(3)]
    project.load("rankings", csv("case_id,reader_id,label", rows))
    project.load("gold", "case_id,label\n0,0\n")
    project.run()
    project.ok("report")
    page = (project.folder / "report.html").read_text("utf-8")
    assert "1 check of the fit had too few cases to tell" in page
    assert "Checks passed" not in page


@pytest.mark.parametrize(("errors", "passed"), [(2.99, True), (3.01, False)])
def test_a_check_passes_within_three_standard_errors(errors, passed):
    claimed = np.full(100, 0.5)
    check = compare("any", claimed, claimed + errors * 0.05, claimed / 2)
    assert (check.se, check.passed) == (pytest.approx(0.05), passed)


def test_groups_that_never_met_have_no_common_rank(project):
    rows = [("p", "q", "a")] * 30 + [("x", "y", "a"), ("x", "y", "b"), ("y", "z", "a")] * 3
    project.load("matches", csv("label_a,label_b,winner", rows))
    project.run()
    assert project.sql("select distinct rank, p_best, score from leaderboard") == [(None,) * 3]
    ranks = dict(project.sql("select label, group_rank from leaderboard"))
    assert (ranks["p"], ranks["q"], ranks["z"]) == (1, 2, 3)
    project.ok("report")
    assert "to be the best" not in (project.folder / "report.html").read_text("utf-8")


def test_a_case_that_moves_into_a_tie_has_changed(project):
    project.load("rankings", "case_id,reader_id,label\na,1,cold\nb,1,flu\n")
    project.run()
    project.load("rankings", "case_id,reader_id,label\na,2,flu\n")
    project.run()
    changes = "select id, old_label, new_label, round(old_certainty, 2), round(new_certainty, 2)"
    assert project.sql(f"{changes} from label_changes(1, 2)") == [("a", "cold", "cold", 0.75, 0.5)]
    assert project.sql(f"{changes} from label_changes(2, 1)") == [("a", "cold", "cold", 0.5, 0.75)]
