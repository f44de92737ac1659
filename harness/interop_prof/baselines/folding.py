"""Folds repeats, so that a loop of a million launches is three lines."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

LONGEST_LOOP = 256
"""In steps, or in loops already folded."""
CHUNK = 1 << 18
Numbers = np.ndarray[Any, Any]


@dataclass(frozen=True)
class Repeat:
    count: int
    body: tuple[Any, ...]


def fold(numbers: Numbers, steps: Sequence[Any]) -> tuple[Any, ...]:
    """`numbers` are places in `steps`. It folds the shortest loops and starts again, so that loops nest."""
    made: list[Repeat] = []
    known: dict[tuple[int, ...], int] = {}

    def item(number: int) -> Any:
        return steps[number] if number < len(steps) else made[number - len(steps)]

    period = 1
    while period <= min(LONGEST_LOOP, len(numbers) // 2):
        folded, done = array("I"), 0
        for start, count in _loops(numbers, period):
            body = numbers[start : start + period].tolist()
            if (number := known.setdefault((count, *body), len(steps) + len(made))) == len(steps) + len(made):
                made.append(Repeat(count, tuple(map(item, body))))
            folded.frombytes(numbers[done:start].astype(np.uint32).tobytes())
            folded.append(number)
            done = start + count * period
        if done:
            folded.frombytes(numbers[done:].astype(np.uint32).tobytes())
            numbers = np.frombuffer(folded, np.uint32)
        period = 1 if done else period + 1
    return tuple(map(item, numbers.tolist()))


def _loops(numbers: Numbers, period: int) -> Iterator[tuple[int, int]]:
    """The start and count of each stretch that repeats with this period. None overlaps another."""
    same = np.concatenate([[False], numbers[period:] == numbers[:-period], [False]])
    first = done = 0
    for base in range(0, len(same) - 1, CHUNK):
        part = same[base : base + CHUNK + 1]
        changes = np.flatnonzero(part[1:] != part[:-1])
        for place, was_same in zip((changes + base).tolist(), part[changes].tolist(), strict=True):
            if not was_same:
                first = place
                continue
            start = max(first, done)
            count = (place + period - start) // period
            if count * period > 2 and count > 1:  # Two equal lines are shorter than their loop.
                yield start, count
                done = start + count * period


def length(items: Sequence[Any]) -> int:
    return sum(item.count * length(item.body) if isinstance(item, Repeat) else 1 for item in items)


def unfold(items: Sequence[Any], number: Callable[[Any], int | None]) -> "array[int]":
    """A step that has no number is left out."""
    numbers = array("I")
    for item in items:
        if isinstance(item, Repeat):
            numbers += unfold(item.body, number) * item.count
        elif (place := number(item)) is not None:
            numbers.append(place)
    return numbers
