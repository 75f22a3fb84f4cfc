"""Keeping ids, labels and texts out of what Prefect is told.

Our messages begin with counts. Users' text comes later: in quotes, on further lines, or in a
library's words in brackets. So a message is cut at the first of those.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from plausibly.errors import BusyError, InputError, StorageError

_OURS = InputError, BusyError, StorageError, ChildProcessError, InterruptedError
_WITHHELD = (
    "… The rest may quote records, and goes only to the warehouse's owner. See --log-records."
)


def without_records(message: str) -> str:
    """Return as much of one of our messages as is sure to quote nothing."""
    start, *rest = re.split('["(\n]', message, maxsplit=1)
    return f"{start.rstrip()} {_WITHHELD}" if rest else start


class Veiled(Exception):  # noqa: N818
    """Stands for an error wherever Prefect can see it. It is of the same kind, if that is ours."""

    error: Exception


@contextmanager
def veiling(*, unless: bool = False) -> Iterator[None]:
    """Raise a `Veiled` in place of any error."""
    try:
        yield
    except Exception as error:
        if unless or isinstance(error, Veiled):
            raise
        kind = next((its for its in (*_OURS, OSError) if isinstance(error, its)), RuntimeError)
        said = (
            without_records(str(error)) if kind in _OURS else f"{type(error).__name__} {_WITHHELD}"
        )
        veiled = type(kind.__name__, (Veiled, kind), {"__module__": kind.__module__})(said)
        veiled.error = error
        raise veiled.with_traceback(error.__traceback__) from None


@contextmanager
def unveiling() -> Iterator[None]:
    """Raise the error itself again."""
    try:
        yield
    except Veiled as veiled:
        raise veiled.error from veiled.error.__cause__
