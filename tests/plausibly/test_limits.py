"""Past a limit the refusal is clear, and needs less than 4 GB."""

import gzip
import json
import subprocess
import sys

import pytest

from tests.plausibly.ingest.formats import as_workbook

pytestmark = pytest.mark.slow

pytest.importorskip("resource")

CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_DATA, (4 * 10**9, 4 * 10**9))
from plausibly.cli import main
from plausibly.pipeline import workers
workers._JOBS_AT_ONCE = 1  # so that no later batch can overtake the first
main()
"""


def refusal(*arguments):
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, *arguments], capture_output=True, text=True
    )
    assert done.returncode == 2, done.stderr
    return done.stderr


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.csv.gz", lambda: gzip.compress(b"a\n" * 2**22) * 1024, "1,073,741,824 bytes"),
        ("x.json", lambda: "[" * 10**7, "nested more than 200"),
        ("x.jsonl", lambda: "".join(json.dumps({n: 1}) for n in range(30_000)), "20,000 keys"),
        (
            "x.xlsx",
            lambda: as_workbook(lambda s: s.write("XFD1048576", 1), x=[["label"]]),
            "stray cells",
        ),
    ],
    ids=["gzip", "nesting", "keys", "sheet"],
)
def test_a_file(project, name, content, message):
    assert message in refusal("load", "rankings", project.write(name, content()))
    assert not project.db.exists()


@pytest.mark.parametrize(
    ("columns", "n_rows", "message"),
    [
        ("range // 2, range, range % 2, 1", 25_000, "labels times its draws"),
        ("1, range, range, 1", 20_000, "5,000,000 terms"),
        ("1, range, range // 2, 1e9", 3, "5,000,000 terms"),
        pytest.param(
            "range // 2, if(range % 2, range // 2000, range % 2000 + 2000), range % 2, 1",
            2_000_002,
            "limit is 2,000,000",
            marks=pytest.mark.drill,
        ),
    ],
    ids=["labels", "ranking", "tie", "rankings"],
)
def test_a_case_stops_the_run_before_others_are_sampled(project, columns, n_rows, message):
    project.sql(f"""
        create table rankings (case_id text, reader_id int, label int, rank int, weight bigint);
        insert into rankings select 'huge', {columns} from range({n_rows});
        insert into rankings select range, 1, 1, 1, 1 + range % 9 from range(40000);
    """)
    found = refusal("run", "--direct")
    assert 'Case "huge" is too large' in found
    assert message in found
    assert list(project.folder.glob("*.work/sampled/*/*/fits*")) == []
