"""Atomic writes: a file appears whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from plausibly.errors import StorageError

ExportFormat = Literal["parquet", "csv"]


@contextmanager
def atomic_write(target: Path) -> Iterator[Path]:
    """Yield a path for a file or a folder of files, which then becomes `target` by one rename."""
    unfinished = target.with_name(f"{target.name}.part")
    remove(unfinished)
    try:
        yield unfinished
        put_in_place(unfinished, target)
    except OSError as error:
        raise StorageError(
            f"{target} can't be written. Free some space, or check the disk. ({error})"
        ) from error
    finally:
        remove(unfinished)


def put_in_place(finished: Path, target: Path) -> None:
    """Rename, once the bytes are on the disk: after a power cut the name could outlive them."""
    for path in finished.iterdir() if finished.is_dir() else [finished]:
        with path.open("rb+") as file:
            os.fsync(file.fileno())
    finished.replace(target)


def remove(path: Path) -> None:
    """Remove a file or folder of Plausibly's, if it is there."""
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
