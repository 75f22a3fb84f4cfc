"""The last release, taken from the repository's history, as a baseline for whole commands."""

import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path

COMMIT = "b56fe32"  # version 0.1.0


def unpack_release(folder: Path) -> tuple[object, ...]:
    """Return the command that runs the release, on the same libraries as this checkout."""
    command = "git", "-C", Path(__file__).parents[1], "archive", COMMIT
    archive = subprocess.run(command, capture_output=True, check=False)
    if archive.returncode:
        raise SystemExit(f"This checkout lacks the commit {COMMIT}. Clone the whole history.")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    packages = os.pathsep.join(map(str, (folder, folder / "flows")))
    # -P keeps the working directory, and so this checkout's packages, off the path.
    return "env", f"PYTHONPATH={packages}", sys.executable, "-P", "-m", "plausibly"
