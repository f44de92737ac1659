"""Turns the bytes of a launch's arguments into words, and device pointers into allocations."""

from bisect import bisect_right, insort
from dataclasses import dataclass

from interop_prof.baselines.steps import Argument, Masks, word

ADDRESSES = range(1 << 46, 1 << 47)
"""Where Linux puts heaps and mappings. As a double such a value is denormal, so it is taken for a pointer."""


@dataclass(frozen=True)
class Pointer:
    allocation: int
    """Its place among the process's allocations, or else the address itself."""
    offset: int = 0
    known: bool = True


Words = tuple[str | Pointer, ...]


class Allocations:
    """The allocations of one process, as of the call being read."""

    def __init__(self) -> None:
        self._starts: list[int] = []
        self._by_start: dict[int, tuple[int, int]] = {}
        self.changes = 0

    def allocate(self, address: int, extent: int) -> None:
        """`extent` is 0 for a handle, such as a cl_mem, which has no addresses within it."""
        self.free(address)
        insort(self._starts, address)
        self._by_start[address] = (self.changes, extent)

    def free(self, address: int) -> None:
        self.changes += 1
        if self._by_start.pop(address, None):
            del self._starts[bisect_right(self._starts, address) - 1]

    def find(self, address: int) -> Pointer | None:
        """A pointer just past the end counts, since that is how C++ passes a range."""
        if not (index := bisect_right(self._starts, address)):
            return None
        start = self._starts[index - 1]
        number, extent = self._by_start[start]
        return Pointer(number, address - start) if address - start <= extent else None


def read_arguments(text: str, allocations: Allocations, kernel: str, masks: Masks) -> tuple[Words, ...]:
    """`text` is as collector/argument_text.h writes it."""
    arguments = enumerate(text.split(";")[:-1])
    return tuple(
        _words(each, allocations, masks.get((kernel, index), frozenset())) for index, each in arguments
    )


def _words(argument: str, allocations: Allocations, hidden: frozenset[int]) -> Words:
    digits, _, note = argument.partition("!")
    data = bytes.fromhex(digits)
    words: list[str | Pointer] = []
    for start in range(0, len(data), 8):
        part = data[start : start + 8]
        value = int.from_bytes(part, "little")
        may_point = len(part) == 8 and hidden.isdisjoint(
            range(start, start + 8)
        )  # A seed can look like a pointer.
        if may_point and (pointer := allocations.find(value)):
            words.append(pointer)
        elif len(data) == 8:
            words.append(Pointer(value, known=False) if may_point and value in ADDRESSES else word(part))
        else:  # In a struct, two ints can look like an address, so only known allocations are pointers.
            words += (word(half) for half in (part[:4], part[4:]) if half)
    return (*words, note) if note else tuple(words)


class Numbering:
    """Numbers allocations, and addresses outside them, by their first use in one sequence."""

    def __init__(self) -> None:
        self._numbers: dict[str, dict[int, int]] = {"alloc": {}, "address": {}}

    def name(self, pointer: Pointer) -> str:
        kind = "alloc" if pointer.known else "address"
        number = self._numbers[kind].setdefault(pointer.allocation, len(self._numbers[kind]) + 1)
        return f"{kind}{number}+{pointer.offset}" if pointer.offset else f"{kind}{number}"

    def argument(self, words: Words) -> Argument:
        return tuple(self.name(each) if isinstance(each, Pointer) else each for each in words)
