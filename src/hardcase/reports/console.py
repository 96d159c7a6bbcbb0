"""The one console that displays and log lines share."""

import contextlib
import logging
import sys
import time
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import Progress

# Markup is off because names and error messages come from users and models. A log is never wrapped.
console = Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 200)


def say(text: str, style: str | None = None) -> None:
    console.print(text, style=style, soft_wrap=True)


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), "yellow" if record.levelno >= logging.WARNING else None)


def show_logs() -> None:
    """A terminal shows progress live, so it gets only the warnings. A log gets plain lines."""
    log = logging.getLogger("hardcase")
    log.handlers, log.propagate = [_Handler()], False
    log.setLevel(logging.WARNING if console.is_terminal else logging.INFO)


@contextlib.contextmanager
def progress(title: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call with the steps done and their total: a bar, or a line now and then."""
    if console.is_terminal:
        with Progress(console=console, transient=True, refresh_per_second=4) as bar:
            task = bar.add_task(title, total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
        return
    last = time.monotonic()

    def report(done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last > 15:
            last = time.monotonic()
            say(f"{title}: {done:,} of {total:,}")

    yield report
