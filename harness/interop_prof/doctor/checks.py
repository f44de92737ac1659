"""One line of the doctor's screen, and how it is shown."""

import sys
import textwrap
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from rich.console import Console
from rich.text import Text

from interop_prof.errors import ProfilerError
from interop_prof.terminal import printable

State = Literal["ok", "note", "missing", "failed"]
COLOURS = {"ok": "green", "note": "dim", "missing": "yellow", "failed": "red"}
INDENT = 24


@dataclass(frozen=True)
class Check:
    state: State
    subject: str
    text: str
    """What was found and how, or else the cause and then the cure."""


def located(subject: str, locate: Callable[[], str]) -> Check:
    try:
        return Check("ok", subject, locate())
    except ProfilerError as error:
        return Check("missing", subject, str(error))


def show(title: str, checks: Iterable[Check]) -> list[Check]:
    """Prints each check as it is made, because a driver can take seconds to answer."""
    _print(Text(title, "bold"))
    shown = []
    for check in checks:
        state = (f"{check.state:<8}", COLOURS[check.state])
        _print(Text.assemble("  ", state, f"{check.subject:<13} ", _wrapped(check.text)))
        shown.append(check)
    return shown


def _wrapped(text: str) -> str:
    """A path stays whole, so that it can be copied. Off a terminal the line does too, for grep."""
    text = printable(text.replace("\n", " "))
    if not sys.stdout.isatty():
        return text
    width = max(Console().width - INDENT, 30)
    lines = textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
    return ("\n" + " " * INDENT).join(lines)


def _print(line: Text) -> None:
    console = Console(highlight=False)
    with console.capture() as captured:  # Left to itself, rich exits with status 1 on a closed pipe.
        console.print(line, soft_wrap=True)
    print(captured.get(), end="", flush=True)
