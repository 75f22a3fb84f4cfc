"""Progress, sent as log records so that a step need not know whether anything shows it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)
log.propagate = False


@contextmanager
def sampling(n_cases: int) -> Iterator[None]:
    """Mark the stretch in which this many cases are sampled."""
    log.info("start", extra={"cases": n_cases})
    try:
        yield
    finally:
        log.info("stop")


def advance(n_cases: int) -> None:
    """Report that more cases are done."""
    log.info("advance", extra={"cases": n_cases})
