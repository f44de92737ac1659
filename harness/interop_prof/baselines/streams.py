"""One stream of a run as it is being read, and whether its threads take turns on it or share it.

Nothing records a program's own locks and queues, so this goes by what the calls show.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from interop_prof.baselines.folding import Repeat, fold
from interop_prof.baselines.sequences import ANY_ORDER, ORDERED, THREAD, Catalogue
from interop_prof.baselines.steps import Step
from interop_prof.baselines.strands import Shared, Strand

MOST_EXAMINED = 5_000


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
        self._turns: list[tuple[int, int]] = []
        self._pooled: set[int] = set()
        self.threads: set[int] = set()

    def strand(self, thread: int) -> Strand:
        key = thread if self.kind == THREAD else 0
        if key not in self.strands:
            self.strands[key] = Strand(self.kind, self._shared)
            if self._heading:
                self.strands[key].add(*self._heading)
        return self.strands[key]

    def pass_to(self, thread: int, is_pooled: bool, start: int) -> None:
        self.thread = thread
        self.threads.add(thread)
        self._has_overlap |= start < self.busy_until
        if is_pooled:
            self._pooled.add(thread)
        if self.kind == ORDERED and (place := len(self.strand(thread).entries)) < MOST_EXAMINED:
            self._turns.append((place, thread))

    def true_kind(self, first_thread: int, catalogue: Catalogue) -> str:
        """Once it has been read as ordered. A pool deals out its tasks by chance, so they have no order."""
        if len(self.threads) < 2:
            return ORDERED
        dedicated = self.threads - self._pooled - {first_thread}
        if self._has_overlap or len(dedicated) > 1 or self._is_shorter_by_thread(catalogue):
            return ANY_ORDER if self._pooled - {first_thread} else THREAD
        return ORDERED

    def _is_shorter_by_thread(self, catalogue: Catalogue) -> bool:
        """Each thread then follows a pattern, and the way in which they alternate follows none."""
        entries, own = (
            self.strands[0].entries[:MOST_EXAMINED],
            defaultdict[int, "array[int]"](lambda: array("I")),
        )
        for (start, thread), (end, _) in pairwise([*self._turns, (len(entries), 0)]):
            own[thread] += entries[start:end]
        together, *apart = (
            _size(fold(catalogue.steps_of(each), catalogue.steps)) for each in (entries, *own.values())
        )
        return sum(apart) < together


def _size(items: Iterable[Any]) -> int:
    """In steps, as they are written. Lines that only declare something come once, wherever that is."""
    return sum(
        _size(item.body) if isinstance(item, Repeat) else item.kind not in ("stream", "buffer")
        for item in items
    )
