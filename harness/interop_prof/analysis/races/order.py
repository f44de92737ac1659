"""Works out what is ordered, with vector clocks.

A chain is a run of commands that follow each other: an in-order stream is one, and an out-of-order queue
has as many as it needs. The host is one timeline, since a program's own locks are not recorded. So whatever
any thread has seen to be complete is before all that is submitted later.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

Clock = dict[int, int]
"""For each chain, the last of its commands that comes before. What the host has seen is left out."""
WIDEST = 256
"""How many chains of out-of-order queues, and of gates, are kept apart. Sharing one can only add order."""


class Moment(NamedTuple):
    """A command's place in the order."""

    chain: int
    tick: int
    clock: Clock
    """It includes the command itself, and is never changed."""


@dataclass
class Context:
    everything: Clock = field(default_factory=dict)
    legacy: Clock = field(default_factory=dict)
    blocking: Clock = field(default_factory=dict)


@dataclass
class Lane:
    """A stream or a queue."""

    ordering: str
    context: Context
    chain: int
    floor: Clock = field(default_factory=dict)
    """What its next command follows."""
    everything: Clock = field(default_factory=dict)
    """Only if it is out of order."""


class Order:
    def __init__(self) -> None:
        self.host: Clock = {}
        self._ticks: Clock = {}
        self._lanes: dict[Hashable, Lane] = {}
        self._contexts: dict[Hashable, Context] = defaultdict(Context)
        self._events: dict[int, Clock] = {}
        self._returns: list[tuple[int, int, Clock]] = []
        self._numbers = count(1)
        self._loose: dict[int, None] = {}
        """The chains of out-of-order queues, which any of their commands may go on with."""
        self._spare: set[int] = set()
        self._gates: set[int] = set()
        """The chains of the events that the host has yet to complete."""

    def lane(self, key: Hashable, context: Hashable, ordering: str) -> Lane:
        if key not in self._lanes:
            self._lanes[key] = Lane(ordering, self._contexts[context], next(self._numbers))
        return self._lanes[key]

    def last_before(self, chain: int, later: Clock) -> int:
        """The tick of that chain's last command that is complete by then."""
        return max(later.get(chain, 0), self.host.get(chain, 0))

    def submit(self, lane: Lane, awaited: Iterable[int] = (), event: int = 0, verb: str = "work") -> Moment:
        clock = self.earlier(lane) if verb != "work" and not awaited else self._joined(*self._floors(lane))
        clock = self._joined(clock, self.of_events(awaited)) if awaited else clock
        chain = self._chain_after(clock) if lane.ordering == "out_of_order" else lane.chain
        clock[chain] = self._ticks[chain] = self._ticks.get(chain, 0) + 1
        if lane.ordering != "out_of_order" or verb in ("wait", "barrier"):
            lane.floor = clock
        _raise(lane.context.everything, clock)
        if lane.ordering == "out_of_order":
            _raise(lane.everything, clock)
        elif lane.ordering != "in_order":
            _raise(getattr(lane.context, lane.ordering), clock)
        if event:
            self._events[event] = clock
        return Moment(chain, clock[chain], clock)

    def earlier(self, lane: Lane) -> Clock:
        """All that a wait for the lane covers."""
        lane.everything = self._joined(lane.everything)
        return self._joined(*self._floors(lane), lane.everything)

    def of_events(self, events: Iterable[int]) -> Clock:
        return self._joined(*(self._events.get(event, {}) for event in events))

    def of_context(self, key: Hashable | None) -> Clock:
        contexts = self._contexts.values() if key is None else [self._contexts[key]]
        for context in contexts:
            context.everything = self._joined(context.everything)
        return self._joined(*(context.everything for context in contexts))

    def learn(self, clock: Clock, time: int) -> None:
        """The host knows from that time on that all of it is complete."""
        if clock:
            heappush(self._returns, (time, next(self._numbers), clock))

    def advance(self, time: int) -> None:
        while self._returns and self._returns[0][0] <= time:
            clock = heappop(self._returns)[2]
            _raise(self.host, clock)
            self._spare.update(
                each for each in self._loose.keys() & clock.keys() if clock[each] == self._ticks[each]
            )

    def close_gate(self, event: int) -> None:
        """The host will complete this event itself."""
        chain = next(self._numbers) if len(self._gates) < WIDEST else max(self._gates)
        self._gates.add(chain)
        self._ticks[chain] = self._ticks.get(chain, 0) + 1
        self._events[event] = {chain: self._ticks[chain]}

    def open_gate(self, event: int) -> Clock:
        _raise(self.host, opened := self._events.get(event, {}))
        self._gates -= {chain for chain, tick in opened.items() if tick == self._ticks[chain]}
        return opened

    def gate_of(self, moment: Moment) -> int | None:
        """The last one that holds it back. It also follows whatever the host will have seen by then."""
        closed = self._gates.intersection(moment.clock) if self._gates else ()
        return max((chain for chain in closed if moment.clock[chain] > self.host.get(chain, 0)), default=None)

    def _floors(self, lane: Lane) -> tuple[Clock, ...]:
        if lane.ordering == "legacy":
            lane.context.blocking = self._joined(lane.context.blocking)
            return lane.floor, lane.context.blocking
        return (lane.floor, lane.context.legacy) if lane.ordering == "blocking" else (lane.floor,)

    def _chain_after(self, clock: Clock) -> int:
        chain = next((each for each in clock if each in self._loose and clock[each] == self._ticks[each]), 0)
        if not chain and not self._spare and len(self._loose) >= WIDEST:
            chain = next(iter(self._loose))
        chain = chain or (self._spare.pop() if self._spare else next(self._numbers))
        self._loose[chain] = self._loose.pop(chain, None)  # So the first is the one that has rested longest.
        self._spare.discard(chain)
        return chain

    def _joined(self, *clocks: Clock) -> Clock:
        joined: Clock = {}
        for clock in clocks:
            for chain, tick in clock.items():
                if tick > self.host.get(chain, 0) and tick > joined.get(chain, 0):
                    joined[chain] = tick
        return joined


def _raise(clock: Clock, other: Clock) -> None:
    for chain, tick in other.items():
        if tick > clock.get(chain, 0):
            clock[chain] = tick
