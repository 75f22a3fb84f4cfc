"""Messages and the progress bar, both on stderr."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from plausibly import progress


class Messages(logging.Handler):
    """Prints the log as plain sentences."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)


class _Bar(logging.Handler):
    def __init__(self) -> None:
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        super().__init__()
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        self.bar = Progress(*columns, console=Console(stderr=True), transient=True)
        self.task = self.bar.add_task("Sampling")

    def emit(self, record: logging.LogRecord) -> None:
        amount = getattr(record, "amount", 0)
        if record.msg == "start":
            self.bar.reset(self.task, total=amount)
            self.bar.start()
        elif record.msg == "advance":
            self.bar.advance(self.task, amount)
        else:
            self.bar.stop()


@contextmanager
def progress_bar() -> Iterator[None]:
    """Show sampling as a bar, if stderr is a terminal."""
    progress.log.handlers = [_Bar()] if sys.stderr.isatty() else []
    try:
        yield
    finally:
        progress.log.handlers = []
