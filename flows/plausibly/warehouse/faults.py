"""DuckDB's failures, told apart by its words and put in ours."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from plausibly.errors import InputError, StorageError

_DISK_FAULT = re.compile("No space left|quota exceeded|File too large|Input/output error")
_DENIED = re.compile("Permission denied|Read-only file system|Access is denied")
_DAMAGED = re.compile("Corrupt database file|Data Corruption|Failed to deserialize", re.IGNORECASE)
# Linux and macOS say the first two, and Windows the others. Only the last is in its own language.
_LOCKED = re.compile(
    "Conflicting lock is held|Could not set lock .*temporarily unavailable"
    "|File is already open in|being used by another process"
)
_HOLDER = re.compile(r"(?:held|open) in\s+(.*?\(PID \d+\))")


def holder_of(message: str) -> str | None:
    """Return who has the file, if DuckDB's message says that it is locked."""
    if not _LOCKED.search(message):
        return None
    return named[1] if (named := _HOLDER.search(message)) else "another process"


def is_of_storage(error: duckdb.Error) -> bool:
    """Return whether the disk or the file is at fault."""
    return any(words.search(str(error)) for words in (_DISK_FAULT, _DENIED, _DAMAGED))


@contextmanager
def explaining(path: Path) -> Iterator[None]:
    """Turn DuckDB's failures to read or write into a `StorageError`, and let Ctrl-C through."""
    try:
        yield
    except RuntimeError as error:
        if str(error) != "Query interrupted":
            raise
        raise KeyboardInterrupt from None
    except duckdb.Error as error:
        if _DAMAGED.search(str(error)):
            cause = f"{path} is damaged. Restore it from a backup, or load the input into a new one"
        elif _DENIED.search(str(error)):
            cause = f"Work on {path} was not permitted. Check its mode, and that of its folder"
        elif isinstance(error, duckdb.IOException) or _DISK_FAULT.search(str(error)):
            cause = f"Work on {path} stopped at a disk fault. Free some space, or check the disk"
        else:
            raise
        raise StorageError(f"{cause}. ({error})") from error


def refuse_question_mark(path: Path) -> None:
    """Fail at a ? in the folder: DuckDB takes the rest for parameters, and misplaces its log."""
    if "?" in str(folder := path.resolve().parent):
        raise InputError(f"DuckDB can't work in {folder}, as its name has a ?. Rename that folder.")


def refuse_read_only(path: Path) -> None:
    """Fail unless a database can be written there, with its log beside it."""
    for needed in path.resolve().parent, path:
        if needed.exists() and not os.access(needed, os.W_OK):
            raise StorageError(
                f"{needed} is read-only, and this command writes there. Make it writable, or work "
                "on a copy of the warehouse with --db."
            )
