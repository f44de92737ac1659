"""Looks up managed stacks and their call sites, which views.sql defines."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from interop_prof.analysis.profile import Site
from interop_prof.runfile.sql import Connection, is_prepared, records, rows_of, statements

QUERIES = statements("sites", Path(__file__).parent)


@dataclass(frozen=True)
class Frame(Site):
    library: str | None


@dataclass(frozen=True)
class Stack:
    frames: list[Frame]
    """The innermost first."""
    site: int
    """Which of them is the call site."""


@dataclass(frozen=True)
class StackTotal:
    """The timed work of one name that one stack gave the devices."""

    process: str | None
    stack: int | None
    kind: str
    name: str
    count: int
    total_ns: int


@dataclass(frozen=True, slots=True)
class Found:
    site: Site | None = None
    binding: str | None = None
    """The GPU library that the site called."""
    callee: str | None = None
    caller: Site | None = None
    """Only where several lines lead to the site."""


NOWHERE = Found()


def find_sites(run: Connection) -> None:
    """Fills `internal.sites` and `internal.callers`."""
    [(stacks,)] = run.execute(QUERIES["find_sites"]).fetchall()
    if stacks > 1 and run.execute(QUERIES["has_shared_sites"]).fetchall():
        run.execute(QUERIES["find_callers"])


class Sites:
    """Reads them when the first is asked for."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._lock = connection, threading.Lock()
        if is_prepared(connection):  # Its tables were made before there was a run.
            find_sites(connection)

    @cached_property
    def _by_stack(self) -> dict[tuple[int, int], Found]:
        site_at, text = cache(Site), cache(lambda text: text)  # Many stacks have the same.
        with self._connection.cursor() as own:
            return {
                (process, stack): Found(
                    site_at(*site), text(binding), text(callee), caller and site_at(*caller.values())
                )
                for process, stack, binding, callee, caller, *site in rows_of(own.execute(QUERIES["sites"]))
            }

    def find(self, process: int, stack: int | None) -> Found:
        with self._lock:
            return self._by_stack.get((process, stack), NOWHERE) if stack else NOWHERE

    def site(self, process: int, stack: int | None) -> Site | None:
        return self.find(process, stack).site

    def place(self, process: int, stack: int | None) -> str | None:
        site = self.site(process, stack)
        return site.place if site else None


def read_stacks(connection: Connection, wanted: Sequence[tuple[str, int]]) -> list[Stack]:
    """Each is named by its process's id and its number. One that was lost has no frames."""
    frames: dict[tuple[str, int], list[Frame]] = defaultdict(list)
    sites, frame_of = {}, cache(Frame)  # Millions of frames are a few thousand distinct ones.
    keys = {"processes": [process for process, _ in wanted], "stacks": [stack for _, stack in wanted]}
    for process, stack, is_site, *frame in rows_of(connection.execute(QUERIES["frames"], keys)):
        if is_site:
            sites[process, stack] = len(frames[process, stack])
        frames[process, stack].append(frame_of(*frame))
    return [Stack(frames[key], sites.get(key, 0)) for key in wanted]


def totals_by_stack(views: Connection, most: int) -> list[StackTotal]:
    """What is past the largest `most` keeps its time and its kind, and loses its stack and its name."""
    return records(views, QUERIES["StackTotal"].replace("$most", str(most)), StackTotal)
