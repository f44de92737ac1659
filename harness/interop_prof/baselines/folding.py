"""Folds repeats, so that a loop of a million launches is three lines."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

LONGEST_LOOP = 256
"""In steps, or in loops already folded."""


@dataclass(frozen=True)
class Repeat:
    count: int
    body: tuple[Any, ...]


def fold(steps: Sequence[Hashable]) -> tuple[Any, ...]:
    """Folds the shortest loops first, and starts again after each, so that loops nest."""
    items, period = list(steps), 1
    numbers = _numbered(items)
    while period <= min(LONGEST_LOOP, len(items) // 2):
        loops = list(_loops(numbers, period))
        if not loops:
            period += 1
            continue
        folded, done = [], 0
        for start, count in loops:
            folded += [*items[done:start], Repeat(count, tuple(items[start : start + period]))]
            done = start + count * period
        items, period = [*folded, *items[done:]], 1
        numbers = _numbered(items)
    return tuple(items)


def _numbered(items: list[Hashable]) -> np.ndarray[Any, Any]:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(item, len(numbers)) for item in items])


def _loops(numbers: np.ndarray[Any, Any], period: int) -> Iterator[tuple[int, int]]:
    """The start and count of each stretch that repeats with this period. None overlaps another."""
    same = np.concatenate([[False], numbers[period:] == numbers[:-period], [False]])
    stretches = np.flatnonzero(same[1:] != same[:-1]).reshape(-1, 2)
    done = 0
    for first, last in stretches[stretches[:, 1] - stretches[:, 0] >= period].tolist():
        start = max(first, done)
        count = (last + period - start) // period
        if count * period > 2 and count > 1:  # Two equal lines are shorter than their loop.
            yield start, count
            done = start + count * period


def length(items: Sequence[Any]) -> int:
    return sum(item.count * length(item.body) if isinstance(item, Repeat) else 1 for item in items)


def unfold(items: Sequence[Any]) -> list[Any]:
    steps: list[Any] = []
    for item in items:
        steps += unfold(item.body) * item.count if isinstance(item, Repeat) else [item]
    return steps
