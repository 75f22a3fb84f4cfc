"""Cleaning only the cases that changed gives just what cleaning them all gives."""

from itertools import combinations, combinations_with_replacement, product

import numpy as np
import pytest

from plausibly.models.rankings.options import RankingOptions
from plausibly.models.rankings.stage import stage_rankings
from plausibly.pipeline.stage import open_staging
from plausibly.settings import Settings
from plausibly.warehouse.connection import Warehouse
from plausibly.warehouse.migrations import migrate

LABELS = "flu", "cold", "gout", "Flu"
COLUMNS = "case_id, reader_id, round, label, rank, weight"
EDITS = [
    "delete from rankings where case_id = '{case}'",
    "delete from rankings where case_id = '{case}' and reader_id = 'r0'",
    "update rankings set weight = 2 where case_id = '{case}'",
    "update rankings set weight = -1 where case_id = '{case}' and reader_id = 'r1'",
    "update rankings set weight = null",
    "update rankings set reader_id = 'r' || (1 - reader_id[2]::int) where case_id = '{case}'",
    f"insert into rankings ({COLUMNS}) values ('{{case}}', 'r0', 'again', '{{label}}', 1, null)",
    f"insert into rankings ({COLUMNS}) values ('new {{case}}', 'r1', null, '{{label}}', 1, null)",
    f"insert into rankings ({COLUMNS}) values (null, 'r1', null, '{{label}}', 1, null)",
    "update rankings set label = 'Flu' where label = 'flu' and case_id < '{case}'",
    "update rankings set label = 'mumps' where label = '{label}' and case_id = '{case}'",
]
HELD = "select {} from _plausibly.{} where analysis = '{}' and until_run is null order by all"
SHOWN = {
    "rankings": "* exclude (analysis, since_run)",
    "rejects": "* exclude (analysis, since_run)",
    "fits": "case_id, content_hash",
}


@pytest.fixture
def run_both(project, monkeypatch):
    """Runs the study as a long one and as a short one, and compares all that they cleaned."""

    def run(*options):
        found = []
        for analysis, part_rows in ("long", 16), ("short", 2**18):
            monkeypatch.setattr("plausibly.warehouse.saved.PART_ROWS", part_rows)
            said = project.run("--analysis", analysis, "--max-loss", 1, *options).err
            held = [project.sql(HELD.format(c, table, analysis)) for table, c in SHOWN.items()]
            found.append((said, held))
        assert found[0] == found[1]
        return found[0][0]

    return run


def votes(random):
    rows = (f"{case},r{reader},{random.choice(LABELS)}\n" for case in range(9) for reader in (0, 1))
    return "case_id,reader_id,label\n" + "".join(rows)


@pytest.mark.slow
def test_after_any_edits(project, run_both):
    random = np.random.default_rng(0)
    project.load("rankings", votes(random))
    run_both()
    for edits in np.array_split(random.permutation(EDITS), 5):
        for edit in edits:
            project.sql(edit.format(case=random.integers(9), label=random.choice(LABELS)))
        run_both()
    run_both("--reliability", 2)


def test_an_unchanged_case_is_taken_from_history_unless_the_run_is_full(project, monkeypatch):
    monkeypatch.setattr("plausibly.warehouse.saved.PART_ROWS", 16)
    project.load("rankings", votes(np.random.default_rng(0)).lower())
    project.run()
    project.sql("update _plausibly.cleaned_cases set n_units = 100 where case_id = '3'")
    project.sql("delete from rankings where case_id = '0'")
    assert "114 rankings usable" in project.ok("status").out
    project.ok("report", "--output", "page.html")

    monkeypatch.setattr("plausibly.warehouse.saved.PART_ROWS", 2**18)
    project.run("--full")
    assert "16 rankings usable" in project.ok("status").out


def test_what_an_omission_means_is_judged_from_the_unchanged_cases_too(project, run_both):
    random = np.random.default_rng(0)
    pairs = (random.choice(6, 2, replace=False) for _ in range(200))
    rows = [
        f"big,r{reader},label {label},{rank}\n"
        for reader, pair in enumerate(pairs)
        for rank, label in enumerate(sorted(pair), start=1)
    ]
    project.load("rankings", "case_id,reader_id,label,rank\n" + "".join(rows))
    run_both("--omitted", "below")
    project.sql("insert into rankings (case_id, label, rank) values ('small', 'label 0', 1)")
    assert "200 rankings each list a few" in run_both()


def test_cases_that_differ_have_different_hashes(project):
    """Every two rankings of four labels, and every four triples of six, some alike in each pair."""
    gapless = (p for p in product(range(5), repeat=4) if {*p} | {0} == {*range(max(p) + 1)})
    rankings = [places for places in gapless if any(places)]
    triples = [[int(n in triple) for n in range(6)] for triple in combinations(range(6), 3)]
    cases = [*combinations_with_replacement(rankings, 2), *combinations(triples, 4)]
    rows = (
        f"{number},{reader},label {label},{place}\n"
        for number, case in enumerate(cases)
        for reader, places in enumerate(case)
        for label, place in enumerate(places)
        if place
    )
    project.load("rankings", "case_id,reader_id,label,rank\n" + "".join(rows))
    with Warehouse.at(project.db).open() as connection:
        migrate(connection)
        staging = open_staging(connection, Settings(), project.folder)
        units = stage_rankings(staging, RankingOptions(learn=False, omitted="below")).infer.units
        found = connection.sql(f"select count(distinct content_hash) from {units.rows}").fetchall()
    assert found == [(len(cases),)]
