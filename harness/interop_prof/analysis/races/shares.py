"""Guesses which part of an allocation a kernel touches, from how the whole run uses that allocation.

A kernel's share runs from its pointer to the next address that any kernel is given. But if one of its
numbers, as a count of elements, always leads to where some copy starts, then the program works in slices,
and that number says which.
"""

from bisect import bisect_right
from collections import defaultdict
from typing import NamedTuple

from interop_prof.analysis.commands.memory import Memory
from interop_prof.analysis.races.regions import ENDLESS, Region

ELEMENT_SIZES = (1, 2, 4, 8, 16)
MOST_SLICES = 1024


class Launch(NamedTuple):
    kernel: str
    argument: int
    scalars: tuple[int, ...]


class Shares:
    """Learns during a first pass over the run, and answers during a second."""

    def __init__(self) -> None:
        self._is_learning = True
        self._pointers: dict[int, set[int]] = defaultdict(set)
        self._copies: dict[int, set[int]] = defaultdict(set)
        self._scalars: dict[tuple[int, int, str, int], set[tuple[int, ...]]] = defaultdict(set)
        self._bounds: dict[int, list[int]] = {}
        self._slicings: dict[tuple[int, int, str, int], tuple[int, int, list[int]]] = {}

    def note_copy(self, memory: Memory, start: int) -> None:
        if self._is_learning and memory.number and len(self._copies[memory.number]) < MOST_SLICES:
            self._copies[memory.number].add(start)

    def of(self, memory: Memory, offset: int, launch: Launch) -> Region:
        key = (memory.number, offset, launch.kernel, launch.argument)
        if self._is_learning:
            self._pointers[memory.number].add(offset)
            if len(self._scalars[key]) < MOST_SLICES:
                self._scalars[key].add(launch.scalars)
        bounds = self._bounds.get(memory.number, [])
        if key in self._slicings:
            position, size, bounds = self._slicings[key]
            offset += launch.scalars[position] * size
        later = bisect_right(bounds, offset)
        end = ENDLESS if memory.kind == "array" and not memory.whole else memory.bytes
        return Region(offset, max((bounds[later] if later < len(bounds) else end) - offset, 0))

    def conclude(self) -> None:
        self._is_learning = False
        self._bounds = {
            number: sorted(offsets) for number, offsets in self._pointers.items() if len(offsets) > 1
        }
        for key, launches in self._scalars.items():
            if len(launches) > 1 and len(set(map(len, launches))) == 1:
                self._find_slicing(key, launches)
        for evidence in (self._pointers, self._copies, self._scalars):
            evidence.clear()

    def _find_slicing(self, key: tuple[int, int, str, int], launches: set[tuple[int, ...]]) -> None:
        for position, values in enumerate(zip(*launches, strict=True)):
            for size in ELEMENT_SIZES:
                starts = {key[1] + value * size for value in values}
                if len(starts) > 1 and starts <= self._copies[key[0]]:
                    self._slicings[key] = position, size, sorted(starts)
                    return
