"""Progress, sent as log records so that a step need not know whether anything shows it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)
log.propagate = False


@contextmanager
def sampling(n: int) -> Iterator[None]:
    """Mark the stretch in which this many cases or documents are sampled."""
    log.info("start", extra={"amount": n})
    try:
        yield
    finally:
        log.info("stop")


def advance(n: float) -> None:
    """Report that more are done."""
    log.info("advance", extra={"amount": n})
