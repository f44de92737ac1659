"""What Ctrl-C and SIGTERM do to long work. A thread answers them, since DuckDB can keep the main one."""

import contextlib
import os
import signal
import threading
from collections.abc import Callable, Iterator
from typing import NoReturn

from interop_prof.files import discard_drafts
from interop_prof.terminal import QUICK, end_progress, standard_error, tell


def stop_on_signals() -> None:
    """For a command that has nothing to clean up but its drafts."""
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    signal.set_wakeup_fd(writing, warn_on_full_buffer=False)
    for number in _heeded(signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: _stop(number))
    threading.Thread(target=lambda: _stop(os.read(reading, 1)[0]), daemon=True).start()


@contextlib.contextmanager
def finishing(whereabouts: Callable[[], str], clean_up: Callable[[], None]) -> Iterator[None]:
    """For a save, whose signals are blocked. Only a Ctrl-C that follows our answer to a signal stops it.

    An earlier one was meant for the program. SIGKILL may follow SIGTERM, so that is answered too.
    """
    numbers, done = _heeded(signal.SIGINT, signal.SIGTERM), threading.Event()

    def last_words() -> None:
        tell(f"Stopped. {whereabouts()}")
        clean_up()

    def watch() -> None:
        has_answered, pause = False, QUICK
        while not done.wait(pause):
            if arrived := signal.sigtimedwait(numbers, 0):
                if has_answered and arrived.si_signo == signal.SIGINT:
                    _stop(signal.SIGINT, last_words)
                tell(f"Still working. Press Ctrl-C again to stop, which loses no recording. {whereabouts()}")
                has_answered = True
            pause = 0.05

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _heeded(*numbers: int) -> list[int]:
    """`nohup`, and a script's `&`, start a command with a signal ignored."""
    return [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]


def _stop(number: int, last_words: Callable[[], None] = lambda: None) -> NoReturn:
    try:
        with standard_error():  # Held to the end, so that nobody reports the loss of a draft.
            end_progress()
            discard_drafts()
            last_words()
            os._exit(128 + number)
    finally:
        os._exit(128 + number)
