"""A run skips staging only where staging would find just what the last run found."""

import subprocess
import sys

import pytest

COUNTS = "cases_fitted, cases_reused, cases_removed, rankings_rejected, device"


def imports_jax(project, *options):
    code = "import sys; from plausibly.cli import main; main(); print('jax' in sys.modules)"
    command = [sys.executable, "-c", code, "run", "--direct", *options]
    return subprocess.check_output(command, cwd=project.folder, text=True).split()[-1] == "True"


def test_a_run_with_nothing_to_do_is_recorded_and_loads_no_sampler(published):
    before = published.numbers()
    assert not imports_jax(published)
    assert published.last_run(f"run_id, {COUNTS}") == (2, 0, 4, 0, 0, "cpu")
    assert published.numbers() == before
    assert imports_jax(published, "--strict")


@pytest.mark.parametrize(
    ("change", "counts"),
    [
        ("update rankings set rank = 3 - rank where case_id = 'a' and reader_id = 'r1'", (1, 3, 0)),
        ("update rankings set label = 'mumps' where case_id = 'c'", (1, 3, 0)),
        ("delete from rankings where case_id = 'c'", (0, 3, 1)),
        ("update rankings set weight = 2 where case_id = 'c'", (1, 3, 0)),
        ("insert into labels (label) values ('gout')", (4, 0, 0)),
    ],
)
def test_a_change_is_seen_and_counted_once(published, change, counts):
    published.run()
    published.sql(change)
    published.run()
    assert published.last_run(COUNTS)[:3] == counts
    for _ in range(2):
        published.run()
        assert published.last_run(COUNTS)[:3] == (0, sum(counts[:2]), 0)


def test_warnings_of_the_input_are_repeated_and_those_of_one_run_are_not(published):
    published.sql("insert into labels (label) values ('gout')")
    published.sql("insert into rankings (case_id, label, rank) values ('a', 'flue', 1)")
    for is_first in True, False, False:
        said = published.run().err
        assert 'label "flue" is not in the catalogue' in said
        assert ("The catalogue has gone from" in said) == is_first
        assert published.last_run("rankings_rejected") == (1,)
    assert "without --strict" in published.refused("run", "--direct", "--strict")


def test_a_full_run_refits_and_the_next_does_not(published):
    for options, fitted in (["--full"], 4), ([], 0):
        published.run(*options)
        assert published.last_run("cases_fitted") == (fitted,)
