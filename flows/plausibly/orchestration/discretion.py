"""Keeping ids, labels and texts out of what Prefect is told.

Our messages begin with counts. Users' text comes later: in quotes, on further lines, or in a
library's words in brackets. So a message is cut at the first of those.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from plausibly.errors import BusyError, InputError, StorageError

_OWN_KINDS = InputError, BusyError, StorageError, ChildProcessError, InterruptedError
_WITHHELD = (
    "… The rest may quote records, and goes only to the warehouse's owner. See --log-records."
)


def without_records(message: str) -> str:
    """Return as much of one of our messages as is sure to quote nothing."""
    start, *rest = re.split('["(\n]', message, maxsplit=1)
    return f"{start.rstrip()} {_WITHHELD}" if rest else start


class RedactedError(Exception):
    """Stands for an error wherever Prefect can see it. It is of the same kind, if that is ours."""

    original: Exception


@contextmanager
def redacting(*, unless: bool) -> Iterator[None]:
    """Raise a `RedactedError` in place of any error."""
    try:
        yield
    except Exception as error:
        if unless or isinstance(error, RedactedError):
            raise
        kind = next((k for k in (*_OWN_KINDS, OSError) if isinstance(error, k)), RuntimeError)
        said = f"{type(error).__name__} {_WITHHELD}"
        if kind in _OWN_KINDS:
            said = without_records(str(error))
        redacted = type(kind.__name__, (RedactedError, kind), {"__module__": kind.__module__})(said)
        redacted.original = error
        raise redacted.with_traceback(error.__traceback__) from None


@contextmanager
def restoring() -> Iterator[None]:
    """Raise the original in place of a `RedactedError`."""
    try:
        yield
    except RedactedError as redacted:
        raise redacted.original from redacted.original.__cause__
