"""Writes to a terminal that may be gone, and keeps other people's text from acting on it."""

import contextlib
import io
import os
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator
from typing import Any, TextIO, TypeVar

QUICK = 0.7
"""Seconds that work may take before it shows its progress."""
Item = TypeVar("Item")


def printable(text: str) -> str:
    """Spells out control characters, so that a kernel's name cannot move the cursor or fake a line."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


def write_utf8() -> None:
    """For output that a program will read, whatever the locale."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")


class _Output(io.FileIO):
    outlives_reader = False

    def write(self, data: Any) -> int:
        if self.isatty() or not self.seekable():
            end_progress()  # Lines on a terminal, or in a pager, show progress by themselves.
        try:
            return super().write(data)
        except BrokenPipeError:
            if not self.outlives_reader:
                raise
            return len(data)


def take_standard_output(outlive_reader: bool) -> None:
    """With `outlive_reader`, what is printed after a pipe's reader has left is dropped."""
    if isinstance(old := sys.stdout, io.TextIOWrapper):
        output = _Output(old.fileno(), "w", closefd=False)
        output.outlives_reader = outlive_reader
        by_line = bool(old.line_buffering or old.write_through)
        sys.stdout = io.TextIOWrapper(
            io.BufferedWriter(output), old.encoding, "replace", line_buffering=by_line
        )


def silence(stream: TextIO) -> None:
    """Or Python would fail again as it flushes a broken stream at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextlib.contextmanager
def standard_error() -> Iterator[TextIO]:
    """A closed or broken standard error costs what we would have said, and never the exit status."""
    with _progress.lock:
        _progress.draw("")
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


class _Progress:
    """One line on standard error, which is erased before anything else is written to the terminal."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.tasks: list[str] = []
        self.measures: list[Callable[[], str]] = []
        self.ended = threading.Event()
        self._line = ""

    def show_until(self, ended: threading.Event) -> None:
        began, pause = time.monotonic(), QUICK
        while not ended.wait(pause):
            with self.lock:
                if not ended.is_set() and _is_in_the_foreground():
                    facts = [f"{time.monotonic() - began:.0f} s", *(each() for each in self.measures[:])]
                    self.draw(f"interop-prof: {printable(self.tasks[-1])} ({', '.join(filter(None, facts))})")
            pause = 0.2

    def draw(self, line: str) -> None:
        """With wrapping turned off, since only one row can be erased."""
        if line != self._line:
            self._line = line
            with contextlib.suppress(OSError):
                os.write(2, os.fsencode(f"\r\x1b[K\x1b[?7l{line}\x1b[?7h" if line else "\r\x1b[K"))


_progress = _Progress()


def _is_in_the_foreground() -> bool:
    try:
        return os.tcgetpgrp(2) == os.getpgrp()
    except OSError:  # The terminal does not control this process.
        return True


@contextlib.contextmanager
def working(what: str) -> Iterator[None]:
    """Shows that long work goes on, but only on a terminal. Work within other work shares its clock."""
    if not (sys.stderr and sys.stderr.isatty()) or os.environ.get("TERM") == "dumb":
        yield
        return
    with _progress.lock:
        if not _progress.tasks:
            _progress.ended = threading.Event()
            threading.Thread(target=_progress.show_until, args=[_progress.ended], daemon=True).start()
        _progress.tasks.append(what)
    try:
        yield
    finally:
        with _progress.lock:
            _progress.tasks.pop()
            if not _progress.tasks:
                end_progress()


def end_progress() -> None:
    with _progress.lock:
        _progress.ended.set()
        _progress.draw("")


@contextlib.contextmanager
def measuring(how_far: Callable[[], str]) -> Iterator[None]:
    """Adds to the line of progress. Another thread calls `how_far`, and only while that line is shown."""
    _progress.measures.append(how_far)
    try:
        yield
    finally:
        _progress.measures.remove(how_far)


def tracked(items: Collection[Item], noun: str) -> Iterator[Item]:
    """Shows how far a loop has come, as in "process 3 of 8"."""
    number = 1
    with measuring(lambda: f"{noun} {number:,} of {len(items):,}" * (len(items) > 1)):
        for item in items:
            yield item
            number = min(number + 1, len(items))
