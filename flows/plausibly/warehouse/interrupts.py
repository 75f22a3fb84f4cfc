"""Letting Ctrl-C and SIGTERM reach a query. Python handles them only once DuckDB returns."""

import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Thread, current_thread, main_thread


@contextmanager
def interruptible(interrupt: Callable[[], object]) -> Iterator[None]:
    """Call `interrupt`, from another thread, as soon as either signal arrives."""
    if current_thread() is not main_thread():
        yield
        return
    listener, bell = socket.socketpair()

    def listen() -> None:
        with listener:
            while numbers := listener.recv(64):
                if {*numbers} & {signal.SIGINT, signal.SIGTERM}:
                    interrupt()

    thread = Thread(target=listen, daemon=True)
    thread.start()
    bell.setblocking(False)
    before = signal.set_wakeup_fd(bell.fileno())
    try:
        yield
    finally:
        signal.set_wakeup_fd(before)
        bell.close()
        thread.join()
