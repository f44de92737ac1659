"""Turns the bytes of a launch's arguments into words, and device pointers into names."""

from collections.abc import Iterator
from typing import Protocol

from interop_prof.analysis.commands.memory import AddressSpace, Memory, split_arguments
from interop_prof.baselines.steps import Argument, Masks, word

ADDRESSES = range(1 << 46, 1 << 47)
"""Where Linux puts heaps and mappings. As a double such a value is denormal, so it is taken for a pointer."""


class Names(Protocol):
    def of(self, memory: Memory | int, offset: int = 0) -> str:
        """An address stands for memory that is not known."""


class Numbering:
    """Numbers allocations, and addresses outside them, by their first use in one sequence."""

    def __init__(self) -> None:
        self._numbers: dict[str, dict[Memory | int, int]] = {"alloc": {}, "address": {}}

    def of(self, memory: Memory | int, offset: int = 0) -> str:
        kind = "address" if isinstance(memory, int) else "alloc"
        number = self._numbers[kind].setdefault(memory, len(self._numbers[kind]) + 1)
        return f"{kind}{number}+{offset}" if offset else f"{kind}{number}"


def read_arguments(
    text: str, space: AddressSpace, names: Names, kernel: str, masks: Masks
) -> tuple[Argument, ...]:
    return tuple(
        (*_words(data, space, names, masks.get((kernel, index), frozenset())), *filter(None, [note]))
        for index, (data, note) in enumerate(split_arguments(text))
    )


def _words(data: bytes, space: AddressSpace, names: Names, hidden: frozenset[int]) -> Iterator[str]:
    for start in range(0, len(data), 8):
        part = data[start : start + 8]
        value = int.from_bytes(part, "little")
        may_point = len(part) == 8 and hidden.isdisjoint(range(start, start + 8))  # A seed can look like one.
        if may_point and (pointer := space.find(value)):
            yield names.of(*pointer)
        elif len(data) == 8:
            yield names.of(value) if may_point and value in ADDRESSES else word(part)
        else:  # In a struct, two ints can look like an address, so only known allocations are pointers.
            yield from (word(half) for half in (part[:4], part[4:]) if half)
