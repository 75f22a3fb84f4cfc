"""Writing files: each appears whole or not at all, and no more readable than the warehouse."""

import logging
import os
import re
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from plausibly.errors import InputError, StorageError

ExportFormat = Literal["parquet", "csv"]

_HIDDEN = ".plausibly-export-"
_ABANDONED_AFTER = 24 * 3600

log = logging.getLogger(__name__)


def refuse_address(option: str, path: Path | str) -> None:
    """Fail if a path is really an address. The message leaves out the rest, and so any password."""
    if address := re.match(r"([a-z][a-z0-9+]+):[/\\]", str(path), re.IGNORECASE):
        raise InputError(f"{option} is a {address[1]}:// address. Name a path on this machine.")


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


@contextmanager
def scratch_in(folder: Path | None) -> Iterator[Path]:
    """Yield a hidden folder that only its owner can enter: in `folder`, or else the system's."""
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        for left in folder.glob(f"{_HIDDEN}*"):  # by a process that was killed
            if left.exists() and left.stat().st_mtime < time.time() - _ABANDONED_AFTER:
                remove(left)
    with TemporaryDirectory(prefix=_HIDDEN, dir=folder) as scratch:
        yield Path(scratch)


def put_copy_in_place(finished: Path, target: Path, original: Path) -> None:
    """Put a copy of the original's data in place, with the mode of any file that it replaces."""
    is_new = not target.exists()
    wanted = (finished if is_new else target).stat()
    group = original.stat().st_gid if is_new else wanted.st_gid
    mode = restrict(finished, wanted.st_mode, group, original)
    if not is_new and mode != stat.S_IMODE(wanted.st_mode):
        log.warning(
            "%s is now mode %o, as no copy is more readable than %s.", target, mode, original
        )
    put_in_place(finished, target)


def restrict(path: Path, mode: int, group: int, original: Path) -> int:
    """Give a path this mode and group, but let in nobody whom the original keeps out."""
    with suppress(OSError):  # not a group of ours
        os.chown(path, -1, group)
    limit = original.stat()
    others = 0o7 if limit.st_mode & stat.S_IROTH else 0
    is_member = path.stat().st_gid == limit.st_gid and limit.st_mode & stat.S_IRGRP
    mode &= 0o700 | (0o70 if is_member else others << 3) | others
    with suppress(PermissionError):  # a colleague's, or a disk without modes
        path.chmod(mode)
    return mode


def remove(path: Path) -> None:
    """Remove a file or folder of Plausibly's, if it is there."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
