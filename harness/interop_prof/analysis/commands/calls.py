"""Reads the calls of a run in the order in which they began, a slice at a time, so that memory stays flat."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from itertools import chain, groupby
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

import numpy as np

from interop_prof import runtimes
from interop_prof.runfile.sql import Connection, statements

QUERIES = statements("calls", Path(__file__).parent)
SLICE = 100_000
MOST_CACHED = 20_000
"""How many distinct calls are kept, by this and by each of its readers."""
Numbers = np.ndarray[Any, Any]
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
    dynamic_shared: int | None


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


_COLUMNS = {
    "call": ", ".join(field.name for field in fields(Call)[1:-3]),
    "work": ", ".join(Work._fields),
    "command": ", ".join(Command._fields),
}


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
        columns = {f"{kind}_columns": names for kind, names in _COLUMNS.items()}
        query = Template(QUERIES["slice"]).safe_substitute(columns, placed=placed, work=work, wanted=wanted)
        self._run, self._work, self._query = run, work, Template(query)
        self._known: dict[int, Call] = {}

    def __iter__(self) -> Iterator[tuple[Call, int, int]]:
        return chain.from_iterable(map(self._slice, self._bounds()))

    def _bounds(self) -> Iterator[dict[str, int]]:
        rows = self._run.execute(QUERIES["slices"]).fetchall()
        for process, own in groupby(rows, lambda row: row[0]):
            _, since, counts, lowest, highest, longest = (np.array(each) for each in zip(*own, strict=True))
            firsts = np.flatnonzero(np.diff((np.cumsum(counts) - counts) // SLICE, prepend=-1)).tolist()
            for first, end in zip(firsts, [*firsts[1:], len(since)], strict=True):
                reach = int(np.argmax(since + 2**24 + longest > since[first]))  # For an earlier allocation.
                yield {
                    "process": process,
                    "earliest": since[reach],
                    "since": since[first],
                    "until": since[end] if end < len(since) else 2**62,
                    "lowest": lowest[reach:end].min(),
                    "highest": highest[reach:end].max(),
                }

    def _slice(self, bounds: dict[str, int]) -> Iterator[tuple[Call, int, int]]:
        rows = self._run.execute(self._query.substitute(bounds)).fetchnumpy()
        order = np.argsort(rows["start_ns"], kind="stable")
        starts, ends, keys, sections, shapes = (np.asarray(column)[order] for column in rows.values())
        if len(self._known) > MOST_CACHED:
            self._known.clear()
        new = [
            at
            for at in np.unique(shapes, return_index=True)[1].tolist()
            if int(shapes[at]) not in self._known
        ]
        self._known |= zip(shapes[new].tolist(), self._read(bounds, keys[new], sections[new]), strict=True)
        return zip(map(self._known.__getitem__, shapes.tolist()), starts.tolist(), ends.tolist(), strict=True)

    def _read(self, bounds: dict[str, int], keys: Numbers, sections: Numbers) -> Iterator[Call]:
        def rows(kind: str, table: str, order: str) -> dict[int, list[tuple[Any, ...]]]:
            query = Template(QUERIES["shapes"]).substitute(
                bounds, columns=_COLUMNS[kind], table=table, order=order
            )
            found = defaultdict(list)
            for row in self._run.execute(query).fetchall():
                found[row[0]].append(row[1:])
            return found

        if not len(keys):
            return
        self._run.register("new_keys", {"key": keys})
        calls, work = rows("call", "recorded.calls", "start_ns"), rows("work", self._work, "ALL")
        commands = rows("command", "recorded.commands", "part")
        for key, section in zip(keys.tolist(), sections.tolist(), strict=True):
            values: list[Any] = [bounds["process"], *calls[key][0], None if section < 0 else section]
            values += [tuple(map(Work._make, work[key])), tuple(_commands(commands[key]))]
            yield Call(*values)


def _commands(rows: list[tuple[Any, ...]]) -> Iterator[Command]:
    awaited: tuple[int, ...] = ()
    for command in map(Command._make, rows):
        awaited += tuple(command.awaited or ())
        if command.verb != "more":
            yield command._replace(awaited=awaited)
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


def stacks_under(run: Connection, methods: Callable[[runtimes.Agent], str | None]) -> dict[int, set[int]]:
    """Each process's stacks with a method that some runtime's regular expression matches."""
    stacks: dict[int, set[int]] = defaultdict(set)
    for process, stack in run.execute(QUERIES["stacks_with"], [runtimes.any_of(methods)]).fetchall():
        stacks[process].add(stack)
    return stacks


def lacks_some_arguments(run: Connection) -> bool:
    """Whether the driver would not say what a launch's arguments were."""
    return bool(run.execute(QUERIES["lacks_some_arguments"]).fetchall())
