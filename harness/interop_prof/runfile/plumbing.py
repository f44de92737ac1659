"""Finds a call site for a stack that has none of the user's code, as when a thread pool runs a task."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from interop_prof.runtimes import Frame

Stack = Sequence[Frame]
OWN = (None, "folded")
"""The `library` of a frame that the user wrote."""


def is_main(outermost: Frame, launchers: Sequence[str]) -> bool:
    """A program that is named like a library still has its `main`."""
    return outermost.method.lower().endswith(".main") and outermost.method not in launchers


class Tasks:
    """The stacks on which a thread of the runtime's ran the user's code.

    Once a small task is hot, the JIT inlines it into the pool's own method or ends it with a tail call. Its
    stack is then one of these, less some frames.

    There may be tens of thousands of either kind. So these are numbered, with each task's side by side, and a
    method has a bit for each one that it is on.
    """

    def __init__(self, stacks: Iterable[Stack]) -> None:
        by_task: dict[Frame, list[Stack]] = defaultdict(list)
        for stack in stacks:
            if stack and stack[-1].library == "runtime":
                task = next((frame for frame in reversed(stack) if frame.library in OWN), None)
                if task:
                    by_task[task].append(stack)
        self._tasks: list[Frame] = []
        self._numbers: dict[str, list[int]] = defaultdict(list)
        self._bits: dict[str, int] = {}
        for task, its_stacks in by_task.items():
            for number, stack in enumerate(its_stacks, len(self._tasks)):
                for frame in stack:
                    self._numbers[frame.method].append(number)
            self._tasks += [replace(task, approximate=True)] * len(its_stacks)

    def lost_from(self, stack: Stack) -> Frame | None:
        """The outermost frame of the user's that the stack has lost, if only one task fits."""
        fitting = (1 << len(self._tasks)) - 1
        for frame in stack:
            fitting &= self._stacks_with(frame.method)
            if not fitting:
                return None
        first, last = (self._tasks[bits.bit_length() - 1] for bits in (fitting & -fitting, fitting))
        return first if first == last else None

    def _stacks_with(self, method: str) -> int:
        if method not in self._bits:
            flags = np.zeros(len(self._tasks), bool)
            flags[self._numbers.pop(method, [])] = True
            self._bits[method] = int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")
        return self._bits[method]
