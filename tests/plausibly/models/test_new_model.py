"""A model from outside: a copy of the source, the files in toy/, and one line in the list."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from tests.conftest import ROOT
from tests.plausibly.pipeline.test_interruptions import RUN

pytestmark = pytest.mark.slow

BALLOTS = "question,voter,choice\ntea,1,yes\ntea,2,yes\ntea,3,no\ncake,1,no\nsoup,1,yes\n"
COUNTS = "select question, choice, votes, base_rate from vote_counts order by all"


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Run Python on the extended source."""
    copy = tmp_path_factory.mktemp("source")
    for folder in "flows", "sql":
        shutil.copytree(ROOT / folder, copy / folder)
    shutil.copytree(Path(__file__).with_name("toy"), copy, dirs_exist_ok=True)
    registry = copy / "flows" / "plausibly" / "models" / "registry.py"
    line = '    "plausibly.models.votes:Votes",\n'
    registry.write_text(registry.read_text("utf-8").replace('",\n]\n', f'",\n{line}]\n', 1))

    def python(*arguments, code=0):
        done = subprocess.run(
            [sys.executable, *arguments],
            env=os.environ | {"PYTHONPATH": str(copy / "flows")},
            capture_output=True,
            text=True,
        )
        assert done.returncode == code, done.stderr
        return done.stdout + done.stderr

    return python


def test_it_loads_runs_keeps_history_and_exports(python, study):
    def plausibly(*arguments, code=0):
        return python("-m", "plausibly", *arguments, code=code)

    plausibly("load", "ballots", study.write("ballots.csv", BALLOTS))
    study.sql("insert into ballots values (null, 'stray', 'yes')")
    assert "3 questions to count" in plausibly("status")
    said = plausibly("run", "--direct")
    for words in "4 cases fitted", "3 questions counted", "Left out 1 ballot":
        assert words in said
    first = [("cake", "no", 1, 0.4), ("soup", "yes", 1, 0.6), ("tea", "no", 1, 0.4)]
    assert study.sql(COUNTS) == [*first, ("tea", "yes", 2, 0.6)]

    # The base rates stay as they were, so only two questions are counted again, with those stored.
    study.sql("update ballots set question = 'cake' where question = 'tea' and voter = '2'")
    said = plausibly("run", "--direct", "--only=votes", "--export=out")
    assert "Fitting 2 questions" in said
    assert "Fitting 5 ballots" not in said
    assert study.sql(COUNTS) == sorted([*first, ("cake", "yes", 1, 0.6), ("tea", "yes", 1, 0.6)])
    assert pl.read_parquet("out/vote_counts.parquet").drop("run_id").rows() == study.sql(COUNTS)
    history = "select question, since_run, until_run from _plausibly.polls order by all"
    assert study.sql(history) == [
        *(("cake", 1, 2), ("cake", 2, None), ("soup", 1, None), ("tea", 1, 2), ("tea", 2, None))
    ]

    study.write("plausibly.toml", "head-start = 10")
    assert "head-start 0 → 10: refitting 3 questions" in plausibly("run", "--direct")
    assert study.sql("select min(votes), count(*) from vote_counts") == [(11, 5)]
    assert "--head-start is" in plausibly("run", "--direct", "--head-start=-1", code=2)
    plausibly("prune", "--keep=1")
    assert study.sql("select distinct since_run from _plausibly.tallies") == [(3,)]

    study.sql("delete from ballots")
    assert "3 of 3 published questions would vanish" in plausibly("run", "--direct", code=2)


def test_it_resumes(python, project):
    python("-m", "plausibly", "load", "ballots", project.write("ballots.csv", BALLOTS))
    for _ in range(2):  # once after learning, and once after a question
        python("-c", RUN, "plausibly.pipeline.jobs.Job", "keep", "die", code=-signal.SIGKILL)
    said = python("-c", RUN, "plausibly.pipeline.run", "check", "go on")
    assert "an earlier run sampled 5 of them" in said
    assert "an earlier run sampled 1 of them" in said
    assert project.sql("select count(*), sum(votes) from vote_counts") == [(4, 5)]


def test_its_options_are_parameters_of_the_flow(python):
    code = "import plausibly; print(*plausibly.refresh.parameters.properties)"
    assert {"head_start", "ballots"} <= {*python("-c", code).split()}
