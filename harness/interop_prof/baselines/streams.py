"""One stream of a run as it is being read, and whether its threads take turns on it or share it.

Nothing records a program's own locks and queues, so this goes by what the calls show.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from interop_prof.baselines.folding import Repeat, fold
from interop_prof.baselines.sequences import ANY_ORDER, ORDERED, THREAD
from interop_prof.baselines.steps import DECLARATIONS, Step
from interop_prof.baselines.strands import Shared, Strand

MOST_FOLDED, MOST_TURNS = 5_000, 100_000


class Turn(NamedTuple):
    """A thread's steps until another thread's."""

    thread: int
    start: int
    end: int


class Stream:
    """Of one section."""

    def __init__(
        self, section: int | None, kind: str, heading: tuple[Step, int | None] | None, shared: Shared
    ) -> None:
        self.section, self.kind, self._heading, self._shared = section, kind, heading, shared
        self.strands: dict[int, Strand] = {}
        self.position, self.label = 0, ""
        """How many commands it has been given, and the last of them."""
        self.thread, self.busy_until = 0, 0
        self._has_overlap = False
        self._starts: list[tuple[int, int]] = []
        self._pooled: set[int] = set()
        self.threads: dict[int, int | None] = {}
        """Each with the stack of its first call."""

    def strand(self, thread: int) -> Strand:
        key = thread if self.kind == THREAD else 0
        if key not in self.strands:
            self.strands[key] = Strand(self.kind, self._shared)
            if self._heading:
                self.strands[key].add(*self._heading)
        return self.strands[key]

    def pass_to(self, thread: int, stack: int | None, is_pooled: bool, start: int) -> None:
        self.thread = thread
        self.threads.setdefault(thread, stack)
        self._has_overlap |= start < self.busy_until
        if is_pooled:
            self._pooled.add(thread)
        if self.kind == ORDERED and len(self._starts) < MOST_TURNS:
            self._starts.append((thread, len(self.strand(thread).entries)))

    def true_kind(self, first_thread: int) -> str:
        """Once it has been read as ordered. A pool deals out its tasks by chance, so they have no order."""
        if len(self.threads) < 2:
            return ORDERED
        # Threads outside a pool share the stream if they run the same code, or if they alternate.
        own = self.threads.keys() - self._pooled - {first_thread}
        turns = [thread for thread, _ in groupby(thread for thread, _ in self._starts if thread in own)]
        are_workers = len(turns) > len(own) or len(set(map(self._opening, list(own)[:64]))) < len(own)
        if self._has_overlap or are_workers or self._is_shorter_by_thread():
            return ANY_ORDER if self._pooled - {first_thread} else THREAD
        return ORDERED

    def tasks(self, first_thread: int) -> list[int]:
        """Where each task starts, if the tasks may have come in this order by chance.

        The calls look the same whether they were handed out in turn or only happened not to meet.
        """
        workers = self.threads.keys() - {first_thread}
        if self.kind != ORDERED or len(workers) < 2 or len(entries := self.strands[0].entries) > MOST_TURNS:
            return []
        turns, catalogue = [turn for turn in self._turns() if turn.thread in workers], self._shared.catalogue
        commands = [
            [at for at in range(turn.start, turn.end) if catalogue.is_command(entries[at])] for turn in turns
        ]
        starts = {turn.start for turn in self._turns()}
        if workers.isdisjoint(self._pooled):  # Their order cannot matter if each has buffers of its own.
            buffers = [
                {name for at in each for name in catalogue.buffers_of(entries[at])} for each in commands
            ]
            return sorted(starts) if sum(map(len, buffers)) == len(set().union(*buffers)) else []
        # A pool must have run one task of several steps again and again. A thread may run several in a row.
        sites = [[(at, catalogue.site_of(entries[at])) for at in each] for each in commands]
        if min(map(len, sites), default=0) < 2 or len({each[0][1] for each in sites}) > 1:
            return []
        again = (
            at for each in sites for (_, before), (at, site) in pairwise(each) if before != site == each[0][1]
        )
        return sorted(starts.union(again))

    def _opening(self, thread: int) -> object:
        """The stack of its first call. A native thread has none, so the name of its first step stands in."""
        catalogue, entries = self._shared.catalogue, self.strands[0].entries
        places = (at for turn in self._turns() if turn.thread == thread for at in range(turn.start, turn.end))
        steps = (catalogue.step_of(entries[at]) for at in places if catalogue.is_command(entries[at]))
        return self.threads[thread] or next(((step.kind, step.name) for step in steps), None)

    def _turns(self) -> Iterator[Turn]:
        for (thread, start), (_, end) in pairwise([*self._starts, (0, len(self.strands[0].entries))]):
            yield Turn(thread, start, end)

    def _is_shorter_by_thread(self) -> bool:
        """Each thread then follows a pattern, and the way in which they alternate follows none."""
        catalogue, entries = self._shared.catalogue, self.strands[0].entries[:MOST_FOLDED]
        own: dict[int, array[int]] = defaultdict(lambda: array("I"))
        for turn in self._turns():
            own[turn.thread] += entries[turn.start : turn.end]
        together, *apart = (
            _size(fold(catalogue.steps_of(each), catalogue.steps)) for each in (entries, *own.values())
        )
        return 0 < 2 * sum(apart) <= together


def _size(items: Iterable[Any]) -> int:
    """In steps, as they are written."""
    return sum(
        _size(item.body) if isinstance(item, Repeat) else item.kind not in DECLARATIONS for item in items
    )
