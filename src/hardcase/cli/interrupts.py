"""Ctrl-C. A command survives `kill -9`, so it simply ends, unless a search has something to freeze.

An exception would not do: one that is raised during an import is often swallowed, or turned into another.
"""

import contextlib
import os
import signal
from collections.abc import Iterator

_SHOW_CURSOR = b"\x1b[?25h"


def install() -> None:
    signal.signal(signal.SIGINT, _end)
    signal.signal(signal.SIGTERM, _terminate)


@contextlib.contextmanager
def winding_up() -> Iterator[None]:
    """Within this, Ctrl-C cancels the event loop's work first."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        _end()
    finally:
        signal.signal(signal.SIGINT, before)


def _end(*_: object) -> None:
    """Waits for no thread. The workers end by themselves once this process is gone."""
    try:
        if os.isatty(1):
            os.write(1, _SHOW_CURSOR)
        os.write(2, b"Interrupted. The same command goes on from here.\n")
    finally:
        os._exit(130)


def _terminate(*_: object) -> None:
    """A scheduler's SIGTERM is its Ctrl-C. It may come twice, and the second must not cut the first short."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.raise_signal(signal.SIGINT)
