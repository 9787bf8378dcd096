"""A progress line for work that keeps someone waiting at a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_line_is_taken = ContextVar("line_is_taken", default=False)


@contextmanager
def progress(label: str, total: float, patience: float = 1.5) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the amount done. Of nested jobs, only the outermost shows."""
    if _line_is_taken.get() or sys.stderr is None or not sys.stderr.isatty():
        yield lambda done: None
        return
    due = time.monotonic() + patience
    shown = False

    def update(done: float) -> None:
        nonlocal due, shown
        if time.monotonic() >= due:
            print(f"\r{label}: {done / total:.0%}\x1b[K", end="", file=sys.stderr, flush=True)
            due = time.monotonic() + 0.1
            shown = True

    token = _line_is_taken.set(True)
    try:
        yield update
    finally:
        _line_is_taken.reset(token)
        if shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
