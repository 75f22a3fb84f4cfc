"""Kills, full disks and damage, on the whole dermatology study. `make drills` runs these."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import pytest

from tests.plausibly.test_faults import DAMAGE, leave_unpublished

pytestmark = pytest.mark.drill

RUN = [sys.executable, "-m", "plausibly", "run", "--direct", "--reliability=3"]
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
KINDS = "lock", "*.start.json", "staged/*", "sampled/*/*/*.parquet", "sampled/*/*/sha256"


class Drill:
    """A published study, and what it shows before and after a run that refits every case."""

    def __init__(self, project, dermatology):
        self.project, self.saved = project, project.folder / "saved"
        for kind in "labels", "rankings":
            project.ok("load", kind, dermatology / f"{kind}.csv")
        project.run()
        shutil.copyfile(project.db, self.saved)
        self.old = self.shown()
        project.run("--reliability", 3)
        self.new = self.shown()

    def shown(self):
        views = "plausibilities", "case_labels"
        queries = [f"select * exclude run_id from {view} order by all" for view in views]
        last = "select arg_max(settings.reliability, run_id) from runs where status = 'published'"
        return [self.project.sql(query) for query in [*queries, last]]

    def start(self):
        work = Path(f"{self.project.db}.work")
        shutil.rmtree(work, ignore_errors=True)
        shutil.copyfile(self.saved, self.project.db)
        return subprocess.Popen([*RUN, f"--db={self.project.db}"], **QUIET)

    def wait_until_sampled(self, process):
        sampled = Path(f"{self.project.db}.work", "sampled", "main")
        while process.poll() is None and all(batch.suffix for batch in sampled.glob("*")):
            time.sleep(0.002)

    def recover(self):
        """Return whether the broken run had published. The next one must."""
        shown = self.shown()
        assert shown in (self.old, self.new)
        self.project.run("--reliability", 3, "--db", self.project.db)
        assert self.shown() == self.new
        return shown == self.new


def test_kills_at_twenty_moments(project, dermatology):
    drill = Drill(project, dermatology)
    began, process = time.monotonic(), drill.start()
    drill.wait_until_sampled(process)
    sampling = time.monotonic() - began
    process.communicate()
    publishing = time.monotonic() - began - sampling

    published = []
    for is_late, span in (False, sampling), (True, publishing):
        for tenth in range(10):
            with drill.start() as process:
                if is_late:
                    drill.wait_until_sampled(process)
                time.sleep(span * (tenth + 0.5) / 10)
                process.kill()
            published.append(drill.recover())
    print(
        f"\n{published.count(False)} kills left the old results, {published.count(True)} the new."
    )
    assert len(set(published[10:])) == 2, "the later kills should fall on both sides of the commit"


def test_a_full_disk(project, dermatology):
    if not (disk := os.environ.get("SMALL_DISK")):
        pytest.skip("set SMALL_DISK to a folder on a disk of 32 to 256 MB, which this test fills")
    assert shutil.disk_usage(disk).total <= 2**28
    drill, outcomes = Drill(project, dermatology), []
    for kilobytes in 0, 16, 150, 400, 800, 1500, 3000, 20_000:
        with tempfile.TemporaryDirectory(dir=disk) as folder:
            project.db, ballast = Path(folder, "warehouse.duckdb"), Path(folder, "ballast")
            room = drill.saved.stat().st_size + 1024 * kilobytes
            ballast.write_bytes(bytes(shutil.disk_usage(disk).free - room))
            with drill.start() as process:
                _, message = process.communicate()
            assert "Traceback" not in message
            assert process.returncode == 0 or "space" in message.splitlines()[-1]
            ballast.unlink()
            outcomes.append((kilobytes, process.returncode, drill.recover()))
    print(f"\nKilobytes free, exit status, published: {outcomes}")
    assert {(status, published) for _, status, published in outcomes} == {(1, False), (0, True)}


def test_each_kind_of_file_in_the_work_folder_damaged_in_each_way(
    project, dermatology, monkeypatch
):
    drill = Drill(project, dermatology)
    shutil.copyfile(drill.saved, project.db)
    work = leave_unpublished(project, monkeypatch, "--reliability", 3)
    left = work.rename(project.folder / "as left")
    for pattern, damage in product(KINDS, DAMAGE.values()):
        shutil.rmtree(work, ignore_errors=True)
        shutil.copytree(left, work)
        shutil.copyfile(drill.saved, project.db)
        damage(next(work.glob(pattern)))
        project.ok("status")
        assert not drill.recover()
