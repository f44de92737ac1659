"""Reads the calls of a run in the order in which they began, a slice at a time, so that memory stays flat."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

import numpy as np

from interop_prof import runtimes
from interop_prof.runfile.sql import Connection, statements

QUERIES = statements("calls", Path(__file__).parent)
SLICE = 50_000
Texts = dict[int | None, str]


class Work(NamedTuple):
    """A row of the table `work`. Here and below, a name or a text is a key of its process's texts."""

    op: str
    direction: str | None
    bytes: int
    kernel: int | None
    context: int
    stream: int
    buffer_offset: int
    source: str | None
    target: str | None
    global_x: int | None
    global_y: int | None
    global_z: int | None
    block_x: int | None
    block_y: int | None
    block_z: int | None
    shared: int | None


class Command(NamedTuple):
    """A row of the table `commands`, which runfile/formats/2.sql explains."""

    verb: str
    op: str
    context: int
    stream: int
    ordering: str | None
    blocks: str
    source: int
    source_offset: int
    target: int
    target_offset: int
    bytes: int
    event: int
    awaited: tuple[int, ...]
    terms: int | None
    kernel: int | None
    arguments: int | None
    stack: int | None


@dataclass(eq=False, slots=True)
class Call:
    """One that did something, or failed. Equal calls that are close in time are the same object."""

    process: int
    api: str
    thread: int
    op: str
    stack: int | None
    function: int | None
    kernel: int | None
    error: str | None
    direction: str | None
    bytes: int
    address: int
    memory: str | None
    arguments: int | None
    section: int | None
    """None if it is not selected. Else the key of its range, where ranges are asked for, or 0."""
    work: tuple[Work, ...]
    commands: tuple[Command, ...]


class Calls:
    """Each pass gives every call with its start and end. A process's calls come together."""

    def __init__(
        self,
        run: Connection,
        is_narrowed: bool,
        by_range: bool = False,
        work: str = "selected.work",
        wanted: str = "true",
    ) -> None:
        """`work` names a view, and `wanted` is a condition on a slice's rows."""
        placed = QUERIES["in_ranges" if by_range else "all"]
        if is_narrowed:
            run.execute(QUERIES["choose"])
            placed = Template(QUERIES["chosen"]).safe_substitute(sections=placed)
        self._run = run
        self._query = Template(
            Template(QUERIES["slice"]).safe_substitute(placed=placed, work=work, wanted=wanted)
        )

    def __iter__(self) -> Iterator[tuple[Call, int, int]]:
        return chain.from_iterable(map(self._slice, self._bounds()))

    def _bounds(self) -> Iterator[dict[str, int]]:
        rows = self._run.execute(QUERIES["slices"]).fetchall()
        for process, own in groupby(rows, lambda row: row[0]):
            _, since, counts, lowest, highest, longest = (np.array(each) for each in zip(*own, strict=True))
            firsts = np.flatnonzero(np.diff((np.cumsum(counts) - counts) // SLICE, prepend=-1)).tolist()
            allocating = since + 2**24 + np.array([each or 0 for each in longest])
            for first, end in zip(firsts, [*firsts[1:], len(since)], strict=True):
                reach = int(np.argmax(allocating > since[first]))  # An allocation may have begun earlier.
                yield {
                    "process": process,
                    "earliest": since[reach],
                    "since": since[first],
                    "until": since[end] if end < len(since) else 2**62,
                    "lowest": lowest[reach:end].min(),
                    "highest": highest[reach:end].max(),
                }

    def _slice(self, bounds: dict[str, int]) -> Iterator[tuple[Call, int, int]]:
        rows = self._run.execute(self._query.substitute(bounds)).fetchall()
        calls = [Call(*row[:-5], _work(*row[-5:-3]), tuple(_commands(row[-3] or ()))) for row in rows]  # type: ignore[call-arg]
        which = np.repeat(np.arange(len(rows)), [len(row[-1]) for row in rows])
        starts, ends = (
            np.fromiter(chain.from_iterable(row[at] for row in rows), np.int64) for at in (-2, -1)
        )
        order = np.argsort(starts, kind="stable")
        return zip(
            map(calls.__getitem__, which[order].tolist()),
            starts[order].tolist(),
            ends[order].tolist(),
            strict=True,
        )


def _work(one: dict[str, Any] | None, several: list[dict[str, Any]] | None) -> tuple[Work, ...]:
    return tuple(Work(**each) for each in several or ([one] if one else ()))


def _commands(rows: Any) -> Iterator[Command]:
    awaited: tuple[int, ...] = ()
    for row in rows:
        awaited += tuple(row["awaited"] or ())
        if row["verb"] != "more":
            yield Command(**row | {"awaited": awaited})
            awaited = ()


def outermost_ranges(run: Connection, like: str) -> dict[int, str]:
    """The name of each that matches a pattern, by its key. This must come before any `Calls` by range."""
    return dict(run.execute(Template(QUERIES["sections"]).substitute(pattern=like)).fetchall())


def texts_by_process(run: Connection) -> dict[int, Texts]:
    texts: dict[int, Texts] = defaultdict(dict)
    for process, id_, text in run.execute(QUERIES["texts"]).fetchall():
        texts[process][id_] = text
    return texts


def terms_of(text: str | None) -> dict[str, str]:
    return {key: value for key, _, value in (each.partition("=") for each in (text or "").split())}


def stacks_under(run: Connection, methods: Callable[[runtimes.Agent], str | None]) -> set[tuple[int, int]]:
    """The stacks, by process and number, with a method that some runtime's regular expression matches."""
    return set(run.execute(QUERIES["stacks_with"], [runtimes.any_of(methods)]).fetchall())


def lacks_some_arguments(run: Connection) -> bool:
    """Whether the driver would not say what a launch's arguments were."""
    return bool(run.execute(QUERIES["lacks_some_arguments"]).fetchall())
