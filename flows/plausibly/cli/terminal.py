"""Messages and the progress bar, both on stderr."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from plausibly.wording import legible


class Messages(logging.Handler):
    """Prints the log as plain sentences."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + legible(record.getMessage()), file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[Callable[[float, int], None] | None]:
    """Yield a callback that shows sampling as a bar, or None if stderr is no terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True)
    task = bar.add_task("Sampling")

    def show(done: float, total: int) -> None:
        if not bar.live.is_started and done < total:
            bar.reset(task, total=total)
            bar.start()
        bar.update(task, completed=done)
        if done >= total:
            bar.stop()

    try:
        yield show
    finally:
        bar.stop()
