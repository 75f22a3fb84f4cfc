"""Sampling on every core, in threads that can be watched and that stop with their caller."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import Any

# XLA and NumPy release the interpreter's lock, so threads use every core.
THREADS = min(os.cpu_count() or 1, 16)

Watcher = Callable[[int], object]
_WATCHERS: ContextVar[tuple[Watcher, ...]] = ContextVar("watchers", default=())


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Tell the watcher of the sweeps made in this block. It is called from any thread."""
    token = _WATCHERS.set((*_WATCHERS.get(), watcher))
    try:
        yield
    finally:
        _WATCHERS.reset(token)


def report_sweeps(n: int) -> None:
    """Tell the watchers. This raises if the thread's work is no longer wanted."""
    for watcher in _WATCHERS.get():
        watcher(n)


class _Threads(ThreadPoolExecutor):
    def map(self, fn: Callable[..., Any], *iterables: Iterable[Any], **_: object) -> Iterator[Any]:
        """Wait in short spells. Polars' signal handler keeps Ctrl-C from ending an endless wait."""
        futures = deque(self.submit(fn, *arguments) for arguments in zip(*iterables, strict=True))

        def results() -> Iterator[Any]:
            while futures:
                if wait([futures[0]], timeout=0.1).done:
                    yield futures.popleft().result()

        return results()


@contextmanager
def every_core(n: int = THREADS) -> Iterator[ThreadPoolExecutor]:
    """Yield threads. On Ctrl-C or an error the block ends at once, and they soon after."""
    ended = Event()

    def stop_if_ended(_: int) -> None:
        if ended.is_set():
            raise CancelledError

    watchers = (stop_if_ended, *_WATCHERS.get())
    threads = _Threads(n, initializer=_WATCHERS.set, initargs=(watchers,))
    try:
        yield threads
    finally:
        ended.set()
        threads.shutdown(wait=False, cancel_futures=True)
