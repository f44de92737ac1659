"""Goes through a run's commands, and collects the pairs that nothing orders."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count, groupby
from pathlib import Path
from string import Template
from typing import NamedTuple

from interop_prof.analysis.commands.calls import (
    MOST_CACHED,
    Call,
    Calls,
    Command,
    Texts,
    stacks_under,
    terms_of,
    texts_by_process,
)
from interop_prof.analysis.commands.graphs import Graphs, in_order
from interop_prof.analysis.races.footprints import Access, Footprints
from interop_prof.analysis.races.order import Clock, Lane, Moment, Order
from interop_prof.analysis.races.shadow import Shadow
from interop_prof.analysis.races.shares import Shares
from interop_prof.runfile.sql import Connection, statements

QUERIES = statements("search", Path(__file__).parent)
MOST_IN_A_REPORT = 20_000
"""Commands. A summary must come quickly, so only the assertion searches a longer run to its end."""
ON_DEVICE = ("device", "array")


class Pair(NamedTuple):
    """Two lines that race. One of their accesses stands for all."""

    process: int
    api: str
    earlier: Access
    later: Access
    in_graph: bool
    times: int


@dataclass(frozen=True)
class Extent:
    commands: int
    """Of the processes that could have a race."""
    has_hidden_waits: bool
    """Some wait has no record of what it waits for, so the order cannot be worked out."""


def extent_of_search(run: Connection) -> Extent:
    return Extent(*run.execute(QUERIES["extent"]).fetchall()[0])


def search(run: Connection, is_narrowed: bool, has_arguments: bool, most: int | None) -> Iterator[Pair]:
    lists = {name: run.execute(QUERIES[name]).fetchall() for name in ("with_blocking", "others")}
    wanted = Template(QUERIES["wanted"]).substitute(
        {k: ", ".join(map(str, v)) or "NULL" for k, v in lists.items()}
    )
    calls = Calls(run, is_narrowed, work="recorded.work", wanted=wanted)
    texts, shares = texts_by_process(run), defaultdict[int, Shares](Shares)
    qualifiers: dict[int, dict[int | None, dict[tuple[int, int], str]]] = defaultdict(
        lambda: defaultdict(dict)
    )
    for process, kernel, argument, byte, access in run.execute(QUERIES["qualifiers"]).fetchall():
        qualifiers[process][kernel][argument, byte] = access
    housekeeping = stacks_under(run, lambda agent: agent.housekeeping)
    for is_learning in (True, False) if has_arguments else (False,):
        for process, own in groupby(_first(calls, most), lambda each: each[0].process):
            footprints = Footprints(texts[process], qualifiers[process], shares[process])
            yield from _Search(texts[process], footprints, housekeeping[process], is_learning).through(own)
            shares[process].conclude()


def _first(calls: Calls, most: int | None) -> Iterator[tuple[Call, int, int]]:
    """Up to so many selected commands. Of launches that only order others, one in a row is enough."""
    previous = None
    for each in calls:
        call = each[0]
        if call.commands and most is not None and call.section is not None and (most := most - 1) < 0:
            return
        if call.commands or call is not previous:
            yield each
        previous = call


class _Search:
    """Of one process."""

    def __init__(self, texts: Texts, footprints: Footprints, unheeded: set[int], is_learning: bool) -> None:
        self._texts, self._footprints, self._unheeded = texts, footprints, unheeded
        self._is_learning = is_learning
        self._order, self._graphs = Order(), Graphs()
        self._shadow = Shadow(self._order)
        self._held: dict[int, list[tuple[int, int, Call, list[Access], Moment]]] = defaultdict(list)
        """For each gate, a heap by its tick and then by the order of submission."""
        self._places = count()
        self._known: dict[tuple[Call, int], list[Access]] = {}
        self._known_as_of = (0, 0)
        self._pairs: dict[object, Pair] = {}
        self._counts: Counter[object] = Counter()

    def through(self, calls: Iterable[tuple[Call, int, int]]) -> Iterator[Pair]:
        space = self._footprints.space
        for call, start, end in calls:
            self._order.advance(start)
            if call.op == "allocate":
                space.follow(call)
            for index, command in enumerate(call.commands):
                self._follow(call, index, command, end)
            if call.op == "free" and (memory := space.follow(call)):
                self._shadow.forget(memory)
            if call.work and not call.commands and not self._is_learning:
                work = call.work[0]
                self._order.submit(
                    self._order.lane((call.api, work.stream), (call.api, work.context), "legacy")
                )
        return (pair._replace(times=self._counts[key]) for key, pair in self._pairs.items())

    def _follow(self, call: Call, index: int, command: Command, end: int) -> None:
        if command.verb in ("graph", "node"):
            return self._graphs.follow(command, terms_of(self._texts.get(command.terms)))
        if command.verb == "declare":
            self._footprints.space.declare(command)
        touches = command.verb == "work" or (command.verb == "declare" and command.ordering)
        accesses = self._accesses(call, index, command) if touches else []
        if self._is_learning:
            return None
        if touches:
            return self._submit(call, command, accesses, end)
        if command.verb in ("mark", "wait", "barrier"):
            self._order.submit(self._lane(call, command), command.awaited, command.event, command.verb)
        elif command.verb in ("synchronise", "observe", "callback") and command.stack not in self._unheeded:
            self._order.learn(self._covered(call, command), end)
        elif command.verb == "gate":
            self._order.close_gate(command.event)
        elif command.verb == "open":
            for gate, tick in self._order.open_gate(command.event).items():
                while self._held[gate] and self._held[gate][0][0] <= tick:
                    _, place, held, accesses, moment = heappop(self._held[gate])
                    self._touch(held, accesses, moment, place)
        return None

    def _lane(self, call: Call, command: Command) -> Lane:
        return self._order.lane(
            (call.api, command.stream), (call.api, command.context), command.ordering or ""
        )

    def _covered(self, call: Call, command: Command) -> Clock:
        if command.awaited:
            return self._order.of_events(command.awaited)
        if command.ordering:
            return self._order.earlier(self._lane(call, command))
        return self._order.of_context((call.api, command.context) if command.context else None)

    def _submit(self, call: Call, command: Command, accesses: list[Access], end: int) -> None:
        if not command.ordering:  # A free. It waits only for memory that is not from a stream's pool.
            if command.blocks == "yes" and not any(each.memory.kind == "pooled" for each in accesses):
                return self._order.learn(self._covered(call, command), end)
            return self._touch(call, accesses, Moment(0, 0, {}))
        lane, waits = self._lane(call, command), _what_it_waits_for(call, command, accesses)
        if waits == "earlier":
            self._order.learn(self._order.earlier(lane), end)
        if command.op == "graph":  # Each launch of a graph follows the one before, on any stream.
            command = command._replace(awaited=(command.target,), event=command.target)
        moment = self._order.submit(lane, command.awaited, command.event)
        if waits == "itself":
            self._order.learn(moment.clock, end)
        return self._touch(call, accesses, moment)

    def _touch(self, call: Call, accesses: list[Access], moment: Moment, place: int | None = None) -> None:
        if not accesses or call.section is None:
            return
        if gate := self._order.gate_of(moment):
            place = next(self._places) if place is None else place
            heappush(self._held[gate], (moment.clock[gate], place, call, accesses, moment))
        else:
            self._compare(call, accesses, moment, self._shadow)

    def _compare(self, call: Call, accesses: list[Access], moment: Moment, shadow: Shadow) -> None:
        found = {
            (earlier.stack, earlier.deed, later.stack, later.deed, later.memory.stack): (earlier, later)
            for later in accesses
            for earlier in shadow.conflicts(later, moment)
        }
        for key, pair in found.items():
            self._counts[key] += 1
            self._pairs.setdefault(key, Pair(call.process, call.api, *pair, shadow is not self._shadow, 0))
        for access in accesses:
            shadow.add(access, moment)

    def _accesses(self, call: Call, index: int, command: Command) -> list[Access]:
        as_of = self._footprints.space.changes, self._graphs.changes
        if as_of != self._known_as_of or len(self._known) > MOST_CACHED:
            self._known, self._known_as_of = {}, as_of
        if (call, index) not in self._known or command.op == "map":
            is_graph = command.op == "graph"
            self._known[call, index] = (
                self._of_graph(call, command) if is_graph else self._footprints.of(call, command)
            )
        return self._known[call, index]

    def _of_graph(self, call: Call, launch: Command) -> list[Access]:
        """Compares its nodes with each other. To the rest of the run, it is one command."""
        nodes = in_order(self._graphs.nodes(launch.target))
        if any(terms_of(self._texts.get(node.terms)).get("kind") == "opaque" for node in nodes):
            return []  # What a conditional or memory node does is not known.
        order, everything = Order(), []
        lane, shadow = order.lane(0, 0, "out_of_order"), Shadow(order)
        for node in nodes:
            everything += (accesses := self._footprints.of(call, node))
            moment = order.submit(lane, node.awaited, node.event)
            if not self._is_learning and call.section is not None:
                self._compare(call, accesses, moment, shadow)
        return everything


def _what_it_waits_for(call: Call, command: Command, accesses: list[Access]) -> str | None:
    """Before the call returns: `itself`, or only the `earlier` work of its stream."""
    source, target = (call.work[0].source, call.work[0].target) if call.work else (None, None)
    if command.blocks == "yes" or (command.op == "copy" and target == "pageable"):
        return "itself"
    if command.blocks == "no":
        return None
    if command.op == "memset":
        return (
            "itself"
            if any(each.memory.kind in ("pinned", "registered", "managed") for each in accesses)
            else None
        )
    if source in ON_DEVICE and target in ON_DEVICE:
        return None
    return "earlier" if source == "pageable" and target in ON_DEVICE else "itself"
