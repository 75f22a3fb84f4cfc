"""Finding what is damaged in the work folder. It is set aside, and its work is done again."""

import hashlib
import logging
from contextlib import suppress
from pathlib import Path

from plausibly.files import remove

DAMAGED, _SEAL = "damaged", "sha256"

log = logging.getLogger(__name__)


def seal(batch: Path) -> None:
    """Write a checksum of a batch's files beside them."""
    (batch / _SEAL).write_bytes(_checksum(batch))


def is_whole(batch: Path) -> bool:
    """Return whether a batch's files are as they were written."""
    with suppress(OSError):
        return (batch / _SEAL).read_bytes() == _checksum(batch)
    return False


def set_aside(work: Path, path: Path) -> None:
    """Move something into the folder for what is damaged."""
    if not (aside := work / DAMAGED).is_dir():
        remove(aside)
        aside.mkdir()
    remove(aside / path.name)
    path.rename(aside / path.name)
    log.warning("%s was damaged, and is set aside in %s. No result is lost.", path.name, aside)


def make_folder(work: Path, folder: Path) -> None:
    """Make a folder within the work folder, whatever stands in its way."""
    if folder.parent != work:
        make_folder(work, folder.parent)
    if not folder.is_dir():
        if folder.exists() or folder.is_symlink():
            set_aside(work, folder)
        folder.mkdir()


def _checksum(batch: Path) -> bytes:
    digest = hashlib.sha256()
    for file in sorted(batch.glob("*.parquet")):
        digest.update(file.name.encode() + hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest().encode()
