"""One sequence of a run as it is being read, with the names that it gives to buffers and to other streams."""

import math
from array import array
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, replace

from interop_prof.analysis.commands.memory import Memory
from interop_prof.baselines.sequences import ANY_ORDER, ORDERED, Catalogue
from interop_prof.baselines.steps import Step, blurred, step_of

MOST_ALIKE = 16


@dataclass
class Shared:
    """What the strands of one process have in common."""

    catalogue: Catalogue
    place: Callable[[int | None], str | None]
    """A stack's line."""
    unused: dict[Memory, int | None]
    """What no step has named yet, with the section that made it."""


def buffer_step(memory: Memory, name: str, whole: str | None) -> Step:
    values = {
        "kind": None if memory.kind == "device" else memory.kind,
        "of": whole,
        "bytes": memory.bytes or None,
    }
    return step_of("buffer", name, values | memory.terms)


class Strand:
    def __init__(self, kind: str, shared: Shared) -> None:
        self.kind, self.entries, self._shared = kind, array("I"), shared
        self._numbers: dict[Memory, int] = {}
        self._addresses: dict[int, int] = {}
        self._alike: dict[object, deque[Memory]] = defaultdict(lambda: deque(maxlen=MOST_ALIKE))
        self._streams: dict[object, tuple[int, int]] = {}
        self._last_number = 0

    def add(self, step: Step, stack: int | None) -> int | None:
        shown = blurred(step) if self.kind == ANY_ORDER else step
        if (entry := self._shared.catalogue.entry(shown, self._shared.place(stack))) is not None:
            self.entries.append(entry)
        return entry

    def of(self, memory: Memory | int, offset: int = 0) -> str:
        """A buffer gets a line of its own before the first step that uses it."""
        if isinstance(memory, int):
            name = f"address{self._addresses.setdefault(memory, len(self._addresses) + 1)}"
        else:
            name = f"alloc{self._numbers.get(memory) or self._declare(memory)}"
        return f"{name}+{offset}" if offset else name

    def _declare(self, memory: Memory) -> int:
        """A loop that makes a buffer in each turn uses one number, and so it folds."""
        step = buffer_step(memory, "", self.of(memory.whole, memory.origin) if memory.whole else None)
        alike = self._alike[step, self._shared.place(memory.stack)]
        if earlier := next((each for each in alike if each.is_freed or each.whole), None):
            alike.remove(earlier)
        else:
            self._last_number += 1
        number = (
            self._last_number
            if not earlier
            else self._numbers[earlier]
            if earlier.whole
            else self._numbers.pop(earlier)
        )
        self._numbers[memory] = number
        alike.append(memory)
        self._shared.unused.pop(memory, None)
        self.add(replace(step, name=f"alloc{number}"), memory.stack)
        return number

    def number_of(self, stream: object) -> float:
        return self._streams.get(stream, (math.inf, 0))[0]

    def reference(self, stream: object, position: int, has_order: bool) -> str:
        """Names a place in another stream, by its distance from the last one that was named there."""
        number, previous = self._streams.get(stream, (len(self._streams) + 1, 0))
        self._streams[stream] = number, position
        return (
            f"stream{number}{position - previous:+d}"
            if has_order and self.kind == ORDERED
            else f"stream{number}"
        )
