"""Writes to a terminal that may be gone, and keeps other people's text from acting on it."""

import contextlib
import io
import os
import sys
import threading
from collections.abc import Iterator
from typing import Any, TextIO

QUICK = 0.7
"""Seconds that work may take before it shows its progress."""


def printable(text: str) -> str:
    """Spells out control characters, so that a kernel's name cannot move the cursor or fake a line."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


def write_utf8() -> None:
    """For output that a program will read, whatever the locale."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")


class _UnreadOutput(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def outlive_the_reader() -> None:
    """From now on, what is printed after a pipe's reader has left is dropped, and the command goes on."""
    if isinstance(old := sys.stdout, io.TextIOWrapper):
        output = io.BufferedWriter(_UnreadOutput(old.fileno(), "w", closefd=False))
        by_line = bool(old.line_buffering or old.write_through)
        sys.stdout = io.TextIOWrapper(output, old.encoding, old.errors, line_buffering=by_line)


def silence(stream: TextIO) -> None:
    """Or Python would fail again as it flushes a broken stream at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextlib.contextmanager
def standard_error() -> Iterator[TextIO]:
    """A closed or broken standard error costs what we would have said, and never the exit status."""
    try:
        yield sys.stderr or io.StringIO()
        print(end="", file=sys.stderr or io.StringIO(), flush=True)
    except OSError:
        silence(sys.stderr)


def tell(message: str) -> None:
    """Prints one of our own lines, which the prefix sets apart from the program's."""
    with standard_error() as stream:
        for line in message.split("\n"):
            print("interop-prof:", printable(line), file=stream)


@contextlib.contextmanager
def working(what: str, beside: TextIO | None = None) -> Iterator[None]:
    """Shows that long work goes on. Quick work shows nothing, and neither does a pipe.

    `beside` is where the work writes. Lines on a terminal, or in a pager, show progress by themselves.
    """
    if not (sys.stderr and sys.stderr.isatty()) or (beside and (beside.isatty() or not beside.seekable())):
        yield
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = (SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn())
    progress = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    progress.add_task(printable(what), total=None)
    timer = threading.Timer(QUICK, progress.start)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
        if progress.live.is_started:
            progress.stop()
